//! Efron's local false discovery rate for z-values.

mod density;
mod null;

use mt_core::sort::{float_key, sort_by_key};

use crate::Error;
use density::Density;
use null::Centre;

/// A spline with eight coefficients says little about fewer values than this.
const LEAST_VALUES: usize = 100;
/// The density is fitted within this many robust standard deviations of the median, so that one
/// far value cannot squeeze the rest into a few bins.
const REACH: f64 = 8.0;

/// A normal distribution.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Normal {
    /// Its mean.
    pub mean: f64,
    /// Its standard deviation.
    pub sd: f64,
}

impl Normal {
    /// The theoretical null, N(0, 1).
    pub const STANDARD: Self = Self { mean: 0.0, sd: 1.0 };

    /// The logarithm of the density at `z`.
    pub fn ln_density(self, z: f64) -> f64 {
        -0.5 * (((z - self.mean) / self.sd).powi(2) + std::f64::consts::TAU.ln()) - self.sd.ln()
    }
}

/// The two-groups model of Efron (2004), and where its null comes from. The density of all the
/// z-values is a natural spline with 7 degrees of freedom, fitted to the counts in 119 bins.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Efron {
    /// N(0, 1).
    #[default]
    Theoretical,
    /// An empirical null: the truncated normal of highest likelihood for the central values.
    MaximumLikelihood,
    /// An empirical null: a quadratic through the log-density between the quartiles.
    CentralMatching,
}

impl Efron {
    /// Fits the model. NaN is a missing value; infinite values count as far outliers.
    ///
    /// # Errors
    /// [`Error::TooFew`] below 100 values, [`Error::Tied`] for heavily tied values, and
    /// [`Error::NoCentralPeak`] if an empirical null has nothing to match.
    pub fn fit(self, z: &[f64]) -> Result<EfronFit, Error> {
        let mut sorted: Vec<f64> = z.iter().copied().filter(|z| !z.is_nan()).collect();
        if sorted.len() < LEAST_VALUES {
            return Err(Error::TooFew { found: sorted.len(), needed: LEAST_VALUES });
        }
        sort_by_key(&mut sorted, |&z| float_key(z));
        let centre = Centre::of(&sorted);
        let reach = REACH * centre.spread();
        if !reach.is_normal() {
            return Err(Error::Tied);
        }
        let density = Density::fit(
            within(&sorted, centre.median - reach, centre.median + reach),
            sorted.len(),
        )?;
        let null = match self {
            Self::Theoretical => Normal::STANDARD,
            _ => centre.matching(&density)?,
        };
        let (null, pi0) = match self {
            Self::MaximumLikelihood => centre.truncated(&sorted)?,
            _ => (null, centre.share_of(null, &density)),
        };
        Ok(EfronFit { null, pi0, density })
    }
}

fn within(sorted: &[f64], low: f64, high: f64) -> &[f64] {
    &sorted[sorted.partition_point(|&z| z < low)..sorted.partition_point(|&z| z <= high)]
}

/// A fitted two-groups model of z-values.
#[derive(Debug, Clone)]
pub struct EfronFit {
    null: Normal,
    pi0: f64,
    density: Density,
}

impl EfronFit {
    /// The null distribution.
    pub fn null(&self) -> Normal {
        self.null
    }

    /// The share of nulls, at most 1.
    pub fn pi0(&self) -> f64 {
        self.pi0.min(1.0)
    }

    /// The share before the cap. Well above 1, it says that the null does not fit the centre.
    pub fn uncapped_pi0(&self) -> f64 {
        self.pi0
    }

    /// The density of all the z-values at `z`, held constant beyond the fitted range.
    pub fn density(&self, z: f64) -> f64 {
        self.density.ln_at(z).exp()
    }

    /// Pearson's chi-square of the bin counts over its degrees of freedom: near 1 for a good fit.
    pub fn misfit(&self) -> f64 {
        self.density.misfit
    }

    /// The local false discovery rate `min(1, pi0 f0(z) / f(z))`; NaN if `z` is missing.
    pub fn lfdr(&self, z: f64) -> f64 {
        (self.pi0() * (self.null.ln_density(z) - self.density.ln_at(z)).exp()).clamp(0.0, 1.0)
    }
}
