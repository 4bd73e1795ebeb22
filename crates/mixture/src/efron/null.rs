//! Ways to find the null distribution and pi0 from the centre of the z-values.

use mt_core::normal;
use ndarray::{Array1, Array2};

use super::Normal;
use super::density::{Density, least_squares};
use crate::optimise::quasi_newton;
use crate::{Error, Region, Stop};

/// Points at which the density is read between the quartiles.
const CENTRAL_POINTS: usize = 21;

/// The median and quartiles of the z-values.
#[derive(Clone, Copy)]
pub(super) struct Centre {
    pub(super) median: f64,
    quartiles: (f64, f64),
}

impl Centre {
    pub(super) fn of(sorted: &[f64]) -> Self {
        let quantile = |share: f64| {
            let place = share * (sorted.len() - 1) as f64;
            let below = sorted[place as usize];
            below + (sorted[place.ceil() as usize] - below) * place.fract()
        };
        Self { median: quantile(0.5), quartiles: (quantile(0.25), quantile(0.75)) }
    }

    /// The standard deviation of a normal with these quartiles.
    pub(super) fn spread(self) -> f64 {
        (self.quartiles.1 - self.quartiles.0) / 1.349
    }

    fn points(self) -> Array1<f64> {
        Array1::linspace(self.quartiles.0, self.quartiles.1, CENTRAL_POINTS)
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
        let powers =
            Array2::from_shape_fn((CENTRAL_POINTS, 3), |(i, power)| standard[i].powi(power as i32));
        let quadratic = least_squares(powers, z.mapv(|z| density.ln_at(z)))?;
        let variance = -0.5 / quadratic[2];
        // A top this flat is no normal peak either.
        if !(0.0..16.0).contains(&variance) {
            return Err(Error::NoCentralPeak);
        }
        Ok(Normal {
            mean: self.median + self.spread() * quadratic[1] * variance,
            sd: self.spread() * variance.sqrt(),
        })
    }

    /// The normal of highest likelihood for the central values, refitted once, and its share.
    pub(super) fn truncated(self, sorted: &[f64]) -> Result<(Normal, f64), Error> {
        let n = sorted.len() as f64;
        let reach = if n > 500_000.0 { 1.0 } else { 4.3 * (-0.26 * n.log10()).exp() };
        let (first, _) =
            fit_truncated(sorted, Normal { mean: self.median, sd: self.spread() }, reach)?;
        fit_truncated(sorted, first, reach)
    }
}

/// Fits a truncated normal to the values within `reach` standard deviations of `around`.
fn fit_truncated(sorted: &[f64], around: Normal, reach: f64) -> Result<(Normal, f64), Error> {
    let (low, high) = (around.mean - reach * around.sd, around.mean + reach * around.sd);
    let inside = super::within(sorted, low, high);
    let count = inside.len() as f64;
    let moment = |power| {
        inside.iter().map(|z| ((z - around.mean) / around.sd).powi(power)).sum::<f64>() / count
    };
    let (first, second) = (moment(1), moment(2));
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
    if stop != Stop::Converged || mean.abs() > reach || ln_sd > 2.0 {
        return Err(Error::NoCentralPeak);
    }
    let null = Normal { mean: around.mean + around.sd * mean, sd: around.sd * ln_sd.exp() };
    Ok((null, count / sorted.len() as f64 / Region::Between(low, high).probability(null)))
}
