use std::fmt;

use mt_core::{PValues, Prob, Severity};

use super::{Finding, Shape};

/// This many tests on the smallest p-value show that the test can go no lower. Two may be one
/// test listed twice, as two probes of a gene or two linked variants are.
const FLOOR: u64 = 3;

/// The likeliest reason for a run without discoveries.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "kebab-case")
)]
pub enum Cause {
    /// Every p-value is missing.
    NoTests,
    /// BH makes this many discoveries, so the procedure that was run is the more cautious here.
    StricterThanBh(usize),
    /// This many tests share the smallest p-value, which is too large to be rejected.
    Floor(u64),
    /// There are more small p-values than chance gives, but none stands out.
    WeakSignal,
    /// The p-values are larger than uniform ones, in this way.
    Conservative(Finding),
    /// The p-values look as they would if every hypothesis were null.
    NoSignal,
    /// The list keeps only the smallest p-values, and none is small enough for the total.
    NoneStandsOut,
}

/// Why nothing was discovered. It prints as sentences, the last without its full stop.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct NoDiscoveries {
    /// The likeliest reason.
    pub cause: Cause,
    /// The smallest p-value.
    pub smallest: Prob,
    /// What a lone p-value needs to be rejected: the level over the number of tests.
    pub needed: f64,
}

impl NoDiscoveries {
    /// Explains an empty result at level `alpha`. `shape` is that of `p`, and `total` the number of
    /// tests if the list keeps only the smallest p-values.
    ///
    /// # Panics
    /// Unless `alpha` is in (0, 1] and `total` counts at least the tests in `p`.
    #[track_caller]
    pub fn explain(p: &PValues, shape: &Shape, alpha: f64, total: Option<u64>) -> Self {
        mt_core::assert_level(alpha);
        let tested = p.tested();
        let total = total.unwrap_or(tested as u64);
        assert!(total >= tested as u64, "{}", mt_core::Error::Total { total, tested });

        let keep_least = |least: &mut (Prob, u64), (p, ties): (Prob, u64)| {
            if p <= least.0 {
                *least = (p, ties + if p == least.0 { least.1 } else { 0 });
            }
        };
        let (smallest, ties) =
            p.tally(|| (Prob::ONE, 0), |least, _, p| keep_least(least, (p, 1)), keep_least);
        let candidates = p.subset(|_, p| p.is_some_and(|p| p.value() <= alpha));
        let by_bh = mt_core::Correction::Bh.out_of(total).adjust(&candidates);
        let by_bh = by_bh.map_or(0, |q| q.count(alpha));

        let conservative = shape.findings.iter().find(|finding| !finding.threatens_fdr());
        let cause = match conservative {
            _ if tested == 0 => Cause::NoTests,
            _ if by_bh > 0 => Cause::StricterThanBh(by_bh),
            _ if ties >= FLOOR && smallest.value() <= alpha => Cause::Floor(ties),
            _ if total > tested as u64 => Cause::NoneStandsOut,
            _ if shape.shows_signal() => Cause::WeakSignal,
            Some(&finding) => Cause::Conservative(finding),
            None => Cause::NoSignal,
        };
        Self { cause, smallest, needed: alpha / total.max(1) as f64 }
    }
}

impl mt_core::Finding for NoDiscoveries {
    fn name(&self) -> &'static str {
        match self.cause {
            Cause::NoTests => "no-tests",
            Cause::StricterThanBh(_) => "stricter-than-bh",
            Cause::Floor(_) => "floor",
            Cause::WeakSignal => "weak-signal",
            Cause::Conservative(_) => "conservative",
            Cause::NoSignal => "no-signal",
            Cause::NoneStandsOut => "none-stands-out",
        }
    }

    fn severity(&self) -> Severity {
        Severity::Caution
    }
}

impl fmt::Display for NoDiscoveries {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { cause, smallest, needed } = self;
        match cause {
            Cause::NoTests => return f.write_str("there are no p-values to test"),
            Cause::StricterThanBh(count) => {
                return write!(
                    f,
                    "the evidence is near the limit, and this procedure asks for more of it than \
                     BH, which would reject {count}. Switching now would void the guarantee"
                );
            }
            Cause::Floor(ties) => write!(
                f,
                "{ties} tests share the smallest p-value, so the test seems unable to go lower; \
                 with permutations, run more of them"
            ),
            Cause::WeakSignal => f.write_str(
                "there are more small p-values than chance would give, but none stands out enough \
                 to say which are the signals",
            ),
            Cause::Conservative(finding) => {
                write!(f, "there is no surplus of small p-values, and {finding}")
            }
            Cause::NoneStandsOut => f.write_str("no p-value is small enough for this many tests"),
            Cause::NoSignal => {
                f.write_str("the p-values show no clear departure from what nulls alone would give")
            }
        }?;
        write!(f, ". The smallest is {smallest:.2e}, and one alone would need {needed:.2e}")
    }
}
