//! The rows that the index is learned from: the influential ones, and a weighted sample of the rest.

use adapt::Bins;
use adapt::learners::sample::Systematic;
use mt_core::hash::{mix, unit};
use mt_core::parallel::GRAIN;
use mt_core::sort::sort_by_key;
use rayon::prelude::*;

use super::super::Observations;
use super::super::classes::Classes;

/// About the most rows sampled, and the most values of all covariates together. They bound the time
/// at some tens of milliseconds. With very many covariates a floor on the rows comes first.
const MOST_ROWS: f64 = 60_000.0;
const MOST_VALUES: f64 = 4e6;
const LEAST_ROWS: f64 = 5000.0;
/// A class's rate follows its influence, in units of the mean, plus this, which bounds its weight.
const EVEN_PART: f64 = 0.5;
/// All rates are lowered by this factor at a time until the sample fits.
const LOWERING: f64 = 0.9;
/// So many covariates tell enough rows apart for a hash of them to draw the sample.
const HASHED: usize = 3;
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
        let budget = MOST_ROWS.min(MOST_VALUES / seen.bins.len() as f64).max(LEAST_ROWS);
        let mut rates = rates(totals, influence, budget);
        let class_weights = rates.iter().map(|rate| rate.recip() as f32).collect();
        let is_partial = rates.iter().any(|&rate| rate < 1.0);
        // The class of the untested rows.
        rates.push(0.0);

        let cells = seen.bins.iter().fold(1usize, |cells, bins| cells.saturating_mul(bins.len()));
        let by_cell = is_partial && cells <= FEW_CELLS;
        let mut taken = match by_cell {
            true => every_so_many(seen, classes, cells, &rates),
            false => by_hash(seen, classes, &rates),
        };
        sort_by_key(&mut taken, |taken| taken.key);
        let rows: Vec<u32> = taken.iter().map(|taken| taken.row).collect();
        let classes = rows.iter().map(|&row| classes.of(seen.shown[row as usize]) as u8).collect();
        Self { rows, classes, class_weights, by_cell }
    }
}

#[derive(Clone, Copy)]
struct Taken {
    /// To sort by.
    key: u64,
    row: u32,
}

/// The share of each class to take, so that the sample is within `budget`.
fn rates(totals: &[f64], influence: &[f64], budget: f64) -> Vec<f64> {
    let total_of = |values: &[f64]| totals.iter().zip(values).map(|(n, x)| n * x).sum::<f64>();
    let mean = total_of(influence) / totals.iter().sum::<f64>();
    // At first every rate is 1.
    let mut scale = EVEN_PART.recip();
    loop {
        let rate = |influence: &f64| (scale * (influence / mean + EVEN_PART)).min(1.0);
        let rates: Vec<f64> = influence.iter().map(rate).collect();
        if total_of(&rates) <= budget {
            return rates;
        }
        scale *= LOWERING;
    }
}

/// The rows whose hash is below their class's rate. Identical rows are all taken or all left.
fn by_hash(seen: &Observations, classes: &Classes, rates: &[f64]) -> Vec<Taken> {
    let hash = |row: usize, covariates: usize| {
        let start = mix(0, seen.shown[row].to_bits().into());
        let bins = seen.bins.iter().take(covariates);
        bins.fold(start, |hash, bins| mix(hash, bins.codes()[row].into()))
    };
    let rows = (0..seen.shown.len()).into_par_iter().with_min_len(GRAIN);
    let taken = rows.filter(|&row| unit(hash(row, HASHED)) < rates[classes.of(seen.shown[row])]);
    taken.map(|row| Taken { key: hash(row, usize::MAX), row: row as u32 }).collect()
}

/// A systematic sample of every class in every cell. Its rows are alike, so their order is nothing to it.
fn every_so_many(
    seen: &Observations,
    classes: &Classes,
    cells: usize,
    rates: &[f64],
) -> Vec<Taken> {
    let start = |key: usize| Systematic::new(unit(mix(0, key as u64)));
    let mut samples: Vec<Systematic> = (0..cells * rates.len()).map(start).collect();
    let take = |row: usize| {
        let place = |cell, bins: &Bins| cell * bins.len() + usize::from(bins.codes()[row]);
        let class = classes.of(seen.shown[row]);
        let key = seen.bins.iter().fold(0, place) * rates.len() + class;
        (samples[key].draws(rates[class]) > 0).then_some(Taken { key: key as u64, row: row as u32 })
    };
    (0..seen.shown.len()).filter_map(take).collect()
}
