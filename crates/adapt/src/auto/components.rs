//! The fixed densities that the default model mixes.

use mt_core::normal::{upper_quantile, upper_tail};

use adapt::MaskShape;
use adapt::shared_noise::strong_limit;

/// The number of components.
pub(crate) const K: usize = 6;
/// Mean and standard deviation on the scale `z = -qnorm(p)`: the uniform null, conservative nulls, then signals.
const NORMALS: [(f64, f64); K] =
    [(0.0, 1.0), (-1.5, 1.0), (1.0, 1.0), (2.0, 1.0), (3.2, 1.0), (5.5, 2.0)];
/// The first signal component.
pub(crate) const SIGNAL: usize = 2;
/// Once redrawn, conservative nulls are uniform above about here. Their density below is the second number.
const STEP: (f64, f64) = (0.185, 0.01);
const ABOVE_STEP: f64 = (1.0 - STEP.0 * STEP.1) / (1.0 - STEP.0);

/// The signals that each strong one is taken to stand for: about the most that the second count allows.
const VOUCHED: f64 = 3.5;

/// One number for each component.
pub(crate) type Weights = [f64; K];

#[inline]
pub(crate) fn dot(a: &Weights, b: &Weights) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// Each component's probability between two values of [`cdf`].
pub(crate) fn between(from: &Weights, to: &Weights) -> Weights {
    std::array::from_fn(|k| (to[k] - from[k]).abs())
}

/// Each component's probability of a p-value up to `p`.
pub(crate) fn cdf(mask: &MaskShape, p: f64) -> Weights {
    let p = p.clamp(0.0, 1.0);
    let z = upper_quantile(p);
    let mut cdf = NORMALS.map(|(mean, sd)| upper_tail((z - mean) / sd));
    if mask.redrawn() {
        cdf[1] = STEP.1 * p.min(STEP.0) + ABOVE_STEP * (p - STEP.0).max(0.0);
    }
    cdf
}

/// Each component's density at `p`.
pub(crate) fn density(mask: &MaskShape, p: f64) -> Weights {
    let z = upper_quantile(p.min(0.995));
    let mut density =
        NORMALS.map(|(mean, sd)| (0.5 * (z * z - ((z - mean) / sd).powi(2))).exp() / sd);
    if mask.redrawn() {
        density[1] = if p < STEP.0 { STEP.1 } else { ABOVE_STEP };
    }
    density
}

/// The weights once the weak signals that shared noise could account for are taken for nulls, so
/// far as that multiplies the nulls by at most `cap`.
///
/// A threshold that followed those would lean toward wherever the nulls happen to be widest.
pub(crate) fn without_shared_noise(
    mask: &MaskShape,
    cap: f64,
) -> impl Fn(Weights) -> Weights + use<> {
    let strong = cdf(mask, strong_limit(mask));

    move |mut weights| {
        let vouched: f64 = (SIGNAL..K).map(|k| VOUCHED * strong[k] * weights[k]).sum();
        let nulls: f64 = weights[..SIGNAL].iter().sum();
        let mut doubted = ((1.0 - vouched).min(cap * nulls) - nulls).max(0.0);
        for k in SIGNAL..K {
            let moved = doubted.min(weights[k]);
            weights[k] -= moved;
            weights[0] += moved;
            doubted -= moved;
        }
        weights
    }
}
