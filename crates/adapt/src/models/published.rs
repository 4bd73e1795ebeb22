use std::sync::Arc;

use mt_learn::prelude::*;
use mt_learn::{FittedGam, Gam, Glm, LinearModel, Loss, Term};
use ndarray::ArrayView2;

use super::alternative::{Alternative, LEAST_FITTED_P};
use super::built_in::check_width;
use super::frame::{Frame, Sampled};
use super::parameter::Response;
use super::regression::fitted;
use super::schedule::{Schedule, Steps};
use super::two_groups::{Style, TwoGroupsEm};
use super::{Features, Problem, Regression, Regressor};
use crate::{Kind, Learner, Observed, Ranking, Rule, RuleError, View};

/// The working model of Lei and Fithian (2018), with the defaults of their R package adaptMT.
///
/// It is the [two-groups model](super::TwoGroups) for beta p-values, with a logistic and an unweighted
/// Gamma regression. One covariate gets a natural spline with 6 to 10 degrees of freedom by BIC, two
/// numeric ones a joint smooth, up to ten a spline with 5 each, and more the lasso. It
/// is fitted 20 times, with 10 EM steps each, and ranks rows by local fdr.
pub struct Published {
    schedule: Schedule<TwoGroupsEm>,
}

/// The defaults of adaptMT.
const FITS: usize = 20;
const EM_STEPS: usize = 10;
const FIRST_THRESHOLD: f64 = 0.45;
/// The sizes of spline that the BIC compares for one covariate, as in the published analyses.
const LONE_FREEDOMS: std::ops::RangeInclusive<usize> = 6..=10;
/// These keep an unpenalised model of several covariates to about fifty columns, beyond which the
/// lasso takes over.
const ADDITIVE_FREEDOM: usize = 5;
const MOST_ADDITIVE: usize = 10;
/// The starting `pi1` is held this far from 0 and 1, which EM could not leave.
const START_MARGIN: f64 = 1e-4;

impl Default for Published {
    fn default() -> Self {
        Self { schedule: Schedule::new() }
    }
}

/// The paper's start: `pi1` from the share of rows outside the mask, which hold few signals, and
/// `mu` as if every hidden row were red.
fn start(view: &View, regression: Regression) -> Result<TwoGroupsEm, RuleError> {
    let frame = Arc::new(Frame::new(view, &regression));
    let mut em = TwoGroupsEm::new(view, frame, Alternative::Beta, Style::Published);
    em.release(&regression);
    let shown = |row| match view.observed(row) {
        Observed::Hidden { masked } => masked,
        Observed::Revealed { p } => p.min(1.0 - p),
    };
    let frame = &em.frame;
    let [pi1, mu] = &mut em.parameters;

    let is_outside =
        |it: &Sampled| Response::unweighted(f64::from(shown(it.row) > FIRST_THRESHOLD));
    pi1.fit(frame, frame.sample.iter().map(is_outside))?;
    let null_outside = 1.0 - 2.0 * FIRST_THRESHOLD;
    for share in &mut pi1.values {
        *share = (1.0 - *share / null_outside).clamp(START_MARGIN, 1.0 - START_MARGIN);
    }

    let statistic = |it: &Sampled| Response::unweighted(-shown(it.row).max(LEAST_FITTED_P).ln());
    mu.fit(frame, frame.sample.iter().map(statistic))?;
    Ok(em)
}

fn least_bic(view: &View) -> Result<TwoGroupsEm, RuleError> {
    let spline = |freedom| {
        Regression::merging("glm", PlainGlm::default).features(Features::SplinesOf(freedom))
    };
    let candidates = match (0..view.covariates()).map(|j| view.kind(j)).collect::<Vec<_>>()[..] {
        [Kind::Numeric] => LONE_FREEDOMS.map(spline).collect(),
        [Kind::Numeric, Kind::Numeric] => {
            vec![Regression::merging("gam", JointSmooth::default).features(Features::Codes)]
        }
        ref kinds if kinds.len() > MOST_ADDITIVE => {
            vec![Regression::lasso().features(Features::Ranks)]
        }
        _ => vec![spline(ADDITIVE_FREEDOM)],
    };
    let mut best = None;
    let mut least = f64::INFINITY;
    for candidate in candidates {
        let mut em = start(view, candidate)?;
        let coefficients = em.parameters.len() * em.frame.width();
        let log_likelihood = em.run(view, EM_STEPS)?;
        let bic = coefficients as f64 * (view.len() as f64).ln() - 2.0 * log_likelihood;
        if best.is_none() || bic < least {
            best = Some(em);
            least = bic;
        }
    }
    Ok(best.expect("there is a candidate"))
}

impl Rule for Published {
    fn update(&mut self, view: &View) -> Result<Ranking, RuleError> {
        let batch = self.batch(view);
        let due = |hidden_then| view.hidden().len() + batch <= hidden_then;
        // The choice by BIC has taken the steps of the first fit.
        let steps = Steps { first: 0, later: EM_STEPS };
        self.schedule.update(view, steps, due, || least_bic(view))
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

impl PlainGlm {
    /// The limit of R's `glm`.
    const NEWTON_STEPS: usize = 25;
}

impl Regressor for PlainGlm {
    fn fit(&mut self, problem: &Problem) -> Result<(), RuleError> {
        check_width(problem)?;
        let loss = if problem.loss == Loss::Gamma { Loss::GammaInverse } else { problem.loss };
        let glm = Glm::new(loss).max_iterations(Self::NEWTON_STEPS);
        self.0 = Some(glm.fit_with(self.0.take(), &problem.dataset())?);
        Ok(())
    }

    fn predict(&self, x: ArrayView2<f64>) -> Result<Vec<f64>, RuleError> {
        Ok(fitted(&self.0)?.predict(&x).to_vec())
    }
}

/// A smooth of two covariates that is tuned as mgcv tunes a quasi-likelihood.
#[derive(Default)]
struct JointSmooth(Option<FittedGam>);

impl JointSmooth {
    /// B-splines in each direction. The penalty sets the smoothness, so they need only be enough.
    const SIZE: usize = 8;
    /// Later fits go on from the last, one step at a time.
    const COLD_NEWTON_STEPS: usize = 8;
}

impl Regressor for JointSmooth {
    fn fit(&mut self, problem: &Problem) -> Result<(), RuleError> {
        let gam =
            Gam::new(problem.loss).terms([Term::Tensor { columns: [0, 1], size: Self::SIZE }]);
        let gam = gam.dispersion(problem.dispersion).observed(1.0);
        let steps = if self.0.is_some() { 1 } else { Self::COLD_NEWTON_STEPS };
        self.0 = Some(gam.max_iterations(steps).fit_with(self.0.take(), &problem.dataset())?);
        Ok(())
    }

    fn predict(&self, x: ArrayView2<f64>) -> Result<Vec<f64>, RuleError> {
        Ok(fitted(&self.0)?.predict(&x).to_vec())
    }
}
