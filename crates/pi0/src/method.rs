use std::fmt;
use std::str::FromStr;

use mixture::Bum;
use mt_core::by_name;

use crate::{Error, Estimate, Estimator, NullOnly, PatraSen, Sample, models};

/// Every estimator of this crate, by name.
///
/// ```
/// let method: pi0::Method = "patra-sen-elbow".parse()?;
/// assert_eq!(method, pi0::Method::PatraSenElbow);
/// # Ok::<(), pi0::Error>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Method {
    /// [`NullOnly::Above`] 0.5.
    NullOnly,
    /// [`NullOnly::Smoother`].
    Smoother,
    /// [`NullOnly::Bootstrap`].
    Bootstrap,
    /// [`Bum::QuasiNewton`].
    Bum,
    /// [`Bum::Em`].
    BumEm,
    /// [`PatraSen::Threshold`].
    PatraSen,
    /// [`PatraSen::CrossValidated`] with seed 0.
    PatraSenCv,
    /// [`PatraSen::Elbow`].
    PatraSenElbow,
    /// [`mixture::ConvexDensity`], with an upper limit that needs only a decreasing density.
    Convex,
}

impl Method {
    /// Every estimator.
    pub const ALL: [Self; 9] = [
        Self::NullOnly,
        Self::Smoother,
        Self::Bootstrap,
        Self::Bum,
        Self::BumEm,
        Self::PatraSen,
        Self::PatraSenCv,
        Self::PatraSenElbow,
        Self::Convex,
    ];

    /// The name that [`FromStr`] reads and [`Display`](fmt::Display) prints.
    pub fn name(self) -> &'static str {
        self.words().0
    }

    /// What the estimator does, in a phrase.
    pub fn description(self) -> &'static str {
        self.words().1
    }

    fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::NullOnly => ("null-only", "the share of p-values in a region free of signal"),
            Self::Smoother => ("smoother", "Storey's spline through the null-only curve"),
            Self::Bootstrap => ("bootstrap", "the null-only region of least estimated error"),
            Self::Bum => ("bum", "a beta-uniform mixture, fitted by quasi-Newton"),
            Self::BumEm => ("bum-em", "a beta-uniform mixture, fitted by EM"),
            Self::PatraSen => ("patra-sen", "the least signal, of any shape, that fits the data"),
            Self::PatraSenCv => ("patra-sen-cv", "Patra-Sen with a cross-validated tolerance"),
            Self::PatraSenElbow => {
                ("patra-sen-elbow", "the sharpest bend of the Patra-Sen criterion")
            }
            Self::Convex => ("convex", "the height at 1 of a convex decreasing density"),
        }
    }
}

impl Estimator for Method {
    fn estimate_from(&self, sample: &Sample) -> Result<Estimate, Error> {
        match self {
            Self::NullOnly => NullOnly::default().estimate_from(sample),
            Self::Smoother => NullOnly::Smoother.estimate_from(sample),
            Self::Bootstrap => NullOnly::Bootstrap.estimate_from(sample),
            Self::Bum => Bum::QuasiNewton.estimate_from(sample),
            Self::BumEm => Bum::Em.estimate_from(sample),
            Self::PatraSen => PatraSen::Threshold.estimate_from(sample),
            Self::PatraSenCv => PatraSen::CrossValidated { seed: 0 }.estimate_from(sample),
            Self::PatraSenElbow => PatraSen::Elbow.estimate_from(sample),
            Self::Convex => models::convex(sample),
        }
    }
}

impl fmt::Display for Method {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Method {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        Ok(by_name("estimator", name, &Self::ALL)?)
    }
}
