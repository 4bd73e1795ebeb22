use ndarray::ArrayView2;

use super::built_in::{data, fitted};
use super::frame::Frame;
use super::schedule::Schedule;
use super::two_groups::{BetaEm, Style};
use super::{Features, Problem, Regression, Regressor};
use crate::learners::{Glm, LinearModel, Loss};
use crate::{Adapt, Learner, Mask, Observed, Ranking, Rule, RuleError, View};

impl Adapt {
    /// The procedure of Lei and Fithian (2018): the classic mask and the [`Published`] rule.
    pub fn published() -> Self {
        Self::new().mask(Mask::Classic).learner(Learner::Adapt2018)
    }
}

/// The working model of Lei and Fithian (2018), with the defaults of their R package adaptMT.
///
/// It is the [two-groups model](super::TwoGroups) with a logistic and an unweighted Gamma GLM on
/// natural splines: 6 to 10 degrees of freedom by BIC for one covariate, and 5 each for several. It is
/// fitted 20 times, with 10 EM steps each, and ranks rows by local fdr.
pub struct Published {
    schedule: Schedule<BetaEm>,
}

const FITS: usize = 20;
const EM_STEPS: usize = 10;

impl Default for Published {
    fn default() -> Self {
        Self { schedule: Schedule::new() }
    }
}

/// The paper's start: `pi1` from the share of rows outside the mask, which hold few signals, and
/// `mu` as if every hidden row were red.
fn start(view: &View, freedom: usize) -> Result<BetaEm, RuleError> {
    let regression = Regression::merging("adapt2018", PlainGlm::default);
    let frame = Frame::new(view, &regression, Features::SplinesOf(freedom));
    let mut em = BetaEm::new(frame, Style::Published);
    em.release(&regression);
    let shown = |row| match view.observed(row) {
        Observed::Hidden { masked } => masked,
        Observed::Revealed { p } => p.min(1.0 - p),
    };
    let (sample, [pi1, mu]) = (&em.frame.sample, &mut em.parameters);
    let middle = |row| f64::from(shown(row) > 0.45);
    pi1.fit(&em.frame, sample.iter().map(|sampled| (middle(sampled.row), 1.0)))?;
    pi1.values.iter_mut().for_each(|share| *share = (1.0 - *share / 0.1).clamp(1e-4, 1.0 - 1e-4));
    mu.fit(&em.frame, sample.iter().map(|sampled| (-shown(sampled.row).max(1e-15).ln(), 1.0)))?;
    Ok(em)
}

fn least_bic(view: &View) -> Result<BetaEm, RuleError> {
    let mut best = None;
    for freedom in if view.covariates() == 1 { 6..=10 } else { 5..=5 } {
        let mut em = start(view, freedom)?;
        em.run(view, EM_STEPS)?;
        let size = 2.0 * em.frame.width() as f64;
        let bic = size * (view.len() as f64).ln() - 2.0 * em.log_likelihood(view);
        best = best.filter(|&(least, _)| least <= bic).or(Some((bic, em)));
    }
    Ok(best.expect("there is a candidate").1)
}

impl Rule for Published {
    fn update(&mut self, view: &View) -> Result<Ranking, RuleError> {
        let batch = self.batch(view);
        let due = |then| view.hidden().len() + batch <= then;
        self.schedule.update(view, [0, EM_STEPS], due, || least_bic(view))
    }

    fn batch(&self, view: &View) -> usize {
        (view.hidden().len() + view.revealed().len()).div_ceil(FITS)
    }

    fn name(&self) -> String {
        Learner::Adapt2018.to_string()
    }

    fn choices(&self) -> Vec<String> {
        let width = self.schedule.em().map(|em| em.frame.width());
        let choice = |width| format!("The 2018 two-groups model was fitted with {width} features.");
        width.map(choice).into_iter().collect()
    }

    fn importance(&self) -> Option<Vec<f64>> {
        self.schedule.em()?.importance()
    }
}

/// A GLM as R fits it, with the inverse link for the Gamma family.
#[derive(Default)]
struct PlainGlm(Option<LinearModel>);

impl Regressor for PlainGlm {
    fn fit(&mut self, problem: &Problem) -> Result<(), RuleError> {
        super::built_in::check_width(problem)?;
        let loss = if problem.loss == Loss::Gamma { Loss::GammaInverse } else { problem.loss };
        self.0 = Some(Glm::new(loss).max_iterations(25).train(&data(problem)?, self.0.take())?);
        Ok(())
    }

    fn predict(&self, x: ArrayView2<f64>) -> Result<Vec<f64>, RuleError> {
        Ok(fitted(&self.0)?.means(x).to_vec())
    }
}
