use std::borrow::Cow;

use mt_core::{Discoveries, PValues};

use crate::{Direction, Estimate, Finding};

/// The region at one point of a run.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Step {
    /// `N`, the real rows in it.
    pub real: usize,
    /// `M`, the synthetic rows in it.
    pub synthetic: usize,
    /// The estimated false discovery proportion among the real ones, capped at 1.
    pub fdp: f64,
}

/// How a learner did in Double BONuS.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Trial {
    /// Its name.
    pub learner: String,
    /// The signals it seemed to find against the second bag, averaged over levels from 0.025 to 0.2.
    pub signals: f64,
}

/// The result of a run, for every level at once.
#[derive(Debug, Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Fit {
    #[cfg_attr(feature = "serde", serde(with = "mt_core::missing_as_null"))]
    pub(crate) q: Vec<f64>,
    pub(crate) path: Vec<Step>,
    pub(crate) dimension: usize,
    pub(crate) synthetic: usize,
    pub(crate) estimate: Estimate,
    pub(crate) learner: String,
    pub(crate) trials: Vec<Trial>,
    pub(crate) directions: Vec<Direction>,
    /// Each row's whitened squared length, under a normal null, and otherwise empty.
    #[cfg_attr(feature = "serde", serde(with = "mt_core::missing_as_null"))]
    pub(crate) chi_square: Vec<f64>,
    pub(crate) rounding: Vec<Option<f64>>,
    pub(crate) findings: Vec<Finding>,
}

impl Fit {
    /// For each row, the least level that rejects it, or NaN if it was not tested.
    pub fn q_values(&self) -> &[f64] {
        &self.q
    }

    mt_core::discovery_methods!();

    /// The number of statistics in a row.
    pub fn dimension(&self) -> usize {
        self.dimension
    }

    /// The number of synthetic rows.
    pub fn synthetic(&self) -> usize {
        self.synthetic
    }

    /// The estimate of FDP that was used.
    pub fn estimate(&self) -> Estimate {
        self.estimate
    }

    /// The name of the learner that ranked the rows.
    pub fn learner(&self) -> &str {
        &self.learner
    }

    /// How each learner did in Double BONuS. Empty if there was only one.
    pub fn trials(&self) -> &[Trial] {
        &self.trials
    }

    /// The directions of the last ranking, as weights on the statistics as they were given.
    pub fn directions(&self) -> &[Direction] {
        &self.directions
    }

    /// Under a normal null, each row's chi-square p-value: the baseline that learns no direction.
    pub fn chi_square(&self) -> Option<PValues<'static>> {
        if self.chi_square.is_empty() {
            return None;
        }
        PValues::from_chi_square(&self.chi_square, self.dimension as f64).ok()
    }

    /// For each statistic, the step to which it was found rounded. The synthetic rows were rounded alike.
    pub fn rounding(&self) -> &[Option<f64>] {
        &self.rounding
    }

    /// The region as it shrank, thinned to a step for each half percent of its real rows.
    pub fn path(&self) -> &[Step] {
        &self.path
    }
}

impl Discoveries for Fit {
    type Finding = Finding;

    fn q_values(&self) -> Cow<'_, [f64]> {
        Cow::Borrowed(&self.q)
    }

    fn findings(&self) -> &[Finding] {
        &self.findings
    }
}
