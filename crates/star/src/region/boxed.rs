use mt_covariates::{Column, Covariates, Kind};

use super::field::Field;
use super::line::{Cost, Line, THINNEST, cheapest};
use crate::Error;
use crate::guarantee::Candidates;
use crate::structure::{Evidence, Layout, Shape};

/// The most coordinates of a box.
pub const MAX_AXES: usize = 100;

/// The rows inside a box: an interval of each numeric coordinate, and some levels of each
/// categorical one. A missing value is a level of its own, which is in the box or out of it.
#[derive(Debug, Clone)]
pub struct Boxed<'a>(Covariates<'a>);

impl<'a> Boxed<'a> {
    /// Takes the coordinates. Only the order of a numeric one matters.
    ///
    /// # Errors
    /// Unless there are from 1 to [`MAX_AXES`] of them, all of one length.
    pub fn new(coordinates: Covariates<'a>) -> Result<Self, Error> {
        if !(1..=MAX_AXES).contains(&coordinates.len()) {
            return Err(Error::Axes(coordinates.len()));
        }
        super::check_lengths(&coordinates)?;
        Ok(Self(coordinates))
    }
}

impl Layout for Boxed<'_> {
    fn rows(&self) -> usize {
        super::rows(&self.0)
    }

    fn describe(&self) -> String {
        "box".into()
    }

    fn identity(&self, row: usize) -> u64 {
        super::identity(&self.0, row)
    }

    fn coordinates(&self) -> Option<&Covariates<'_>> {
        Some(&self.0)
    }

    fn arrange(&self, source: &[u32], tested: usize) -> Result<Box<dyn Shape + '_>, Error> {
        let axes = super::arrange(&self.0, &source[..tested]);
        Ok(Box::new(Faces { field: Field::new(&axes), axes }))
    }
}

struct Faces {
    axes: Vec<Column<'static>>,
    field: Field,
}

/// The rows of one level, which go together.
type Level = Vec<u32>;

/// One way to make the box smaller.
enum Cut {
    Slab(usize, super::line::Slab),
    /// Levels of one axis, in the order in which they go.
    Levels(usize, Vec<usize>),
}

/// The line of the rows that have a number, and the levels of the others.
fn split(axis: &Column, rows: &[u32], scores: &[f64]) -> (Line, Vec<Level>) {
    let placed = rows.iter().map(|&row| (axis.values[row as usize], row));
    let (ordered, mut labelled): (Vec<_>, Vec<_>) =
        placed.partition(|(value, _)| axis.kind == Kind::Numeric && !value.is_nan());
    labelled.sort_unstable_by_key(|&(value, row)| (value.to_bits(), row));
    let levels = labelled.chunk_by(|a, b| a.0.to_bits() == b.0.to_bits());
    let levels = levels.map(|level| level.iter().map(|&(_, row)| row).collect()).collect();
    (Line::new(ordered, 0.0, scores), levels)
}

/// The weakest levels that together make up one part in [`THINNEST`] of the set, with their cost.
fn weakest_levels(
    levels: &mut Vec<Level>,
    scores: &[f64],
    candidates: &Candidates,
) -> Option<(Cost, Vec<usize>)> {
    levels.retain_mut(|level| {
        level.retain(|&row| candidates.contains(row));
        !level.is_empty()
    });
    let total = |level: &Level| level.iter().map(|&row| scores[row as usize]).sum::<f64>();
    let mut ranked: Vec<(f64, usize)> =
        levels.iter().map(|level| total(level) / level.len() as f64).zip(0..).collect();
    ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (mut taken, mut sum, mut size) = (Vec::new(), 0.0, 0);
    for (mean, at) in ranked {
        if size > candidates.size() / THINNEST {
            break;
        }
        taken.push(at);
        sum += mean * levels[at].len() as f64;
        size += levels[at].len();
    }
    let cost = Cost { last_resort: size == candidates.size(), mean_score: sum / size as f64 };
    (size > 0).then_some((cost, taken))
}

impl Shape for Faces {
    fn surroundings(&self, evidence: &Evidence) -> Vec<Vec<f32>> {
        self.field.surroundings(&evidence.centred)
    }

    fn neighbour_sums(&self, values: &[f32]) -> Vec<Vec<f32>> {
        self.field.surroundings(values)
    }

    fn shrink(&mut self, scores: &[f64], candidates: &mut Candidates) -> Result<(), Error> {
        let rows: Vec<u32> = candidates.rows().collect();
        let mut faces: Vec<_> = self.axes.iter().map(|axis| split(axis, &rows, scores)).collect();
        while candidates.size() > rows.len() / 2 {
            let mut cuts = Vec::new();
            for (axis, (line, levels)) in faces.iter_mut().enumerate() {
                cuts.extend(line.weakest(candidates).map(|s| (s.cost, Cut::Slab(axis, s))));
                let weakest = weakest_levels(levels, scores, candidates);
                cuts.extend(weakest.map(|(cost, taken)| (cost, Cut::Levels(axis, taken))));
            }
            match cheapest(cuts, |cut| cut.0).map(|cut| cut.1) {
                Some(Cut::Slab(axis, slab)) => faces[axis].0.peel(slab, candidates),
                Some(Cut::Levels(axis, taken)) => {
                    let levels = &faces[axis].1;
                    taken.iter().for_each(|&at| candidates.remove(levels[at].iter().copied()));
                }
                None => candidates.clear(),
            }
        }
        Ok(())
    }
}
