//! The estimate of FDP that a run stops by.

/// The estimate of Lei and Fithian (2018), with the stretch of Chao and Fithian (2021).
#[inline]
pub(crate) fn textbook(red: usize, blue: usize, zeta: f64) -> f64 {
    (1 + blue) as f64 / (zeta * red.max(1) as f64)
}

/// A second count of the false discoveries, to which the textbook's is raised within limits.
///
/// It is fixed from the view before a batch is revealed, and never lowers the estimate. So the run
/// still stops at a stopping time where the textbook estimate is at most the level, and that is all
/// that the proof asks.
#[derive(Debug, Clone)]
pub(crate) struct Guard {
    /// The count after each step of the batch, or none.
    pub counts: Vec<f64>,
    /// The least and the greatest factor by which the textbook's count is raised.
    pub least: f64,
    pub most: f64,
}

impl Guard {
    /// No guard.
    pub const NONE: Self = Self { counts: Vec::new(), least: 1.0, most: 1.0 };

    /// The estimated FDP after a step that leaves `red` rows hidden, where `proven` is the one that the proof needs.
    #[inline]
    pub fn fdp(&self, step: usize, red: usize, proven: f64) -> f64 {
        let second = self.counts.get(step).map_or(0.0, |count| count / red.max(1) as f64);
        let raised = second.min(self.most * proven).max(self.least * proven);
        raised.max(proven)
    }
}
