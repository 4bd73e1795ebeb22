//! The conditional two-groups model of Lei and Fithian (2018, section 4), for any mask.

use std::sync::Arc;

use mt_learn::Loss;
use rayon::prelude::*;

use super::alternative::{Alternative, Evidence, Moments, Posterior};
use super::candidates::uncensored;
use super::cells::Cells;
use super::frame::{Frame, Sampled};
use super::importance::Probe;
use super::parameter::{Family, Parameter, Response, tabulate};
use super::schedule::{self, Em, Schedule};
use super::{Regression, SHRINKAGE, discount_noise};
use crate::{Ranking, Rule, RuleError, Surface, View};

/// The mean z of a signal. A weaker one is so like a null that it would leave `pi1` adrift, and a
/// stronger one is found whatever the model says.
const NORMAL_MU: Family = Family { loss: Loss::Squared, least: 0.8, most: 8.0 };
/// Its mean `-ln p`, which is 1 for a null, within limits for the same reasons.
const BETA_MU: Family = Family { loss: Loss::Gamma, least: 1.5, most: 100.0 };
/// The published model asks only that the density falls.
const PUBLISHED_MU: Family = Family { least: 1.001, ..BETA_MU };

/// EM starts from a tenth of signals, with p-values of about 0.02 under either law.
const START_PI1: f64 = 0.1;
const START_NORMAL_MU: f64 = 2.0;
const START_BETA_MU: f64 = 4.0;
/// EM steps without covariates before the two laws are compared. They are cheap, and need only
/// put the likelihoods in order.
const POOLED_STEPS: usize = 15;

/// The density is nearly flat among the blue points, so those of one masked value stand for all.
/// It lies this far along the red interval, toward the small values that stay hidden longest.
const TYPICAL_MASKED: f64 = 0.25;
/// The fewest rows of an E-step worth a task of their own.
const GRAIN: usize = 4096;

/// The conditional two-groups model, `f(p | x) = 1 - pi1(x) + pi1(x) h(p; mu(x))`.
///
/// The non-null density `h` is `p^(1 / mu - 1) / mu`, or a normal shift by `mu` on the z scale,
/// whichever fits the view better. The E-step finds each row's probability `H` of being non-null and
/// its expected `-ln p` or z if it is. The M-step regresses `H` on the covariates for `pi1`, and that
/// statistic with weights `H` for `mu`. Rows are ranked by their odds of being blue. The local fdr is
/// the cautious `f(1 | x) / f(p | x)`.
pub struct TwoGroups {
    regression: Regression,
    schedule: Schedule<TwoGroupsEm>,
}

impl TwoGroups {
    /// The model with `pi1` and `mu` fitted by `regression`.
    pub fn new(regression: Regression) -> Self {
        Self { regression, schedule: Schedule::new() }
    }
}

impl Rule for TwoGroups {
    fn update(&mut self, view: &View) -> Result<Ranking, RuleError> {
        let regression = &self.regression;
        self.schedule.follow(view, regression.em_steps, || {
            let frame = Arc::new(Frame::new(view, regression));
            let start = |law| TwoGroupsEm::new(view, frame.clone(), law, Style::Exact);
            let mut beta = start(Alternative::Beta);
            let mut normal = start(Alternative::Normal);
            let normal_is_likelier =
                beta.run(view, POOLED_STEPS)? < normal.run(view, POOLED_STEPS)?;
            let mut em = if normal_is_likelier { normal } else { beta };
            em.release(regression);
            Ok(em)
        })
    }

    fn batch(&self, view: &View) -> usize {
        schedule::batch(view)
    }

    fn name(&self) -> String {
        self.regression.name.clone()
    }

    fn holds_out(&self) -> bool {
        true
    }

    fn choices(&self) -> Vec<String> {
        let choice = |em: &TwoGroupsEm| {
            let law = if em.law == Alternative::Beta { "beta p-values" } else { "normal z-values" };
            format!(
                "The {} learner fitted a two-groups model in which signals have {law}.",
                self.name()
            )
        };
        self.schedule.em().map(choice).into_iter().collect()
    }

    fn importance(&self) -> Option<Vec<f64>> {
        self.schedule.em()?.importance()
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Style {
    /// The M-step of the likelihood, and rows by their odds of being blue.
    Exact,
    /// As R's adaptMT: `mu` is fitted without weights, nothing is shrunk, and rows go by local fdr.
    Published,
}

pub(super) struct TwoGroupsEm {
    pub frame: Arc<Frame>,
    /// `pi1` and `mu`.
    pub parameters: [Parameter; 2],
    law: Alternative,
    style: Style,
    probe: Probe,
}

impl TwoGroupsEm {
    /// The model without covariates, before any step.
    pub fn new(view: &View, frame: Arc<Frame>, law: Alternative, style: Style) -> Self {
        let pi1 = Parameter::new(&frame, Family::SHARE, START_PI1);
        let mu = match (law, style) {
            (Alternative::Normal, _) => Parameter::new(&frame, NORMAL_MU, START_NORMAL_MU),
            (_, Style::Exact) => Parameter::new(&frame, BETA_MU, START_BETA_MU),
            (_, Style::Published) => Parameter::new(&frame, PUBLISHED_MU, START_BETA_MU),
        };
        Self { probe: Probe::new(view, &frame), frame, parameters: [pi1, mu], law, style }
    }

    /// Lets both parameters follow the covariates.
    pub fn release(&mut self, regression: &Regression) {
        self.parameters.iter_mut().for_each(|parameter| parameter.release(&self.frame, regression));
    }

    /// Takes EM steps. Returns the log likelihood of the view before the last, up to a constant.
    pub fn run(&mut self, view: &View, steps: usize) -> Result<f64, RuleError> {
        let Self { frame, law, style, parameters: [pi1, mu], .. } = self;
        let sample = || frame.sample.par_iter().with_min_len(GRAIN);
        let evidence: Vec<Evidence> =
            sample().map(|sampled| Evidence::new(*law, view, sampled.row)).collect();
        let mu_response = |row: &Posterior| match style {
            Style::Exact => Response { y: row.statistic, weight: row.non_null },
            Style::Published => Response::unweighted(row.statistic),
        };
        let mut posteriors = Vec::new();
        for _ in 0..steps {
            let (pi1_in, mu_in) = (&pi1.values, &mu.values);
            let e_step = |(&Sampled { slot, .. }, evidence): (&Sampled, &Evidence)| {
                evidence.posterior(*law, pi1_in[slot], mu_in[slot])
            };
            sample().zip(&evidence).map(e_step).collect_into_vec(&mut posteriors);
            pi1.fit(frame, posteriors.iter().map(|row| Response::unweighted(row.non_null)))?;
            mu.fit(frame, posteriors.iter().map(mu_response))?;
        }
        let rows = posteriors.iter().zip(&frame.sample);
        Ok(rows.map(|(row, sampled)| sampled.weight * row.likelihood.ln()).sum())
    }

    /// By the change in the mean of the statistic.
    pub fn importance(&self) -> Option<Vec<f64>> {
        self.probe.importance(&self.parameters, |values| {
            let (pi1, mu) = (values[0], values[1]);
            pi1 * (mu - self.law.null_mean())
        })
    }
}

impl Em for TwoGroupsEm {
    fn refit(&mut self, view: &View, steps: usize) -> Result<Arc<dyn Surface>, RuleError> {
        self.run(view, steps)?;
        let (law, mask) = (self.law, view.mask());
        let mut table = tabulate(view, &self.frame, &self.parameters)?;
        if self.style == Style::Exact {
            for (value, parameter) in table.iter_mut().zip(self.parameters.iter().cycle()) {
                *value += SHRINKAGE as f32 * (parameter.pooled as f32 - *value);
            }
            discount_noise(view, &self.parameters, &mut table);
        }
        let reference = match self.style {
            Style::Exact => law.blue(mask, TYPICAL_MASKED * mask.red_limit()),
            Style::Published => law.at(1.0),
        };
        let cells = self.frame.cells.clone();
        Ok(Arc::new(TwoGroupsSurface { cells, table, law, reference, floor: mask.floor() }))
    }
}

struct TwoGroupsSurface {
    cells: Cells,
    /// `pi1` and `mu` of each cell.
    table: Vec<f32>,
    law: Alternative,
    /// What a masked value's density is compared with: the blue points, which gives the odds of
    /// being blue, or p = 1, which gives the local fdr.
    reference: Moments,
    /// The least p-value that the test can give, or 0.
    floor: f64,
}

impl TwoGroupsSurface {
    #[inline]
    fn parameters(&self, row: usize) -> [f64; 2] {
        self.table.as_chunks().0[self.cells.of(row)].map(f64::from)
    }

    /// `f(p | x)`.
    #[inline]
    fn density(&self, row: usize, at: Moments) -> f64 {
        let [pi1, mu] = self.parameters(row);
        1.0 - pi1 + pi1 * self.law.density(mu).over(at)
    }
}

impl Surface for TwoGroupsSurface {
    fn score(&self, row: usize, masked: f64) -> f64 {
        let red = self.law.at(uncensored(self.floor, masked));
        (self.density(row, self.reference) / self.density(row, red)).ln()
    }

    fn lfdr(&self, row: usize, p: f64) -> f64 {
        (self.density(row, self.law.at(1.0)) / self.density(row, self.law.at(p))).min(1.0)
    }

    fn non_null_share(&self, row: usize) -> f64 {
        (1.0 - self.density(row, self.law.at(1.0))).max(0.0)
    }

    fn is_monotone(&self) -> bool {
        true
    }

    /// Solves `score = cut` for `f`, then for `h`, then for p.
    fn threshold(&self, row: usize, cut: f64, limit: f32) -> f32 {
        let [pi1, mu] = self.parameters(row);
        let f = self.density(row, self.reference) / cut.exp();
        let h = (f - 1.0 + pi1) / pi1;
        limit.min(self.law.p_at_height(mu, h) as f32)
    }

    fn lower_thresholds(&self, cut: f64, thresholds: &mut [f32]) {
        self.cells.lower(thresholds, |row| self.threshold(row, cut, 1.0));
    }
}
