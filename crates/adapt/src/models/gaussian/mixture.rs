//! The mixture of normal effects, and the EM step for its components.

use super::evidence::{Candidate, Evidence};

/// Enough for the null, an effect each way and a wide tail.
const MOST_COMPONENTS: usize = 4;
/// The weights that the null and all the other components start from.
const START_NULL: f64 = 0.85;
const START_SIGNAL: f64 = 0.15;
/// A component that holds less than this of a row has nothing to be moved by.
const LEAST_SIZE: f64 = 1e-3;
/// A row far from every component has this likelihood, so that dividing by it cannot overflow.
const LEAST_LIKELIHOOD: f64 = 1e-290;

/// One number for each component, and zero beyond the last.
pub(super) type Weights = [f64; MOST_COMPONENTS];

/// The weights of the components, from the chance of going on past each to a later one.
pub(super) fn weights(continuations: impl Iterator<Item = f64>) -> Weights {
    let mut weights = Weights::default();
    let mut reached = 1.0;
    for (weight, continuation) in weights.iter_mut().zip(continuations.chain([0.0])) {
        *weight = reached * (1.0 - continuation);
        reached *= continuation;
    }
    weights
}

/// A normal law of true effects.
#[derive(Debug, Clone, Copy)]
pub(super) struct Component {
    pub mean: f64,
    pub variance: f64,
}

impl Component {
    /// Up to a constant, the density of the estimate over its standard error.
    #[inline]
    pub fn density(self, se: f64) -> impl Fn(f64) -> f64 {
        let (centre, precision) = (self.mean / se, se * se / (self.variance + se * se));
        let height = precision.sqrt();
        move |z| height * (-0.5 * precision * (z - centre) * (z - centre)).exp()
    }
}

/// A row's joint density with one component, times the powers 0, 1 and 2 of its residual.
#[derive(Clone, Copy, Default)]
struct Moments {
    mass: f64,
    first: f64,
    second: f64,
}

impl Moments {
    #[inline]
    fn new(component: Component, prior: f64, candidates: &[Candidate], se: f64) -> Self {
        let density = component.density(se);
        let mut moments = Self::default();
        for candidate in candidates {
            let mass = prior * candidate.weight * density(candidate.z);
            let residual = candidate.z * se - component.mean;
            moments.mass += mass;
            moments.first += mass * residual;
            moments.second += mass * residual * residual;
        }
        moments
    }
}

/// The sums that Fisher scoring needs for one component. Those of the variance are doubled.
#[derive(Clone, Copy, Default)]
struct Scoring {
    /// The expected number of rows.
    size: f64,
    mean_score: f64,
    mean_information: f64,
    variance_score: f64,
    variance_information: f64,
}

impl Scoring {
    /// Adds a row, whose moments times `scale` are its weighted posterior ones.
    #[inline]
    fn add(&mut self, moments: Moments, scale: f64, precision: f64) {
        let size = moments.mass * scale;
        self.size += size;
        self.mean_score += precision * (moments.first * scale);
        self.mean_information += precision * size;
        self.variance_score += precision * (precision * (moments.second * scale) - size);
        self.variance_information += precision * precision * size;
    }

    fn step(self, component: Component) -> Component {
        let shift = self.mean_score / self.mean_information;
        let about_old_mean = component.variance + self.variance_score / self.variance_information;
        Component {
            mean: component.mean + shift,
            variance: (about_old_mean - shift * shift).max(0.0),
        }
    }
}

/// The E-step's result.
pub(super) struct Expectation {
    pub log_likelihood: f64,
    /// Each sampled row's probability of each component.
    pub posteriors: Vec<Weights>,
}

#[derive(Debug, Clone)]
pub(super) struct Mixture {
    pub components: Vec<Component>,
    /// The mean weights over all rows.
    pub weights: Weights,
}

impl Mixture {
    /// A start with most weight on the first component, the null.
    pub fn new(components: Vec<Component>) -> Self {
        let others = components.len() - 1;
        let mut weights = Weights::default();
        weights[0] = START_NULL;
        weights[1..=others].fill(START_SIGNAL / others as f64);
        Self { components, weights }
    }

    /// The E-step, given the weights in each slot, and a step of Fisher scoring for the means and
    /// variances.
    pub fn step(&mut self, evidence: &Evidence, prior: impl Fn(usize) -> Weights) -> Expectation {
        let mut log_likelihood = 0.0;
        let mut posteriors = Vec::with_capacity(evidence.rows.len());
        let mut sums = [Scoring::default(); MOST_COMPONENTS];
        for row in &evidence.rows {
            let (se, prior) = (row.standard_error, prior(row.sampled.slot));
            let mut moments = [Moments::default(); MOST_COMPONENTS];
            for (k, &component) in self.components.iter().enumerate() {
                moments[k] = Moments::new(component, prior[k], evidence.candidates(row), se);
            }
            let likelihood = moments.iter().map(|of| of.mass).sum::<f64>().max(LEAST_LIKELIHOOD);
            log_likelihood += row.sampled.weight * likelihood.ln();
            posteriors.push(moments.map(|of| of.mass / likelihood));
            for (k, component) in self.components.iter().enumerate() {
                let precision = (component.variance + se * se).recip();
                sums[k].add(moments[k], row.sampled.weight / likelihood, precision);
            }
        }
        let rows = sums.iter().map(|sums| sums.size).sum::<f64>().max(f64::MIN_POSITIVE);
        self.weights = sums.map(|sums| sums.size / rows);
        // The null stays put: free to drift, it would absorb weak signals that the covariates can place.
        for (component, sums) in self.components.iter_mut().zip(sums).skip(1) {
            if sums.size > LEAST_SIZE {
                *component = sums.step(*component);
            }
        }
        Expectation { log_likelihood, posteriors }
    }
}
