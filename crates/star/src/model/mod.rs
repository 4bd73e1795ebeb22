//! The scores, and the choice of `p*`. Both see the masked values and the structure alone.
//!
//! The working model has two groups. A row is a signal with a probability that is logistic in the
//! evidence of its surroundings, and a signal's z-score comes from a mixture of unit normals.

mod effects;
mod p_star;

use linfa::DatasetBase;
use linfa::traits::{FitWith, Predict};
use mt_learn::{Glm, LinearModel, Loss, Weighted};
use ndarray::{Array1, Array2};
use rayon::prelude::*;

use self::effects::{EVEN, Strengths, class, dot, ratios};
pub(crate) use self::p_star::grid;
use crate::GRAIN;
use crate::structure::{Evidence, Shape};

/// About this many rows stand for a longer input in the fit.
const SAMPLE: usize = 12_000;
/// This share of them is spread evenly, which bounds the weight of any one.
const EVEN_SHARE: f64 = 0.5;
/// The rest go by this power of how far a row stands out, which noise alone seldom makes large.
const EXCESS_POWER: i32 = 4;
/// The steps of EM, each with one Newton step of the regression. The score needs only an order of
/// the rows, which settles long before the likelihood does.
const EM_STEPS: usize = 15;
/// The penalty on the slopes, which keeps them finite where the surroundings separate the signals.
const RIDGE: f64 = 1.0;
/// The share of signals that the fit starts from.
const FIRST_SHARE: f64 = 0.15;
/// The weight of a row's own evidence in its score. It orders the rows that the model is sure about.
const OWN_WEIGHT: f64 = 0.08;
/// The prior chance of signal in the model-free score.
const EVEN_ODDS: f64 = 0.5;
/// A posterior stays this far from 0 and 1, so that the regression's weights do not vanish.
const LEAST_DOUBT: f64 = 1e-6;

/// The model-free score, from 0 to 1: the chance of signal under a fixed prior.
pub(crate) fn evidence(masked: &[f32], p_star: f64) -> impl Iterator<Item = f32> {
    let chance = |ratios: Strengths| posterior(EVEN_ODDS, dot(&ratios, &EVEN)) as f32;
    let table: Vec<f32> = ratios(p_star).into_iter().map(chance).collect();
    masked.iter().map(move |&masked| table[class(masked)])
}

#[inline]
fn posterior(prior: f64, ratio: f64) -> f64 {
    prior * ratio / (1.0 - prior + prior * ratio)
}

/// The working model, fitted to the masked values at one `p*`.
pub(crate) struct Model {
    rows: Vec<Fitted>,
    strengths: Strengths,
}

/// What the model makes of one row.
#[derive(Clone, Copy)]
struct Fitted {
    /// The model-free score.
    evidence: f32,
    /// The chance of signal.
    posterior: f32,
    /// The likelihood ratio of a signal to a null.
    ratio: f32,
}

impl Model {
    pub fn fit(masked: &[f32], p_star: f64, shape: &dyn Shape) -> Self {
        let evidence: Vec<f32> = evidence(masked, p_star).collect();
        let mean = evidence.iter().map(|&e| f64::from(e)).sum::<f64>() / evidence.len() as f64;
        let ratios = ratios(p_star);
        let own = Evidence {
            centred: evidence.iter().map(|e| e - mean as f32).collect(),
            ratio: masked.iter().map(|&masked| dot(&ratios[class(masked)], &EVEN) as f32).collect(),
        };
        let columns = shape.surroundings(&own);

        let (rows, weights) = sample(&own.centred, &columns);
        let x = Array2::from_shape_fn((rows.len(), columns.len()), |(i, j)| {
            f64::from(columns[j][rows[i]])
        });
        let sampled: Vec<Strengths> = rows.iter().map(|&row| ratios[class(masked[row])]).collect();
        let (trend, strengths) = maximise(x, &sampled, weights);

        let prior = |row: usize| {
            trend.as_ref().map_or(FIRST_SHARE, |trend| {
                let terms = trend.coefficients().into_iter().zip(&columns);
                let eta: f64 = terms.map(|(slope, column)| slope * f64::from(column[row])).sum();
                1.0 / (1.0 + (-trend.intercept() - eta).exp())
            })
        };
        let fitted = |row: usize| {
            let ratio = dot(&ratios[class(masked[row])], &strengths);
            let posterior = posterior(prior(row), ratio) as f32;
            Fitted { evidence: evidence[row], posterior, ratio: ratio as f32 }
        };
        let rows = (0..masked.len()).into_par_iter().with_min_len(GRAIN).map(fitted).collect();
        Self { rows, strengths }
    }

    /// The model-assisted score.
    pub fn scores(&self) -> Vec<f64> {
        let score = |row: &Fitted| f64::from(row.posterior) + OWN_WEIGHT * f64::from(row.evidence);
        self.rows.iter().map(score).collect()
    }
}

/// Rows for the fit with their weights. Those that stand out are the likeliest to be taken, so
/// that a small cluster of signal in a long input is not lost.
fn sample(evidence: &[f32], columns: &[Vec<f32>]) -> (Vec<usize>, Vec<f64>) {
    let n = evidence.len();
    if n <= SAMPLE {
        return ((0..n).collect(), vec![1.0; n]);
    }
    let mut chance = vec![EVEN_SHARE / n as f64; n];
    for column in columns.iter().map(Vec::as_slice).chain([evidence]) {
        let mean = column.iter().map(|&value| f64::from(value)).sum::<f64>() / n as f64;
        let excess = |&value: &f32| (f64::from(value) - mean).max(0.0).powi(EXCESS_POWER);
        let total = column.iter().map(excess).sum::<f64>().max(f64::MIN_POSITIVE);
        let scale = (1.0 - EVEN_SHARE) / (columns.len() + 1) as f64;
        chance.iter_mut().zip(column).for_each(|(sum, x)| *sum += scale * (excess(x) / total));
    }
    let chances = chance.into_iter().map(|share| share * SAMPLE as f64);
    mt_learn::sample::draw(chances, 0.5).map(|drawn| (drawn.row, drawn.weight)).unzip()
}

/// EM on the masked likelihood. If a regression fails, the last one that did not stands: any
/// score is valid.
fn maximise(
    x: Array2<f64>,
    ratios: &[Strengths],
    weights: Vec<f64>,
) -> (Option<LinearModel>, Strengths) {
    let learner = Glm::new(Loss::Logistic).ridge(RIDGE).max_iterations(1);
    let mut prior = Array1::from_elem(ratios.len(), FIRST_SHARE);
    let mut data = DatasetBase::new(x, Weighted { values: prior.clone(), weights: weights.into() });
    let (mut trend, mut strengths) = (None, EVEN);
    for _ in 0..EM_STEPS {
        let Weighted { values, weights } = &mut data.targets;
        let mut counts = EVEN;
        for (row, ratios) in ratios.iter().enumerate() {
            let ratio = dot(ratios, &strengths);
            values[row] = posterior(prior[row], ratio).clamp(LEAST_DOUBT, 1.0 - LEAST_DOUBT);
            let share = weights[row] * values[row] / ratio;
            (0..counts.len()).for_each(|k| counts[k] += share * strengths[k] * ratios[k]);
        }
        let total: f64 = counts.iter().sum();
        strengths = counts.map(|count| count / total);
        let Ok(next) = learner.fit_with(trend.clone(), &data) else { break };
        prior = next.predict(&data.records);
        trend = Some(next);
    }
    (trend, strengths)
}
