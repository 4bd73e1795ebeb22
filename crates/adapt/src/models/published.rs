use std::sync::Arc;

use ndarray::ArrayView2;

use super::alternative::{Alternative, FLOOR};
use super::built_in::{check_width, data, fitted};
use super::frame::Frame;
use super::schedule::Schedule;
use super::two_groups::{Style, TwoGroupsEm};
use super::{Features, Problem, Regression, Regressor};
use crate::{Kind, Learner, Observed, Ranking, Rule, RuleError, View};
use mt_learn::{FittedGam, Gam, Glm, LinearModel, Loss, Term};

/// The working model of Lei and Fithian (2018), with the defaults of their R package adaptMT.
///
/// It is the [two-groups model](super::TwoGroups) for beta p-values, with a logistic and an unweighted
/// Gamma regression. One covariate gets a natural spline with 6 to 10 degrees of freedom by BIC, two
/// numeric ones a joint smooth, up to ten a spline with 5 each, and more the lasso. It
/// is fitted 20 times, with 10 EM steps each, and ranks rows by local fdr.
pub struct Published {
    schedule: Schedule<TwoGroupsEm>,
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
fn start(view: &View, regression: Regression) -> Result<TwoGroupsEm, RuleError> {
    let frame = Arc::new(Frame::new(view, &regression));
    let mut em = TwoGroupsEm::new(frame, Alternative::Beta, Style::Published);
    em.release(&regression);
    let shown = |row| match view.observed(row) {
        Observed::Hidden { masked } => masked,
        Observed::Revealed { p } => p.min(1.0 - p),
    };
    let (sample, [pi1, mu]) = (&em.frame.sample, &mut em.parameters);
    let middle = |row| f64::from(shown(row) > 0.45);
    pi1.fit(&em.frame, sample.iter().map(|sampled| (middle(sampled.row), 1.0)))?;
    pi1.values.iter_mut().for_each(|share| *share = (1.0 - *share / 0.1).clamp(1e-4, 1.0 - 1e-4));
    mu.fit(&em.frame, sample.iter().map(|sampled| (-shown(sampled.row).max(FLOOR).ln(), 1.0)))?;
    Ok(em)
}

fn least_bic(view: &View) -> Result<TwoGroupsEm, RuleError> {
    let spline = |freedom| {
        Regression::merging("glm", PlainGlm::default).features(Features::SplinesOf(freedom))
    };
    let candidates = match (0..view.covariates()).map(|j| view.kind(j)).collect::<Vec<_>>()[..] {
        [Kind::Numeric] => (6..=10).map(spline).collect(),
        [Kind::Numeric, Kind::Numeric] => {
            vec![Regression::merging("gam", JointSmooth::default).features(Features::Codes)]
        }
        ref kinds if kinds.len() > 10 => vec![Regression::lasso().features(Features::Ranks)],
        _ => vec![spline(5)],
    };
    let mut best = None;
    for candidate in candidates {
        let mut em = start(view, candidate)?;
        let size = 2.0 * em.frame.width() as f64;
        let bic = size * (view.len() as f64).ln() - 2.0 * em.run(view, EM_STEPS)?;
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
        vec!["The two-groups model was fitted as published in 2018.".into()]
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
        check_width(problem)?;
        let loss = if problem.loss == Loss::Gamma { Loss::GammaInverse } else { problem.loss };
        self.0 = Some(Glm::new(loss).max_iterations(25).train(&data(problem)?, self.0.take())?);
        Ok(())
    }

    fn predict(&self, x: ArrayView2<f64>) -> Result<Vec<f64>, RuleError> {
        Ok(fitted(&self.0)?.means(x).to_vec())
    }
}

/// A smooth of two covariates that is tuned as mgcv tunes a quasi-likelihood.
#[derive(Default)]
struct JointSmooth(Option<FittedGam>);

impl Regressor for JointSmooth {
    fn fit(&mut self, problem: &Problem) -> Result<(), RuleError> {
        let gam = Gam::new(problem.loss).terms([Term::Tensor { columns: [0, 1], size: 8 }]);
        let gam = gam.dispersion(problem.dispersion).observed(1.0);
        let steps = if self.0.is_some() { 1 } else { 8 };
        self.0 = Some(gam.max_iterations(steps).train(&data(problem)?, self.0.take())?);
        Ok(())
    }

    fn predict(&self, x: ArrayView2<f64>) -> Result<Vec<f64>, RuleError> {
        Ok(fitted(&self.0)?.means(x).to_vec())
    }
}
