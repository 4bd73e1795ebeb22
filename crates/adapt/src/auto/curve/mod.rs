//! Mixture weights that vary smoothly along a line of cells, fitted to counts by Fisher scoring.
//!
//! In each cell the weights are the softmax of 0 and `FREE` logits. The logits have a Gaussian prior
//! that penalises their slope and curvature, and its strength is chosen by Laplace evidence.

mod banded;
mod prior;

use self::banded::Banded;
use self::prior::{Block, CENTRE, Coupling, FLAT, FREE, Logits, PENALTIES};
use super::components::{Weights, dot};

/// The most scoring steps from a cold start, and after a move to the next penalty.
pub(super) const FULL_FIT: usize = 25;
const NEXT_PENALTY_FIT: usize = 5;
/// A fit ends with a step that gains less log posterior than this, which is what chance gives one parameter.
const CONVERGED: f64 = 0.5;
/// The quadratic is trusted to move no logit further than this.
const LONGEST_MOVE: f64 = 2.5;
/// If less than this share of a step can be trusted, the fit is far from its optimum, and goes on with
/// damped steps: a logit's own gradient counts as curvature, which holds its move to one over `DAMPING`.
/// Otherwise one runaway logit shortens every step, and at a million rows the fit stops short.
const DAMP_BELOW: f64 = 0.6;
const DAMPING: f64 = 0.5;
/// The shares of a step that are tried until one raises the posterior.
const BACKTRACKING: [f64; 3] = [1.0, 0.4, 0.1];
/// The penalties from which a search may start, spread over those that real curves need.
const STARTS: [usize; 3] = [1, 3, 5];
/// One step from the flat curve gains about as much as a penalty can deliver. To save time, no search
/// starts if that falls short of the evidence needed by more than this.
const HOPELESS: f64 = 1.0;
/// Logits are held to this size, so that no weight is quite 0.
const LARGEST_LOGIT: f64 = 30.0;

/// Counts by cell and class, with the classes' component ratios.
#[derive(Clone, Copy)]
pub(super) struct Counts<'a> {
    pub counts: &'a [f64],
    pub ratios: &'a [Weights],
}

impl Counts<'_> {
    /// The counts by class alone.
    fn totals(&self) -> Vec<f64> {
        let total = |class| self.counts.iter().skip(class).step_by(self.ratios.len()).sum();
        (0..self.ratios.len()).map(total).collect()
    }
}

#[derive(Debug, Clone)]
pub(super) struct Curve {
    logits: Vec<Logits>,
    /// The position in `PENALTIES`.
    penalty: usize,
    coupling: Coupling,
}

/// The log likelihood near the present logits.
struct Quadratic {
    value: f64,
    cells: Vec<Derivatives>,
}

/// Of the log likelihood in one cell.
struct Derivatives {
    score: Logits,
    /// The sum of the outer products of the rows' scores.
    information: Block,
}

/// The best step under a [`Quadratic`] and one penalty.
struct Newton {
    step: Vec<f64>,
    /// The rise in the log posterior that the quadratic predicts.
    gain: f64,
    log_prior: f64,
    evidence: f64,
}

impl Newton {
    /// The share of the step that the quadratic can be trusted for.
    fn length(&self) -> f64 {
        let longest = self.step.iter().map(|step| step.abs()).fold(0.0, f64::max);
        (LONGEST_MOVE / longest).min(1.0)
    }
}

fn softmax(logits: &Logits) -> Weights {
    let odds_of = |logit: f64| logit.clamp(-LARGEST_LOGIT, LARGEST_LOGIT).exp();
    let odds: Weights = std::array::from_fn(|k| if k == 0 { 1.0 } else { odds_of(logits[k - 1]) });
    let total: f64 = odds.iter().sum();
    odds.map(|odds| odds / total)
}

impl Curve {
    /// One cell at the prior's centre.
    pub fn pooled() -> Self {
        Self { logits: vec![CENTRE], penalty: FLAT, coupling: Coupling::new() }
    }

    /// A pooled curve repeated over `cells` cells.
    pub fn spread(&self, cells: usize) -> Self {
        Self { logits: vec![self.logits[0]; cells], ..*self }
    }

    /// Whether the evidence chose no covariate effect.
    pub fn is_flat(&self) -> bool {
        self.penalty == FLAT
    }

    pub fn cells(&self) -> usize {
        self.logits.len()
    }

    /// The weights of a pooled curve.
    pub fn overall(&self) -> Weights {
        softmax(&self.logits[0])
    }

    /// The weights at a position in [0, 1] along the line.
    pub fn weights(&self, position: f64) -> Weights {
        let last = self.cells() - 1;
        let along = (position * self.cells() as f64 - 0.5).clamp(0.0, last as f64);
        let low = &self.logits[along as usize];
        let high = &self.logits[(along as usize + 1).min(last)];
        softmax(&std::array::from_fn(|k| low[k] + along.fract() * (high[k] - low[k])))
    }

    /// Fits the curve with the smoothness that has the most evidence, and keeps it only if that beats
    /// the evidence for `pooled` by `margin`.
    pub fn select(&mut self, data: Counts, pooled: &Self, margin: f64) {
        // No finite penalty would do for the flat curve: enough rows bend a curve under any.
        let totals = data.totals();
        let together = pooled.quadratic(Counts { counts: &totals, ..data });
        let needed = pooled.evidence(&together, FLAT) + margin;

        let flat = pooled.spread(self.cells());
        if self.is_flat() {
            let (penalty, predicted) = flat.best_of(&flat.quadratic(data), STARTS);
            *self = flat.clone();
            if predicted <= needed - HOPELESS {
                return;
            }
            self.penalty = penalty;
        }
        if self.search_penalties(data) < needed {
            *self = flat;
        }
    }

    /// Walks along the penalties, in one direction, for as long as the log evidence rises. Returns that.
    fn search_penalties(&mut self, data: Counts) -> f64 {
        let mut here = self.quadratic(data);
        let mut best = self.climb(data, &mut here, FULL_FIT);
        let mut directions = &[-1, 1][..];
        loop {
            let beside = directions.iter().map(|&by| self.penalty.saturating_add_signed(by));
            let beside = beside.filter(|penalty| (FLAT + 1..PENALTIES.len()).contains(penalty));
            let (next, predicted) = self.best_of(&here, beside);
            if predicted <= best {
                return best.max(self.evidence(&here, self.penalty));
            }
            directions = if next < self.penalty { &[-1] } else { &[1] };
            self.penalty = next;
            best = self.climb(data, &mut here, NEXT_PENALTY_FIT);
        }
    }

    /// The penalty under which one step predicts the most log evidence, and that evidence.
    fn best_of(
        &self,
        here: &Quadratic,
        penalties: impl IntoIterator<Item = usize>,
    ) -> (usize, f64) {
        let judged = penalties.into_iter().map(|penalty| (penalty, self.evidence(here, penalty)));
        judged.max_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or((self.penalty, f64::NEG_INFINITY))
    }

    fn evidence(&self, here: &Quadratic, penalty: usize) -> f64 {
        self.newton(here, penalty, 0.0).map_or(f64::NEG_INFINITY, |newton| newton.evidence)
    }

    /// Takes up to `steps` scoring steps at the present penalty.
    pub fn fit(&mut self, data: Counts, steps: usize) {
        self.climb(data, &mut self.quadratic(data), steps);
    }

    /// Moves the logits and `here` with them, and returns the log evidence where they end.
    fn climb(&mut self, data: Counts, here: &mut Quadratic, steps: usize) -> f64 {
        let mut evidence = f64::NEG_INFINITY;
        let mut damping = 0.0;
        for _ in 0..steps {
            let mut newton = self.newton(here, self.penalty, damping);
            if damping == 0.0 && newton.as_ref().is_some_and(|newton| newton.length() < DAMP_BELOW)
            {
                damping = DAMPING;
                newton = self.newton(here, self.penalty, damping);
            }
            let Some(newton) = newton else { break };
            let gain = self.take(&newton, data, here);
            evidence = newton.evidence - newton.gain + gain;
            if gain < CONVERGED {
                break;
            }
        }
        evidence
    }

    /// Takes as much of a step as raises the log posterior, which may be none, and returns the rise.
    fn take(&mut self, newton: &Newton, data: Counts, here: &mut Quadratic) -> f64 {
        let start = self.logits.clone();
        let smoothness = prior::smoothness(self.cells(), self.penalty);
        for share in BACKTRACKING {
            let length = share * newton.length();
            let moves = start.as_flattened().iter().zip(&newton.step);
            for (logit, (start, step)) in self.logits.as_flattened_mut().iter_mut().zip(moves) {
                *logit = start + length * step;
            }
            let there = self.quadratic(data);
            let (log_prior, _) = self.coupling.log_prior(&smoothness, &self.logits);
            let gain = (there.value + log_prior) - (here.value + newton.log_prior);
            if gain >= 0.0 {
                *here = there;
                return gain;
            }
        }
        self.logits = start;
        0.0
    }

    fn quadratic(&self, data: Counts) -> Quadratic {
        let mut value = 0.0;
        let cell = |(logits, counts): (&Logits, &[f64])| {
            let weights = softmax(logits);
            let (mut gradient, mut information) = ([0.0; FREE], [[0.0; FREE]; FREE]);
            for (&count, ratios) in
                counts.iter().zip(data.ratios).filter(|(count, _)| **count > 0.0)
            {
                let density = dot(&weights, ratios);
                value += count * density.ln();
                let inverse = 1.0 / density;
                let score: Logits =
                    std::array::from_fn(|k| weights[k + 1] * (ratios[k + 1] * inverse - 1.0));
                for k in 0..FREE {
                    gradient[k] += count * score[k];
                    information[k]
                        .iter_mut()
                        .zip(&score)
                        .for_each(|(entry, other)| *entry += count * score[k] * other);
                }
            }
            Derivatives { score: gradient, information }
        };
        let cells =
            self.logits.iter().zip(data.counts.chunks(data.ratios.len())).map(cell).collect();
        Quadratic { value, cells }
    }

    /// The step of Fisher scoring under a penalty, and Laplace's approximation to the evidence where it ends.
    fn newton(&self, here: &Quadratic, penalty: usize, damping: f64) -> Option<Newton> {
        let smoothness = prior::smoothness(self.cells(), penalty);
        let (log_prior, mut gradient) = self.coupling.log_prior(&smoothness, &self.logits);
        let mut system = Banded::<{ 3 * FREE + 1 }>::zeros(self.cells() * FREE);
        for (cell, Derivatives { score, information }) in here.cells.iter().enumerate() {
            for k in 0..FREE {
                gradient[cell][k] += score[k];
                let column = cell * FREE + k;
                system.add(column, column, damping * gradient[cell][k].abs());
                (k..FREE).for_each(|l| system.add(cell * FREE + l, column, information[k][l]));
                for offset in 0..3.min(self.cells() - cell) {
                    let weight = smoothness.below(cell, offset);
                    let others = if offset == 0 { k..FREE } else { 0..FREE };
                    others.for_each(|l| {
                        system.add(
                            (cell + offset) * FREE + l,
                            column,
                            weight * self.coupling.precision[k][l],
                        )
                    });
                }
            }
        }
        let mut step = gradient.as_flattened().to_vec();
        let log_det = system.solve(&mut step)?;
        // The prior precision is the Kronecker product of the smoothness and the coupling.
        let prior_log_det = FREE as f64 * smoothness.solve(&mut vec![0.0; self.cells()])?
            + self.cells() as f64 * self.coupling.log_det;
        let gain = 0.5 * step.iter().zip(gradient.as_flattened()).map(|(a, b)| a * b).sum::<f64>();
        gain.is_finite().then_some(Newton {
            step,
            gain,
            log_prior,
            evidence: here.value + log_prior + gain + 0.5 * (prior_log_det - log_det),
        })
    }
}

#[cfg(test)]
mod tests;
