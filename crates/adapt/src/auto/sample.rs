//! The rows that the index is learned from: all the promising ones and a weighted sample of the rest.

use rayon::prelude::*;

use super::classes::Classes;
use crate::guarantee::Sight;
use crate::hash::mix;
use crate::parallel::GRAIN;

/// About the most rows sampled, and the most values of all covariates together.
const MOST_ROWS: f64 = 60_000.0;
const MOST_VALUES: f64 = 4e6;

/// Its order depends on what the rows show alone, so sums over it round alike however the file is sorted.
pub(super) struct Sample {
    pub rows: Vec<u32>,
    pub classes: Vec<u8>,
    /// How many rows each sampled row of a class stands for.
    pub class_weights: Vec<f32>,
}

impl Sample {
    /// Samples each class at a rate in proportion to its `influence` on the fit, given its `totals`.
    pub fn new(sight: &Sight, classes: &Classes, totals: &[f64], influence: &[f64]) -> Self {
        let budget = MOST_ROWS.min(MOST_VALUES / sight.bins.len() as f64).max(5000.0);
        let mean = totals.iter().zip(influence).map(|(n, size)| n * size).sum::<f64>()
            / totals.iter().sum::<f64>();
        let rates =
            |scale: f64| influence.iter().map(move |size| (scale * (size / mean + 0.5)).min(1.0));
        let size = |scale: f64| rates(scale).zip(totals).map(|(rate, n)| rate * n).sum::<f64>();
        let scale = (0..200)
            .map(|step| 2.0 * 0.9f64.powi(step))
            .find(|&scale| size(scale) <= budget)
            .unwrap_or(0.0);
        let mut limits: Vec<u64> =
            rates(scale).map(|rate| (rate * (1u64 << 32) as f64) as u64).collect();
        limits.push(0);

        let hash = |row: usize, covariates: usize| {
            let start = mix(0, sight.shown[row].to_bits().into());
            sight
                .bins
                .iter()
                .take(covariates)
                .fold(start, |hash, bins| mix(hash, bins.codes()[row].into()))
        };
        let rows = (0..sight.shown.len()).into_par_iter().with_min_len(GRAIN);
        let kept = rows.filter(|&row| hash(row, 3) >> 32 < limits[classes.of(sight.shown[row])]);
        let mut kept: Vec<(u64, u32)> =
            kept.map(|row| (hash(row, usize::MAX), row as u32)).collect();
        mt_core::sort::sort_by_key(&mut kept, |row| row.0);
        Self {
            classes: kept
                .iter()
                .map(|&(_, row)| classes.of(sight.shown[row as usize]) as u8)
                .collect(),
            rows: kept.iter().map(|&(_, row)| row).collect(),
            class_weights: rates(scale).map(|rate| (1.0 / rate) as f32).collect(),
        }
    }
}
