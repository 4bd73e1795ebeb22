//! Whether the statistics look like one normal null that is shifted or too wide.
//!
//! Both tests read a few quantiles of z. Signal moves the tails and leaves the centre, while a
//! wrong null moves every quantile alike.

use mt_core::PValues;
use mt_core::normal::{density, upper_quantile};

use super::{CONVINCING, Finding};
use crate::Histogram;
use crate::histogram::place_of;

/// The standard deviation from which a null is too wide. It nearly triples the nulls below
/// p = 0.001; among 40,000 tests a harmless 1.04 would be convincing too.
const WIDE: f64 = 1.1;
/// The shift from which a null is off centre, which doubles them.
const SHIFT: f64 = 0.25;
/// The shares of the tests, from the centre out, that must show the width of the central half.
const SHARES: [f64; 4] = [0.25, 0.75, 0.9, 0.95];
/// They must show it to within this part. Without that, 10% of signals at z = 3 are a wide null.
const SAME_WIDTH: f64 = 0.06;
/// The quantile skewness up to which z-values are symmetric. With 30% of signals at z = 2 the
/// widths agree, and only this tells them from a wide null.
const SKEW: f64 = 0.08;
/// Skewness is read at the ends of this central share.
const DECILES: f64 = 0.8;
/// Half of the tests with signal at z = 3 give this width. Convincingly beyond it, the shape gets
/// the benefit of its sampling error, without which most wide nulls of 600 tests would be missed.
const DENSE_SIGNAL: f64 = 2.3;
/// A shift is confirmed at the quantile with this share beyond it, on the side away from signal.
const FAR_TAIL: f64 = 0.05;
/// That quantile must have moved by this part of the median's shift. Dense signal moves the median
/// and leaves the far tail behind.
const FAR_SHIFT: f64 = 0.85;
/// Fewer tests than this leave their quantiles too rough to tell any shape.
const LEAST_TESTS: f64 = 30.0;
/// z-values are counted in this many bins on each side of 0.
const Z_BINS: usize = 2000;
/// Half of the bins lie within this of 0, and the others widen to reach any z.
const Z_SCALE: f64 = 4.0;

/// Judges p-values alone. They may be two-sided, which hides a shift, or one-sided.
pub(super) fn of_p(p: &PValues, histogram: &Histogram) -> Option<Finding> {
    let n = histogram.tested() as f64;
    let z = |share: f64| upper_quantile(histogram.quantile(p, 1.0 - share));
    let size = |share: f64| upper_quantile(0.5 * histogram.quantile(p, 1.0 - share));
    // A p-value on a test's floor, or rounded to 0 or 1, does not say how far out it lies.
    let (on_floor, ones) = (histogram.on_floor() as f64 / n, histogram.ones() as f64 / n);
    // One-sided tests whose null is shifted the other way are only conservative.
    let shift = if z(0.5) > 0.0 { shifted(&z, n) } else { None };
    let two_sided = || inflated(&size, 1.0 - on_floor, n);
    // Two-sided signal beside a pile at 1 makes a U too, but not one that centres on p = 0.5.
    let one_sided = || inflated_around(0.0, &z, 1.0 - 2.0 * on_floor.max(ones), n);
    shift.or_else(two_sided).or_else(one_sided)
}

/// Judges the z-values of the tested rows.
pub(super) fn of_z(p: &PValues, z: &[f64]) -> Option<Finding> {
    // A slot for each edge from the lowest up; the first stays empty.
    let add = |counts: &mut Vec<u64>, row: usize, _| {
        let from_centre = (1.0 - Z_SCALE / (Z_SCALE + z[row].abs())).copysign(z[row]);
        let bin = (((1.0 + from_centre) * Z_BINS as f64) as usize).min(2 * Z_BINS - 1);
        counts[bin + 1] += u64::from(!z[row].is_nan());
    };
    let mut cumulative = p.tally(
        || vec![0; 2 * Z_BINS + 1],
        add,
        |counts, other| counts.iter_mut().zip(other).for_each(|(sum, count)| *sum += count),
    );
    (1..cumulative.len()).for_each(|edge| cumulative[edge] += cumulative[edge - 1]);
    let n = cumulative[2 * Z_BINS] as f64;
    let z = |share: f64| {
        let from_centre = place_of(&cumulative, share) / Z_BINS as f64 - 1.0;
        Z_SCALE * from_centre / (1.0 - from_centre.abs())
    };
    shifted(&z, n).or_else(|| inflated_around(z(0.5), &z, 1.0, n))
}

/// The standard error of the quantile of `n` standard normal values that has `share` beyond it.
fn quantile_error(share: f64, n: f64) -> f64 {
    (share * (1.0 - share) / n).sqrt() / density(upper_quantile(share))
}

/// Whether the width `sd` of `n` values is convincingly more than `other`.
fn is_wider(sd: f64, other: f64, n: f64) -> bool {
    // The width comes from the median size, around which sizes are twice as dense as z is.
    let quartile = upper_quantile(0.25);
    let relative_error = 0.5 / n.sqrt() / (2.0 * density(quartile) * quartile);
    sd > other * (1.0 + CONVINCING * relative_error)
}

/// The relative error that is allowed in the shape of `n` values of this width.
fn allowance(sd: f64, n: f64) -> f64 {
    if is_wider(sd, DENSE_SIGNAL, n) { CONVINCING / n.sqrt() } else { 0.0 }
}

/// From the quantile function of `n` z-values.
fn shifted(z: &impl Fn(f64) -> f64, n: f64) -> Option<Finding> {
    let median = z(0.5);
    let far_share = if median > 0.0 { FAR_TAIL } else { 1.0 - FAR_TAIL };
    let far_shift = median.signum() * (z(far_share) + upper_quantile(far_share));
    let is_clear = far_shift > CONVINCING * quantile_error(FAR_TAIL, n);
    let moves_as_one = far_shift > FAR_SHIFT * median.abs();
    (median.abs() > SHIFT && is_clear && moves_as_one).then_some(Finding::Shifted { median })
}

/// From the quantile function of `n` signed z-values, of which the central share `known` is exact.
/// They must be symmetric about the `centre`.
fn inflated_around(centre: f64, z: &impl Fn(f64) -> f64, known: f64, n: f64) -> Option<Finding> {
    let ends = |share: f64| (z(0.5 - 0.5 * share), z(0.5 + 0.5 * share));
    let size = |share: f64| {
        let (low, high) = ends(share);
        0.5 * (high - low)
    };
    let finding @ Finding::Inflated { sd } = inflated(&size, known, n)? else { return None };
    let (low, high) = ends(DECILES * known);
    let skewness = (high + low - 2.0 * centre) / (high - low);
    (skewness.abs() < SKEW + allowance(sd, n)).then_some(finding)
}

/// From the quantile function of the sizes of `n` z-values, of which the least share `known` is exact.
fn inflated(size: &impl Fn(f64) -> f64, known: f64, n: f64) -> Option<Finding> {
    let n = known * n;
    if n < LEAST_TESTS {
        return None;
    }
    // The standard deviation of the normal that has as many values within the same distance of 0.
    let width = |share: f64| size(share * known) / upper_quantile(0.5 - 0.5 * share * known);
    let sd = width(0.5);
    let is_clear = sd > WIDE && is_wider(sd, 1.0, n);
    let fits = |share: f64| (width(share) / sd - 1.0).abs() < SAME_WIDTH + allowance(sd, n);
    (is_clear && SHARES.into_iter().all(fits)).then_some(Finding::Inflated { sd })
}
