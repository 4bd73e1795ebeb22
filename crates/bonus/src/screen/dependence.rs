//! Finds rows that are correlated with each other.
//!
//! Independent signals only spread the rows out. Each check looks for rows that are closer together
//! than even pure nulls would be.

use std::f32::consts::FRAC_1_SQRT_2;
use std::f64::consts::PI;

use mt_core::hash::mix;
use mt_core::sort::sort_by_key;

use super::{Spectrum, factors, median_length};
use crate::far::far;
use crate::guarantee::Normal;
use crate::guarantee::points::{Points, dot};

/// Adjacent rows that are correlated less than this do no harm, and an order by size can mimic them.
const LEAST_CORRELATION: f64 = 0.15;
/// Over the root of the number of rows, this is four standard errors of the deviation along the median axis.
const MEDIAN_AXIS_MARGIN: f64 = 2.5;
/// The most pairs of adjacent rows that are compared, which is plenty to see [`LEAST_CORRELATION`].
const MOST_ADJACENT: usize = 20_000;
/// Copies matter from this many pairs for each row on. A list in which every row comes twice has 0.5,
/// and one with a few repeats keeps its FDR.
const COPIES_PER_ROW: f64 = 0.25;
/// A short list needs this many pairs. A few copies do it no harm.
const LEAST_COPIES: f64 = 10.0;

/// How the rows show that they are not independent. It prints as a clause.
#[derive(Debug, Clone, Copy, PartialEq, thiserror::Error)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "kebab-case")
)]
#[non_exhaustive]
pub enum Dependence {
    /// Many rows are equal.
    #[error("many rows are copies of each other ({pairs} pairs)")]
    Copies {
        /// The pairs of equal rows, among those longer than the median null.
        pairs: usize,
    },
    /// Each row is like the next.
    #[error(
        "adjacent rows have a correlation of about {correlation:.2}, as linked variants do, unless they were sorted \
         by likeness"
    )]
    Adjacent {
        /// The correlation in a typical direction.
        correlation: f64,
    },
    /// Variance has moved from some directions into others, where it passes for signal.
    #[error(
        "the rows vary less than independent nulls in some directions (down to {narrow:.2} times) and more in others, \
         as when they share sources of noise or the null's covariance is wrong"
    )]
    SharedNoise {
        /// The least variance of any combination, relative to the null's.
        narrow: f64,
    },
}

/// The first sign of dependence among the `real` rows, which are in the input's order.
pub(super) fn find(real: &Points, spectrum: &Spectrum, null: &Normal) -> Option<Dependence> {
    let shared_noise = || {
        factors::are_evident(spectrum).then(|| Dependence::SharedNoise { narrow: spectrum.least() })
    };
    copies(real, null).or_else(|| adjacent(real, spectrum)).or_else(shared_noise)
}

/// Counts the pairs of equal rows that could be rejected and could be nulls.
fn copies(real: &Points, null: &Normal) -> Option<Dependence> {
    let lengths = median_length(real.dimension) as f32..far(real.dimension);
    let key = |row: &[f32]| row.iter().fold(0, |state, value| mix(state, value.to_bits().into()));
    let mut keys: Vec<u64> =
        real.rows().filter(|row| lengths.contains(&dot(row, row))).map(key).collect();
    sort_by_key(&mut keys, |&key| key);
    let pairs_of = |rows: usize| rows * (rows - 1) / 2;
    let pairs: usize = keys.chunk_by(|a, b| a == b).map(|same| pairs_of(same.len())).sum();

    // Two standard normals round to one value with probability at most `step / (2 sqrt(pi))`.
    let tie: f64 = null.whitened_steps().map(|step| (step / (2.0 * PI.sqrt())).min(1.0)).product();
    let by_rounding = tie * pairs_of(real.len()) as f64;
    let allowed = by_rounding + LEAST_COPIES.max(COPIES_PER_ROW * keys.len() as f64);
    (pairs as f64 > allowed).then_some(Dependence::Copies { pairs })
}

/// Compares the differences of adjacent rows with the rows themselves, and with nulls.
///
/// Sorting by a statistic shrinks the differences along one axis, and signal widens them along a
/// few. Correlation shrinks them along all, so the median axis is judged.
fn adjacent(real: &Points, spectrum: &Spectrum) -> Option<Dependence> {
    if real.dimension == 1 {
        return None;
    }
    let stride = 2 * real.len().div_ceil(2 * MOST_ADJACENT);
    let difference = |row: usize| {
        real.row(row).iter().zip(real.row(row - 1)).map(|(a, b)| (a - b) * FRAC_1_SQRT_2)
    };
    let values = (1..real.len()).step_by(stride).flat_map(difference).collect();
    let differences = Spectrum::of(&Points { dimension: real.dimension, values })?;

    let middle = (real.dimension - 1) / 2;
    let ratio = differences.variances[middle] / spectrum.variances[middle].min(1.0);
    let beyond_chance = ratio.sqrt() < 1.0 - MEDIAN_AXIS_MARGIN / differences.rows.sqrt();
    let correlation = 1.0 - ratio;
    (beyond_chance && correlation > LEAST_CORRELATION)
        .then_some(Dependence::Adjacent { correlation })
}
