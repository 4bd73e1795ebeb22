use std::fmt;
use std::ops::Range;

use mt_core::{PValues, Prob};
use mt_covariates::profile;

use super::strata::{CLASSES, stratify};
use super::{Group, Stratum, denser};
use crate::Error;

/// The chance, for a useless covariate, of being called informative.
const FALSE_ALARM: f64 = 0.001;
/// A chi-square test needs about this many expected in each cell.
const LEAST_EXPECTED: f64 = 3.0;
/// The first class of p that holds mostly nulls, and the first of the upper half.
const MIDDLE: usize = 3;
const UPPER: usize = 5;
/// The classes up to 0.2, and those from there to 0.6.
const SMALL: Range<usize> = 0..MIDDLE + 1;
const MIDDLING: Range<usize> = MIDDLE + 1..MIDDLE + 3;
/// Fewer tests than this in the upper classes cannot show whether the nulls differ.
const LEAST_NULLS: u64 = 50;
/// The share of the middling p-values that must lie in strata without large ones to condemn a
/// covariate: as a rule, and if large p-values are in surplus.
const STARVED: (f64, f64) = (0.25, 0.85);
/// To condemn a covariate, the share of the largest p-values in one interval of it must also exceed
/// that of the lower ones by this. A fold change of counts has 0.6, and a position in a smooth field
/// seldom has 0.5.
const SEPARATION: f64 = 0.55;
/// The same for a set of levels, which is a freer choice than an interval.
const SEPARATION_OF_LEVELS: f64 = 0.75;
/// The most [`reversals`] of a covariate that knows the statistic. Long correlated blocks have about 1.
const REVERSALS: f64 = 0.25;

/// One value for each row. NaN is missing, and missing values form a stratum of their own.
#[derive(Debug, Clone, Copy)]
pub enum Covariate<'a> {
    /// Numbers on any scale. Only their order is used.
    Numeric(&'a [f64]),
    /// Level codes 0, 1, 2, ...
    Categorical(&'a [f64]),
}

/// Whether small p-values gather at some values of a covariate. It prints as a clause.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Information {
    /// They do.
    Informative {
        /// The p-value up to which the difference is clearest.
        cutoff: f64,
        /// The least share of a stratum's p-values that lie up to the cutoff.
        lowest: f64,
        /// The greatest such share.
        highest: f64,
    },
    /// They do not, as far as these data show.
    NoSign,
    /// There are too few small p-values to tell.
    TooFew,
    /// All the tests fall in one stratum.
    Constant,
}

/// Whether the null p-values look independent of a covariate. It prints as a clause.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Independence {
    /// In every stratum the histogram falls or is flat, or all strata rise alike.
    Plausible,
    /// Some strata have more large p-values than uniform nulls give, as tests with low counts do.
    Uneven {
        /// Their share of the tests.
        share: f64,
    },
    /// Middling and large p-values lie in different strata, as if the covariate had been computed
    /// from the test statistic.
    Violated,
    /// There are too few large p-values or strata to tell.
    Unknown,
}

/// What the stratified histograms say of one covariate.
#[derive(Debug, Clone, PartialEq)]
pub struct CovariateCheck {
    /// Whether it can add power.
    pub information: Information,
    /// Whether it is safe to use.
    pub independence: Independence,
    /// Up to ten ranges of about equal size, or the levels; then the missing values.
    pub strata: Vec<Stratum>,
}

impl Covariate<'_> {
    /// Judges the covariate, in one pass. The ranges of a numeric column of more than 65,536 rows
    /// come from a sample of them.
    ///
    /// # Errors
    /// [`Error::Input`] unless there is one value for each row.
    pub fn check(self, p: &PValues) -> Result<CovariateCheck, Error> {
        let (Self::Numeric(values) | Self::Categorical(values)) = self;
        Error::check_length("the covariate", values, p)?;
        let strata = stratify(p, self);
        let mut all = Stratum::empty(Group::Missing);
        strata.iter().for_each(|stratum| all.absorb(stratum));
        let (information, independence) = match strata.len() {
            0 | 1 => (Information::Constant, Independence::Unknown),
            _ => (information(&strata, &all), independence(&strata, &all)),
        };
        Ok(CovariateCheck { information, independence, strata })
    }
}

/// Pearson's test that the share of small p-values is the same in every stratum, at four cutoffs.
fn information(strata: &[Stratum], all: &Stratum) -> Information {
    let test = |class: usize| {
        let share =
            |of: &Stratum| of.counts[..=class].iter().sum::<u64>() as f64 / of.tested() as f64;
        let (pooled, variance) = (share(all), share(all) * (1.0 - share(all)));
        let judged: Vec<&Stratum> =
            strata.iter().filter(|s| s.tested() as f64 * variance >= LEAST_EXPECTED).collect();
        let term = |s: &&Stratum| s.tested() as f64 * (share(s) - pooled).powi(2) / variance;
        // One degree of freedom goes on the pooled share only if every stratum is in the sum.
        let freedom = judged.len().min(strata.len() - 1) as f64;
        let chance = Prob::from_chi_square(judged.iter().map(term).sum(), freedom)?;
        let shares = judged.iter().map(|stratum| share(stratum));
        let (lowest, highest) = shares.fold((pooled, pooled), |(a, b), s| (a.min(s), b.max(s)));
        Some((chance, Information::Informative { cutoff: CLASSES[class], lowest, highest }))
    };
    match (0..=MIDDLE).filter_map(test).min_by_key(|test| test.0) {
        Some((chance, verdict)) if chance.value() < FALSE_ALARM / (MIDDLE + 1) as f64 => verdict,
        Some(_) => Information::NoSign,
        None => Information::TooFew,
    }
}

/// Signal makes a stratum's histogram fall, by any amount. So only a rise speaks of the nulls,
/// and only a rise that the other strata lack speaks of the covariate.
fn independence(strata: &[Stratum], all: &Stratum) -> Independence {
    if all.counts[UPPER..].iter().sum::<u64>() < LEAST_NULLS {
        return Independence::Unknown;
    }
    let top = CLASSES.len() - 1;
    let rises = |stratum: &Stratum, low: usize, high: usize, ratio: f64| {
        let elsewhere = |class: usize| (all.counts[class] - stratum.counts[class]) as f64 + 0.5;
        let against_others = |class: usize| (stratum.counts[class], elsewhere(class));
        denser(stratum.class(high), ratio, stratum.class(low))
            && denser(against_others(high), ratio, against_others(low))
    };
    let uneven = |stratum: &Stratum| {
        (MIDDLE + 1..=top).any(|high| (MIDDLE..high).any(|low| rises(stratum, low, high, 1.3)))
    };
    let share = |test: &dyn Fn(&Stratum) -> bool, size: &dyn Fn(&Stratum) -> u64| {
        strata.iter().filter(|&s| test(s)).map(size).sum::<u64>() as f64 / size(all).max(1) as f64
    };
    // A covariate that knows the statistic takes the largest p-values from the strata that hold
    // the middling ones, and gathers them elsewhere. One-sided tests whose effect changes sign
    // along a fair covariate do too, but they have a surplus of large p-values in all.
    let middle = |s: &Stratum| (s.counts[MIDDLE + 1] + s.counts[MIDDLE + 2], 0.4);
    let starved = share(&|s| denser(middle(s), 4.0, s.class(top)), &|s| middle(s).0);
    let enough = if denser(all.class(top), 1.5, middle(all)) { STARVED.1 } else { STARVED.0 };
    // The size of a one-sided statistic puts small p-values with the largest, and only the middle apart.
    let sorted = [SMALL, MIDDLING].into_iter().any(|lower| sorts(strata, all, lower));
    match share(&uneven, &Stratum::tested) {
        0.0 => Independence::Plausible,
        _ if starved >= enough && sorted => Independence::Violated,
        share => Independence::Uneven { share },
    }
}

/// A stratum's p-values in the `lower` classes, and in the top one.
fn lower_and_top(stratum: &Stratum, lower: &Range<usize>) -> (f64, f64) {
    let lower: u64 = stratum.counts[lower.clone()].iter().sum();
    (lower as f64, stratum.counts[CLASSES.len() - 1] as f64)
}

/// Whether the largest p-values have a place apart from the `lower` classes, and give way to them steadily.
///
/// Correlated neighbours also leave some strata without large p-values, but here and there.
fn sorts(strata: &[Stratum], all: &Stratum, lower: Range<usize>) -> bool {
    let (all_lower, all_top) = lower_and_top(all, &lower);
    let surplus = |stratum: &Stratum| {
        let (lower, top) = lower_and_top(stratum, &lower);
        top / all_top.max(1.0) - lower / all_lower.max(1.0)
    };
    let (ranges, levels): (Vec<Stratum>, Vec<Stratum>) =
        strata.iter().partition(|stratum| matches!(stratum.group, Group::Range(..)));
    let best_levels: f64 = levels.iter().map(|level| surplus(level).max(0.0)).sum();
    if ranges.is_empty() {
        return best_levels > SEPARATION_OF_LEVELS;
    }
    let best_interval = profile::best_interval(ranges.iter().map(surplus));
    best_interval + best_levels > SEPARATION && reversals(&ranges, &lower) <= REVERSALS
}

/// How much the p-values rise again on the way out from their peak, as a share of their range.
fn reversals(ranges: &[Stratum], lower: &Range<usize>) -> f64 {
    let height = |stratum: &Stratum| {
        let (lower, top) = lower_and_top(stratum, lower);
        (top - lower) / stratum.tested() as f64
    };
    let heights: Vec<f64> = ranges.iter().map(height).collect();
    profile::reversals(&heights)
}

impl Information {
    /// A short name: `informative`, `no-sign`, `too-few` or `constant`.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Informative { .. } => "informative",
            Self::NoSign => "no-sign",
            Self::TooFew => "too-few",
            Self::Constant => "constant",
        }
    }
}

impl Independence {
    /// A short name: `plausible`, `uneven`, `violated` or `unknown`.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Plausible => "plausible",
            Self::Uneven { .. } => "uneven",
            Self::Violated => "violated",
            Self::Unknown => "unknown",
        }
    }

    /// Whether using the covariate may cost FDR control.
    pub fn threatens_fdr(&self) -> bool {
        matches!(self, Self::Violated)
    }
}

impl fmt::Display for Information {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Informative { cutoff, lowest, highest } => write!(
                f,
                "looks informative: the share of p-values up to {cutoff} runs from {:.1}% to {:.1}% \
                 across its strata",
                100.0 * lowest,
                100.0 * highest
            ),
            Self::NoSign => f.write_str(
                "shows no sign of being informative by itself: small p-values are spread evenly over it",
            ),
            Self::TooFew => f.write_str("cannot be judged: there are too few small p-values"),
            Self::Constant => {
                f.write_str("cannot be judged: it has one value, or only levels that are too rare")
            }
        }
    }
}

impl fmt::Display for Independence {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Plausible => f.write_str("the nulls look independent of it"),
            Self::Uneven { share } => write!(
                f,
                "the nulls are not uniform in strata that hold {:.0}% of the tests: those have a \
                 surplus of larger p-values. That is usual with low counts, one-sided or \
                 correlated tests",
                100.0 * share
            ),
            Self::Violated => f.write_str(
                "the nulls seem to depend on it: it separates middling p-values from large ones. \
                 If it was computed from the test statistic, FDR is not controlled",
            ),
            Self::Unknown => {
                f.write_str("there is too little to show whether the nulls are independent of it")
            }
        }
    }
}
