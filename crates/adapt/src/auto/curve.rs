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
/// The penalties tried. The first allows no covariate effect worth the name.
const PENALTIES: [f64; 9] = [30.0, 3e-2, 6e-3, 1.2e-3, 2.4e-4, 5e-5, 1e-5, 2e-6, 4e-7];

/// Counts by cell and class, with the classes' component ratios.
#[derive(Clone, Copy)]
pub(super) struct Counts<'a> {
    pub counts: &'a [f64],
    pub ratios: &'a [Weights],
}

#[derive(Debug, Clone)]
pub(super) struct Curve {
    logits: Vec<Logits>,
    /// The position in `PENALTIES`.
    rung: usize,
    /// The prior precision among the logits of one cell.
    coupling: Block,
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
fn coupling() -> Block {
    const STRENGTH: Logits = [0.0, -1.0, -0.3, 0.4, 1.0];
    let mut covariance = Banded::<FREE>::zeros(FREE);
    covariance.add(0, 0, 0.7);
    for (row, strength) in STRENGTH.iter().enumerate().skip(1) {
        (1..=row).for_each(|column| {
            covariance.add(row, column, 1.0 + 0.35 * strength * STRENGTH[column])
        });
        covariance.add(row, row, 0.12);
    }
    std::array::from_fn(|k| {
        let mut column = std::array::from_fn(|row| f64::from(row == k));
        covariance.clone().solve(&mut column);
        column
    })
}

impl Curve {
    /// One cell at the prior's centre.
    pub fn pooled() -> Self {
        Self { logits: vec![CENTRE], rung: 0, coupling: coupling() }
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
        let mut flat = pooled.spread(self.cells());
        let here = flat.quadratic(data);
        let Some(bar) = flat.newton(&here, 0).map(|newton| newton.evidence + margin) else {
            return;
        };
        if self.is_flat() {
            // One step from the flat curve promises about as much as any penalty can deliver.
            let tried = (1..PENALTIES.len())
                .step_by(2)
                .filter_map(|rung| Some((rung, flat.newton(&here, rung)?)));
            let best = tried.max_by(|a, b| a.1.evidence.total_cmp(&b.1.evidence));
            flat.rung = best.filter(|(_, newton)| newton.evidence > bar).map_or(0, |best| best.0);
            *self = flat;
        }
        if !self.is_flat() && self.fit(data, 10, true).is_none_or(|evidence| evidence < bar) {
            *self = pooled.spread(self.cells());
        }
    }

    /// Takes up to `steps` scoring steps, moving to a neighbouring penalty before each if `choose`
    /// holds, and returns the log evidence. A step that does not raise the log posterior is shortened
    /// or dropped, so the curve is usable even if there is no evidence.
    pub fn fit(&mut self, data: Counts, steps: usize, choose: bool) -> Option<f64> {
        let mut here = self.quadratic(data);
        let (mut evidence, mut settled) = (None, !choose);
        for _ in 0..steps {
            let before = self.rung;
            let newton = if settled { self.newton(&here, self.rung) } else { self.choose(&here) }?;
            // A penalty chosen far from its optimum is chosen again.
            settled |= self.rung == before && newton.gain < 20.0;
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
            let Some((there, gain)) = improved else {
                self.logits = start;
                return Some(newton.evidence - newton.gain);
            };
            (here, evidence) = (there, Some(newton.evidence - newton.gain + gain));
            if settled && newton.gain < 0.3 {
                break;
            }
        }
        evidence
    }

    /// Moves to whichever of the present penalty and its neighbours has the most evidence.
    fn choose(&mut self, here: &Quadratic) -> Option<Newton> {
        let rungs = (1..PENALTIES.len()).filter(|rung| rung.abs_diff(self.rung) <= 1);
        let tried = rungs.filter_map(|rung| Some((rung, self.newton(here, rung)?)));
        let (rung, newton) = tried.max_by(|a, b| a.1.evidence.total_cmp(&b.1.evidence))?;
        self.rung = rung;
        Some(newton)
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

    fn newton(&self, here: &Quadratic, rung: usize) -> Option<Newton> {
        let smoothness = self.smoothness(rung);
        let (log_prior, mut gradient) = self.prior(&smoothness);
        let mut system = Banded::<{ 3 * FREE + 1 }>::zeros(self.cells() * FREE);
        for (cell, (score, information)) in here.cells.iter().enumerate() {
            for k in 0..FREE {
                gradient[cell][k] += score[k];
                let column = cell * FREE + k;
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
        let prior_log_det = FREE as f64 * smoothness.solve(&mut vec![0.0; self.cells()])?;
        let gain = 0.5 * step.iter().zip(gradient.as_flattened()).map(|(a, b)| a * b).sum::<f64>();
        gain.is_finite().then_some(Newton {
            step,
            gain,
            log_prior,
            evidence: here.value + log_prior + gain + 0.5 * (prior_log_det - log_det),
        })
    }
}
