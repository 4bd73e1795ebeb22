//! Ways to find the null distribution and pi0 from the centre of the z-values.

use mt_core::normal;
use mt_learn::Loss;
use ndarray::{Array1, Array2};

use super::Normal;
use super::density::{Density, regress};
use crate::optimise::quasi_newton;
use crate::{Error, Region, Stop};

/// Points at which the density is read between the quartiles.
const CENTRAL_POINTS: usize = 21;
/// The interquartile range of N(0, 1).
const NORMAL_IQR: f64 = 1.349;
/// A matched null that is more than four times as wide as the quartiles imply has a flat top for
/// its peak. This is that variance.
const WIDEST_MATCHED_VARIANCE: f64 = 16.0;
/// Likewise for a truncated normal, in the log of its width: at `e^2` it is flat within its limits.
const WIDEST_TRUNCATED_LN_SD: f64 = 2.0;

/// A null distribution, and the share of the values that follow it.
pub(super) struct NullFit {
    pub null: Normal,
    pub pi0: f64,
}

/// How many standard deviations from the centre count as null, among `n` values. This is the rule
/// of Efron's R package locfdr: more values can afford a narrower window, which holds fewer signals.
fn null_reach(n: f64) -> f64 {
    if n > 500_000.0 { 1.0 } else { 4.3 * (-0.26 * n.log10()).exp() }
}

/// The median and quartiles of the z-values.
#[derive(Clone, Copy)]
pub(super) struct Centre {
    pub(super) median: f64,
    lower_quartile: f64,
    upper_quartile: f64,
}

impl Centre {
    pub(super) fn of(sorted: &[f64]) -> Self {
        let quantile = |share: f64| {
            let place = share * (sorted.len() - 1) as f64;
            let below = sorted[place as usize];
            below + (sorted[place.ceil() as usize] - below) * place.fract()
        };
        Self {
            median: quantile(0.5),
            lower_quartile: quantile(0.25),
            upper_quartile: quantile(0.75),
        }
    }

    /// The standard deviation of a normal with these quartiles.
    pub(super) fn spread(self) -> f64 {
        (self.upper_quartile - self.lower_quartile) / NORMAL_IQR
    }

    fn points(self) -> Array1<f64> {
        Array1::linspace(self.lower_quartile, self.upper_quartile, CENTRAL_POINTS)
    }

    /// The multiple of `null` that matches the density between the quartiles.
    pub(super) fn share_of(self, null: Normal, density: &Density) -> f64 {
        let gaps = self.points().mapv(|z| density.ln_at(z) - null.ln_density(z));
        (gaps.sum() / CENTRAL_POINTS as f64).exp()
    }

    /// The normal whose logarithm is the quadratic nearest to that of the density.
    pub(super) fn matching(self, density: &Density) -> Result<Normal, Error> {
        let z = self.points();
        let standard = (&z - self.median) / self.spread();
        let powers = Array2::from_shape_fn((CENTRAL_POINTS, 2), |(i, column)| {
            standard[i].powi(column as i32 + 1)
        });
        let quadratic = regress(Loss::Squared, &powers, &z.mapv(|z| density.ln_at(z)))?;
        let slope = quadratic.coefficients()[0];
        let variance = -0.5 / quadratic.coefficients()[1];
        if !(0.0..WIDEST_MATCHED_VARIANCE).contains(&variance) {
            return Err(Error::NoCentralPeak);
        }
        Ok(Normal {
            mean: self.median + self.spread() * slope * variance,
            sd: self.spread() * variance.sqrt(),
        })
    }

    /// The normal of highest likelihood for the central values, refitted once, and its share.
    pub(super) fn truncated(self, sorted: &[f64]) -> Result<NullFit, Error> {
        let reach = null_reach(sorted.len() as f64);
        let first = fit_truncated(sorted, Normal { mean: self.median, sd: self.spread() }, reach)?;
        fit_truncated(sorted, first.null, reach)
    }
}

/// Fits a truncated normal to the values within `reach` standard deviations of `around`.
fn fit_truncated(sorted: &[f64], around: Normal, reach: f64) -> Result<NullFit, Error> {
    let (low, high) = (around.mean - reach * around.sd, around.mean + reach * around.sd);
    let inside = super::within(sorted, low, high);
    let count = inside.len() as f64;
    let moment = |power| {
        inside.iter().map(|z| ((z - around.mean) / around.sd).powi(power)).sum::<f64>() / count
    };
    let (first, second) = (moment(1), moment(2));
    // The mean negative log-likelihood and its gradient, on the scale of `around`.
    let loss = |[mean, ln_sd]: [f64; 2]| {
        let sd = ln_sd.exp();
        let (a, b) = ((-reach - mean) / sd, (reach - mean) / sd);
        let mass = Region::Between(a, b).probability(Normal::STANDARD);
        let (at_a, at_b) = (normal::density(a) / mass, normal::density(b) / mass);
        let square = (second - 2.0 * mean * first + mean * mean) / (sd * sd);
        let gradient =
            [(mean - first) / (sd * sd) + (at_a - at_b) / sd, 1.0 - square + a * at_a - b * at_b];
        (0.5 * square + ln_sd + mass.ln(), gradient)
    };
    let ([mean, ln_sd], stop) = quasi_newton(loss, [0.0, 0.0]);
    if stop != Stop::Converged || mean.abs() > reach || ln_sd > WIDEST_TRUNCATED_LN_SD {
        return Err(Error::NoCentralPeak);
    }
    let null = Normal { mean: around.mean + around.sd * mean, sd: around.sd * ln_sd.exp() };
    let pi0 = count / sorted.len() as f64 / Region::Between(low, high).probability(null);
    Ok(NullFit { null, pi0 })
}
