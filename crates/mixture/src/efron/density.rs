//! Lindsey's method: a density from a Poisson regression of bin counts on a natural spline.

use mt_learn::prelude::*;
use mt_learn::{Glm, LinearModel, Loss, NaturalSpline, Stop};
use ndarray::{Array1, Array2};

use crate::Error;

/// These two are the defaults of Efron's R package locfdr, whose 120 breaks make 119 bins.
const BINS: usize = 119;
const DEGREES_OF_FREEDOM: usize = 7;
/// With no more bins in use than twice its degrees of freedom, the spline would follow the ties.
const LEAST_FILLED_BINS: usize = 2 * DEGREES_OF_FREEDOM + 1;
/// Each Newton step lowers the log density over a run of empty bins by only about 1.
const MOST_STEPS: usize = 100;

/// The GLM of `y` on a constant and the columns of `x`.
pub(super) fn regress(loss: Loss, x: &Array2<f64>, y: &Array1<f64>) -> Result<LinearModel, Error> {
    let model = Glm::new(loss).max_iterations(MOST_STEPS).fit(&Dataset::new(x.clone(), y.clone()));
    model.ok().filter(|model| model.stop() == Stop::Converged).ok_or(Error::Diverged)
}

#[derive(Debug, Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Density {
    low: f64,
    width: f64,
    /// The logarithm of the density at the middle of each bin.
    ln: Array1<f64>,
    /// Pearson's chi-square over its degrees of freedom.
    pub(super) misfit: f64,
}

impl Density {
    /// Fits the ascending `z`, which are among `n` values in all.
    pub(super) fn fit(z: &[f64], n: usize) -> Result<Self, Error> {
        let (low, width) = (z[0], (z[z.len() - 1] - z[0]) / BINS as f64);
        let mut counts = Array1::<f64>::zeros(BINS);
        z.iter().for_each(|z| counts[(((z - low) / width) as usize).min(BINS - 1)] += 1.0);
        if counts.iter().filter(|&&count| count > 0.0).count() < LEAST_FILLED_BINS {
            return Err(Error::Tied);
        }
        let knots = Array1::linspace(0.0, 1.0, DEGREES_OF_FREEDOM + 1);
        let spline = NaturalSpline::new(knots).expect("the knots increase");
        let basis = spline.basis(Array1::linspace(0.0, 1.0, BINS).view());
        let ln_means = regress(Loss::Poisson, &basis, &counts)?.linear_predictor(basis.view());
        // The added 1 keeps a stray value in a nearly empty bin from ruling the statistic.
        let pearson = |(count, ln): (&f64, &f64)| (count - ln.exp()).powi(2) / (ln.exp() + 1.0);
        let misfit = counts.iter().zip(&ln_means).map(pearson).sum::<f64>()
            / (BINS - DEGREES_OF_FREEDOM - 1) as f64;
        Ok(Self { low, width, ln: ln_means - (n as f64 * width).ln(), misfit })
    }

    /// The logarithm of the density, held constant beyond the outer bins.
    pub(super) fn ln_at(&self, z: f64) -> f64 {
        let place = ((z - self.low) / self.width - 0.5).clamp(0.0, (BINS - 1) as f64);
        let bin = (place as usize).min(BINS - 2);
        self.ln[bin] + (self.ln[bin + 1] - self.ln[bin]) * (place - bin as f64)
    }
}
