//! The conditional two-groups model of Lei and Fithian (2018, section 4), for any mask.

use std::sync::Arc;

use rayon::prelude::*;

use super::frame::{Cells, Frame, Parameter, Sampled};
use super::schedule::{self, Em, Schedule};
use super::{Regression, SHRINKAGE, blue_points};
use crate::learners::Loss;
use crate::{MaskShape, Observed, Ranking, Rule, RuleError, Surface, View};

/// The conditional two-groups model, `f(p | x) = 1 - pi1(x) + pi1(x) p^(1 / mu(x) - 1) / mu(x)`.
///
/// The E-step finds each row's probability `H` of being non-null and its expected `-ln p` if it is,
/// given what the mask shows. The M-step regresses `H` on the covariates for `pi1`, and `-ln p` with
/// weights `H` for `mu`. Rows are ranked by their odds of being blue. The local fdr is the cautious
/// `f(1 | x) / f(p | x)`.
pub struct TwoGroups {
    regression: Regression,
    schedule: Schedule<BetaEm>,
}

impl TwoGroups {
    /// The model with `pi1` and `mu` fitted by `regression`.
    pub fn new(regression: Regression) -> Self {
        Self { regression, schedule: Schedule::new() }
    }
}

/// A weaker alternative is hard to tell from the null, which would leave `pi1` adrift.
const LEAST_MU: f64 = 2.0;

impl Rule for TwoGroups {
    fn update(&mut self, view: &View) -> Result<Ranking, RuleError> {
        let regression = &self.regression;
        self.schedule.follow(view, regression.em_steps, || {
            let frame = Frame::new(view, regression, regression.features);
            let mut em = BetaEm::new(frame, Style::Exact);
            em.run(view, 15)?;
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

    fn choices(&self) -> Vec<String> {
        vec![format!("The two-groups model was fitted with the {} learner.", self.name())]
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

/// `-ln p`, within limits that keep one row from ruling a Gamma regression.
fn surprise(p: f64) -> f64 {
    -p.clamp(1e-15, 1.0 - 1e-8).ln()
}

/// The mean of `-ln p` over the blue points of `masked`.
fn blue_surprise(mask: &MaskShape, masked: f64) -> f64 {
    blue_points(mask, masked).map(|(p, weight)| weight * surprise(p)).sum::<f64>() / mask.zeta()
}

/// The non-null density where `-ln p` is `surprise`.
#[inline]
fn alternative(mu: f64, surprise: f64) -> f64 {
    (surprise - surprise / mu).exp() / mu
}

/// What a row shows: `-ln p` if it is red or revealed, and if it is blue, with the prior odds of that.
#[derive(Debug, Clone, Copy)]
struct Evidence {
    own: f64,
    blue: f64,
    odds: f64,
}

/// The E-step's result for one row.
#[derive(Debug, Clone, Copy)]
struct Posterior {
    non_null: f64,
    surprise: f64,
    likelihood: f64,
}

impl Evidence {
    fn new(view: &View, row: usize) -> Self {
        match view.observed(row) {
            Observed::Revealed { p } => Self { own: surprise(p), blue: 0.0, odds: 0.0 },
            Observed::Hidden { masked } => Self {
                own: surprise(masked),
                blue: blue_surprise(view.mask(), masked),
                odds: view.mask().zeta(),
            },
        }
    }

    #[inline]
    fn posterior(&self, pi1: f64, mu: f64) -> Posterior {
        let own = alternative(mu, self.own);
        let blue = if self.odds > 0.0 { self.odds * alternative(mu, self.blue) } else { 0.0 };
        let likelihood = pi1 * (own + blue) + (1.0 - pi1) * (1.0 + self.odds);
        Posterior {
            non_null: pi1 * (own + blue) / likelihood,
            surprise: (own * self.own + blue * self.blue) / (own + blue),
            likelihood,
        }
    }
}

pub(super) struct BetaEm {
    pub frame: Frame,
    /// `pi1` and `mu`.
    pub parameters: [Parameter; 2],
    style: Style,
}

impl BetaEm {
    pub fn new(frame: Frame, style: Style) -> Self {
        let least_mu = if style == Style::Exact { LEAST_MU } else { 1.0 };
        let parameters = [
            Parameter::new(&frame, Loss::Logistic, (1e-7, 1.0 - 1e-4), 0.1),
            Parameter::new(&frame, Loss::Gamma, (least_mu, 100.0), 4.0),
        ];
        Self { frame, parameters, style }
    }

    pub fn release(&mut self, regression: &Regression) {
        self.parameters.iter_mut().for_each(|parameter| parameter.release(&self.frame, regression));
    }

    fn evidence(&self, view: &View) -> Vec<Evidence> {
        self.frame.sample.iter().map(|sampled| Evidence::new(view, sampled.row)).collect()
    }

    fn expect(&self, evidence: &[Evidence]) -> Vec<Posterior> {
        let [pi1, mu] = [0, 1].map(|k| &self.parameters[k].values[..]);
        let of_row = |(evidence, row): (&Evidence, &Sampled)| {
            evidence.posterior(pi1[row.slot], mu[row.slot])
        };
        evidence.par_iter().zip(&self.frame.sample).with_min_len(4096).map(of_row).collect()
    }

    /// Takes EM steps.
    pub fn run(&mut self, view: &View, steps: usize) -> Result<(), RuleError> {
        let evidence = self.evidence(view);
        let weight = match self.style {
            Style::Exact => |row: &Posterior| row.non_null,
            Style::Published => |_: &Posterior| 1.0,
        };
        for _ in 0..steps {
            let rows = self.expect(&evidence);
            let [pi1, mu] = &mut self.parameters;
            pi1.fit(&self.frame, rows.iter().map(|row| (row.non_null, 1.0)))?;
            mu.fit(&self.frame, rows.iter().map(|row| (row.surprise, weight(row))))?;
        }
        Ok(())
    }

    /// The log likelihood of what the view shows, up to a constant.
    pub fn log_likelihood(&self, view: &View) -> f64 {
        let rows = self.expect(&self.evidence(view));
        rows.iter().zip(&self.frame.sample).map(|(row, it)| it.weight * row.likelihood.ln()).sum()
    }

    /// By the change in the mean of `-ln p`.
    pub fn importance(&self) -> Option<Vec<f64>> {
        self.frame.importance(&self.parameters, |values| values[0] * (values[1] - 1.0))
    }
}

impl Em for BetaEm {
    fn refit(&mut self, view: &View, steps: usize) -> Result<Arc<dyn Surface>, RuleError> {
        self.run(view, steps)?;
        let mut table = self.frame.tabulate(view, &self.parameters)?;
        if self.style == Style::Exact {
            let pooled = self.parameters.each_ref().map(|parameter| parameter.pooled as f32);
            for (value, pooled) in table.iter_mut().zip(pooled.iter().cycle()) {
                *value += SHRINKAGE as f32 * (pooled - *value);
            }
        }
        let mask = *view.mask();
        let ends = [0.0, mask.red_limit()].map(|masked| blue_surprise(&mask, masked));
        let reference = match self.style {
            Style::Exact => (ends[0] == ends[1]).then_some(ends[0]),
            Style::Published => Some(0.0),
        };
        Ok(Arc::new(BetaSurface { cells: self.frame.cells.clone(), table, mask, reference }))
    }
}

struct BetaSurface {
    cells: Cells,
    /// `pi1` and `mu` of each cell.
    table: Vec<f32>,
    mask: MaskShape,
    /// The `-ln p` that a masked value is compared with, if that is the same for all.
    reference: Option<f64>,
}

impl BetaSurface {
    /// `f(p | x)` where `-ln p` is `surprise`.
    #[inline]
    fn density(&self, row: usize, surprise: f64) -> f64 {
        let [pi1, mu] = self.table.as_chunks().0[self.cells.of(row)].map(f64::from);
        1.0 - pi1 + pi1 * alternative(mu, surprise)
    }
}

impl Surface for BetaSurface {
    fn score(&self, row: usize, masked: f64) -> f64 {
        let blue = self.reference.unwrap_or_else(|| blue_surprise(&self.mask, masked));
        (self.density(row, blue) / self.density(row, -masked.ln())).ln()
    }

    fn lfdr(&self, row: usize, p: f64) -> f64 {
        (self.density(row, 0.0) / self.density(row, -p.max(f64::MIN_POSITIVE).ln())).min(1.0)
    }

    fn non_null_share(&self, row: usize) -> f64 {
        (1.0 - self.density(row, 0.0)).max(0.0)
    }

    /// The density falls in `p`, and the top leg of a mask runs downward.
    fn is_monotone(&self) -> bool {
        true
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;

    use super::*;

    #[test]
    fn the_e_step_of_the_classic_mask_is_the_papers() {
        let (pi1, mu, m) = (0.3, 2.5, 0.04_f64);
        let h = |p: f64| p.powf(1.0 / mu - 1.0) / mu;
        let both = h(m) + h(1.0 - m);
        let row =
            Evidence { own: surprise(m), blue: surprise(1.0 - m), odds: 1.0 }.posterior(pi1, mu);
        assert_relative_eq!(
            row.non_null,
            pi1 * both / (pi1 * both + 2.0 * (1.0 - pi1)),
            max_relative = 1e-12
        );
        let expected = -(h(m) * m.ln() + h(1.0 - m) * (1.0 - m).ln()) / both;
        assert_relative_eq!(row.surprise, expected, max_relative = 1e-12);
    }
}
