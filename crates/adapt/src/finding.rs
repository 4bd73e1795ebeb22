//! What a run has to tell besides its discoveries.

use std::fmt;

use mt_core::{Severity, Zeros};

/// Something that a run chose, noticed or has to warn of. It prints as a sentence or two.
///
/// Correlation among the rows is told apart, as [`Dependence`](crate::Dependence).
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(tag = "name", rename_all = "kebab-case")
)]
#[non_exhaustive]
pub enum Finding {
    /// The zeros among the p-values come from rounding or from permutations, and all were raised.
    Zeros(Zeros),
    /// The p-values are finely rounded, and the large ones were spread over their rounding intervals.
    Rounded {
        /// The large p-values that share their value.
        tied: usize,
    },
    /// The p-values come from a discrete test, and the large ones were replaced by uniform draws.
    Discrete {
        /// The large p-values that share their value.
        tied: usize,
        /// Those above this were redrawn.
        above: f64,
        /// And those above this, in any strata where they pile up.
        piled_above: Option<f64>,
    },
    /// The blue interval lies low, away from conservative nulls.
    BlueIntervalLow {
        /// The p-values in the top tail.
        above: usize,
        /// Where that tail starts.
        top: f64,
        /// The most that uniform nulls would be expected to put there.
        expected: f64,
    },
    /// The blue interval lies high, where signals are fewest.
    BlueIntervalHigh,
    /// The stretch of the `auto` mask.
    Stretch {
        /// The blue interval is so many times as long as the red one.
        zeta: u8,
    },
    /// One of the update rule's own [choices](crate::Rule::choices).
    RuleChoice {
        /// In the rule's words.
        choice: String,
    },
    /// The allowance for shared noise raised the estimate of FDP markedly.
    RaisedEstimate {
        /// The level at which that was measured.
        level: f64,
        /// The estimate there, over the textbook's.
        factor: f64,
    },
    /// A covariate has one value, and was left out.
    ConstantCovariate {
        /// Its name.
        covariate: String,
    },
    /// The update rule failed, and the default one stood in.
    RuleFailed {
        /// Its name.
        rule: String,
        /// Its first error.
        error: String,
    },
    /// A covariate seems to give away the p-value, and the run was told to go on.
    RevealingCovariate {
        /// Its name.
        covariate: String,
    },
    /// Tied p-values were ranked one by one, and not by a threshold.
    TiedRowsRanked,
    /// Correlated rows were ranked by something that had seen their neighbours.
    NotHeldOut,
}

impl mt_core::Finding for Finding {
    fn name(&self) -> &'static str {
        match self {
            Self::Zeros(zeros) => zeros.name(),
            Self::Rounded { .. } => "rounded",
            Self::Discrete { .. } => "discrete",
            Self::BlueIntervalLow { .. } => "blue-interval-low",
            Self::BlueIntervalHigh => "blue-interval-high",
            Self::Stretch { .. } => "stretch",
            Self::RuleChoice { .. } => "rule-choice",
            Self::RaisedEstimate { .. } => "raised-estimate",
            Self::ConstantCovariate { .. } => "constant-covariate",
            Self::RuleFailed { .. } => "rule-failed",
            Self::RevealingCovariate { .. } => "revealing-covariate",
            Self::TiedRowsRanked => "tied-rows-ranked",
            Self::NotHeldOut => "not-held-out",
        }
    }

    fn severity(&self) -> Severity {
        match self {
            Self::Rounded { .. }
            | Self::Discrete { .. }
            | Self::BlueIntervalLow { .. }
            | Self::BlueIntervalHigh
            | Self::Stretch { .. }
            | Self::RuleChoice { .. }
            | Self::RaisedEstimate { .. } => Severity::Choice,
            Self::Zeros(zeros) => zeros.severity(),
            Self::ConstantCovariate { .. } | Self::RuleFailed { .. } => Severity::Caution,
            Self::RevealingCovariate { .. } | Self::TiedRowsRanked | Self::NotHeldOut => {
                Severity::Threat
            }
        }
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Zeros(zeros) => zeros.fmt(f),
            Self::Rounded { tied } => write!(
                f,
                "{tied} large p-values are tied, as from rounding, so each is spread over the values that round to it."
            ),
            Self::Discrete { tied, above, piled_above } => {
                write!(
                    f,
                    "{tied} large p-values are tied, as from a discrete test or coarse rounding, so those above \
                     {above:.2} are replaced by evenly spread draws wherever ties occur"
                )?;
                match piled_above {
                    Some(limit) => write!(f, ", and those above {limit:.2} where they pile up."),
                    None => f.write_str("."),
                }
            }
            Self::BlueIntervalLow { above, top, expected } => write!(
                f,
                "{above} p-values lie above {top:.2} where uniform nulls would put at most about {expected:.0}, so \
                 the blue interval is placed low, away from any conservative nulls."
            ),
            Self::BlueIntervalHigh => {
                f.write_str("The p-values do not pile up near 1, so the blue interval is placed high.")
            }
            Self::Stretch { zeta } => write!(
                f,
                "The stretch zeta = {zeta} has the best yield predicted from the finest fold."
            ),
            Self::RuleChoice { choice } => f.write_str(choice),
            Self::RaisedEstimate { level, factor } => write!(
                f,
                "Large p-values are scarcer than the strong signals account for. Noise that the tests share \
                 does that too, so the estimate of false discoveries was raised, {factor:.1}-fold at {level}."
            ),
            Self::ConstantCovariate { covariate } => {
                write!(f, "The covariate '{covariate}' has one value only, and is not used.")
            }
            Self::RuleFailed { rule, error } => write!(
                f,
                "The {rule} learner failed ({error}). The default model ranked the rows wherever it did."
            ),
            Self::RevealingCovariate { covariate } => write!(
                f,
                "The covariate '{covariate}' seems to give away the p-value. If it does, FDR is not controlled."
            ),
            Self::TiedRowsRanked => f.write_str(
                "The p-values are tied, so a masked value can betray its side. Rows were chosen one by one and \
                 not by a threshold, and FDR control is not guaranteed for such a rule.",
            ),
            Self::NotHeldOut => f.write_str(
                "Some rows are correlated, and were ranked by hand or by a rule that does not hold them out of \
                 each other's thresholds. FDR may be above the level: use a built-in learner or a regressor.",
            ),
        }
    }
}
