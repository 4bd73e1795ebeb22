//! Peeling along a direction, which serves the convex region and the box alike.

use mt_core::sort::{float_key, sort_by_key};

use crate::guarantee::Candidates;

/// A step removes at least one part in this many of the set, which bounds the number of steps.
pub(super) const THINNEST: usize = 100;

/// The candidates in their order along one direction.
pub(super) struct Line(Vec<Point>);

#[derive(Clone, Copy)]
struct Point {
    row: u32,
    /// Points share it if no cut may pass between them.
    place: u32,
    score: f32,
}

/// What removing some rows costs. Less is better, and the fields are compared in order.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) struct Cost {
    /// Whether so much of the set would go that any other step is better.
    pub last_resort: bool,
    pub mean_score: f64,
}

/// The outermost rows at one end of a line.
#[derive(Clone, Copy)]
pub(super) struct Slab {
    pub cost: Cost,
    from_top: bool,
    size: usize,
}

impl Line {
    /// Orders rows by position. A cut may pass only through a gap wider than `tolerance`.
    pub fn new(mut rows: Vec<(f64, u32)>, tolerance: f64, scores: &[f64]) -> Self {
        sort_by_key(&mut rows, |row| float_key(row.0));
        let (mut place, mut last) = (0, f64::NEG_INFINITY);
        let point = |&(position, row): &(f64, u32)| {
            place += u32::from(position - last > tolerance);
            last = position;
            Point { row, place, score: scores[row as usize] as f32 }
        };
        Self(rows.iter().map(point).collect())
    }

    /// Forgets the rows that have gone, and finds the slab of least mean score.
    ///
    /// Slabs of every thickness up to half the set compete, so that a few lucky nulls on the outside
    /// cannot shield the many behind them. There is none if the rows all share a place.
    pub fn weakest(&mut self, candidates: &Candidates) -> Option<Slab> {
        self.0.retain(|point| candidates.contains(point.row));
        let ends = [scan(self.0.iter(), false), scan(self.0.iter().rev(), true)];
        cheapest(ends.into_iter().flatten(), |slab| slab.cost)
    }

    /// Removes the slab just found, from the outside in.
    pub fn peel(&self, slab: Slab, candidates: &mut Candidates) {
        let remove = |layer: &[Point]| candidates.remove(layer.iter().map(|point| point.row));
        let together = |a: &Point, b: &Point| a.place == b.place;
        if slab.from_top {
            self.0[self.0.len() - slab.size..].chunk_by(together).rev().for_each(remove);
        } else {
            self.0[..slab.size].chunk_by(together).for_each(remove);
        }
    }
}

/// The first of the items that cost least.
pub(super) fn cheapest<T>(
    items: impl IntoIterator<Item = T>,
    cost: impl Fn(&T) -> Cost,
) -> Option<T> {
    items.into_iter().reduce(|best, next| if cost(&next) < cost(&best) { next } else { best })
}

fn scan<'a>(
    points: impl ExactSizeIterator<Item = &'a Point> + Clone,
    from_top: bool,
) -> Option<Slab> {
    let (thinnest, half) = (points.len() / THINNEST, points.len() / 2);
    let (mut sum, mut least, mut best) = (0.0, f64::INFINITY, 0);
    for (size, (point, next)) in (1..).zip(points.clone().zip(points.skip(1))) {
        if size > half && best > 0 {
            break;
        }
        sum += f64::from(point.score);
        // A thin slab is taken only until a thicker one turns up.
        if point.place != next.place && (best < thinnest || sum < least * size as f64) {
            (least, best) = (sum / size as f64, size);
        }
    }
    (best > 0).then_some(Slab {
        cost: Cost { last_resort: best > half, mean_score: least },
        from_top,
        size: best,
    })
}
