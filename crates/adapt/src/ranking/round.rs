//! What is kept of each round, from which thresholds can be worked out later.

use std::sync::Arc;

use crate::Surface;

/// What ordered the rows of one batch.
#[derive(Clone)]
pub(crate) enum Round {
    /// A model, fitted when the estimated FDP was `fdp`. No threshold fell below `spared`.
    Model { surface: Arc<dyn Surface>, fdp: f64, spared: f32 },
    /// A threshold for each row. A row's score is its masked value over its threshold.
    Thresholds(Vec<f32>),
    /// Rows chosen or scored one by one.
    ByRow,
}

impl Round {
    /// A row's threshold, if it was `limit`, once the round has revealed the scores above `cut`.
    #[inline]
    pub fn threshold(&self, row: usize, cut: f32, limit: f32) -> f32 {
        match self {
            Self::Model { surface, spared, .. } => {
                surface.threshold(row, cut.into(), limit).max(spared.min(limit))
            }
            Self::Thresholds(given) => limit.min(given[row] * cut),
            Self::ByRow => limit,
        }
    }

    /// The same for every row of the view at once.
    pub fn lower_thresholds(&self, cut: f32, thresholds: &mut [f32]) {
        match self {
            Self::Model { surface, spared: 0.0, .. } => {
                surface.lower_thresholds(cut.into(), thresholds);
            }
            Self::Model { surface, spared, .. } => {
                let mut lowered = thresholds.to_vec();
                surface.lower_thresholds(cut.into(), &mut lowered);
                for (threshold, lowered) in thresholds.iter_mut().zip(lowered) {
                    *threshold = threshold.min(lowered.max(*spared));
                }
            }
            Self::Thresholds(given) => {
                for (threshold, given) in thresholds.iter_mut().zip(given) {
                    *threshold = threshold.min(given * cut);
                }
            }
            Self::ByRow => {}
        }
    }
}
