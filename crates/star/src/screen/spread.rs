//! Finds noise that all the tests share, by the spread of their z-scores.
//!
//! Adding independent effects to normal noise moves every two quantiles further apart. Shared noise
//! shifts all the z-scores and leaves them closer together. It does harm when the shift is towards
//! significance, so that the large p-values, by which nulls are counted, are scarce.

use mt_core::normal::upper_quantile;

/// The mean z-score of the lowest fifth of standard normals, `-5 phi(qnorm(0.2))`. The middle fifth has 0.
const LOWEST_FIFTH: f64 = -1.3998;
/// The standard deviation of the gap between those two means, times the root of the number of tests.
const GAP_DEVIATION: f64 = 1.5;
/// The standard errors by which the gap must fall short. Independent nulls do in one run in 700.
const SIGNIFICANT: f64 = 3.0;
/// A spread this little too small is that of a correlation below 0.06, which does no harm.
const HARMLESS_NARROWING: f64 = 0.03;
/// Weak shared noise narrows the z-scores too little to show, and shifts them by less than this.
/// Beyond it the next rule would refuse inputs in which nearly every test is a clear signal.
const SLIGHT_SHIFT: f64 = 1.25;
/// Signals that shift the lowest fifth so slightly widen the gap by at least this share of the shift,
/// unless nearly every test is a weak signal. Half the tests with effect 1 give 0.45.
const WIDENING: f64 = 0.25;
/// With a median z-score above this BH too rejects most rows, and floors on p distort the spread.
const LARGEST_MEDIAN: f64 = 3.0;
/// Z-scores are capped here, since p-values of 0 and 1 have infinite ones.
const LARGEST_Z: f64 = 8.0;

/// The spread relative to that of independent nulls, if large p-values are scarce and it is too small for
/// independent signals to be the cause.
///
/// It is measured from the lowest fifth of the z-scores to the middle one, where signals are fewest.
pub(super) fn too_narrow(ascending: &[f64]) -> Option<f64> {
    let (n, fifth) = (ascending.len(), ascending.len() / 5);
    if fifth == 0 {
        return None;
    }
    let z = |&p: &f64| upper_quantile(p).clamp(-LARGEST_Z, LARGEST_Z);
    let mean_z = |p: &[f64]| p.iter().map(z).sum::<f64>() / p.len() as f64;
    let lowest = mean_z(&ascending[n - fifth..]);
    let middle = mean_z(&ascending[2 * fifth..n - 2 * fifth]);
    let shift = lowest - LOWEST_FIFTH;
    // Z-scores that have shifted away from significance only make the run conservative.
    if !(0.0..LARGEST_MEDIAN).contains(&middle) {
        return None;
    }

    let null_gap = -LOWEST_FIFTH;
    let widening = if middle < SLIGHT_SHIFT { WIDENING * shift } else { 0.0 };
    let margin =
        f64::max(SIGNIFICANT * GAP_DEVIATION / (n as f64).sqrt(), HARMLESS_NARROWING * null_gap);
    let gap = middle - lowest;
    (gap < null_gap + widening - margin).then_some(gap / null_gap)
}
