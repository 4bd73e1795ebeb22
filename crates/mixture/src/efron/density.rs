//! Lindsey's method: a density from a Poisson regression of bin counts on a natural spline.

use linfa::Dataset;
use linfa::traits::Fit;
use linfa_linear::LinearRegression;
use ndarray::{Array1, Array2, Axis};

use crate::Error;

const BINS: usize = 119;
const DEGREES_OF_FREEDOM: usize = 7;
const MOST_STEPS: usize = 100;
const BROKE_DOWN: Error = Error::Diverged("the z-values' density");

/// The least-squares coefficients of `y` on the columns of `x`.
pub(super) fn least_squares(x: Array2<f64>, y: Array1<f64>) -> Result<Array1<f64>, Error> {
    let model = LinearRegression::new().with_intercept(false).fit(&Dataset::new(x, y));
    Ok(model.map_err(|_| BROKE_DOWN)?.params().clone())
}

#[derive(Debug, Clone)]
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
        if counts.iter().filter(|&&count| count > 0.0).count() <= 2 * DEGREES_OF_FREEDOM {
            return Err(Error::Tied);
        }
        let ln_means = poisson_regression(&natural_spline(), &counts)?;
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

/// A basis of the natural cubic splines with evenly spaced knots, at the middles of the bins.
fn natural_spline() -> Array2<f64> {
    let knot = |k: usize| k as f64 / DEGREES_OF_FREEDOM as f64;
    let cubic = |x: f64, k: usize| (x - knot(k)).max(0.0).powi(3) / (1.0 - knot(k));
    Array2::from_shape_fn((BINS, DEGREES_OF_FREEDOM + 1), |(bin, column)| {
        let x = bin as f64 / (BINS - 1) as f64;
        match column {
            0 => 1.0,
            1 => x,
            _ => cubic(x, column - 2) - cubic(x, DEGREES_OF_FREEDOM - 1),
        }
    })
}

/// The fitted log-means, by Newton's method. Each step is an unweighted regression on rows
/// scaled by the root of their mean.
fn poisson_regression(basis: &Array2<f64>, counts: &Array1<f64>) -> Result<Array1<f64>, Error> {
    let newton = |ln: &Array1<f64>| {
        let root = ln.mapv(|ln| (0.5 * ln).exp().max(1e-5));
        let working = ln * &root + (counts - ln.exp()) / &root;
        Ok(basis.dot(&least_squares(basis * &root.insert_axis(Axis(1)), working)?))
    };
    let loss = |ln: &Array1<f64>| ln.exp().sum() - counts.dot(ln);
    let mut ln = Array1::from_elem(BINS, (counts.sum() / BINS as f64).ln());
    for _ in 0..MOST_STEPS {
        let (before, step) = (loss(&ln), newton(&ln)? - &ln);
        let mut trials = (0..30).map(|halvings| &ln + &step * 0.5_f64.powi(halvings));
        match trials.find(|trial| loss(trial) < before - 1e-9) {
            Some(better) => ln = better,
            None => return Ok(ln),
        }
    }
    Err(BROKE_DOWN)
}
