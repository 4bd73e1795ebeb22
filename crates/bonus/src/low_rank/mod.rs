//! The low-rank Gaussian learner.

mod em;
mod sample;

use self::em::Spikes;
use self::sample::Sample;
use crate::guarantee::points::dot;
use crate::{ChiSquare, Learner, Ranking, View};

/// Fits `x ~ N(theta, I)` with `theta = 0` or `theta ~ N(0, Psi)` to the pool by a two-group EM, and
/// scores by the likelihood ratio, `sum psi_j / (1 + psi_j) (v_j' x)^2`.
///
/// `Psi` has this many leading directions, and one variance for all the others, which is zero if
/// the rank is enough. So too low a rank falls back towards the chi-square score. A rank above the
/// number of statistics is [an error](crate::Error::Rank).
#[derive(Debug, Clone, Copy)]
pub struct LowRank(pub usize);

impl Learner for LowRank {
    fn name(&self) -> String {
        format!("rank {}", self.0)
    }

    fn directions(&self) -> usize {
        self.0
    }

    fn rank(&self, view: &View, previous: Option<&Ranking>) -> Ranking {
        let rank = self.0.min(view.dimension());
        let start = previous.and_then(|previous| Spikes::resume(&previous.directions));
        let sample = match &start {
            Some(spikes) => Sample::new(view, spikes.scorer()),
            None => Sample::new(view, |point| dot(point, point).into()),
        };
        match start.or_else(|| Spikes::start(&sample, rank)).and_then(|start| start.fit(&sample)) {
            Some(fit) => {
                Ranking { directions: fit.directions(), ..Ranking::by(view, fit.scorer()) }
            }
            // Any order is valid, so a fit that fails need not stop the run.
            None => ChiSquare.rank(view, None),
        }
    }
}
