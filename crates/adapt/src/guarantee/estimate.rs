//! The estimate of FDP that a run stops by.

/// The number of red and of blue rows in some set.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) struct Colours {
    pub red: usize,
    pub blue: usize,
}

impl Colours {
    #[inline]
    pub fn total(self) -> usize {
        self.red + self.blue
    }

    #[inline]
    pub fn without(self, part: Self) -> Self {
        Self { red: self.red - part.red, blue: self.blue - part.blue }
    }
}

/// The estimate of Lei and Fithian (2018), with the stretch of Chao and Fithian (2021).
#[inline]
pub(crate) fn textbook(hidden: Colours, zeta: f64) -> f64 {
    (1 + hidden.blue) as f64 / (zeta * hidden.red.max(1) as f64)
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

/// A point in the reveal order: the round, and the score down to which it has revealed.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Moment {
    pub round: u32,
    pub score: f32,
}

impl Moment {
    /// Before any row is revealed.
    pub const START: Self = Self { round: 0, score: f32::INFINITY };
}

/// The state of a run after some rows were revealed.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Step {
    /// Hidden red rows: the rejections if the run stopped here.
    pub red: usize,
    /// Hidden blue rows.
    pub blue: usize,
    /// The [estimate](crate::View::guarded_fdp) of the false discovery proportion that the run stops by.
    pub fdp: f64,
    #[cfg_attr(feature = "serde", serde(skip))]
    pub(crate) at: Moment,
}
