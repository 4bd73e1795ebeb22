//! Finds correlated neighbours by their patches of large p-values.
//!
//! Patches of small p-values prove nothing, since signal makes them too. But signal only lowers a
//! p-value. So among independent tests, a row whose neighbours are larger than nulls should be is
//! itself no larger than a null. Among correlated tests it is.

use std::iter::{once, repeat};

use crate::structure::Shape;

/// P-values up to this are left out, so that signals neither hide a patch nor lower the mean against
/// which conservative nulls are judged.
const SMALL: f64 = 0.1;
/// The variance of a uniform row's residual.
const UNIFORM_VARIANCE: f64 = (1.0 - SMALL) * (1.0 - SMALL) * (1.0 - SMALL) / 12.0;
/// Conservative nulls lie above the uniform mean, and signals hide part of that excess. The nulls
/// are allowed this multiple of the excess that shows.
const EXCESS_MULTIPLE: f64 = 1.5;
/// Many weak signals can hide all of it, but not among the p-values above this.
const UPPER: f64 = 0.5;
/// Conservative one-sided tests show about a third of their excess there.
const UPPER_EXCESS_MULTIPLE: f64 = 4.0;
/// A pair of neighbours enters the sum from both sides, which adds half to its variance.
const BOTH_SIDES: f64 = 1.5;
/// The standard errors by which the patches must stand out. Over all the neighbourhoods of a shape,
/// independent nulls get there in about one run in 300.
const SIGNIFICANT: f64 = 2.5;
/// The nearest neighbourhood is held to more. Correlation that reaches no further does harm only
/// if it is strong, and is then plain to see.
const SIGNIFICANT_IF_NEAREST: f64 = 3.5;
/// The least excess of a p-value in a patch that matters. It spares long inputs a refusal for a correlation that does no harm.
const LEAST_EXCESS: f64 = 0.005;

/// Whether, in some kind of neighbourhood, rows among large p-values are too large themselves.
pub(super) fn large_p_values_gather(p: &[f64], shape: &dyn Shape) -> bool {
    let null_mean = null_mean(p);
    let residual = |&p: &f64| if p > SMALL { (p - null_mean) as f32 } else { 0.0 };
    let residuals: Vec<f32> = p.iter().map(residual).collect();
    let margins = once(SIGNIFICANT_IF_NEAREST).chain(repeat(SIGNIFICANT));
    let mut neighbourhoods = shape.neighbour_sums(&residuals).into_iter().zip(margins);
    neighbourhoods.any(|(around, margin)| predicts(&around, &residuals, margin))
}

/// A bound on the mean of a null p-value above [`SMALL`].
fn null_mean(p: &[f64]) -> f64 {
    let overall = Excess::above(SMALL, p);
    let upper = Excess::above(UPPER, p);
    let allowed = f64::max(
        EXCESS_MULTIPLE * overall.mean,
        UPPER_EXCESS_MULTIPLE * (upper.mean - upper.standard_error),
    );
    SMALL.midpoint(1.0) + allowed.max(0.0)
}

/// How far the p-values above a limit lie above uniform ones.
struct Excess {
    mean: f64,
    standard_error: f64,
}

impl Excess {
    fn above(limit: f64, p: &[f64]) -> Self {
        let excesses = p.iter().filter(|&&p| p > limit).map(|p| p - limit.midpoint(1.0));
        let count = excesses.clone().count().max(1) as f64;
        Self {
            mean: excesses.sum::<f64>() / count,
            standard_error: (1.0 - limit) / (12.0 * count).sqrt(),
        }
    }
}

/// Moran's test, on the rows whose neighbours' residuals have a positive sum.
fn predicts(around: &[f32], residuals: &[f32], margin: f64) -> bool {
    let (mut products, mut weights, mut squared_weights) = (0.0, 0.0, 0.0);
    for (&around, &own) in around.iter().zip(residuals) {
        let weight = f64::from(around).max(0.0);
        products += weight * f64::from(own);
        weights += weight;
        squared_weights += weight * weight;
    }
    let standard_error = (BOTH_SIDES * UNIFORM_VARIANCE * squared_weights).sqrt();
    products > margin * standard_error && products > LEAST_EXCESS * weights
}
