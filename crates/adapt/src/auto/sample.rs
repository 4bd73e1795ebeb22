//! The rows that the index is learned from: all the promising ones and a weighted sample of the rest.

use rayon::prelude::*;

use super::Observations;
use super::classes::Classes;
use mt_core::hash::mix;
use mt_core::parallel::GRAIN;

/// About the most rows sampled, and the most values of all covariates together.
const MOST_ROWS: f64 = 60_000.0;
const MOST_VALUES: f64 = 4e6;
/// With no more combinations of the covariates' bins, tied p-values make long runs of identical rows.
const FEW_CELLS: usize = 1024;

/// Its order depends on what the rows show alone, so sums over it round alike however the file is sorted.
pub(super) struct Sample {
    pub rows: Vec<u32>,
    pub classes: Vec<u8>,
    /// How many rows each sampled row of a class stands for.
    pub class_weights: Vec<f32>,
    /// Whether the sampled rows are mere stand-ins for their class and cell, picked in the order of the file.
    pub by_cell: bool,
}

impl Sample {
    /// Samples each class at a rate in proportion to its `influence` on the fit, given its `totals`.
    pub fn new(seen: &Observations, classes: &Classes, totals: &[f64], influence: &[f64]) -> Self {
        let budget = MOST_ROWS.min(MOST_VALUES / seen.bins.len() as f64).max(5000.0);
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

        let cells = seen.bins.iter().fold(1usize, |cells, bins| cells.saturating_mul(bins.len()));
        let by_cell = cells <= FEW_CELLS && rates(scale).any(|rate| rate < 1.0);
        let mut kept = match by_cell {
            true => every_so_many(seen, classes, cells, &limits),
            false => by_hash(seen, classes, &limits),
        };
        mt_core::sort::sort_by_key(&mut kept, |row| row.0);
        Self {
            classes: kept
                .iter()
                .map(|&(_, row)| classes.of(seen.shown[row as usize]) as u8)
                .collect(),
            rows: kept.iter().map(|&(_, row)| row).collect(),
            by_cell,
            class_weights: rates(scale).map(|rate| (1.0 / rate) as f32).collect(),
        }
    }
}

/// The rows whose hash is below their class's limit out of 2^32, each with a key to sort by.
/// Identical rows are all taken or all left.
fn by_hash(seen: &Observations, classes: &Classes, limits: &[u64]) -> Vec<(u64, u32)> {
    let hash = |row: usize, covariates: usize| {
        let start = mix(0, seen.shown[row].to_bits().into());
        let bins = seen.bins.iter().take(covariates);
        bins.fold(start, |hash, bins| mix(hash, bins.codes()[row].into()))
    };
    let rows = (0..seen.shown.len()).into_par_iter().with_min_len(GRAIN);
    let kept = rows.filter(|&row| hash(row, 3) >> 32 < limits[classes.of(seen.shown[row])]);
    kept.map(|row| (hash(row, usize::MAX), row as u32)).collect()
}

/// Like [`by_hash`], but takes its due share of every class in every cell.
fn every_so_many(
    seen: &Observations,
    classes: &Classes,
    cells: usize,
    limits: &[u64],
) -> Vec<(u64, u32)> {
    let mut credits: Vec<u64> =
        (0..cells * limits.len()).map(|key| mix(0, key as u64) >> 32).collect();
    let take = |row: usize| {
        let cell = seen
            .bins
            .iter()
            .fold(0, |cell, bins| cell * bins.len() + usize::from(bins.codes()[row]));
        let class = classes.of(seen.shown[row]);
        let key = cell * limits.len() + class;
        let credit = credits[key] + limits[class];
        credits[key] = credit & u64::from(u32::MAX);
        (credit >> 32 > 0).then_some((key as u64, row as u32))
    };
    (0..seen.shown.len()).filter_map(take).collect()
}
