use std::fmt;

use mt_core::{Severity, Zeros};

use crate::Violation;

/// What a run chose, noticed or has to warn of. Each prints as a sentence.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "kebab-case")
)]
#[non_exhaustive]
pub enum Finding {
    /// The zeros among the p-values come from rounding or from permutations, and all were raised.
    Zeros(Zeros),
    /// The p-value above which a candidate counted as a null.
    PStar {
        /// Its value.
        p_star: f64,
        /// Whether the run chose it, or it was given.
        chosen: bool,
    },
    /// Too few of the revealed rows were blue, so the estimate of FDP was raised.
    RaisedEstimate {
        /// The most by which it was, as a share of the paper's estimate.
        by: f64,
    },
    /// The p-values are tied, so the blue ones were masked by uniform draws.
    Ties {
        /// The seed of the draws.
        seed: u64,
    },
    /// Some tested rows have a missing or infinite coordinate, and cannot be rejected.
    NoPosition {
        /// How many.
        rows: usize,
    },
    /// This coordinate seems to give away the p-value, and the run was allowed to go on.
    RevealingCoordinate(String),
    /// The p-values contradict the assumptions, and the run was allowed to go on.
    Assumption(Violation),
}

impl mt_core::Finding for Finding {
    fn name(&self) -> &'static str {
        match self {
            Self::Zeros(zeros) => zeros.name(),
            Self::PStar { .. } => "p-star",
            Self::RaisedEstimate { .. } => "raised-estimate",
            Self::Ties { .. } => "ties",
            Self::NoPosition { .. } => "no-position",
            Self::RevealingCoordinate(_) => "revealing-coordinate",
            Self::Assumption(_) => "assumption",
        }
    }

    fn severity(&self) -> Severity {
        match self {
            Self::PStar { .. } | Self::RaisedEstimate { .. } | Self::Ties { .. } => {
                Severity::Choice
            }
            Self::Zeros(zeros) => zeros.severity(),
            Self::NoPosition { .. } => Severity::Caution,
            Self::RevealingCoordinate(_) | Self::Assumption(_) => Severity::Threat,
        }
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Zeros(zeros) => zeros.fmt(f),
            Self::PStar { p_star, chosen } => {
                let how = if *chosen { "chosen from the masked values" } else { "as asked" };
                write!(f, "Nulls are counted by the p-values above p* = {p_star:.2}, {how}.")
            }
            Self::RaisedEstimate { by } => write!(
                f,
                "Too few of the tests left out lie above p*, as when they share noise or hold weak signals, so the \
                 estimate of FDP was raised by up to {:.0}%.",
                (100.0 * by).ceil()
            ),
            Self::Ties { seed } => write!(
                f,
                "The p-values are tied, as from a discrete test or rounding, so those above p* are masked by \
                 uniform draws (seed {seed})."
            ),
            Self::NoPosition { rows } => write!(
                f,
                "{rows} of the tests have a missing or infinite coordinate, so no region holds them."
            ),
            Self::RevealingCoordinate(name) => write!(
                f,
                "The coordinate '{name}' seems to give away the p-value. If it does, FDR is not controlled."
            ),
            Self::Assumption(violation) => {
                write!(f, "FDR may not be controlled: {violation}. The run went on, as asked.")
            }
        }
    }
}
