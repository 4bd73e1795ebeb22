//! Reduces any covariates to one index: the log odds of signal, built by boosting.
//!
//! Each step smooths the gradient of the masked likelihood over one, two or three covariates. A row's
//! own gradient is left out of its index, so a term is judged on rows it has not seen, and joins only
//! if it gains more than the best of so many useless ones would.

mod booster;
mod likelihood;
mod sample;
mod smoother;
mod terms;

use std::sync::Arc;

use mt_core::parallel::GRAIN;
use rayon::prelude::*;

use self::booster::Booster;
use self::likelihood::Likelihood;
use self::sample::Sample;
use super::Observations;
use super::classes::Classes;
use super::components::{Weights, nulls, signals, times};
use super::groups::Groups;

/// The steps in which the index is handed on: a few to each cell of the curve.
const GROUPS: usize = 96;
/// They span the index without one row in so many at its bottom and at its top, where the discoveries
/// are. Outliers would otherwise crowd the rest together, and `hundred-covariates` lose 2% of its power.
const BOTTOM_TRIM: usize = 200;
const TOP_TRIM: usize = 2000;
/// A narrower index than this, in log odds, is not blown up to fill the line.
const LEAST_SPAN: f32 = 0.1;
/// A group's place on the line is by its rank for this share, and by its value for the rest, so that
/// neither a crowd nor a thin tail is short of room. By value alone, `hundred-covariates` loses 3%.
const BY_RANK: f64 = 0.3;
/// Likelihood ratios are held below this, so that single precision can tabulate them.
const LARGEST_RATIO: f64 = 1e12;

pub(super) struct Index {
    /// `None` if no covariate predicts anything.
    pub groups: Option<Groups>,
    /// The log likelihood gained through each covariate.
    pub gains: Vec<f64>,
}

/// Learns the index. `totals` are the rows in each class, and `pooled` is the fit without covariates.
pub(super) fn learn(
    seen: &Observations,
    classes: &Classes,
    totals: &[f64],
    pooled: &Weights,
) -> Index {
    // The two-groups model, with the pooled mixtures of nulls and of signals.
    let share = signals(pooled);
    let odds = share / nulls(pooled);
    let signal_to_null = |ratios: &Weights| {
        let parts = times(pooled, ratios);
        (signals(&parts) / nulls(&parts) / odds).min(LARGEST_RATIO)
    };
    let ratios: Vec<f64> = classes.ratios.iter().map(signal_to_null).collect();
    let density = |ratio: f64| 1.0 + share * (ratio - 1.0);
    let rows: f64 = totals.iter().sum();
    let null_chance = |(&ratio, count): (&f64, &f64)| count / (rows * density(ratio));
    let null_chances: Vec<f64> = ratios.iter().zip(totals).map(null_chance).collect();

    let influence = |&ratio: &f64| (ratio / density(ratio) - 1.0).abs().max(f64::EPSILON);
    let influence: Vec<f64> = ratios.iter().map(influence).collect();
    let sample = Sample::new(seen, classes, totals, &influence);
    let likelihood = Likelihood::new(&ratios, &null_chances, &sample.class_weights);

    let mut booster = Booster::new(seen, &sample, likelihood, odds.ln() as f32);
    booster.boost();
    let predicts = booster.gains.iter().any(|&gain| gain > 0.0);
    let groups = predicts.then(|| groups(&booster, &sample, seen.shown.len()));
    Index { groups, gains: booster.gains }
}

/// The index of every one of the `rows`, in steps of equal width.
fn groups(booster: &Booster, sample: &Sample, rows: usize) -> Groups {
    let left_out = booster.index_of_sample();
    let mut sorted = left_out.clone();
    sorted.sort_unstable_by(f32::total_cmp);
    let low = sorted[sorted.len() / BOTTOM_TRIM];
    let high = sorted[sorted.len() - 1 - sorted.len() / TOP_TRIM];
    let scale = GROUPS as f32 / (high - low).max(LEAST_SPAN);
    let group = |index: f32| (((index - low) * scale) as u16).min(GROUPS as u16 - 1);

    let mut codes = vec![0; rows];
    if sample.by_cell || sample.rows.len() < rows {
        codes.par_chunks_mut(GRAIN).enumerate().for_each(|(chunk, codes)| {
            let index = booster.index_of(chunk * GRAIN..chunk * GRAIN + codes.len());
            codes.iter_mut().zip(index).for_each(|(code, index)| *code = group(index));
        });
    }
    if !sample.by_cell {
        for (&row, &index) in sample.rows.iter().zip(&left_out) {
            codes[row as usize] = group(index);
        }
    }

    let position = |group: usize| {
        let centre = group as f32 + 0.5;
        let below = sorted.partition_point(|&index| index < low + centre / scale);
        let by_rank = below as f64 / sorted.len() as f64;
        let by_value = f64::from(centre) / GROUPS as f64;
        Some(BY_RANK * by_rank + (1.0 - BY_RANK) * by_value)
    };
    Groups { codes: Arc::new(codes), positions: (0..GROUPS).map(position).collect() }
}
