use mt_core::PValues;
use mt_core::hash::mix;
use mt_core::ties::Ties;

use super::{Cell, Finding, SMALL, null};
use crate::{Error, Histogram};

/// The surplus near 1 from which a pile is worth naming, as a share of the tests. Less moves
/// Storey's estimate of pi0 by under 0.02.
const PILE: f64 = 0.01;
/// A pile is this many times as high as its base. Conservative nulls, such as those of low counts in
/// RNA-seq, rise more gently and are named as a rise.
const PILE_HEIGHT: f64 = 1.5;
/// A pile is sought above each of these. The first finds p-values that are spread below 1, and the
/// second a pile of exact ones that is too small to show in the first.
const PILE_FROM: [f64; 2] = [0.95, 0.99];
/// The height that a pile stands on is measured from here to the first of those.
const BASE_FROM: f64 = 0.75;
/// The ratio of heights from which a rise is worth naming. Among 40,000 tests, the harmless rise of
/// a null 4% too narrow is convincing too.
const RISE: f64 = 1.2;
/// From this share of the tests up, ties explain any bump in the histogram. Exact rank-sum tests
/// would else be said to have a rise.
const MOSTLY_TIED: f64 = 0.3;
/// Ties up to here are signals that met the test's floor, and say nothing of the nulls.
const TIES_FROM: f64 = 0.01;
/// Ties are counted on at most this many tests, which give their share to within 0.003.
const MOST_FOR_TIES: usize = 1 << 17;

/// The shape of a family's histogram.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Shape {
    /// What is amiss, the gravest first. Empty if nothing is.
    pub findings: Vec<Finding>,
    /// The counts that were judged.
    pub histogram: Histogram,
}

impl Shape {
    /// Judges the p-values.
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
        SMALL.into_iter().any(|t| {
            let small = Cell { count: self.histogram.between(0.0, t), size: t };
            small.is_denser(1.0, Cell { count: n - small.count, size: 1.0 - t })
        })
    }

    fn judge(p: &PValues, z: Option<&[f64]>) -> Self {
        let histogram = Histogram::new(p);
        let findings = match p.check_complete() {
            Err(cut) => vec![Finding::CutOff(cut)],
            Ok(()) => {
                let null = match z {
                    _ if p.tested() == 0 => None,
                    Some(z) => null::of_z(p, z),
                    None => null::of_p(p, &histogram),
                };
                null.into_iter().chain(uneven_nulls(p, &histogram)).collect()
            }
        };
        Self { findings, histogram }
    }
}

/// The findings that say the nulls are valid, perhaps, but not uniform.
pub(crate) fn uneven_nulls(p: &PValues, histogram: &Histogram) -> Vec<Finding> {
    let tied = discrete_share(p);
    let pile = pile(histogram);
    // A pile would be named again as a rise into the last tenth.
    let rise = rise(histogram, if pile.is_some() { 9 } else { 10 });
    let rise = rise.filter(|_| tied.is_none_or(|share| share < MOSTLY_TIED));
    [pile, rise, tied.map(|share| Finding::Discrete { share })].into_iter().flatten().collect()
}

/// The share of the tests on heavy values below 1, if the masking methods too take the test for
/// discrete.
fn discrete_share(p: &PValues) -> Option<f64> {
    // One row of each stretch, at a random place so that periodic rows cannot fool the sample.
    let stretch = p.tested().div_ceil(MOST_FOR_TIES).max(1);
    let pick = |start: usize| start + mix(0, start as u64) as usize % stretch;
    let rows = (0..p.len()).step_by(stretch).map(pick).filter(|&row| row < p.len());
    let sample: Vec<f64> = rows.filter_map(|row| p.get(row)).map(|p| p.value()).collect();
    if !Ties::count(&sample).are_discrete() {
        return None;
    }
    Ties::above(&sample, TIES_FROM).discrete_share()
}

fn pile(histogram: &Histogram) -> Option<Finding> {
    let band = |low: f64, high: f64| Cell { count: histogram.between(low, high), size: high - low };
    let base = band(BASE_FROM, PILE_FROM[0]);
    PILE_FROM.into_iter().find_map(|from| {
        let top = band(from, 1.0);
        let share = (top.density() - base.density()) * top.size / histogram.tested() as f64;
        (share >= PILE && top.is_denser(PILE_HEIGHT, base)).then_some(Finding::PileAtOne { share })
    })
}

/// Signal only makes a histogram fall, so any rise within the first `tenths` is the nulls' doing.
fn rise(histogram: &Histogram, tenths: usize) -> Option<Finding> {
    let fifth = |start: usize| (start as f64 / 10.0, (start + 2) as f64 / 10.0);
    let count = |start: usize| histogram.between(fifth(start).0, fifth(start).1);
    let pairs = (2..tenths - 1).flat_map(|high| (0..high - 1).map(move |low| (low, high)));
    let (low, high) = pairs
        .filter(|&(low, high)| count(high) > count(low))
        .max_by_key(|&(low, high)| count(high) - count(low))?;
    let cell = |start: usize| Cell { count: count(start), size: 1.0 };
    let (from, to) = fifth(high);
    let ratio = (count(low) > 0).then(|| count(high) as f64 / count(low) as f64);
    cell(high).is_denser(RISE, cell(low)).then_some(Finding::Conservative { from, to, ratio })
}
