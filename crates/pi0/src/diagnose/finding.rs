use std::fmt;

use mt_core::{CutOff, Severity};

/// A way in which a histogram departs from a flat floor of nulls with a peak of signals near 0.
/// It prints as a sentence without its full stop.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "kebab-case")
)]
pub enum Finding {
    /// The list stops abruptly.
    CutOff(CutOff),
    /// There is a surplus of p-values at or just below 1.
    #[cfg_attr(feature = "serde", serde(rename = "pile-at-1"))]
    PileAtOne {
        /// The surplus, as a share of the tests.
        share: f64,
    },
    /// Many tests share a few values.
    Discrete {
        /// Their share of the tests.
        share: f64,
    },
    /// The histogram rises again, short of 1: the nulls are conservative or lumpy.
    Conservative {
        /// Where the higher range starts.
        from: f64,
        /// Where it ends.
        to: f64,
        /// Its height over that of the lowest range before it, unless that one is empty.
        ratio: Option<f64>,
    },
    /// The statistics spread like one normal that is too wide.
    Inflated {
        /// Its standard deviation. The square is the genomic inflation factor.
        sd: f64,
    },
    /// The statistics centre away from 0.
    Shifted {
        /// Their median.
        median: f64,
    },
}

impl Finding {
    /// A short name: `cut-off`, `pile-at-1`, `discrete`, `conservative`, `inflated` or `shifted`.
    pub fn name(&self) -> &'static str {
        match self {
            Self::CutOff(_) => "cut-off",
            Self::PileAtOne { .. } => "pile-at-1",
            Self::Discrete { .. } => "discrete",
            Self::Conservative { .. } => "conservative",
            Self::Inflated { .. } => "inflated",
            Self::Shifted { .. } => "shifted",
        }
    }

    /// Whether the finding may cost FDR control. The others cost only power, or bias pi0.
    pub fn threatens_fdr(&self) -> bool {
        matches!(self, Self::CutOff(_) | Self::Inflated { .. } | Self::Shifted { .. })
    }

    /// What the finding means, in one clause for a summary.
    pub fn consequence(&self) -> &'static str {
        match self {
            Self::CutOff(_) => "give every test, or the total number of tests",
            Self::PileAtOne { .. } | Self::Conservative { .. } => {
                "this costs power and blurs pi0; keep those rows, as dropping tests by their p-value voids FDR control"
            }
            Self::Discrete { .. } => {
                "BH stays valid but loses power, and AdaPT's control rests on simulation"
            }
            Self::Inflated { .. } | Self::Shifted { .. } => {
                "if the null is at fault, every method here finds too much: check the model, or use the empirical null"
            }
        }
    }

    /// What the finding means for `BH`, `adaptive BH`, `pi0` and `AdaPT`, as (method, sentence).
    pub fn meanings(&self) -> [(&'static str, &'static str); 4] {
        let [bh, adaptive, pi0, adapt] = match self {
            Self::CutOff(_) => [
                "Valid only with the total number of tests; without it far too much is rejected.",
                "Refused: with no large p-values, every test would look like signal.",
                "Refused: the nulls that would be counted are missing.",
                "Refused: it has no large p-values to estimate false discoveries from.",
            ],
            Self::PileAtOne { .. } | Self::Conservative { .. } => [
                "Valid, and cautious. Filter by a covariate if at all, never by the p-value.",
                "Valid, but Storey's takes the surplus for nulls and can find less than BH; the two-stage procedure does not.",
                "Null-only comes out too high, and Patra-Sen, which counts the surplus as signal, too low.",
                "The default mask allows for it. The classic mask can lose every discovery.",
            ],
            Self::Discrete { .. } => [
                "Valid, and cautious, since a discrete test cannot use its whole level.",
                "Storey's and the two-stage procedure are cautious too; other estimates of pi0 may not be.",
                "Every estimator assumes uniform nulls, so the intervals are only a guide.",
                "The default mask allows for ties, on the evidence of simulation, not of a theorem.",
            ],
            Self::Inflated { .. } | Self::Shifted { .. } => [
                "Rejects too much if the null is at fault. Look for confounding or batch effects, or use the local fdr with the empirical null.",
                "Worse than BH if the null is at fault, as a low pi0 raises the level further.",
                "Too low if the null is at fault: the misfit is counted as signal.",
                "No protection if the null is at fault: it too needs valid p-values.",
            ],
        };
        [("BH", bh), ("adaptive BH", adaptive), ("pi0", pi0), ("AdaPT", adapt)]
    }
}

impl mt_core::Finding for Finding {
    fn name(&self) -> &'static str {
        self.name()
    }

    fn severity(&self) -> Severity {
        if self.threatens_fdr() { Severity::Threat } else { Severity::Caution }
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::CutOff(cut) => cut.fmt(f),
            Self::PileAtOne { share } => write!(
                f,
                "a surplus of {:.0}% of the p-values is piled at or near 1, as exact, one-sided \
                 or low-count tests give",
                100.0 * share
            ),
            Self::Discrete { share } => write!(
                f,
                "the p-values are discrete: {:.0}% of them sit on a few shared values, as exact \
                 tests, permutations or coarse rounding give",
                100.0 * share
            ),
            Self::Conservative { from, to, ratio } => {
                write!(f, "the histogram rises again between {from:.1} and {to:.1}")?;
                if let Some(ratio) = ratio {
                    write!(f, ", to {ratio:.1} times its lowest level")?;
                }
                f.write_str(", as conservative or low-count tests give")
            }
            Self::Inflated { sd } => write!(
                f,
                "the statistics spread like one null {sd:.2} times too wide (inflation factor \
                 {:.2}): either the null is inflated or very many tests carry weak signal",
                sd * sd
            ),
            Self::Shifted { median } => write!(
                f,
                "the statistics centre on z = {median:.2}, not 0: either the null is shifted or \
                 most tests share a weak effect"
            ),
        }
    }
}
