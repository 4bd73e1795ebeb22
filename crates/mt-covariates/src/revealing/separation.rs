//! Covariates that know the test statistic only roughly, as a fold change does.
//!
//! Uniform nulls put half as many p-values at the top, above 0.8, as in the middle, from 0.2 to
//! 0.6. Along a fair covariate, signal starves some strata of top p-values, and discrete or
//! conservative nulls crowd others with them. A covariate that knows the statistic does both: it
//! takes them from the strata that hold the middling ones, and gathers them in one place.
//!
//! Each limit names the fair design that needs it. The tests of this crate run those designs.

use mt_core::parallel::keep;

use super::{Test, profile};
use crate::{Bins, Kind};

/// The middle holds the p-values above the first of these and up to the second.
const MIDDLE: (f64, f64) = (0.2, 0.6);
/// The top holds those above this.
const TOP: f64 = 0.8;

/// A stratum has this many tests, and so expects five at the top, until there are the most strata.
const STRATUM_SIZE: usize = 25;
const MOST_STRATA: usize = 20;

/// The place's share of the top p-values must exceed its share of the middling ones by this. The
/// fold changes of RNA-seq have 0.6 to 0.9. A fair covariate that runs from conservative nulls to
/// dense signal has less.
const SEPARATION: f64 = 0.5;
/// A category needs more, since its place is any set of levels, picked for standing out. The ids of
/// rows that come in copies of ten reach the lower limit by chance. The sign of a one-sided
/// statistic has 0.75.
const SEPARATION_OF_LEVELS: f64 = 0.65;
/// The place must hold this many times the top p-values that its middling ones lead one to expect.
/// Where signal is dense elsewhere, a place of plain nulls stands out too, but has 1.
const CROWDED: f64 = 2.5;
/// A stratum is starved if it has less than this share of the top p-values that it should.
const STARVED: f64 = 0.2;
/// Starved strata must be due this many top p-values, as short lists lack a few by chance.
const LEAST_STARVED: f64 = 10.0;
/// They must also be due this share of them all. Low counts crowd a place but starve no other.
const STARVED_SHARE: f64 = 0.15;
/// One-sided tests whose effect changes sign along a fair covariate both crowd and starve, and so
/// can exact ones along their counts. But they have over this many times the expected top
/// p-values in all.
const SURPLUS: f64 = 1.5;
/// With such a surplus, nearly all the strata must be starved.
const STARVED_SHARE_IN_SURPLUS: f64 = 0.85;
/// The most that the p-values may rise again away from the place, as a share of their fall.
/// Correlated neighbours crowd and starve too, but here and there along their position.
const REVERSALS: f64 = 0.05;
/// Reversals are measured on runs of this many strata, which halves their sampling variance.
const RUN: usize = 2;

#[derive(Debug, Clone, Copy, Default, PartialEq)]
enum Class {
    Small,
    Middle,
    Top,
    /// Between the middle and the top, or missing.
    #[default]
    Unused,
}

impl Class {
    fn of(p: f64) -> Self {
        match p {
            _ if p <= MIDDLE.0 => Self::Small,
            _ if p <= MIDDLE.1 => Self::Middle,
            _ if p > TOP => Self::Top,
            _ => Self::Unused,
        }
    }
}

/// A row and the class of its p-value.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Classed {
    row: u32,
    class: Class,
}

/// The rows to judge by, given a `sorted` sample of `p`.
///
/// Low counts give piles of tied p-values at any effect size, which blur the pattern, so tied rows
/// are left out. Where they are most of the nulls even without a pile at 1, the rest are no fair
/// sample, and all rows count.
pub(super) fn rows(p: &[f64], sorted: &[Test]) -> Vec<Classed> {
    let is_large = |test: &&Test| MIDDLE.0 < test.p && test.p < 1.0;
    let untied = sorted.chunk_by(|a, b| a.p == b.p).filter(|run| run.len() == 1).flatten();
    if 2 * untied.clone().filter(is_large).count() > sorted.iter().filter(is_large).count() {
        return untied.map(|test| Classed { row: test.row, class: Class::of(test.p) }).collect();
    }
    keep(p.len(), |row| {
        let class = Class::of(p[row]);
        (class != Class::Unused, Classed { row: row as u32, class })
    })
}

/// The rows of some strata in each [`Class`].
#[derive(Clone, Copy, Default)]
struct Counts {
    small: f64,
    middle: f64,
    top: f64,
}

impl Counts {
    fn sum<'a>(parts: impl IntoIterator<Item = &'a Self>) -> Self {
        parts.into_iter().fold(Self::default(), |sum, part| Self {
            small: sum.small + part.small,
            middle: sum.middle + part.middle,
            top: sum.top + part.top,
        })
    }

    /// The top p-values that uniform nulls would give with this middle.
    fn expected_top(&self) -> f64 {
        self.middle * (1.0 - TOP) / (MIDDLE.1 - MIDDLE.0)
    }

    /// The share of all top p-values that lie here, less that of all middling ones.
    fn separation(&self, all: &Self) -> f64 {
        self.top / all.top.max(1.0) - self.middle / all.middle.max(1.0)
    }
}

/// Whether the covariate gathers the top p-values in one place and starves the rest of them.
pub(super) fn separates(rows: &[Classed], bins: &Bins) -> bool {
    let strata = stratify(rows, bins);
    let all = Counts::sum(&strata);
    // Levels have no order, and nor has the last stratum, of missing values.
    let in_order = if bins.kind() == Kind::Numeric { strata.len() - 1 } else { 0 };
    let (ordered, unordered) = strata.split_at(in_order);

    let separations: Vec<f64> = ordered.iter().map(|stratum| stratum.separation(&all)).collect();
    let interval = &ordered[profile::best_interval(&separations)];
    let levels = unordered.iter().filter(|level| level.separation(&all) > 0.0);
    let place = Counts::sum(interval.iter().chain(levels));
    let least = if bins.kind() == Kind::Numeric { SEPARATION } else { SEPARATION_OF_LEVELS };
    let gathers = place.separation(&all) > least && place.top > CROWDED * place.expected_top();

    let is_starved = |stratum: &&Counts| stratum.top < STARVED * stratum.expected_top();
    let starved = Counts::sum(strata.iter().filter(is_starved));
    let in_surplus = all.top > SURPLUS * all.expected_top();
    let share = if in_surplus { STARVED_SHARE_IN_SURPLUS } else { STARVED_SHARE };
    let starves = starved.expected_top() >= LEAST_STARVED.max(share * all.expected_top());

    // The size of a one-sided statistic puts the small p-values with the top ones, so that only
    // the middling ones grow steadily away from the place.
    let is_steady = reversals(ordered, |run| run.small) <= REVERSALS
        || reversals(ordered, |run| run.middle) <= REVERSALS;
    gathers && starves && is_steady
}

/// The counts of each stratum in the covariate's order, and then those of the missing values.
fn stratify(rows: &[Classed], bins: &Bins) -> Vec<Counts> {
    let strata = (bins.tested() / STRATUM_SIZE).clamp(2, MOST_STRATA);
    let stratum_of_bin = bins.strata(strata);
    let mut counts = vec![[0u32; 4]; strata + 1];
    for &Classed { row, class } in rows {
        let bin = usize::from(bins.codes()[row as usize]);
        counts[stratum_of_bin[bin]][class as usize] += 1;
    }
    let named = |[small, middle, top, _unused]: [f64; 4]| Counts { small, middle, top };
    counts.into_iter().map(|counts| named(counts.map(f64::from))).collect()
}

/// How much the top p-values gain again on a `lower` class, on the way out from their peak.
fn reversals(ordered: &[Counts], lower: fn(&Counts) -> f64) -> f64 {
    let height = |run: &[Counts]| {
        let run = Counts::sum(run);
        let rows = run.small + run.middle + run.top;
        (rows > 0.0).then(|| (run.top - lower(&run)) / rows)
    };
    let heights: Vec<f64> = ordered.chunks(RUN).filter_map(height).collect();
    profile::reversals(&heights)
}
