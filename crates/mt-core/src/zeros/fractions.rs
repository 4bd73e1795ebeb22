//! Whether p-values are counts out of a number of permutations.
//!
//! A printed value stands for an interval. Fractions that cover a share `c` of the line put a point
//! in it by luck with chance `c`, and the product of these chances says whether a fit is luck.

use std::f64::consts::PI;

use super::precision::Precision;
use super::sample::Sample;

/// The greatest chance of luck at which a fit is believed.
const LUCK: f64 = 1e-4;
/// Denominators are sought up to this.
const MOST_PERMUTATIONS: u32 = 10_000_000;
/// The least positive p-value is taken to count at most this many permutations. On a finer grid,
/// about one family in as many would have a null at 0.
const MOST_COUNTED: u32 = 10_000;
/// So many distinct counts do not share a remainder by chance.
const MANY: usize = 20;
/// No row has over this many times the low denominator. Smaller p-values come from another
/// source, such as an exact test, which could as well have written what the zeros stand for.
const WIDEST_RATIO: f64 = 30.0;

/// A `B` such that every value is `b / B`.
#[derive(Debug, Clone, Copy)]
pub(super) struct CommonDenominator {
    pub total: u32,
    /// 2 if every `b` is even, as where one tail was doubled, else 1.
    pub stride: u8,
    /// False if every `b` is odd, as for the mid-p-values `(2 b + 1) / 2 B`, which are never 0.
    pub reaches_zero: bool,
}

impl CommonDenominator {
    /// The least one for these ascending values, unless it fits by luck.
    pub fn of(values: &[f64], precision: Precision) -> Option<Self> {
        let errors: Vec<f64> = values.iter().map(|&value| precision.error(value)).collect();
        let intervals = || values.iter().zip(&errors);
        let fits = |&total: &u32| {
            let total = f64::from(total);
            intervals()
                .all(|(value, error)| ((value + error) * total).floor() >= (value - error) * total)
        };
        // The least value is `b / B` for some small `b`, which leaves few `B` to try.
        let (least, error) = (values[0], errors[0]);
        let totals_for = |b: u32| {
            let b = f64::from(b);
            (b / (least + error)).ceil() as u32..=(b / (least - error)) as u32
        };
        // From this up, every interval holds a multiple of `1 / B`.
        let finest = ((0.5 / error) as u32).min(MOST_PERMUTATIONS);
        let candidates = (1..=MOST_COUNTED).flat_map(totals_for);
        let total = candidates.take_while(|&total| total <= finest).find(fits)?;

        let coverage = |(&value, error): (&f64, &f64)| {
            2.0 * error * f64::from(total) * (1.0 + halfway_share(total, precision.unit(value)))
        };
        if is_luck(intervals().map(coverage), f64::from(total)) {
            return None;
        }
        let is_odd = |value: &&f64| (*value * f64::from(total)).round() % 2.0 == 1.0;
        let odd = values.iter().filter(is_odd).count();
        let is_telling = values.len() >= MANY;
        Some(Self {
            total,
            stride: if is_telling && odd == 0 { 2 } else { 1 },
            reaches_zero: !(is_telling && odd == values.len()),
        })
    }
}

/// If each value is a fraction with its own small denominator, a low estimate of those.
///
/// It is the geometric mean of the denominators in lowest terms. That is about 0.57 of the true
/// one, as `E ln gcd(b, B)` is about 0.57, and the margin covers the rows with fewer permutations.
pub(super) fn low_denominator(sample: &Sample, precision: Precision) -> Option<u32> {
    let denominator = |&value: &f64| least_denominator(value, precision.error(value));
    let largest = sample.values().iter().map(denominator).fold(1.0, f64::max);
    // The number of fractions in [0, 1] with a denominator up to that.
    let fractions = 3.0 * (largest / PI).powi(2) + largest;
    let coverage = |&value: &f64| 2.0 * precision.error(value) * fractions;
    if is_luck(sample.values().iter().map(coverage), largest) {
        return None;
    }
    let logarithms = sample.drawn().iter().map(|value| denominator(value).ln());
    let low = (logarithms.sum::<f64>() / sample.drawn().len() as f64).exp();
    (sample.least() * low * WIDEST_RATIO >= 1.0).then_some(low as u32)
}

/// Whether the best of the sets of fractions that were `tried` may fit every value by luck.
fn is_luck(coverages: impl Iterator<Item = f64>, tried: f64) -> bool {
    let chance: f64 = coverages.map(|coverage| coverage.min(1.0)).product();
    chance * tried > LUCK
}

/// The share of the fractions `b / total` that lie halfway between two multiples of `unit`, and so
/// may be printed as either. Thus `b / 800` fits every number with three decimals.
fn halfway_share(total: u32, unit: f64) -> f64 {
    let (mut divisor, mut rest) = (unit.recip().round() as u64, u64::from(total));
    while rest > 0 {
        (divisor, rest) = (rest, divisor % rest);
    }
    // In units, the fractions are multiples of `1 / parts`.
    let parts = u64::from(total) / divisor;
    if parts.is_multiple_of(2) { 1.0 / parts as f64 } else { 0.0 }
}

/// The least denominator of a fraction within `error` of `value`, by continued fractions.
fn least_denominator(value: f64, error: f64) -> f64 {
    let (mut low, mut high) = (value - error, value + error);
    // The denominators of the last two convergents.
    let (mut earlier, mut last) = (1.0, 0.0);
    while low.ceil() > high {
        let term = low.floor();
        (earlier, last) = (last, term * last + earlier);
        (low, high) = (1.0 / (high - term), 1.0 / (low - term));
    }
    low.ceil() * last + earlier
}
