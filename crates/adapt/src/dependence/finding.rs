use std::fmt;

use crate::guarantee::{Colours, textbook};
use crate::{Finding, Step};

/// Correlation among the rows that a run allowed for. It prints as what was found and what was done.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(tag = "kind", rename_all = "kebab-case")
)]
#[non_exhaustive]
pub enum Dependence {
    /// Rows that lie close along these numeric covariates share their noise.
    Neighbours {
        /// Their names.
        covariates: Vec<String>,
    },
    /// Rows in one level of a category share their noise.
    Levels {
        /// The category's name.
        covariate: String,
    },
    /// The user named [blocks](crate::Covariates::block).
    Blocks {
        /// The name given to them.
        column: String,
        /// Their number.
        blocks: usize,
    },
}

impl Dependence {
    /// A short name: `neighbours`, `levels` or `blocks`.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Neighbours { .. } => "neighbours",
            Self::Levels { .. } => "levels",
            Self::Blocks { .. } => "blocks",
        }
    }

    /// The columns concerned.
    pub fn columns(&self) -> &[String] {
        match self {
            Self::Neighbours { covariates } => covariates,
            Self::Levels { covariate: name } | Self::Blocks { column: name, .. } => {
                std::slice::from_ref(name)
            }
        }
    }
}

impl fmt::Display for Dependence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Neighbours { covariates } => write!(
                f,
                "Tests that are neighbours along {} are correlated. To keep FDR at its level, each \
                 test's threshold was learned only from tests further away.",
                covariates.join(", ")
            ),
            Self::Levels { covariate } => write!(
                f,
                "Tests in the same level of {covariate} are correlated. To keep FDR at its level, \
                 the thresholds do not follow that covariate."
            ),
            Self::Blocks { column, blocks } => write!(
                f,
                "Tests in the same block of {column} may be correlated, so the thresholds in each \
                 of the {blocks} blocks were learned from other blocks only."
            ),
        }
    }
}

/// A finding if the second count raised the estimate by a tenth or more where it reached 0.1.
pub(crate) fn raised_estimate(path: &[Step], zeta: f64) -> Option<Finding> {
    const LEVEL: f64 = 0.1;
    const WORTH_SAYING: f64 = 1.1;
    let step = path.iter().find(|step| step.fdp <= LEVEL)?;
    let factor = step.fdp / textbook(Colours { red: step.red, blue: step.blue }, zeta);
    (factor >= WORTH_SAYING).then_some(Finding::RaisedEstimate { level: LEVEL, factor })
}
