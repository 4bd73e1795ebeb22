//! The choice of the components by AIC.
//!
//! To keep it quick, the weights vary only between a few strata, cut from one pilot regression.

use super::evidence::Evidence;
use super::mixture::{Component, Mixture};
use crate::models::Null;

/// Enough strata to tell rows that are rich in signals from poor ones, at few parameters each.
const STRATA: usize = 4;
/// The least range of the share of signals in a stratum, so that noise alone makes only one.
const LEAST_STRATUM_WIDTH: f64 = 0.02;
/// Enough EM steps to put the candidates in order. The best one goes on.
const EM_STEPS: usize = 12;

/// Where a component starts, in typical standard errors beyond the edge of the null.
#[derive(Clone, Copy)]
struct Start {
    mean: f64,
    deviation: f64,
}

/// Effects that are barely told from the null, that are near the usual threshold of discovery,
/// and that are of any size.
const WEAK: Start = Start { mean: 1.0, deviation: 0.3 };
const TYPICAL: Start = Start { mean: 2.5, deviation: 0.7 };
const WIDE: Start = Start { mean: 4.0, deviation: 3.0 };
/// The one kind of signal of the pilot, which has to cover both weak and typical ones.
const PILOT: Start = Start { mean: 1.5, deviation: 1.5 };

const ZERO: Component = Component { mean: 0.0, variance: 0.0 };

/// The mixtures that EM starts from.
pub(super) struct Starts {
    null: Null,
    typical_error: f64,
}

impl Starts {
    pub fn new(null: Null, evidence: &Evidence) -> Self {
        Self { null, typical_error: evidence.typical_error() }
    }

    fn component(&self, start: Start) -> Component {
        Component {
            mean: self.null.edge() + start.mean * self.typical_error,
            variance: (start.deviation * self.typical_error).powi(2),
        }
    }

    pub fn pilot(&self) -> Mixture {
        Mixture::new(vec![ZERO, self.component(PILOT)])
    }

    /// Negative effects are told from positive ones only by one side or by the signs.
    pub fn candidates(&self, has_signs: bool) -> impl Iterator<Item = Mixture> + use<> {
        let [weak, up, wide] = [WEAK, TYPICAL, WIDE].map(|start| self.component(start));
        let mut candidates = vec![vec![ZERO, up], vec![ZERO, weak, up], vec![ZERO, up, wide]];
        if self.null == Null::OneSided || has_signs {
            let down = Component { mean: -up.mean, ..up };
            candidates.extend([vec![ZERO, down], vec![ZERO, up, down], vec![ZERO, up, down, wide]]);
        } else if self.null.edge() > 0.0 {
            let boundary = Component { mean: self.null.edge(), ..ZERO };
            candidates.extend([vec![boundary, up], vec![ZERO, boundary, up, wide]]);
        }
        candidates.into_iter().map(Mixture::new)
    }
}

/// The fitted candidate of least AIC, given the pilot's share of signals in each slot.
pub(super) fn least_aic(
    candidates: impl Iterator<Item = Mixture>,
    evidence: &Evidence,
    shares: &[f64],
) -> Mixture {
    let strata = strata(shares);
    let fits = candidates.map(|mut mixture| (fit(&mut mixture, evidence, &strata), mixture));
    let (_, best) = fits.min_by(|(a, _), (b, _)| a.total_cmp(b)).expect("there are candidates");
    best
}

/// For each share, one of a few intervals of equal width.
fn strata(shares: &[f64]) -> Vec<usize> {
    let low = shares.iter().copied().fold(1.0, f64::min);
    let high = shares.iter().copied().fold(0.0, f64::max);
    let width = ((high - low) / STRATA as f64).max(LEAST_STRATUM_WIDTH);
    shares.iter().map(|share| (((share - low) / width) as usize).min(STRATA - 1)).collect()
}

/// Fits with weights of their own in each stratum, and returns the AIC up to a constant.
fn fit(mixture: &mut Mixture, evidence: &Evidence, strata: &[usize]) -> f64 {
    let mut weights = [mixture.weights; STRATA];
    let mut log_likelihood = 0.0;
    for _ in 0..EM_STEPS {
        let expectation = mixture.step(evidence, |slot| weights[strata[slot]]);
        log_likelihood = expectation.log_likelihood;
        // Each stratum starts with one row's worth of the pooled weights, so that none is empty.
        let mut counts = [mixture.weights; STRATA];
        for (row, posterior) in evidence.rows.iter().zip(expectation.posteriors) {
            for (count, share) in counts[strata[row.sampled.slot]].iter_mut().zip(posterior) {
                *count += row.sampled.weight * share;
            }
        }
        weights = counts.map(|counts| counts.map(|count| count / counts.iter().sum::<f64>()));
    }
    // A component has a mean, a variance and a weight in each stratum.
    let strata_used = strata.iter().max().map_or(1, |last| last + 1);
    let parameters = (2 + strata_used) * mixture.components.len();
    2.0 * (parameters as f64 - log_likelihood)
}
