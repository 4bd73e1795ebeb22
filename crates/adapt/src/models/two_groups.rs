//! The conditional two-groups model of Lei and Fithian (2018, section 4), for any mask.

use std::sync::Arc;

use rayon::prelude::*;

use super::alternative::{Alternative, Evidence, Posterior, Spread};

use super::frame::{Cells, Frame, Sampled};
use super::parameter::{Parameter, SHARE};
use super::schedule::{self, Em, Schedule};
use super::{Regression, SHRINKAGE, discount_noise, uncensored};
use crate::{Ranking, Rule, RuleError, Surface, View};
use mt_learn::Loss;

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
            let pooled = |law| {
                let mut em = TwoGroupsEm::new(frame.clone(), law, Style::Exact);
                em.run(view, 15).map(|log_likelihood| (log_likelihood, em))
            };
            let (beta, normal) = (pooled(Alternative::Beta)?, pooled(Alternative::Normal)?);
            let mut em = if normal.0 > beta.0 { normal.1 } else { beta.1 };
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
}

impl TwoGroupsEm {
    pub fn new(frame: Arc<Frame>, law: Alternative, style: Style) -> Self {
        // An alternative that is all but uniform would leave `pi1` adrift.
        let mu = match (law, style) {
            (Alternative::Normal, _) => Parameter::new(&frame, Loss::Squared, (0.8, 8.0), 2.0),
            (_, Style::Exact) => Parameter::new(&frame, Loss::Gamma, (1.5, 100.0), 4.0),
            (_, Style::Published) => Parameter::new(&frame, Loss::Gamma, (1.001, 100.0), 4.0),
        };
        let parameters = [Parameter::new(&frame, Loss::Logistic, SHARE, 0.1), mu];
        Self { frame, parameters, law, style }
    }

    pub fn release(&mut self, regression: &Regression) {
        self.parameters.iter_mut().for_each(|parameter| parameter.release(&self.frame, regression));
    }

    /// Takes EM steps. Returns the log likelihood of the view before the last, up to a constant.
    pub fn run(&mut self, view: &View, steps: usize) -> Result<f64, RuleError> {
        let (law, sample) = (self.law, || self.frame.sample.par_iter().with_min_len(4096));
        let evidence: Vec<Evidence> = sample().map(|it| Evidence::new(law, view, it.row)).collect();
        let weight = match self.style {
            Style::Exact => |row: &Posterior| row.non_null,
            Style::Published => |_: &Posterior| 1.0,
        };
        let mut rows = Vec::new();
        for _ in 0..steps {
            let [pi1, mu] = &mut self.parameters;
            let values = [&pi1.values, &mu.values];
            let expect = |(it, evidence): (&Sampled, &Evidence)| {
                evidence.posterior(law, values[0][it.slot], values[1][it.slot])
            };
            sample().zip(&evidence).map(expect).collect_into_vec(&mut rows);
            pi1.fit(&self.frame, rows.iter().map(|row| (row.non_null, 1.0)))?;
            mu.fit(&self.frame, rows.iter().map(|row| (row.statistic, weight(row))))?;
        }
        Ok(rows
            .iter()
            .zip(&self.frame.sample)
            .map(|(row, it)| it.weight * row.likelihood.ln())
            .sum())
    }

    /// By the change in the mean of the statistic.
    pub fn importance(&self) -> Option<Vec<f64>> {
        let null = f64::from(self.law == Alternative::Beta);
        self.frame.importance(&self.parameters, |values| values[0] * (values[1] - null))
    }
}

impl Em for TwoGroupsEm {
    fn refit(&mut self, view: &View, steps: usize) -> Result<Arc<dyn Surface>, RuleError> {
        self.run(view, steps)?;
        let (law, mut table) = (self.law, self.frame.tabulate(view, &self.parameters)?);
        let mut blue = law.at(1.0);
        if self.style == Style::Exact {
            blue = law.blue(view.mask(), 0.25 * view.mask().red_limit());
            for (value, parameter) in table.iter_mut().zip(self.parameters.iter().cycle()) {
                *value += SHRINKAGE as f32 * (parameter.pooled as f32 - *value);
            }
            discount_noise(view, &self.parameters, &mut table);
        }
        Ok(Arc::new(TwoGroupsSurface {
            cells: self.frame.cells.clone(),
            table,
            law,
            blue,
            floor: view.mask().floor(),
        }))
    }
}

struct TwoGroupsSurface {
    cells: Cells,
    /// `pi1` and `mu` of each cell.
    table: Vec<f32>,
    law: Alternative,
    /// The density is nearly flat among the blue points, so these stand for them all.
    blue: Spread,
    /// The least p-value that the test can give, or 0.
    floor: f64,
}

impl TwoGroupsSurface {
    #[inline]
    fn parameters(&self, row: usize) -> [f64; 2] {
        self.table.as_chunks().0[self.cells.of(row)].map(f64::from)
    }

    #[inline]
    fn density(&self, row: usize, at: Spread) -> f64 {
        let [pi1, mu] = self.parameters(row);
        1.0 - pi1 + pi1 * self.law.tilt(mu, at).0
    }
}

impl Surface for TwoGroupsSurface {
    fn score(&self, row: usize, masked: f64) -> f64 {
        (self.density(row, self.blue)
            / self.density(row, self.law.at(uncensored(self.floor, masked))))
        .ln()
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

    fn threshold(&self, row: usize, cut: f64, limit: f32) -> f32 {
        let ([pi1, mu], least) = (self.parameters(row), self.density(row, self.blue) / cut.exp());
        limit.min(self.law.level(mu, (least - 1.0 + pi1) / pi1) as f32)
    }

    fn lower_thresholds(&self, cut: f64, thresholds: &mut [f32]) {
        self.cells.lower(thresholds, |row| self.threshold(row, cut, 1.0));
    }
}
