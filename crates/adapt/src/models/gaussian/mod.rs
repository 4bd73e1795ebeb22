//! The Gaussian-mixture working model of Chao and Fithian (2021).

mod choice;
mod evidence;
mod mixture;
mod surface;

use std::sync::Arc;

use self::choice::{Starts, least_aic};
use self::evidence::{Evidence, Tests};
use self::mixture::{Mixture, Weights, weights};
use self::surface::MixtureSurface;
use super::frame::Frame;
use super::importance::Probe;
use super::parameter::{Family, Parameter, Response, tabulate};
use super::schedule::{self, Em, Schedule};
use super::{Null, Regression, discount_noise};
use crate::{Ranking, Rule, RuleError, Surface, View};

/// Fewer rows than the two-groups model takes, since each costs a density for every component at
/// every z-value that it could have.
const ROWS: usize = 20_000;

/// The working model `z | x ~ sum of pi_k(x) N(mu_k, tau_k^2 + se^2)` (Chao and Fithian 2021).
///
/// It has two to four components, by AIC, of which the first is fixed at the null. Their weights
/// follow the covariates through continuation ratios: a logistic regression for the chance of going
/// on past each component to a later one. Every z-value that a row
/// could have is weighted by its density over `|dp/dz|`, and rows are ranked by their odds of being
/// blue. Signs are used if the run [shows them](crate::Adapt::start_signed).
///
/// [`Adapt::run_estimates`](crate::Adapt::run_estimates) sets all of this up from estimates.
pub struct GaussianMixture {
    null: Null,
    standard_errors: Option<String>,
    regression: Regression,
    schedule: Schedule<MixtureEm>,
}

impl GaussianMixture {
    /// The model for p-values that test `null`, with standard errors of 1 and a GAM for the weights.
    pub fn new(null: Null) -> Self {
        let regression = Regression::gam().max_rows(ROWS);
        Self { null, standard_errors: None, regression, schedule: Schedule::new() }
    }

    /// Names the covariate that holds the standard errors.
    #[must_use]
    pub fn standard_errors(self, covariate: impl Into<String>) -> Self {
        Self { standard_errors: Some(covariate.into()), ..self }
    }

    /// Sets how the weights follow the covariates.
    #[must_use]
    pub fn regression(self, regression: Regression) -> Self {
        Self { regression, ..self }
    }
}

impl Rule for GaussianMixture {
    fn update(&mut self, view: &View) -> Result<Ranking, RuleError> {
        self.schedule.follow(view, self.regression.em_steps, || {
            let tests = Tests::new(view, self.null, self.standard_errors.as_deref())?;
            MixtureEm::new(view, tests, &self.regression)
        })
    }

    fn batch(&self, view: &View) -> usize {
        schedule::batch(view)
    }

    fn name(&self) -> String {
        "gmm".into()
    }

    fn holds_out(&self) -> bool {
        true
    }

    fn choices(&self) -> Vec<String> {
        let choice = |em: &MixtureEm| {
            let count = em.mixture.components.len();
            format!("The z-values were modelled as a mixture of {count} normals, chosen by AIC.")
        };
        self.schedule.em().map(choice).into_iter().collect()
    }

    /// By the change in the weight of all components but the one that started as the null.
    fn importance(&self) -> Option<Vec<f64>> {
        let em = self.schedule.em()?;
        em.probe.importance(&em.continuations, |continuations| continuations[0])
    }
}

struct MixtureEm {
    frame: Frame,
    tests: Tests,
    mixture: Mixture,
    /// For each component but the last, the chance of a later one given that it is no earlier one.
    continuations: Vec<Parameter>,
    probe: Probe,
}

/// The chance of going on past component `k`, weighted by that of reaching it.
fn continuation(weights: &Weights, k: usize) -> Response {
    let later: f64 = weights[k + 1..].iter().sum();
    let reached = later + weights[k];
    Response { y: later / reached.max(f64::MIN_POSITIVE), weight: reached }
}

impl MixtureEm {
    /// Goes on from the candidate of least AIC.
    fn new(view: &View, tests: Tests, regression: &Regression) -> Result<Self, RuleError> {
        let frame = Frame::new(view, regression);
        let evidence = Evidence::new(view, &tests, &frame.sample);
        let starts = Starts::new(tests.null, &evidence);
        let share = |start: f64| {
            let mut parameter = Parameter::new(&frame, Family::SHARE, Family::SHARE.clamp(start));
            parameter.release(&frame, regression);
            parameter
        };

        let mut pilot = starts.pilot();
        let prior = pilot.weights;
        let posteriors = pilot.step(&evidence, |_| prior).posteriors;
        let mut signal = share(pilot.weights[1]);
        signal.fit(&frame, posteriors.iter().map(|posterior| continuation(posterior, 0)))?;

        let candidates = starts.candidates(view.sign(0).is_some());
        let mixture = least_aic(candidates, &evidence, &signal.values);
        let all_but_last = 0..mixture.components.len() - 1;
        let continuations =
            all_but_last.map(|k| share(continuation(&mixture.weights, k).y)).collect();
        Ok(Self { probe: Probe::new(view, &frame), frame, tests, mixture, continuations })
    }
}

impl Em for MixtureEm {
    fn refit(&mut self, view: &View, steps: usize) -> Result<Arc<dyn Surface>, RuleError> {
        let Self { frame, tests, mixture, continuations, .. } = self;
        let evidence = Evidence::new(view, tests, &frame.sample);
        for _ in 0..steps {
            let prior = |slot: usize| weights(continuations.iter().map(|ratio| ratio.values[slot]));
            let posteriors = mixture.step(&evidence, prior).posteriors;
            for (k, ratio) in continuations.iter_mut().enumerate() {
                ratio.fit(frame, posteriors.iter().map(|posterior| continuation(posterior, k)))?;
            }
        }
        let mut table = tabulate(view, frame, continuations)?;
        discount_noise(view, continuations, &mut table);
        Ok(Arc::new(MixtureSurface {
            cells: frame.cells.clone(),
            continuations: table,
            mixture: mixture.clone(),
            tests: tests.clone(),
            signs: (0..view.len()).map(|row| view.sign(row)).collect(),
            mask: *view.mask(),
        }))
    }
}
