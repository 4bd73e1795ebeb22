use std::fmt;

use mt_core::Severity;

use crate::{Dependence, Estimate};

/// What a run chose, noticed or has to warn of. Each prints as a sentence or two.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "kebab-case")
)]
#[non_exhaustive]
pub enum Finding {
    /// The learner that ranked the rows.
    Learner {
        /// Its name.
        name: String,
        /// The learners that Double BONuS chose from, or 1.
        among: usize,
    },
    /// How the nulls were counted.
    Bag {
        /// The number of synthetic rows.
        synthetic: usize,
        /// The estimate of FDP.
        estimate: Estimate,
    },
    /// Some statistics are rounded, and the synthetic rows were rounded alike.
    Rounded {
        /// How many are.
        statistics: usize,
        /// The statistics in a row.
        dimension: usize,
        /// The largest of their steps.
        coarsest: f64,
    },
    /// The rows seem to be correlated with each other, and the run was allowed to go on.
    Dependent(Dependence),
    /// Next to no row can be a null, and the run was allowed to go on.
    NoNulls {
        /// The rows that are shorter than the median null.
        inner: usize,
        /// The rows tested.
        rows: usize,
    },
    /// Many of the rows cannot be nulls. Either signals are common, or the null is too narrow.
    FewNulls {
        /// Twice the share of the rows that are shorter than the median null, which estimates a
        /// bound on the share of nulls.
        share: f64,
    },
    /// The rows are narrower than the null in one direction and wider in another, and the run was
    /// allowed to go on.
    NullMismatch {
        /// The least variance of any combination, relative to the null's.
        narrow: f64,
    },
    /// The rows are narrower than the null in some direction.
    NarrowAxis {
        /// The least variance of any combination, relative to the null's.
        narrow: f64,
    },
    /// Most rows are too far out in some direction. Either signals are common, or the null is too narrow.
    WideAxis {
        /// The median distance along it, relative to a null's.
        wide: f64,
    },
}

impl mt_core::Finding for Finding {
    fn name(&self) -> &'static str {
        match self {
            Self::Learner { .. } => "learner",
            Self::Bag { .. } => "bag",
            Self::Rounded { .. } => "rounded",
            Self::Dependent(_) => "dependent",
            Self::NoNulls { .. } => "no-nulls",
            Self::FewNulls { .. } => "few-nulls",
            Self::NullMismatch { .. } => "null-mismatch",
            Self::NarrowAxis { .. } => "narrow-axis",
            Self::WideAxis { .. } => "wide-axis",
        }
    }

    fn severity(&self) -> Severity {
        match self {
            Self::Learner { .. } | Self::Bag { .. } | Self::Rounded { .. } => Severity::Choice,
            _ => Severity::Threat,
        }
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const EITHER: &str =
            "Either signals are common, or the null is too narrow and FDR is not controlled.";
        match self {
            Self::Learner { name, among: 1 } => {
                write!(f, "The rows were ranked by the {name} learner.")
            }
            Self::Learner { name, among } => {
                write!(f, "Double BONuS tried {among} learners and took {name}.")
            }
            Self::Bag { synthetic, estimate } => {
                let like = if *estimate == Estimate::Bh { "BH" } else { "Storey" };
                write!(
                    f,
                    "Nulls were counted by {synthetic} synthetic rows and the {like}-like estimate."
                )
            }
            Self::Rounded { statistics, dimension, coarsest } => write!(
                f,
                "{statistics} of the {dimension} statistics are rounded, to steps of up to {}, so the synthetic rows \
                 were rounded alike. The chi-square p-values make no such allowance.",
                *coarsest as f32
            ),
            Self::Dependent(dependence) => write!(
                f,
                "FDR may not be controlled: {dependence}. The run took the rows for independent, as asked."
            ),
            Self::NoNulls { .. } => f.write_str(
                "Hardly any row looks like a null. If the null is wrong, FDR is not controlled.",
            ),
            Self::FewNulls { share } => write!(
                f,
                "So few rows are near zero that at most about {:.0}% can be nulls. {EITHER}",
                100.0 * share
            ),
            Self::NullMismatch { narrow } | Self::NarrowAxis { narrow } => write!(
                f,
                "One combination of the statistics has only {narrow:.2} times the null's variance, so the null is \
                 not exact. FDR is not controlled if the null is too narrow for another."
            ),
            Self::WideAxis { wide } => write!(
                f,
                "In one direction the median row lies {wide:.2} times as far out as a null would. {EITHER}"
            ),
        }
    }
}
