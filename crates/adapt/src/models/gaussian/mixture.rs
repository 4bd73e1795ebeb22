//! The z-values that a row could have, and the EM step for the components.

use std::sync::Arc;

use crate::models::frame::Sampled;
use crate::models::{Null, blue_points, uncensored};
use crate::{Observed, RuleError, View};

/// One number for each component, and zero beyond the last.
pub(super) type Weights = [f64; 4];

/// The most strata in which candidates are compared.
pub(super) const STRATA: usize = 4;

/// What was tested in each row of the view.
#[derive(Debug, Clone)]
pub(super) struct Tests {
    pub null: Null,
    pub standard_errors: Option<Arc<[f64]>>,
}

/// An estimate that a row could have, in units of its standard error.
#[derive(Debug, Clone, Copy)]
pub(super) struct Candidate {
    pub z: f64,
    /// `|dz/dm|`, for the masked value `m`.
    pub weight: f64,
}

impl Tests {
    pub fn new(view: &View, null: Null, covariate: Option<&str>) -> Result<Self, RuleError> {
        let values = |name: &str| {
            let j = (0..view.covariates()).rfind(|&j| view.name(j) == name);
            let values = view.values(j.ok_or(format!("no covariate is called '{name}'"))?);
            match values.iter().all(|&se| se > 0.0 && se.is_finite()) {
                true => Ok(values.into()),
                false => Err(format!("the standard errors in '{name}' are not all positive")),
            }
        };
        Ok(Self { null, standard_errors: covariate.map(values).transpose()? })
    }

    pub fn standard_error(&self, row: usize) -> f64 {
        self.standard_errors.as_ref().map_or(1.0, |errors| errors[row])
    }

    /// The z-values with p-value `p`: of both signs for a two-sided test, unless the sign is known.
    pub fn candidates(
        &self,
        row: usize,
        (p, weight): (f64, f64),
        positive: Option<bool>,
    ) -> impl Iterator<Item = Candidate> + use<> {
        let (z, slope) = self.null.invert(p, self.standard_error(row));
        let signs: &[f64] = match (self.null, positive) {
            (Null::OneSided, _) | (_, Some(true)) => &[1.0],
            (_, Some(false)) => &[-1.0],
            (_, None) => &[1.0, -1.0],
        };
        signs.iter().map(move |sign| Candidate { z: sign * z, weight: weight / slope })
    }
}

/// The candidates of the sampled rows.
pub(super) struct Evidence {
    /// Each row, its standard error, and how many of the candidates are its own.
    rows: Vec<(Sampled, f64, usize)>,
    candidates: Vec<Candidate>,
}

impl Evidence {
    pub fn new(view: &View, tests: &Tests, sample: &[Sampled]) -> Self {
        let (mut rows, mut candidates) = (Vec::new(), Vec::new());
        let floor = view.mask().floor();
        for &sampled in sample {
            let (row, sign, before) = (sampled.row, view.sign(sampled.row), candidates.len());
            match view.observed(row) {
                Observed::Revealed { p } => {
                    candidates.extend(tests.candidates(row, (uncensored(floor, p), 1.0), sign))
                }
                Observed::Hidden { masked } => {
                    candidates.extend(tests.candidates(
                        row,
                        (uncensored(floor, masked), 1.0),
                        sign,
                    ));
                    for point in blue_points(view.mask(), masked) {
                        candidates.extend(tests.candidates(row, point, sign.map(|sign| !sign)));
                    }
                }
            }
            rows.push((sampled, tests.standard_error(row), candidates.len() - before));
        }
        Self { rows, candidates }
    }

    /// The geometric mean of the standard errors.
    pub fn typical_error(&self) -> f64 {
        (self.rows.iter().map(|row| row.1.ln()).sum::<f64>() / self.rows.len() as f64).exp()
    }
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
        weights[..=others].fill(0.15 / others as f64);
        weights[0] = 0.85;
        Self { components, weights }
    }

    /// The fit with weights of their own in each stratum, given for each slot, and its AIC.
    pub fn stratified(mut self, evidence: &Evidence, strata: &[usize]) -> (f64, Self) {
        let (mut weights, mut log_likelihood) = ([self.weights; STRATA], 0.0);
        for _ in 0..12 {
            let posteriors;
            (log_likelihood, posteriors) = self.step(evidence, |slot| weights[strata[slot]]);
            let mut sums = [self.weights; STRATA];
            for ((sampled, ..), posterior) in evidence.rows.iter().zip(posteriors) {
                let sums = sums[strata[sampled.slot]].iter_mut();
                sums.zip(posterior).for_each(|(sum, share)| *sum += sampled.weight * share);
            }
            weights = sums.map(|sums| sums.map(|sum| sum / sums.iter().sum::<f64>()));
        }
        let each = 3 + strata.iter().max().unwrap_or(&0);
        (2.0 * ((each * self.components.len()) as f64 - log_likelihood), self)
    }

    /// One EM step, with Fisher scoring for the means and variances, given the weights in each slot.
    /// Returns the log likelihood before it, and each row's probability of each component.
    pub fn step(
        &mut self,
        evidence: &Evidence,
        prior: impl Fn(usize) -> Weights,
    ) -> (f64, Vec<Weights>) {
        let (mut log_likelihood, mut posteriors) = (0.0, Vec::with_capacity(evidence.rows.len()));
        // For each component: its size, then score and information for the mean and the variance.
        let mut sums = [[0.0; 5]; 4];
        let mut rest = &evidence.candidates[..];
        for &(sampled, se, count) in &evidence.rows {
            let (candidates, prior) =
                (rest.split_off(..count).unwrap_or_default(), prior(sampled.slot));
            let mut moments = [[0.0; 3]; 4];
            for (k, component) in self.components.iter().enumerate() {
                let density = component.density(se);
                for candidate in candidates {
                    let mass = prior[k] * candidate.weight * density(candidate.z);
                    let error = candidate.z * se - component.mean;
                    let [size, first, second] = moments[k];
                    moments[k] = [size + mass, first + mass * error, second + mass * error * error];
                }
            }
            let total = moments.iter().map(|moments| moments[0]).sum::<f64>().max(1e-290);
            log_likelihood += sampled.weight * total.ln();
            posteriors.push(moments.map(|moments| moments[0] / total));
            for ((sums, moments), component) in sums.iter_mut().zip(moments).zip(&self.components) {
                let [size, first, second] = moments.map(|moment| moment * (sampled.weight / total));
                let precision = (component.variance + se * se).recip();
                sums[0] += size;
                sums[1] += precision * first;
                sums[2] += precision * size;
                sums[3] += precision * (precision * second - size);
                sums[4] += precision * precision * size;
            }
        }
        let rows = sums.iter().map(|sums| sums[0]).sum::<f64>().max(f64::MIN_POSITIVE);
        self.weights = sums.map(|sums| sums[0] / rows);
        // The null stays put: free to drift, it would absorb weak signals that the covariates can place.
        let free = self.components.iter_mut().zip(sums).skip(1);
        for (component, sums) in free.filter(|(_, sums)| sums[0] > 1e-3) {
            let shift = sums[1] / sums[2];
            component.mean += shift;
            component.variance = (component.variance + sums[3] / sums[4] - shift * shift).max(0.0);
        }
        (log_likelihood, posteriors)
    }
}
