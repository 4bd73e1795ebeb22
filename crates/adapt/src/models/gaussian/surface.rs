use std::f64::consts::TAU;

use rayon::prelude::*;

use super::mixture::{self, Component, Mixture, Tests};
use super::weights;
use crate::models::frame::Cells;
use crate::models::{Null, SHRINKAGE, blue_points, uncensored};
use crate::{MaskShape, Surface};

/// The weight of a very wide component, which keeps a z-value far from all the others promising.
const OUTLIERS: f64 = 1e-5;

/// A fitted [`GaussianMixture`](super::GaussianMixture).
pub(super) struct MixtureSurface {
    pub cells: Cells,
    /// For each cell, the chance of passing by each component but the last.
    pub passes: Vec<f32>,
    pub mixture: Mixture,
    pub tests: Tests,
    /// The signs as the view showed them.
    pub signs: Option<Vec<bool>>,
    pub mask: MaskShape,
}

impl MixtureSurface {
    /// Up to a constant, the density of p summed over weighted points, with the sign shown or its opposite.
    fn mass(&self, row: usize, points: impl Iterator<Item = (f64, f64)>, flipped: bool) -> f64 {
        let Mixture { components, weights: pooled } = &self.mixture;
        let (se, count) = (self.tests.standard_error(row), components.len() - 1);
        let own =
            weights(self.passes[self.cells.of(row) * count..][..count].iter().map(|&p| p.into()));
        let outliers =
            Component { mean: 0.0, variance: (10.0 * se + self.tests.null.edge()).powi(2) };
        let shrunk: mixture::Weights =
            std::array::from_fn(|k| own[k] + SHRINKAGE * (pooled[k] - own[k]));
        let density = |z: f64| {
            let parts = components.iter().zip(shrunk).chain([(&outliers, OUTLIERS)]);
            parts.map(|(component, weight)| weight * component.density(se)(z)).sum::<f64>()
        };
        let sign = self.signs.as_ref().map(|signs| signs[row] ^ flipped);
        let candidates = points.flat_map(|point| self.tests.candidates(row, point, sign));
        candidates.map(|candidate| candidate.weight * density(candidate.z)).sum()
    }

    /// The mean density of p over the blue interval, where nearly every row is null.
    fn null_level(&self, row: usize) -> f64 {
        let points = || blue_points(&self.mask, 0.5 * self.mask.red_limit());
        (self.mass(row, points(), false) + self.mass(row, points(), true))
            / (2.0 * self.mask.zeta())
    }
}

impl Surface for MixtureSurface {
    fn score(&self, row: usize, masked: f64) -> f64 {
        let blue = self.mass(row, blue_points(&self.mask, masked), true);
        (blue / self.mass(row, [(uncensored(self.mask.floor(), masked), 1.0)].into_iter(), false))
            .ln()
    }

    fn lfdr(&self, row: usize, p: f64) -> f64 {
        (self.null_level(row) / self.mass(row, [(p, 1.0)].into_iter(), false)).min(1.0)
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
        let rows = thresholds.par_iter_mut().enumerate().with_min_len(256);
        rows.for_each(|(row, threshold)| *threshold = limit(row, *threshold));
    }
}
