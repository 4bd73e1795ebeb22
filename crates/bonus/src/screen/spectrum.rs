//! The principal axes of whitened rows, along each of which a null has variance 1.

use linfa_linalg::eigh::{EigSort, EighInto};
use ndarray::{Array1, Array2, ArrayView2};

use super::median;
use crate::far::far;
use crate::guarantee::points::{Points, dot};

/// The median of a standard normal's absolute value.
const MEDIAN: f64 = 0.6745;
/// A row this near zero is central. Two thirds of the nulls are, and few strong signals.
pub(super) const CENTRAL: f64 = 1.0;
/// A row this far out is strong: its two-sided p-value is 0.001.
const STRONG: f64 = 3.29;
/// `t` in the bound on the axes of a null sample, which fails with probability at most `2 exp(-t^2 / 2)`.
const EDGE_MARGIN: f64 = 3.0;
/// Rows are multiplied out this many at a time.
const BLOCK: usize = 4096;

/// The second moments of the rows that are not [`far`].
pub(super) struct Spectrum {
    /// The number of those rows.
    pub rows: f64,
    /// The variance along each axis, in descending order.
    pub variances: Array1<f64>,
    /// How far out the median row lies along the widest axis, relative to a null.
    pub widest_median: f64,
    /// The leading axes that are wider than chance allows.
    pub spikes: Vec<Spike>,
}

/// An axis along which the rows vary more than nulls do.
pub(super) struct Spike {
    pub variance: f64,
    /// The share of the rows within [`CENTRAL`] of zero along it.
    pub central: f64,
    /// The share beyond [`STRONG`].
    pub strong: f64,
}

impl Spectrum {
    /// There is none if the rows are too few to span the space.
    pub fn of(points: &Points) -> Option<Self> {
        let (dimension, limit) = (points.dimension, far(points.dimension));
        let rows: Vec<&[f32]> = points.rows().filter(|row| dot(row, row) < limit).collect();
        if rows.len() <= dimension {
            return None;
        }
        let n = rows.len() as f64;
        let mut scatter = Array2::<f64>::zeros((dimension, dimension));
        for block in rows.chunks(BLOCK) {
            let values = block.concat();
            let x = ArrayView2::from_shape((block.len(), dimension), &values).ok()?;
            scatter.zip_mut_with(&x.t().dot(&x), |sum, &value| *sum += f64::from(value) / n);
        }
        let (variances, axes) = scatter.eigh_into().ok()?.sort_eig_desc();
        let distances = |axis: usize| -> Vec<f32> {
            let weights: Vec<f32> = axes.column(axis).iter().map(|&weight| weight as f32).collect();
            rows.iter().map(|row| dot(row, &weights).abs()).collect()
        };
        let spike = |(axis, &variance): (usize, &f64)| {
            let distances = distances(axis);
            let within = |limit: f64| distances.iter().filter(|&&x| f64::from(x) < limit).count();
            let central = within(CENTRAL) as f64 / n;
            Spike { variance, central, strong: 1.0 - within(STRONG) as f64 / n }
        };
        let edge = (1.0 + chance(dimension, n)).powi(2);
        let wide = variances.iter().take_while(|&&variance| variance > edge);
        Some(Self {
            rows: n,
            widest_median: median(distances(0).into_iter()) / MEDIAN,
            spikes: wide.enumerate().map(spike).collect(),
            variances,
        })
    }

    /// The least variance along any axis.
    pub fn least(&self) -> f64 {
        self.variances[self.variances.len() - 1].max(0.0)
    }

    /// How far from 1 chance can take the standard deviation along an axis of a null sample.
    pub fn chance(&self) -> f64 {
        chance(self.variances.len(), self.rows)
    }
}

/// `(sqrt(d) + t) / sqrt(n)` (Davidson and Szarek 2001).
fn chance(dimension: usize, rows: f64) -> f64 {
    ((dimension as f64).sqrt() + EDGE_MARGIN) / rows.sqrt()
}
