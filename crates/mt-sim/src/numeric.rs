//! Small numerical tools that the scenarios share.

use rand::Rng;
use rand_distr::{Open01, StandardNormal};

use crate::Random;

pub fn gaussian(random: &mut Random) -> f64 {
    random.sample(StandardNormal)
}

pub fn uniform(random: &mut Random) -> f64 {
    random.sample(Open01)
}

pub fn uniforms(n: usize, random: &mut Random) -> Vec<f64> {
    (0..n).map(|_| uniform(random)).collect()
}

pub fn logistic(x: f64) -> f64 {
    1.0 / (1.0 + (-x).exp())
}

/// The midpoints of `cells` equal parts of `[low, high]`.
pub fn midpoints(low: f64, high: f64, cells: usize) -> impl Iterator<Item = f64> + Clone {
    (0..cells).map(move |i| low + (high - low) * (i as f64 + 0.5) / cells as f64)
}

/// The midpoint rule.
pub fn integral(low: f64, high: f64, f: impl Fn(f64) -> f64) -> f64 {
    const CELLS: usize = 400;
    midpoints(low, high, CELLS).map(f).sum::<f64>() * (high - low) / CELLS as f64
}

/// The `b` for which `logistic(b + effect)` averages `share` over equally likely effects.
pub fn intercept(share: f64, effects: &[f64]) -> f64 {
    if share == 0.0 || share == 1.0 {
        return (share - 0.5) * f64::INFINITY;
    }
    let (mut low, mut high) = (-100.0, 100.0);
    for _ in 0..40 {
        let b = 0.5 * (low + high);
        let mean = effects.iter().map(|e| logistic(b + e)).sum::<f64>() / effects.len() as f64;
        *(if mean < share { &mut low } else { &mut high }) = b;
    }
    low
}

/// The [`intercept`] for an effect of two independent uniform covariates.
pub fn intercept_on_square(share: f64, effect: impl Fn(f64, f64) -> f64) -> f64 {
    let (side, effect) = (midpoints(0.0, 1.0, 60), &effect);
    let effects: Vec<f64> =
        side.clone().flat_map(|a| side.clone().map(move |b| effect(a, b))).collect();
    intercept(share, &effects)
}

/// A costly positive function, interpolated on the log scale and constant beyond its ends.
pub struct Curve {
    low: f64,
    step: f64,
    logs: Vec<f64>,
}

impl Curve {
    const STEPS: usize = 500;

    pub fn new(low: f64, high: f64, f: impl Fn(f64) -> f64) -> Self {
        let step = (high - low) / Self::STEPS as f64;
        Self { low, step, logs: (0..=Self::STEPS).map(|i| f(low + step * i as f64).ln()).collect() }
    }

    pub fn at(&self, x: f64) -> f64 {
        let position = ((x - self.low) / self.step).clamp(0.0, Self::STEPS as f64);
        let i = (position as usize).min(Self::STEPS - 1);
        (self.logs[i] + (position - i as f64) * (self.logs[i + 1] - self.logs[i])).exp()
    }
}

/// A mixture of normals, each given as (weight, mean, standard deviation).
#[derive(Clone)]
pub struct Normals(pub Vec<(f64, f64, f64)>);

impl Normals {
    pub fn shifted(mean: f64) -> Self {
        Self(vec![(1.0, mean, 1.0)])
    }

    pub fn draw(&self, random: &mut Random) -> f64 {
        let (last, others) = self.0.split_last().expect("a mixture has a component");
        let mut u = if others.is_empty() { 0.0 } else { uniform(random) };
        let chosen = others.iter().find(|(weight, ..)| {
            u -= weight;
            u < 0.0
        });
        let (_, mean, sd) = chosen.unwrap_or(last);
        mean + sd * gaussian(random)
    }

    pub fn density(&self, z: f64) -> f64 {
        self.0.iter().map(|(w, mean, sd)| w / sd * mt_core::normal::density((z - mean) / sd)).sum()
    }
}
