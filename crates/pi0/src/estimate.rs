use std::fmt;

use mt_core::{PValues, normal};

use crate::{Error, Note, Sample};

/// A way to estimate pi0, the share of true nulls.
///
/// Signal that looks like noise cannot be told from it, so every estimator aims at the largest
/// share that the distribution of the p-values allows.
///
/// Any crate can add an estimator, and use it in [`Adjustment::adaptive`](crate::Adjustment::adaptive):
///
/// ```
/// use pi0::{Adjustment, Error, Estimate, Estimator, PValues, Sample};
///
/// /// Twice the mean p-value, which is 1 for nulls and which signal lowers.
/// struct TwiceTheMean;
///
/// impl Estimator for TwiceTheMean {
///     fn estimate_from(&self, sample: &Sample) -> Result<Estimate, Error> {
///         let n = sample.p().tested() as f64;
///         let pi0 = 2.0 * sample.p().present().map(|p| p.value()).sum::<f64>() / n;
///         // Hoeffding's inequality bounds it from above.
///         let margin = (-2.0 * (1.0 - sample.confidence().level()).ln() / n).sqrt();
///         Ok(Estimate::new("twice-the-mean", pi0, None, pi0 + margin))
///     }
/// }
///
/// let p = PValues::new(vec![0.0, 0.0, 0.0, 0.0625, 0.1875, 0.25, 0.625, 0.875])?;
/// assert_eq!(TwiceTheMean.estimate(&p)?.pi0, 0.5);
/// let adaptive = Adjustment::adaptive(&p, &TwiceTheMean)?;
/// assert_eq!((adaptive.count(0.1), mt_core::bh(&p).count(0.1)), (4, 3));
/// # Ok::<(), Error>(())
/// ```
pub trait Estimator {
    /// The estimate from p-values that are already checked and counted.
    ///
    /// # Errors
    /// [`Error::Setting`] if the estimator's own settings are out of range.
    fn estimate_from(&self, sample: &Sample) -> Result<Estimate, Error>;

    /// The estimate, with a 95% interval.
    ///
    /// # Errors
    /// Those of [`Sample::new`] and [`estimate_from`](Self::estimate_from).
    fn estimate(&self, p: &PValues) -> Result<Estimate, Error> {
        self.estimate_from(&Sample::new(p)?)
    }
}

/// An estimate of pi0. Always `0 <= lower <= pi0 <= upper <= 1`.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Estimate {
    /// The estimator's name, which for those of this crate is [`Method::name`](crate::Method::name).
    pub method: String,
    /// The estimate.
    pub pi0: f64,
    /// The lower confidence limit, or `None` if the method bounds pi0 from above only.
    pub lower: Option<f64>,
    /// The upper confidence limit.
    pub upper: f64,
    /// What else the method fitted or chose, by name: `t`, `standard_error`, `weight`, `shape`, `c`.
    pub details: Vec<(String, f64)>,
    /// What limits trust in the estimate.
    pub notes: Vec<Note>,
}

impl Estimate {
    /// Brings the numbers into [0, 1] and stretches the limits to hold the estimate.
    ///
    /// # Panics
    /// If `pi0` is NaN.
    pub fn new(method: impl fmt::Display, pi0: f64, lower: Option<f64>, upper: f64) -> Self {
        assert!(!pi0.is_nan(), "the {method} estimate of pi0 is not a number");
        let method = method.to_string();
        let pi0 = pi0.clamp(0.0, 1.0);
        let (lower, upper) = (lower.map(|lower| lower.clamp(0.0, pi0)), upper.clamp(pi0, 1.0));
        Self { method, pi0, lower, upper, details: Vec::new(), notes: Vec::new() }
    }

    /// Adds to the [`details`](Self::details).
    #[must_use]
    pub fn with_details<'a>(mut self, details: impl IntoIterator<Item = (&'a str, f64)>) -> Self {
        self.details.extend(details.into_iter().map(|(name, value)| (name.into(), value)));
        self
    }

    /// One of the [`details`](Self::details).
    pub fn detail(&self, name: &str) -> Option<f64> {
        self.details.iter().find(|detail| detail.0 == name).map(|detail| detail.1)
    }
}

/// How often an interval should cover. These are the levels tabulated for the Patra-Sen bound.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Confidence {
    /// 90%.
    P90,
    /// 95%.
    #[default]
    P95,
    /// 97.5%.
    P975,
    /// 99%.
    P99,
}

impl Confidence {
    /// Every level.
    pub const ALL: [Self; 4] = [Self::P90, Self::P95, Self::P975, Self::P99];

    /// The level as a probability.
    pub fn level(self) -> f64 {
        [0.9, 0.95, 0.975, 0.99][self as usize]
    }

    /// The normal quantile that spreads the chance of a miss over this many one-sided limits.
    pub(crate) fn quantile(self, limits: usize) -> f64 {
        normal::upper_quantile((1.0 - self.level()) / limits as f64)
    }
}

impl TryFrom<f64> for Confidence {
    type Error = Error;

    fn try_from(value: f64) -> Result<Self, Error> {
        Self::ALL.into_iter().find(|known| known.level() == value).ok_or(Error::Setting {
            what: "the confidence level",
            value,
            expected: "0.9, 0.95, 0.975 or 0.99",
        })
    }
}
