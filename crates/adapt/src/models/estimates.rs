//! Normal estimates with standard errors, and the null hypotheses tested with them.

pub use mt_core::Null;

use super::GaussianMixture;
use crate::{Adapt, Covariates, Fit, PValues};

/// Signs are withheld if more than one estimate in this many is exactly zero. Rounding has then
/// given nulls a sign that is no fair coin.
const ROWS_PER_ZERO: usize = 500;

/// Why estimates cannot be tested.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum EstimatesError {
    /// The standard error of an estimate is zero, negative or infinite.
    #[error(
        "the standard error at index {row} is {value}: give a positive number, or NaN to skip the row"
    )]
    StandardError {
        /// Its index.
        row: usize,
        /// The value.
        value: f64,
    },
    /// The half-width of an interval null is negative or not finite.
    #[error("the null interval has half-width {0}: give a finite number of at least 0")]
    Interval(f64),
    /// The run itself was refused.
    #[error(transparent)]
    Run(#[from] crate::Error),
}

/// Estimates `z ~ N(theta, se^2)`, each tested against the same null.
///
/// A row is skipped if its estimate or its standard error is NaN, whatever the other one is.
#[derive(Debug, Clone, Copy)]
pub struct Estimates<'a> {
    values: &'a [f64],
    standard_errors: Option<&'a [f64]>,
    null: Null,
}

impl<'a> Estimates<'a> {
    /// Estimates whose standard error is 1.
    pub fn new(values: &'a [f64], null: Null) -> Self {
        Self { values, standard_errors: None, null }
    }

    /// Sets a standard error for each estimate. They must be known apart from the estimates.
    #[must_use]
    pub fn standard_errors(self, standard_errors: &'a [f64]) -> Self {
        Self { standard_errors: Some(standard_errors), ..self }
    }

    /// The p-value of each estimate.
    ///
    /// # Errors
    /// If a standard error or the null interval is invalid, or the lengths differ.
    pub fn p_values(&self) -> Result<PValues<'static>, EstimatesError> {
        if !(0.0..f64::INFINITY).contains(&self.null.edge()) {
            return Err(EstimatesError::Interval(self.null.edge()));
        }
        if let Some(errors) = self.standard_errors {
            crate::Error::check_length(
                "the list of standard errors",
                errors.len(),
                self.values.len(),
            )?;
            let is_invalid =
                |(z, &se): (&f64, &f64)| !z.is_nan() && (se <= 0.0 || se.is_infinite());
            if let Some(row) = self.values.iter().zip(errors).position(is_invalid) {
                return Err(EstimatesError::StandardError { row, value: errors[row] });
            }
        }
        let p_value = |(z, se): (f64, f64)| self.null.p_value(z, se);
        let p = self.rows().map(|row| row.map_or(f64::NAN, p_value));
        Ok(PValues::new(p.collect::<Vec<f64>>()).map_err(crate::Error::from)?)
    }

    /// Each row's estimate and standard error, unless it is skipped.
    fn rows(&self) -> impl Iterator<Item = Option<(f64, f64)>> {
        self.values.iter().enumerate().map(|(row, &z)| {
            let se = self.standard_errors.map_or(1.0, |errors| errors[row]);
            (!z.is_nan() && !se.is_nan()).then_some((z, se))
        })
    }

    /// The signs, where they are fair coins under the null: never for an interval null, whose
    /// boundary favours one side, nor if rounding has left many estimates at zero.
    fn signs(&self) -> Option<Vec<bool>> {
        let tested = self.rows().flatten().count();
        let zeros = self.rows().flatten().filter(|&(z, _)| z == 0.0).count();
        let fair = self.null == Null::Point && zeros <= tested / ROWS_PER_ZERO;
        fair.then(|| self.values.iter().map(|z| z.is_sign_positive()).collect())
    }
}

impl Estimates<'_> {
    /// What [`Adapt::run_estimates`] does once it has checked its settings.
    pub(crate) fn run(self, settings: Adapt, x: &Covariates) -> Result<Fit, EstimatesError> {
        const NAME: &str = "standard error";
        let p = self.p_values()?;
        let (mut x, mut rule) = (x.clone(), GaussianMixture::new(self.null));
        if let Some(errors) = self.standard_errors {
            let mut tested = errors.iter().zip(p.iter()).filter_map(|(&se, p)| p.and(Some(se)));
            let first = tested.next().unwrap_or(1.0);
            if tested.any(|se| se != first) {
                (x, rule) = (x.numeric(NAME, errors), rule.standard_errors(NAME));
            } else if let Null::Interval(d) = self.null {
                rule = GaussianMixture::new(Null::Interval(d / first));
            }
        }
        let session = match self.signs() {
            Some(signs) => settings.start_signed(&p, &signs, &x)?,
            None => settings.start(&p, &x)?,
        };
        Ok(session.finish(&mut rule))
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;

    use super::Null;

    #[test]
    fn inverting_a_p_value_gives_the_z_value_and_the_slope() {
        let intervals = [0.01, 0.5, 2.0, 40.0].map(Null::Interval);
        for null in [Null::OneSided, Null::Point].into_iter().chain(intervals) {
            for p in [1e-30, 1e-5, 0.03, 0.5, 0.97, 0.9999] {
                let (z, slope) = null.invert(p, 0.5);
                let at = |z: f64| null.p_value(0.5 * z, 0.5);
                assert_relative_eq!(at(z), p, max_relative = 1e-6);
                assert_relative_eq!(
                    slope,
                    (at(z - 1e-5) - at(z + 1e-5)) / 2e-5,
                    max_relative = 1e-4
                );
            }
        }
    }
}
