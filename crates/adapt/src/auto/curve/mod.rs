//! Mixture weights that vary smoothly along a line of cells, fitted to counts by Fisher scoring.
//!
//! In each cell the weights are the softmax of 0 and `FREE` logits. The logits have a Gaussian prior
//! that penalises their slope and curvature, and its strength is chosen by Laplace evidence.

use super::banded::Banded;
use super::components::{K, Weights, dot};

const FREE: usize = K - 1;
type Logits = [f64; FREE];
type Block = [Logits; FREE];

/// The prior's centre: about a tenth of the rows are signal.
const CENTRE: Logits = [-3.5, -3.5, -3.5, -3.5, -4.0];
/// The prior precision of the logits' overall level.
const LEVEL: f64 = 1.0 / 12.0;
/// The weight of the squared slope against the squared curvature.
const SLOPE: f64 = 30.0;
/// The penalties tried. The first marks a flat curve, on which it has no effect.
const PENALTIES: [f64; 9] = [30.0, 3e-2, 6e-3, 1.2e-3, 2.4e-4, 5e-5, 1e-5, 2e-6, 4e-7];

/// One over the longest step that a damped logit takes.
const DAMPING: f64 = 0.5;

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
    rung: usize,
    /// The prior precision among the logits of one cell.
    coupling: Block,
    coupling_log_det: f64,
}

/// The log likelihood near the present logits.
struct Quadratic {
    value: f64,
    cells: Vec<(Logits, Block)>,
}

/// The best step under a [`Quadratic`] and one penalty.
struct Newton {
    step: Vec<f64>,
    /// The rise in the log posterior that the step promises.
    gain: f64,
    log_prior: f64,
    evidence: f64,
}

impl Newton {
    /// The share of the step that the quadratic can be trusted for.
    fn length(&self) -> f64 {
        (2.5 / self.step.iter().fold(0.0, |longest: f64, step| longest.max(step.abs()))).min(1.0)
    }
}

fn softmax(logits: &Logits) -> Weights {
    let odds: Weights =
        std::array::from_fn(|k| if k == 0 { 1.0 } else { logits[k - 1].clamp(-30.0, 30.0).exp() });
    let total: f64 = odds.iter().sum();
    odds.map(|odds| odds / total)
}

/// Signal components mostly rise and fall together, less often trade strength, and least often move alone.
/// Returns the precision that says so, and its log determinant.
fn coupling() -> (Block, f64) {
    const STRENGTH: Logits = [0.0, -1.0, -0.3, 0.4, 1.0];
    let mut covariance = Banded::<FREE>::zeros(FREE);
    covariance.add(0, 0, 0.7);
    for (row, strength) in STRENGTH.iter().enumerate().skip(1) {
        (1..=row).for_each(|column| {
            covariance.add(row, column, 1.0 + 0.6 * strength * STRENGTH[column])
        });
        covariance.add(row, row, 0.2);
    }
    let precision = std::array::from_fn(|k| {
        let mut column = std::array::from_fn(|row| f64::from(row == k));
        covariance.clone().solve(&mut column);
        column
    });
    (precision, -covariance.solve(&mut [0.0; FREE]).expect("a covariance is positive definite"))
}

impl Curve {
    /// One cell at the prior's centre.
    pub fn pooled() -> Self {
        let (coupling, coupling_log_det) = coupling();
        Self { logits: vec![CENTRE], rung: 0, coupling, coupling_log_det }
    }

    /// A pooled curve repeated over `cells` cells.
    pub fn spread(&self, cells: usize) -> Self {
        Self { logits: vec![self.logits[0]; cells], ..*self }
    }

    /// Whether the evidence chose no covariate effect.
    pub fn is_flat(&self) -> bool {
        self.rung == 0
    }

    pub fn cells(&self) -> usize {
        self.logits.len()
    }

    /// The weights at a position in [0, 1] along the line.
    pub fn weights(&self, position: f64) -> Weights {
        let last = self.cells() - 1;
        let along = (position * self.cells() as f64 - 0.5).clamp(0.0, last as f64);
        let (low, high) =
            (&self.logits[along as usize], &self.logits[(along as usize + 1).min(last)]);
        softmax(&std::array::from_fn(|k| low[k] + along.fract() * (high[k] - low[k])))
    }

    /// Fits the curve with the smoothness that has the most evidence, and keeps it only if that beats
    /// the evidence for `pooled` by `margin`.
    pub fn select(&mut self, data: Counts, pooled: &Self, margin: f64) {
        let flat = pooled.spread(self.cells());
        let here = flat.quadratic(data);
        let evidence = |curve: &Self, here: &Quadratic, rung: usize| {
            curve.newton(here, rung, 0.0).map_or(f64::NEG_INFINITY, |newton| newton.evidence)
        };
        // No finite penalty would do for this: enough rows bend a curve under any.
        let totals = data.totals();
        let together = Counts { counts: &totals, ..data };
        let bar = evidence(pooled, &pooled.quadratic(together), 0) + margin;
        if self.is_flat() {
            // One step from the flat curve promises about as much as a penalty can deliver.
            let promises = [1, 3, 5].map(|rung| (rung, evidence(&flat, &here, rung)));
            let best = promises.into_iter().max_by(|a, b| a.1.total_cmp(&b.1));
            let Some((rung, _)) = best.filter(|best| best.1 > bar - 1.0) else {
                *self = flat;
                return;
            };
            *self = Self { rung, ..flat.clone() };
        }
        // Walk along the penalties, in one direction, for as long as the evidence rises.
        let (mut here, mut best) = self.climb(data, self.quadratic(data), 25);
        let mut directions = &[-1, 1][..];
        loop {
            let rungs = directions.iter().map(|&by| self.rung.saturating_add_signed(by));
            let rungs = rungs.filter(|rung| (1..PENALTIES.len()).contains(rung));
            let next = rungs.map(|rung| (rung, evidence(self, &here, rung)));
            let next = next.max_by(|a, b| a.1.total_cmp(&b.1)).filter(|next| next.1 > best + 0.2);
            let Some((rung, _)) = next else { break };
            directions = if rung < self.rung { &[-1] } else { &[1] };
            self.rung = rung;
            (here, best) = self.climb(data, here, 5);
        }
        if best < bar && evidence(self, &here, self.rung) < bar {
            *self = flat;
        }
    }

    /// Takes up to `steps` scoring steps at the present penalty.
    pub fn fit(&mut self, data: Counts, steps: usize) {
        self.climb(data, self.quadratic(data), steps);
    }

    /// Returns where the steps ended and the log evidence there. A step that does not raise the log
    /// posterior is shortened or dropped, so the fit cannot fail.
    fn climb(&mut self, data: Counts, mut here: Quadratic, steps: usize) -> (Quadratic, f64) {
        let (mut evidence, mut damping) = (f64::NEG_INFINITY, 0.0);
        for _ in 0..steps {
            let mut newton = self.newton(&here, self.rung, damping);
            if damping == 0.0 && newton.as_ref().is_some_and(|newton| newton.length() < 0.6) {
                damping = DAMPING;
                newton = self.newton(&here, self.rung, damping);
            }
            let Some(newton) = newton else { break };
            let (length, start) = (newton.length(), self.logits.clone());
            let improved = [length, 0.4 * length, 0.1 * length].into_iter().find_map(|length| {
                let moved = start.as_flattened().iter().zip(&newton.step);
                for (logit, (start, step)) in self.logits.as_flattened_mut().iter_mut().zip(moved) {
                    *logit = start + length * step;
                }
                let there = self.quadratic(data);
                let posterior = there.value + self.prior(&self.smoothness(self.rung)).0;
                let gain = posterior - here.value - newton.log_prior;
                (gain >= 0.0).then_some((there, gain))
            });
            evidence = newton.evidence - newton.gain;
            let Some((there, gain)) = improved else {
                self.logits = start;
                break;
            };
            (here, evidence) = (there, evidence + gain);
            if gain < 0.5 {
                break;
            }
        }
        (here, evidence)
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
            (gradient, information)
        };
        let cells =
            self.logits.iter().zip(data.counts.chunks(data.ratios.len())).map(cell).collect();
        Quadratic { value, cells }
    }

    /// The prior precision between cells.
    fn smoothness(&self, rung: usize) -> Banded<3> {
        let size = self.cells() as f64;
        let mut precision = Banded::zeros(self.cells());
        let differences: [(&[f64], f64); 3] = [
            (&[1.0], LEVEL / size),
            (&[-1.0, 1.0], PENALTIES[rung] * SLOPE * size),
            (&[1.0, -2.0, 1.0], PENALTIES[rung] * size.powi(3)),
        ];
        for (stencil, weight) in differences {
            for start in 0..(self.cells() + 1).saturating_sub(stencil.len()) {
                for (row, a) in stencil.iter().enumerate() {
                    (0..=row).for_each(|column| {
                        precision.add(start + row, start + column, weight * a * stencil[column])
                    });
                }
            }
        }
        precision
    }

    /// The log prior up to a constant, and its gradient.
    fn prior(&self, smoothness: &Banded<3>) -> (f64, Vec<Logits>) {
        let offset =
            |cell: usize| -> Logits { std::array::from_fn(|k| self.logits[cell][k] - CENTRE[k]) };
        let mut value = 0.0;
        let pull = |cell: usize| {
            let mut smoothed = [0.0; FREE];
            for other in cell.saturating_sub(2)..(cell + 3).min(self.cells()) {
                let weight = smoothness.below(cell.min(other), cell.abs_diff(other));
                smoothed
                    .iter_mut()
                    .zip(offset(other))
                    .for_each(|(sum, offset)| *sum += weight * offset);
            }
            let pull: Logits = self
                .coupling
                .map(|row| -row.iter().zip(&smoothed).map(|(a, b)| a * b).sum::<f64>());
            value += 0.5 * pull.iter().zip(offset(cell)).map(|(a, b)| a * b).sum::<f64>();
            pull
        };
        let gradient = (0..self.cells()).map(pull).collect();
        (value, gradient)
    }

    /// With `damping`, a logit's own gradient counts as curvature, which keeps its step short far from the optimum.
    fn newton(&self, here: &Quadratic, rung: usize, damping: f64) -> Option<Newton> {
        let smoothness = self.smoothness(rung);
        let (log_prior, mut gradient) = self.prior(&smoothness);
        let mut system = Banded::<{ 3 * FREE + 1 }>::zeros(self.cells() * FREE);
        for (cell, (score, information)) in here.cells.iter().enumerate() {
            for k in 0..FREE {
                gradient[cell][k] += score[k];
                let column = cell * FREE + k;
                system.add(column, column, damping * gradient[cell][k].abs());
                (k..FREE).for_each(|l| system.add(cell * FREE + l, column, information[k][l]));
                for offset in 0..3.min(self.cells() - cell) {
                    let weight = smoothness.below(cell, offset);
                    let others = if offset == 0 { k..FREE } else { 0..FREE };
                    others.for_each(|l| {
                        system.add((cell + offset) * FREE + l, column, weight * self.coupling[k][l])
                    });
                }
            }
        }
        let mut step = gradient.as_flattened().to_vec();
        let log_det = system.solve(&mut step)?;
        // The prior precision is the Kronecker product of the smoothness and the coupling.
        let prior_log_det = FREE as f64 * smoothness.solve(&mut vec![0.0; self.cells()])?
            + self.cells() as f64 * self.coupling_log_det;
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
