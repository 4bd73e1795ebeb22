use mt_core::PValues;
use mt_core::normal::upper_quantile;

use super::{CONVINCING, Finding, denser};
use crate::histogram::place_of;
use crate::{Error, Histogram};

/// The share of the tests from which a pile at 1 is worth naming, and from which ties are.
const PILE: f64 = 0.01;
const TIED: f64 = 0.1;
/// From this share up, ties explain any bump in the histogram.
const MOSTLY_TIED: f64 = 0.3;
/// The ratio of heights from which a rise is worth naming.
const RISE: f64 = 1.2;
/// The standard deviation from which a null counts as too wide, and the shift as too large.
const WIDE: f64 = 1.1;
const SHIFT: f64 = 0.25;
/// Signal widens the tails more than the centre. Up to this ratio of the two, there is one normal.
const SAME_WIDTH: f64 = 1.04;
/// The quantile skewness up to which z-values count as symmetric.
const SKEW: f64 = 0.08;
/// Fewer tests than this cannot show the shape of their null.
const LEAST_FOR_NULL: u64 = 500;
/// z-values are counted in bins of this width, out to this many of them each way.
const Z_BIN: f64 = 0.01;
const Z_BINS: usize = 800;

/// The shape of a family's histogram.
#[derive(Debug, Clone, PartialEq)]
pub struct Shape {
    /// What is amiss, the gravest first. Empty if nothing is.
    pub findings: Vec<Finding>,
    /// The counts that were judged.
    pub histogram: Histogram,
}

impl Shape {
    /// Judges the p-values, in one pass.
    pub fn of(p: &PValues) -> Self {
        Self::judge(p, None)
    }

    /// Judges p-values together with the signed z-values behind them, which show a shift that
    /// two-sided p-values hide.
    ///
    /// # Errors
    /// [`Error::Input`] if the two differ in length.
    pub fn with_z(p: &PValues, z: &[f64]) -> Result<Self, Error> {
        Error::check_length("the list of z-values", z, p)?;
        Ok(Self::judge(p, Some(z)))
    }

    /// The name of the gravest finding, or `fine`.
    pub fn name(&self) -> &'static str {
        self.findings.first().map_or("fine", Finding::name)
    }

    /// Whether there are more small p-values than nulls alone would give.
    pub fn shows_signal(&self) -> bool {
        let n = self.histogram.tested();
        [0.001, 0.01, 0.05, 0.2].into_iter().any(|t| {
            let small = self.histogram.between(0.0, t);
            denser((small, t), 1.0, (n - small, 1.0 - t))
        })
    }

    fn judge(p: &PValues, z: Option<&[f64]>) -> Self {
        let histogram = Histogram::new(p);
        let findings = match p.check_complete() {
            Err(cut) => vec![Finding::CutOff(cut)],
            Ok(()) => {
                let uneven: Vec<Finding> = uneven_nulls(&histogram).collect();
                // Quantiles say little of the null's width where the histogram is uneven.
                let judged = histogram.tested() >= LEAST_FOR_NULL;
                let null = match z {
                    Some(z) if judged => null_of_z(p, z),
                    None if judged && uneven.is_empty() => null_of_p(&histogram),
                    _ => None,
                };
                null.into_iter().chain(uneven).collect()
            }
        };
        Self { findings, histogram }
    }
}

/// The findings that say the nulls are valid, perhaps, but not uniform.
pub(crate) fn uneven_nulls(histogram: &Histogram) -> impl Iterator<Item = Finding> {
    let share = histogram.tied() as f64 / histogram.tested() as f64;
    let discrete = (histogram.tied() >= 10 && share >= TIED).then_some(Finding::Discrete { share });
    let pile = pile(histogram);
    let rise = rise(histogram, if pile.is_some() { 9 } else { 10 }).filter(|_| share < MOSTLY_TIED);
    [pile, rise, discrete].into_iter().flatten()
}

fn pile(histogram: &Histogram) -> Option<Finding> {
    let range = |low: f64, high: f64| (histogram.between(low, high), high - low);
    let below = range(0.75, 0.95);
    let surplus = |top: (u64, f64)| {
        let share = (top.0 as f64 - below.0 as f64 * top.1 / below.1) / histogram.tested() as f64;
        (share >= PILE && denser(top, 1.5, below)).then_some(share)
    };
    let share = surplus(range(0.95, 1.0)).or_else(|| surplus(range(0.99, 1.0)))?;
    Some(Finding::PileAtOne { share })
}

/// Signal only makes a histogram fall, so any rise within the first `tenths` is the nulls' doing.
fn rise(histogram: &Histogram, tenths: usize) -> Option<Finding> {
    let fifth = |start: usize| (start as f64 / 10.0, (start + 2) as f64 / 10.0);
    let count = |start: usize| histogram.between(fifth(start).0, fifth(start).1);
    let pairs = (2..tenths - 1).flat_map(|high| (0..high - 1).map(move |low| (low, high)));
    let (low, high) = pairs
        .filter(|&(low, high)| count(high) > count(low))
        .max_by_key(|&(low, high)| count(high) - count(low))?;
    let ((from, to), ratio) = (fifth(high), count(high) as f64 / count(low) as f64);
    denser((count(high), 1.0), RISE, (count(low), 1.0)).then_some(Finding::Conservative {
        from,
        to,
        ratio,
    })
}

/// Reads the p-values as one-sided for a shift, and as two-sided for the width.
fn null_of_p(histogram: &Histogram) -> Option<Finding> {
    let n = histogram.tested() as f64;
    let z = |share: f64| upper_quantile(histogram.quantile(1.0 - share));
    // A shift leaves the lower half as narrow as the null, and so thins the p-values near 1 to
    // nothing, while a two-sided test keeps them flat there.
    let thinning =
        denser((histogram.between(0.6, 0.8), 0.2), 1.0 + SHIFT, (histogram.between(0.9, 1.0), 0.1));
    let size = |share: f64| upper_quantile(0.5 * histogram.quantile(1.0 - share));
    let resolved = histogram.between(1.0 / Histogram::BINS as f64, 1.0) as f64 / n;
    shifted(&z, n).filter(|_| thinning).or_else(|| inflated(&size, resolved, n))
}

fn null_of_z(p: &PValues, z: &[f64]) -> Option<Finding> {
    // A slot for each edge from the lowest up; the first stays empty.
    let add = |counts: &mut Vec<u64>, row: usize, _| {
        let bin = ((z[row] / Z_BIN + Z_BINS as f64) as usize).min(2 * Z_BINS - 1);
        counts[bin + 1] += u64::from(!z[row].is_nan());
    };
    let mut cumulative = p.tally(
        || vec![0; 2 * Z_BINS + 1],
        add,
        |counts, other| counts.iter_mut().zip(other).for_each(|(sum, count)| *sum += count),
    );
    (1..cumulative.len()).for_each(|edge| cumulative[edge] += cumulative[edge - 1]);
    let n = cumulative[2 * Z_BINS] as f64;
    let z = |share: f64| (place_of(&cumulative, share) - Z_BINS as f64) * Z_BIN;
    let size = |share: f64| 0.5 * (z(0.5 + 0.5 * share) - z(0.5 - 0.5 * share));
    // Signal on one side widens the whole too, but not evenly.
    let symmetric = (z(0.95) + z(0.05) - 2.0 * z(0.5)).abs() < SKEW * (z(0.95) - z(0.05));
    shifted(&z, n).or_else(|| inflated(&size, 1.0, n).filter(|_| symmetric))
}

/// From the quantile function of z. Signal on one side moves the median too, but leaves the far
/// side where it was, and so widens the distribution.
fn shifted(z: &impl Fn(f64) -> f64, n: f64) -> Option<Finding> {
    let (median, decile) = (z(0.5), upper_quantile(0.1));
    let far_side = if median > 0.0 { z(0.1) + decile } else { z(0.9) - decile };
    let clear = median.abs() > SHIFT.max(CONVINCING * 1.26 / n.sqrt());
    (clear && far_side / median > 0.85).then_some(Finding::Shifted { median })
}

/// From the quantile function of the size of z, which is known up to the share `resolved`.
fn inflated(size: &impl Fn(f64) -> f64, resolved: f64, n: f64) -> Option<Finding> {
    let width = |share: f64| size(share) / upper_quantile(0.5 - 0.5 * share);
    let sd = width(0.5);
    let clear = sd > WIDE.max(1.0 + CONVINCING * 1.17 / n.sqrt());
    // The tails may be wider by a small part of the excess: that is a little signal on top.
    let one_normal = [0.25, 0.75, 0.9, 0.95].into_iter().all(|share| {
        (width(resolved.min(share)) - sd).abs()
            < (SAME_WIDTH - 1.0) * sd + 0.1 * (sd - 1.0).min(0.5)
    });
    (clear && one_normal && resolved > 0.75).then_some(Finding::Inflated { sd })
}
