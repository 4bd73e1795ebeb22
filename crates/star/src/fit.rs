use std::borrow::Cow;

use mt_core::Discoveries;

use crate::Finding;

/// The candidate set at one point of a run.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Step {
    /// The number of candidates.
    pub size: usize,
    /// The estimated false discovery proportion among them.
    pub fdp: f64,
}

/// The result of a run, for every level at once. The rejected sets are nested, and each keeps the shape,
/// except at level 1, which rejects every tested row.
#[derive(Debug, Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Fit {
    #[cfg_attr(feature = "serde", serde(with = "mt_core::missing_as_null"))]
    pub(crate) q: Vec<f64>,
    pub(crate) path: Vec<Step>,
    pub(crate) p_star: f64,
    pub(crate) shape: String,
    pub(crate) findings: Vec<Finding>,
}

impl Fit {
    /// For each row, the least level at which it is in the rejected set, or NaN if it was not tested.
    ///
    /// It describes the set, and is no evidence on the single row: the shape can take in a large p-value.
    pub fn q_values(&self) -> &[f64] {
        &self.q
    }

    mt_core::discovery_methods!();

    /// The size of the smallest set that the estimate lets this run reject at level `alpha`.
    ///
    /// # Panics
    /// Unless `alpha` is in (0, 1].
    #[track_caller]
    pub fn smallest_answer(&self, alpha: f64) -> usize {
        mt_core::assert_level(alpha);
        (1.0 / (alpha * (1.0 - self.p_star)) - 1.0).ceil() as usize
    }

    /// The p-value above which a candidate counted as a null.
    pub fn p_star(&self) -> f64 {
        self.p_star
    }

    /// The shape in words, such as "convex region".
    pub fn shape(&self) -> &str {
        &self.shape
    }

    /// The set as it shrank, thinned to a step for each half percent of its size.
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
