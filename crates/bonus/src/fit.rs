use mt_core::PValues;

use crate::{Direction, Estimate};

/// The region at one point of a run.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Step {
    /// `N`, the real rows in it.
    pub real: usize,
    /// `M`, the synthetic rows in it.
    pub synthetic: usize,
    /// The estimated false discovery proportion among the real ones.
    pub fdp: f64,
}

/// How a learner did in Double BONuS.
#[derive(Debug, Clone, PartialEq)]
pub struct Trial {
    /// Its name.
    pub learner: String,
    /// The signals it seemed to find against the second bag, averaged over levels from 0.025 to 0.2.
    pub signals: f64,
}

/// The result of a run, for every level at once.
#[derive(Debug, Clone)]
pub struct Fit {
    pub(crate) q: Vec<f64>,
    pub(crate) path: Vec<Step>,
    pub(crate) dimension: usize,
    pub(crate) synthetic: usize,
    pub(crate) estimate: Estimate,
    pub(crate) learner: String,
    pub(crate) trials: Vec<Trial>,
    pub(crate) directions: Vec<Direction>,
    /// Each row's whitened squared length, under a normal null.
    pub(crate) chi_square: Option<Vec<f64>>,
    pub(crate) rounding: Vec<Option<f64>>,
    pub(crate) warnings: Vec<String>,
}

impl Fit {
    /// For each row, the least level that rejects it, or NaN if it was not tested.
    pub fn q_values(&self) -> &[f64] {
        &self.q
    }

    /// Whether each row is rejected at level `alpha`.
    pub fn rejected(&self, alpha: f64) -> Vec<bool> {
        self.decisions(alpha).collect()
    }

    /// The rows rejected at level `alpha`, in ascending order.
    pub fn discoveries(&self, alpha: f64) -> Vec<usize> {
        self.decisions(alpha).enumerate().filter(|row| row.1).map(|row| row.0).collect()
    }

    /// The number of rejections at level `alpha`.
    pub fn count(&self, alpha: f64) -> usize {
        self.decisions(alpha).map(usize::from).sum()
    }

    fn decisions(&self, alpha: f64) -> impl Iterator<Item = bool> {
        self.q.iter().map(move |&q| q <= alpha)
    }

    /// The number of rows without a missing value.
    pub fn tested(&self) -> usize {
        self.count(1.0)
    }

    /// The number of statistics in a row.
    pub fn dimension(&self) -> usize {
        self.dimension
    }

    /// The number of synthetic rows.
    pub fn synthetic(&self) -> usize {
        self.synthetic
    }

    /// The estimate of FDP that was used.
    pub fn estimate(&self) -> Estimate {
        self.estimate
    }

    /// The name of the learner that ranked the rows.
    pub fn learner(&self) -> &str {
        &self.learner
    }

    /// How each learner did in Double BONuS. Empty if there was only one.
    pub fn trials(&self) -> &[Trial] {
        &self.trials
    }

    /// The directions of the last ranking, as weights on the statistics as they were given.
    pub fn directions(&self) -> &[Direction] {
        &self.directions
    }

    /// Under a normal null, each row's chi-square p-value: the baseline that learns no direction.
    pub fn chi_square(&self) -> Option<PValues<'static>> {
        PValues::from_chi_square(self.chi_square.as_ref()?, self.dimension as f64).ok()
    }

    /// For each statistic, the step to which it was found rounded. The synthetic rows were rounded alike.
    pub fn rounding(&self) -> &[Option<f64>] {
        &self.rounding
    }

    /// The region as it shrank, thinned to a step for each half percent of its real rows.
    pub fn path(&self) -> &[Step] {
        &self.path
    }

    /// What the run chose and why, a sentence each.
    pub fn choices(&self) -> Vec<String> {
        let learner = match self.trials.len() {
            0 => format!("The rows were ranked by the {} learner.", self.learner),
            count => format!("Double BONuS tried {count} learners and took {}.", self.learner),
        };
        let like = if self.estimate == Estimate::Bh { "BH" } else { "Storey" };
        let bag = format!(
            "Nulls were counted by {} synthetic rows and the {like}-like estimate.",
            self.synthetic
        );
        [learner, bag].into_iter().chain(self.explain_rounding()).collect()
    }

    fn explain_rounding(&self) -> Option<String> {
        let steps = self.rounding.iter().flatten();
        let coarsest = steps.clone().copied().reduce(f64::max)? as f32;
        Some(format!(
            "{} of the {} statistics are rounded, to steps of up to {coarsest}, so the synthetic rows were rounded \
             alike. The chi-square p-values make no such allowance.",
            steps.count(),
            self.dimension
        ))
    }

    /// What the user should know about this input, a sentence each.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }
}
