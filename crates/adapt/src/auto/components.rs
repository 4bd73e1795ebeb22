//! The fixed densities that the default model mixes.

use adapt::MaskShape;
use adapt::shared_noise::strong_limit;
use mt_core::normal::{upper_quantile, upper_tail};

/// The number of components.
pub(crate) const K: usize = 6;
/// Their numbers: the two kinds of null, then the signals by strength.
pub(crate) const UNIFORM: usize = 0;
pub(crate) const CONSERVATIVE: usize = 1;
pub(crate) const WEAK: usize = 2;
pub(crate) const MODERATE: usize = 3;
pub(crate) const STRONG: usize = 4;
/// Each is normal on the scale `z = -qnorm(p)`. The signals are about one standard deviation apart,
/// close enough for mixtures of them to stand for any effect between, and the last is wide to
/// cover a long tail.
const NORMALS: [Normal; K] = [
    Normal { mean: 0.0, sd: 1.0 },
    Normal { mean: -1.5, sd: 1.0 },
    Normal { mean: 1.0, sd: 1.0 },
    Normal { mean: 2.0, sd: 1.0 },
    Normal { mean: 3.2, sd: 1.0 },
    Normal { mean: 5.5, sd: 2.0 },
];
/// Where a discrete test's p-values were redrawn, its conservative nulls are instead uniform above
/// about the point from which piles are redrawn, and have a slight density below it. With the
/// normal one, `rank-sum` loses a tenth of its power.
const STEP_AT: f64 = 0.185;
const BELOW_STEP: f64 = 0.01;
const ABOVE_STEP: f64 = (1.0 - STEP_AT * BELOW_STEP) / (1.0 - STEP_AT);
/// Densities are held level above this p-value, since the conservative null's is infinite at 1.
const LARGEST_P: f64 = 0.995;
/// The signals that each strong p-value is taken to stand for: about the most that the second count
/// allows on real data.
const VOUCHED: f64 = 3.5;

struct Normal {
    mean: f64,
    sd: f64,
}

/// One number for each component.
pub(crate) type Weights = [f64; K];

#[inline]
pub(crate) fn dot(a: &Weights, b: &Weights) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// The sum over the null components.
pub(crate) fn nulls(weights: &Weights) -> f64 {
    weights[..WEAK].iter().sum()
}

/// The sum over the signal components.
pub(crate) fn signals(weights: &Weights) -> f64 {
    weights[WEAK..].iter().sum()
}

/// The product, component by component.
pub(crate) fn times(a: &Weights, b: &Weights) -> Weights {
    std::array::from_fn(|k| a[k] * b[k])
}

/// Each component's probability between two values of [`cdf`].
pub(crate) fn between(from: &Weights, to: &Weights) -> Weights {
    std::array::from_fn(|k| (to[k] - from[k]).abs())
}

/// Each component's probability of a p-value up to `p`.
pub(crate) fn cdf(mask: &MaskShape, p: f64) -> Weights {
    let p = p.clamp(0.0, 1.0);
    let z = upper_quantile(p);
    let mut cdf = NORMALS.map(|Normal { mean, sd }| upper_tail((z - mean) / sd));
    if mask.redrawn() {
        cdf[CONSERVATIVE] = BELOW_STEP * p.min(STEP_AT) + ABOVE_STEP * (p - STEP_AT).max(0.0);
    }
    cdf
}

/// Each component's density at `p`.
pub(crate) fn density(mask: &MaskShape, p: f64) -> Weights {
    let z = upper_quantile(p.min(LARGEST_P));
    let mut density =
        NORMALS.map(|Normal { mean, sd }| (0.5 * (z * z - ((z - mean) / sd).powi(2))).exp() / sd);
    if mask.redrawn() {
        density[CONSERVATIVE] = if p < STEP_AT { BELOW_STEP } else { ABOVE_STEP };
    }
    density
}

/// The weights once the weak signals that shared noise could account for are taken for nulls, so
/// far as that multiplies the nulls by at most `cap`.
///
/// A threshold that followed those would be highest wherever the nulls happen to be widest.
pub(crate) fn without_shared_noise(
    mask: &MaskShape,
    cap: f64,
) -> impl Fn(Weights) -> Weights + use<> {
    let strong = cdf(mask, strong_limit(mask));

    move |mut weights| {
        let vouched = VOUCHED * signals(&times(&strong, &weights));
        let nulls = nulls(&weights);
        let mut doubted = ((1.0 - vouched).min(cap * nulls) - nulls).max(0.0);
        for k in WEAK..K {
            let moved = doubted.min(weights[k]);
            weights[k] -= moved;
            weights[UNIFORM] += moved;
            doubted -= moved;
        }
        weights
    }
}
