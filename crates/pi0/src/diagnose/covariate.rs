use std::fmt;

use mt_core::{PValues, Prob};
use mt_covariates::{Bins, Column, Screen};

use super::strata::{CLASSES, stratify};
use super::{Cell, SMALL, Stratum};
use crate::Error;

/// The chance, for a useless covariate, of being called informative.
const FALSE_ALARM: f64 = 0.001;
/// A stratum enters the chi-square test if it expects this many small p-values. Otherwise a
/// category of 100 small levels has eight times the false alarms.
const LEAST_EXPECTED: f64 = 3.0;
/// With fewer p-values above 0.05 than this, hardly any rise could be convincing, and finding none
/// says nothing.
const LEAST_NULLS: u64 = 50;
/// The ratio of heights from which a stratum's rise is worth naming. Among 40,000 tests, that of a
/// null 7% too narrow is convincing too.
const UNEVEN: f64 = 1.3;
/// The first class of p that holds mostly nulls, above 0.05.
const FIRST_NULL_CLASS: usize = 3;

/// Whether small p-values gather at some values of a covariate. It prints as a clause.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "kebab-case")
)]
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
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "kebab-case")
)]
pub enum Independence {
    /// In every stratum the histogram falls or is flat, or all strata rise alike.
    Plausible,
    /// Some strata have more large p-values than uniform nulls give, as tests with low counts do.
    Uneven {
        /// Their share of the tests.
        share: f64,
    },
    /// It seems to be computed from the p-value or the test statistic. This is the verdict of
    /// [`Screen`], on which AdaPT and STAR refuse it.
    Violated,
    /// There are too few large p-values or strata to tell.
    Unknown,
}

/// What the stratified histograms say of one covariate.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct CovariateCheck {
    /// Whether it can add power.
    pub information: Information,
    /// Whether it is safe to use.
    pub independence: Independence,
    /// Up to ten ranges of about equal size, or the levels; then the missing values.
    pub strata: Vec<Stratum>,
}

impl CovariateCheck {
    /// Judges each covariate by itself.
    ///
    /// ```
    /// use pi0::diagnose::{CovariateCheck, Covariates, Independence};
    ///
    /// let p: Vec<f64> = (0..1000).map(|i| (f64::from(i * 389 % 1000) + 0.5) / 1000.0).collect();
    /// let x = Covariates::new()
    ///     .categorical("plate", (0..1000).map(|i| Some(i / 250)))
    ///     .numeric("score", p.iter().map(|p| -p.ln()).collect::<Vec<_>>());
    /// let checks = CovariateCheck::of_each(x.columns(), &pi0::PValues::new(&p)?)?;
    /// assert_eq!(checks[0].independence, Independence::Plausible);
    /// assert_eq!(checks[1].independence, Independence::Violated);
    /// # Ok::<(), pi0::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::Covariates`] if a column has another length than `p`, or too many levels.
    pub fn of_each(columns: &[Column], p: &PValues) -> Result<Vec<Self>, Error> {
        if columns.is_empty() {
            return Ok(Vec::new());
        }
        let values = p.values();
        let screen = Screen::new(&values);
        let check = |column: &Column| {
            column.check(p.len())?;
            let bins = Bins::new(column, &values);
            let strata = stratify(p, column, &bins);
            let is_revealing = screen.gives_away(column, &bins);
            let independence =
                if is_revealing { Independence::Violated } else { independence(&strata) };
            Ok(Self { information: information(&strata), independence, strata })
        };
        columns.iter().map(check).collect()
    }
}

/// Pearson's test that the share of small p-values is the same in every stratum, at each cutoff.
fn information(strata: &[Stratum]) -> Information {
    if strata.len() < 2 {
        return Information::Constant;
    }
    let size = |stratum: &Stratum| stratum.tested() as f64;
    let test = |cutoff: f64| {
        let share = |stratum: &Stratum| stratum.share_up_to(cutoff);
        let small: f64 = strata.iter().map(|stratum| share(stratum) * size(stratum)).sum();
        let pooled = small / strata.iter().map(size).sum::<f64>();
        let variance = pooled * (1.0 - pooled);
        let judged = strata.iter().filter(|stratum| size(stratum) * variance >= LEAST_EXPECTED);
        let term = |stratum: &Stratum| size(stratum) * (share(stratum) - pooled).powi(2) / variance;
        // One degree of freedom goes on the pooled share only if every stratum is in the sum.
        let freedom = judged.clone().count().min(strata.len() - 1) as f64;
        let chance = Prob::from_chi_square(judged.clone().map(term).sum(), freedom)?;
        let lowest = judged.clone().map(share).fold(pooled, f64::min);
        let highest = judged.map(share).fold(pooled, f64::max);
        Some((chance, Information::Informative { cutoff, lowest, highest }))
    };
    match SMALL.into_iter().filter_map(test).min_by_key(|(chance, _)| *chance) {
        Some((chance, verdict)) if chance.value() < FALSE_ALARM / SMALL.len() as f64 => verdict,
        Some(_) => Information::NoSign,
        None => Information::TooFew,
    }
}

/// Signal makes a stratum's histogram fall, by any amount. So only a rise speaks of the nulls,
/// and only a rise that the other strata lack speaks of the covariate.
fn independence(strata: &[Stratum]) -> Independence {
    let all: [u64; CLASSES.len()] =
        std::array::from_fn(|class| strata.iter().map(|stratum| stratum.counts[class]).sum());
    let nulls: u64 = all[FIRST_NULL_CLASS..].iter().sum();
    if strata.len() < 2 || nulls < LEAST_NULLS {
        return Independence::Unknown;
    }
    let rises = |stratum: &Stratum, low: usize, high: usize| {
        let cell = |class: usize, size: f64| Cell { count: stratum.counts[class], size };
        let against_flat = |class| cell(class, CLASSES[class] - CLASSES[class - 1]);
        // Half a test keeps a class that no other stratum has from dividing by 0.
        let against_others = |class| cell(class, (all[class] - stratum.counts[class]) as f64 + 0.5);
        against_flat(high).is_denser(UNEVEN, against_flat(low))
            && against_others(high).is_denser(UNEVEN, against_others(low))
    };
    let is_uneven = |stratum: &&Stratum| {
        (FIRST_NULL_CLASS..CLASSES.len())
            .any(|high| (FIRST_NULL_CLASS..high).any(|low| rises(stratum, low, high)))
    };
    match strata.iter().filter(is_uneven).map(Stratum::tested).sum() {
        0u64 => Independence::Plausible,
        uneven => Independence::Uneven { share: uneven as f64 / all.iter().sum::<u64>() as f64 },
    }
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
                "it gives away the p-value, as a test statistic or an effect size does. Using it \
                 voids FDR control, so AdaPT and STAR refuse it",
            ),
            Self::Unknown => {
                f.write_str("there is too little to show whether the nulls are independent of it")
            }
        }
    }
}
