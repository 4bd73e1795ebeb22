//! Checks the real rows against a normal null. The verdict only refuses a run or warns.

use linfa_linalg::eigh::{EigSort, EighInto};
use ndarray::{Array2, ArrayView2};

use crate::points::{Points, dot, far};

/// The median of a standard normal's absolute value.
const MEDIAN: f64 = 0.6745;

/// How the rows depart from the null beyond what chance explains.
pub(crate) enum Misfit {
    /// Only this many rows lie where half of the nulls would, too few for the nulls to be a tenth of the rows.
    NoNulls(usize),
    /// Some combination has only this share of the null's variance, and another is too wide.
    Shape(f64),
    /// Some combination has only this share of the null's variance.
    Narrow(f64),
    /// The median row is this many times as far out as a null's.
    Wide(f64),
}

/// Signals can only add variance, and move the median little unless they are most of the rows.
pub(crate) fn misfit(real: &Points) -> Option<Misfit> {
    let (limit, d) = (far(real.dimension), real.dimension as f64);
    // The chi-square's median, by Wilson and Hilferty.
    let middle = d * (1.0 - 2.0 / (9.0 * d)).powi(3);
    let inner = real.squared_lengths().filter(|&length| f64::from(length) < middle).count();
    if inner as f64 + 2.0 * (inner as f64 + 1.0).sqrt() < 0.05 * real.len() as f64 {
        return Some(Misfit::NoNulls(inner));
    }
    let rows: Vec<&[f32]> = real.rows().filter(|row| dot(row, row) < limit).collect();
    let n = rows.len() as f64;
    if n < 10.0 + 2.0 * d {
        return None;
    }
    let mut scatter = Array2::<f64>::zeros((real.dimension, real.dimension));
    for block in rows.chunks(4096) {
        let values = block.concat();
        let x = ArrayView2::from_shape((block.len(), real.dimension), &values).ok()?;
        scatter.zip_mut_with(&x.t().dot(&x), |sum, &value| *sum += f64::from(value) / n);
    }
    let (variances, axes) = scatter.eigh_into().ok()?.sort_eig_desc();

    // A null sample's singular values lie within `1 +- (sqrt(d) + t) / sqrt(n)` (Davidson and Szarek 2001).
    let chance = (d.sqrt() + 3.0) / n.sqrt();
    let least = variances[real.dimension - 1].max(0.0);
    let narrow = least.sqrt() < 0.99 - chance;
    let widest: Vec<f32> = axes.column(0).iter().map(|&weight| weight as f32).collect();
    let along = median(rows.iter().map(|row| dot(row, &widest).abs())) / MEDIAN;
    let length = median(rows.iter().map(|row| dot(row, row))) / middle;
    let overall = length.sqrt() > 1.0 + (0.2 + 4.0 / n.sqrt()) / d.powf(0.3);
    match narrow {
        true if along > 1.1 + chance => Some(Misfit::Shape(least)),
        true => Some(Misfit::Narrow(least)),
        false if along > 1.5 + chance => Some(Misfit::Wide(along)),
        false => overall.then(|| Misfit::Wide(length.sqrt())),
    }
}

fn median(values: impl Iterator<Item = f32>) -> f64 {
    let mut values: Vec<f32> = values.collect();
    let middle = values.len() / 2;
    (*values.select_nth_unstable_by(middle, f32::total_cmp).1).into()
}
