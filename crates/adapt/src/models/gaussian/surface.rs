use std::f64::consts::TAU;

use rayon::prelude::*;

use super::evidence::Tests;
use super::mixture::{Component, Mixture, Weights, weights};
use crate::models::candidates::{Point, blue_points, uncensored};
use crate::models::cells::{Cells, GRAIN};
use crate::models::{Null, SHRINKAGE};
use crate::{MaskShape, Surface};

/// The weight of a very wide component, which keeps a z-value far from all the others promising.
const OUTLIER_WEIGHT: f64 = 1e-5;
/// Its standard deviation in standard errors, which reaches the largest z that a view can show, 13.
const OUTLIER_DEVIATION: f64 = 10.0;

/// A fitted [`GaussianMixture`](super::GaussianMixture).
pub(super) struct MixtureSurface {
    pub cells: Cells,
    /// For each cell, the chance of going on past each component but the last.
    pub continuations: Vec<f32>,
    pub mixture: Mixture,
    pub tests: Tests,
    /// The signs as the view showed them.
    pub signs: Option<Vec<bool>>,
    pub mask: MaskShape,
}

/// Which sign a row is taken to have, if signs are shown.
#[derive(Clone, Copy, PartialEq)]
enum Sign {
    Shown,
    Flipped,
}

impl MixtureSurface {
    /// A row's weights, shrunk toward the pooled ones.
    fn weights(&self, row: usize) -> Weights {
        let count = self.mixture.components.len() - 1;
        let continuations = &self.continuations[self.cells.of(row) * count..][..count];
        let own = weights(continuations.iter().map(|&ratio| ratio.into()));
        std::array::from_fn(|k| own[k] + SHRINKAGE * (self.mixture.weights[k] - own[k]))
    }

    /// The density of p summed over weighted points, times `sqrt(2 pi)`.
    fn mass(&self, row: usize, points: impl IntoIterator<Item = Point>, sign: Sign) -> f64 {
        let (se, weights) = (self.tests.standard_error(row), self.weights(row));
        let deviation = OUTLIER_DEVIATION * se + self.tests.null.edge();
        let outliers = Component { mean: 0.0, variance: deviation.powi(2) };
        let density = |z: f64| {
            let parts = self.mixture.components.iter().zip(weights);
            let parts = parts.chain([(&outliers, OUTLIER_WEIGHT)]);
            parts.map(|(component, weight)| weight * component.density(se)(z)).sum::<f64>()
        };
        let positive = self.signs.as_ref().map(|signs| signs[row] ^ (sign == Sign::Flipped));
        let candidates = |point| self.tests.candidates(row, point, positive);
        let candidates = points.into_iter().flat_map(candidates);
        candidates.map(|candidate| candidate.weight * density(candidate.z)).sum()
    }

    /// The mean [`mass`](Self::mass) over the blue interval, where nearly every row is null.
    fn null_level(&self, row: usize) -> f64 {
        let middle = 0.5 * self.mask.red_limit();
        let mass = |sign| self.mass(row, blue_points(&self.mask, middle), sign);
        (mass(Sign::Shown) + mass(Sign::Flipped)) / (2.0 * self.mask.zeta())
    }
}

impl Surface for MixtureSurface {
    fn score(&self, row: usize, masked: f64) -> f64 {
        let blue = self.mass(row, blue_points(&self.mask, masked), Sign::Flipped);
        let red = self.mass(row, [Point::at(uncensored(self.mask.floor(), masked))], Sign::Shown);
        (blue / red).ln()
    }

    fn lfdr(&self, row: usize, p: f64) -> f64 {
        (self.null_level(row) / self.mass(row, [Point::at(p)], Sign::Shown)).min(1.0)
    }

    fn non_null_share(&self, row: usize) -> f64 {
        let sides =
            if self.signs.is_some() && self.tests.null != Null::OneSided { 2.0 } else { 1.0 };
        (1.0 - sides * self.null_level(row) / TAU.sqrt()).max(0.0)
    }

    fn lower_thresholds(&self, cut: f64, thresholds: &mut [f32]) {
        let limit = |row, from| self.threshold(row, cut, from);
        if self.signs.is_none() && self.tests.standard_errors.is_none() {
            return self.cells.lower(thresholds, |row| limit(row, self.mask.red_limit() as f32));
        }
        let rows = thresholds.par_iter_mut().enumerate().with_min_len(GRAIN);
        rows.for_each(|(row, threshold)| *threshold = limit(row, *threshold));
    }
}
