//! Surfaces made of a rule's own, so that no row is ranked by what its correlated neighbours show.

use std::sync::Arc;

use super::weights::Weights;
use crate::{Surface, View};

/// Odds of signal beyond this, either way, would let a few rows decide a variance.
const MOST_ODDS: f64 = 1e3;

/// Each fold of blocks is ranked by the surface that was fitted without it.
pub(super) struct ByFold {
    pub folds: Arc<[u8]>,
    pub surfaces: Vec<Arc<dyn Surface>>,
}

impl ByFold {
    #[inline]
    fn of(&self, row: usize) -> &dyn Surface {
        self.surfaces[usize::from(self.folds[row])].as_ref()
    }
}

impl Surface for ByFold {
    fn score(&self, row: usize, masked: f64) -> f64 {
        self.of(row).score(row, masked)
    }

    fn lfdr(&self, row: usize, p: f64) -> f64 {
        self.of(row).lfdr(row, p)
    }

    fn non_null_share(&self, row: usize) -> f64 {
        self.of(row).non_null_share(row)
    }

    fn is_monotone(&self) -> bool {
        self.surfaces.iter().all(|surface| surface.is_monotone())
    }

    fn threshold(&self, row: usize, cut: f64, limit: f32) -> f32 {
        self.of(row).threshold(row, cut, limit)
    }
}

/// A surface whose thresholds are multiplied by each row's weight.
pub(super) struct Weighted {
    pub inner: Arc<dyn Surface>,
    pub weights: Arc<Weights>,
}

impl Weighted {
    /// The weights' share of the variance in the log odds of signal.
    pub fn share_of_weights(&self, view: &View) -> f64 {
        if view.usable().is_empty() {
            return 1.0;
        }
        let variance = |odds: &dyn Fn(usize) -> f64| {
            let tested = (0..view.len()).filter(|&row| !view.shown()[row].is_nan());
            let logs = tested.map(|row| odds(row).clamp(MOST_ODDS.recip(), MOST_ODDS).ln());
            let [n, sum, squares] =
                logs.fold([0.0; 3], |[n, sum, squares], x| [n + 1.0, sum + x, squares + x * x]);
            (squares / n - (sum / n).powi(2)).max(0.0)
        };
        let own = variance(&|row| self.weights.odds_ratio(row));
        let inner = variance(&|row| 1.0 / (1.0 / self.inner.non_null_share(row) - 1.0));
        own / (own + inner).max(f64::MIN_POSITIVE)
    }
}

/// A probability after its odds are multiplied by `ratio`.
fn tilted(chance: f64, ratio: f64) -> f64 {
    chance * ratio / (chance * ratio + 1.0 - chance)
}

impl Surface for Weighted {
    fn score(&self, row: usize, masked: f64) -> f64 {
        self.inner.score(row, masked / f64::from(self.weights.weight(row)))
    }

    fn lfdr(&self, row: usize, p: f64) -> f64 {
        tilted(self.inner.lfdr(row, p), self.weights.odds_ratio(row).recip())
    }

    fn non_null_share(&self, row: usize) -> f64 {
        tilted(self.inner.non_null_share(row), self.weights.odds_ratio(row))
    }

    fn is_monotone(&self) -> bool {
        self.inner.is_monotone()
    }

    fn threshold(&self, row: usize, cut: f64, limit: f32) -> f32 {
        let weight = self.weights.weight(row);
        limit.min(weight * self.inner.threshold(row, cut, limit / weight))
    }
}
