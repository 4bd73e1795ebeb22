//! Makes scores monotone in the masked value.
//!
//! A discrete p-value can take few values, so its masked value betrays its side. A score free to
//! rise and fall could pick out the blue rows; a monotone one can only move a threshold.

use std::sync::Arc;

use crate::{Surface, View};

/// The running maximum of a surface over fixed masked values, joined by straight lines.
pub(super) struct Monotone {
    pub inner: Arc<dyn Surface>,
    pub red_limit: f64,
}

impl Monotone {
    /// The knots as shares of the red interval.
    const KNOTS: [f64; 14] =
        [1e-30, 1e-12, 1e-8, 1e-6, 1e-5, 1e-4, 1e-3, 0.004, 0.015, 0.05, 0.12, 0.25, 0.5, 1.0];
    /// Infinite scores are held to this, so that a line can join them.
    const LARGEST_SCORE: f64 = 1e30;

    fn at_knot(&self, row: usize, knot: f64) -> f64 {
        let score = self.inner.score(row, knot * self.red_limit);
        score.clamp(-Self::LARGEST_SCORE, Self::LARGEST_SCORE)
    }
}

impl Surface for Monotone {
    fn score(&self, row: usize, masked: f64) -> f64 {
        let share = (masked / self.red_limit).clamp(Self::KNOTS[0], 1.0);
        let at = |knot: f64| self.at_knot(row, knot);
        let mut low = at(Self::KNOTS[0]);
        for pair in Self::KNOTS.windows(2) {
            let next = at(pair[1]);
            let high = if next < low { low } else { next };
            if share <= pair[1] {
                return low + (high - low) * (share / pair[0]).ln() / (pair[1] / pair[0]).ln();
            }
            low = high;
        }
        low
    }

    fn threshold(&self, row: usize, cut: f64, limit: f32) -> f32 {
        let at = |knot: f64| self.at_knot(row, knot);
        let mut low = at(Self::KNOTS[0]);
        if low > cut {
            return 0.0;
        }
        for pair in
            Self::KNOTS.windows(2).take_while(|pair| pair[0] * self.red_limit < limit.into())
        {
            let high = at(pair[1]).max(low);
            if high > cut {
                let share = pair[0] * (pair[1] / pair[0]).powf((cut - low) / (high - low));
                return limit.min((share * self.red_limit) as f32);
            }
            low = high;
        }
        limit
    }

    fn lfdr(&self, row: usize, p: f64) -> f64 {
        self.inner.lfdr(row, p)
    }

    fn non_null_share(&self, row: usize) -> f64 {
        self.inner.non_null_share(row)
    }

    fn is_monotone(&self) -> bool {
        true
    }
}

/// Deals out the scores of hidden rows with the same binned covariates again, in order of masked value.
pub(super) fn rearrange(view: &View, scores: &mut [f64]) {
    let cell = |at: usize| {
        (0..view.covariates()).map(move |j| view.bins(j).codes()[view.hidden()[at] as usize])
    };
    let mut positions: Vec<usize> = (0..scores.len()).collect();
    positions.sort_by(|&a, &b| cell(a).cmp(cell(b)));
    for alike in positions.chunk_by(|&a, &b| cell(a).eq(cell(b))) {
        let mut sorted: Vec<f64> = alike.iter().map(|&at| scores[at]).collect();
        sorted.sort_unstable_by(f64::total_cmp);
        alike.iter().zip(sorted).for_each(|(&at, score)| scores[at] = score);
    }
}
