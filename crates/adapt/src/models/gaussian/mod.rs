//! The Gaussian-mixture working model of Chao and Fithian (2021).

mod mixture;
mod surface;

use std::sync::Arc;

use self::mixture::{Component, Evidence, Mixture, STRATA, Tests};
use self::surface::MixtureSurface;
use super::frame::Frame;
use super::parameter::{Parameter, SHARE};
use super::schedule::{self, Em, Schedule};
use super::{Null, Regression, discount_noise};
use crate::{Ranking, Rule, RuleError, Surface, View};
use mt_learn::Loss;

/// The working model `z | x ~ sum of pi_k(x) N(mu_k, tau_k^2 + se^2)` (Chao and Fithian 2021).
///
/// It has two to four components, by AIC, of which the first is fixed at the null. Their weights follow the covariates through a chain of
/// logistic regressions, each for the chance of passing one component by. Every z-value that a row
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
        let regression = Regression::gam().max_rows(20_000);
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
        em.frame.importance(&em.passes, |passes| passes[0])
    }
}

struct MixtureEm {
    frame: Frame,
    tests: Tests,
    mixture: Mixture,
    /// For each component but the last, the chance of a later one given that it is no earlier one.
    passes: Vec<Parameter>,
}

/// The components' weights, from the chances of passing each by.
fn weights(passes: impl Iterator<Item = f64>) -> mixture::Weights {
    let (mut weights, mut left) = (mixture::Weights::default(), 1.0);
    for (weight, pass) in weights.iter_mut().zip(passes.chain([0.0])) {
        (*weight, left) = (left * (1.0 - pass), left * pass);
    }
    weights
}

/// The chance of passing component `k` by, and of reaching it.
fn pass(weights: &mixture::Weights, k: usize) -> (f64, f64) {
    let later: f64 = weights[k + 1..].iter().sum();
    (later / (later + weights[k]).max(f64::MIN_POSITIVE), later + weights[k])
}

/// For each value, one of a few intervals of equal width. Values that hardly vary share one.
fn strata(values: &[f64]) -> Vec<usize> {
    let (low, high) =
        values.iter().fold((1.0, 0.0), |(low, high), value| (value.min(low), value.max(high)));
    let width = ((high - low) / STRATA as f64).max(0.02);
    values.iter().map(|value| (((value - low) / width) as usize).min(STRATA - 1)).collect()
}

impl MixtureEm {
    /// Goes on from the candidate of least AIC. To keep the choice quick, the weights vary only
    /// between strata, cut from one regression on the covariates.
    fn new(view: &View, tests: Tests, regression: &Regression) -> Result<Self, RuleError> {
        let frame = Frame::new(view, regression);
        let evidence = Evidence::new(view, &tests, &frame.sample);
        let (scale, edge) = (evidence.typical_error(), tests.null.edge());
        let at =
            |mean: f64, deviation: f64| Component { mean, variance: (deviation * scale).powi(2) };
        let (null, wide) = (at(0.0, 0.0), at(edge + 4.0 * scale, 3.0));
        let [up, down] = [1.0, -1.0].map(|sign| at(sign * (edge + 2.5 * scale), 0.7));
        let mut candidates =
            vec![vec![null, up], vec![null, at(edge + scale, 0.3), up], vec![null, up, wide]];
        if tests.null == Null::OneSided || view.sign(0).is_some() {
            candidates.extend([vec![null, down], vec![null, up, down], vec![null, up, down, wide]]);
        } else if edge > 0.0 {
            let boundary = at(edge, 0.0);
            candidates.extend([vec![boundary, up], vec![null, boundary, up, wide]]);
        }
        let released = |start: f64| {
            let mut parameter =
                Parameter::new(&frame, Loss::Logistic, SHARE, start.clamp(SHARE.0, SHARE.1));
            parameter.release(&frame, regression);
            parameter
        };
        let mut pilot = Mixture::new(vec![null, at(edge + 1.5 * scale, 1.5)]);
        let start = pilot.weights;
        let (_, posteriors) = pilot.step(&evidence, |_| start);
        let mut signal = released(pilot.weights[1]);
        signal.fit(&frame, posteriors.iter().map(|posterior| pass(posterior, 0)))?;
        let strata = strata(&signal.values);

        let fits =
            candidates.into_iter().map(|start| Mixture::new(start).stratified(&evidence, &strata));
        let (_, mixture) = fits.min_by(|a, b| a.0.total_cmp(&b.0)).expect("there are candidates");
        let passes = (0..mixture.components.len() - 1)
            .map(|k| released(pass(&mixture.weights, k).0))
            .collect();
        Ok(Self { frame, tests, mixture, passes })
    }
}

impl Em for MixtureEm {
    fn refit(&mut self, view: &View, steps: usize) -> Result<Arc<dyn Surface>, RuleError> {
        let evidence = Evidence::new(view, &self.tests, &self.frame.sample);
        for _ in 0..steps {
            let prior = |slot: usize| weights(self.passes.iter().map(|pass| pass.values[slot]));
            let (_, posteriors) = self.mixture.step(&evidence, prior);
            for (k, parameter) in self.passes.iter_mut().enumerate() {
                parameter
                    .fit(&self.frame, posteriors.iter().map(|posterior| pass(posterior, k)))?;
            }
        }
        let mut passes = self.frame.tabulate(view, &self.passes)?;
        discount_noise(view, &self.passes, &mut passes);
        Ok(Arc::new(MixtureSurface {
            cells: self.frame.cells.clone(),
            passes,
            mixture: self.mixture.clone(),
            tests: self.tests.clone(),
            signs: (0..view.len()).map(|row| view.sign(row)).collect(),
            mask: *view.mask(),
        }))
    }
}
