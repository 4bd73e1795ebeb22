use std::f64::consts::PI;

use mt_covariates::{Covariates, Kind};
use rayon::prelude::*;

use super::field::Field;
use super::line::{Line, cheapest};
use crate::guarantee::Candidates;
use crate::structure::{Evidence, Layout, Shape};
use crate::{Error, GRAIN};

/// The rows inside a convex region of the plane.
///
/// No row left out lies in the convex hull of those rejected, so rows at one point go together.
/// A row with a missing or infinite coordinate is in no region.
#[derive(Debug, Clone)]
pub struct Convex<'a>(Covariates<'a>);

impl<'a> Convex<'a> {
    /// Takes the two coordinates, each on any scale.
    ///
    /// # Errors
    /// Unless there are two, both numeric and of one length.
    pub fn new(coordinates: Covariates<'a>) -> Result<Self, Error> {
        if coordinates.len() != 2 {
            return Err(Error::NotAPlane(coordinates.len()));
        }
        if let Some(column) = coordinates.columns().iter().find(|c| c.kind != Kind::Numeric) {
            return Err(Error::Categorical(column.name.clone()));
        }
        super::check_lengths(&coordinates)?;
        Ok(Self(coordinates))
    }
}

impl Layout for Convex<'_> {
    fn rows(&self) -> usize {
        super::rows(&self.0)
    }

    fn describe(&self) -> String {
        "convex region".into()
    }

    fn identity(&self, row: usize) -> u64 {
        super::identity(&self.0, row)
    }

    fn coordinates(&self) -> Option<&Covariates<'_>> {
        Some(&self.0)
    }

    fn arrange(&self, source: &[u32], tested: usize) -> Result<Box<dyn Shape + '_>, Error> {
        let axes = super::arrange(&self.0, &source[..tested]);
        let points = axes[0].values.iter().zip(&*axes[1].values).map(|(&x, &y)| [x, y]).collect();
        Ok(Box::new(Plane { points, field: Field::new(&axes) }))
    }
}

struct Plane {
    points: Vec<[f64; 2]>,
    field: Field,
}

/// Lines through the set, each with two directions, so that a region is a polygon of up to 100 sides.
const LINES: usize = 50;
/// A large set gets fewer, to keep within this many projections of a row onto a line. It is still far
/// from its final shape, and gets all the lines once it has shrunk.
const PROJECTIONS: usize = 400_000;
const FEWEST_LINES: usize = 12;
/// The lines are turned by this share of the angle between them, which keeps them off the rows and
/// columns of a grid. Those would go whole.
const TURN: f64 = 0.1;
/// Positions closer than this, where the set spans about 1, may be in either order after rounding.
const TOLERANCE: f64 = 1e-9;

impl Plane {
    /// The rows' points after an affine map that makes their cloud round. Convexity is kept, and
    /// the directions are then spread evenly around a long, thin set too.
    fn rounded(&self, rows: &[u32]) -> Vec<[f64; 2]> {
        let mut points: Vec<[f64; 2]> = rows.iter().map(|&row| self.points[row as usize]).collect();
        let n = points.len() as f64;
        for axis in 0..2 {
            let values = points.iter().map(|point| point[axis]);
            let low = values.clone().fold(f64::INFINITY, f64::min);
            let high = values.fold(f64::NEG_INFINITY, f64::max);
            let (middle, reach) = (low.midpoint(high), high.midpoint(-low).max(f64::MIN_POSITIVE));
            points.iter_mut().for_each(|point| point[axis] = (point[axis] - middle) / reach);
            let mean = points.iter().map(|point| point[axis]).sum::<f64>() / n;
            points.iter_mut().for_each(|point| point[axis] -= mean);
        }
        // The floor keeps rounding errors far below the tolerance when the points lie on a line.
        const FLOOR: f64 = 1e-8;
        let moment = |a: usize, b: usize| points.iter().map(|p| p[a] * p[b]).sum::<f64>() / n;
        let (xx, xy, yy) = (moment(0, 0) + FLOOR, moment(0, 1), moment(1, 1) + FLOOR);
        let (slope, across, up) = (xy / xx, xx.sqrt(), (yy - xy * xy / xx).sqrt());
        points.iter().map(|&[x, y]| [x / across, (y - slope * x) / up]).collect()
    }
}

impl Shape for Plane {
    fn excluded(&self) -> Vec<u32> {
        let nowhere = |&row: &u32| !self.points[row as usize].iter().all(|x| x.is_finite());
        (0..self.points.len() as u32).filter(nowhere).collect()
    }

    fn surroundings(&self, evidence: &Evidence) -> Vec<Vec<f32>> {
        self.field.surroundings(&evidence.centred)
    }

    fn neighbour_sums(&self, values: &[f32]) -> Vec<Vec<f32>> {
        self.field.surroundings(values)
    }

    fn shrink(&mut self, scores: &[f64], candidates: &mut Candidates) -> Result<(), Error> {
        let rows: Vec<u32> = candidates.rows().collect();
        let points = self.rounded(&rows);
        let count = (PROJECTIONS / rows.len()).clamp(FEWEST_LINES, LINES);
        let line = |number: usize| {
            let (sin, cos) = (PI * (number as f64 + TURN) / count as f64).sin_cos();
            let positions = points.iter().map(|[x, y]| cos * x + sin * y);
            Line::new(positions.zip(rows.iter().copied()).collect(), TOLERANCE, scores)
        };
        let together = GRAIN.div_ceil(rows.len());
        let mut lines: Vec<Line> =
            (0..count).into_par_iter().with_min_len(together).map(line).collect();

        while candidates.size() > rows.len() / 2 {
            let slabs = lines.par_iter_mut().with_min_len(together).enumerate();
            let slabs: Vec<_> =
                slabs.filter_map(|(at, line)| Some((at, line.weakest(candidates)?))).collect();
            match cheapest(slabs, |(_, slab)| slab.cost) {
                Some((at, slab)) => lines[at].peel(slab, candidates),
                // On the scale of what is left, its points may come apart again.
                None if candidates.size() < rows.len() => break,
                None => candidates.clear(),
            }
        }
        Ok(())
    }
}
