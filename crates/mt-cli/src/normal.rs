//! Tests given as z-values, or as estimates with standard errors.

use std::borrow::Cow;

use adapt::models::{Estimates, EstimatesError, Null};
use adapt::{Adapt, Covariates, Fit};
use anyhow::Result;
use mt_core::PValues;

use crate::options::Tail;

#[derive(Debug)]
pub struct Normal {
    pub values: Vec<f64>,
    /// Without them the values are z-values.
    pub errors: Option<Vec<f64>>,
    pub tail: Tail,
    /// The half-width of an interval null.
    pub within: Option<f64>,
}

impl Normal {
    pub fn z(&self) -> Cow<'_, [f64]> {
        match &self.errors {
            Some(errors) => {
                self.values.iter().zip(errors).map(|(value, error)| value / error).collect()
            }
            None => Cow::Borrowed(&self.values),
        }
    }

    pub fn p_values(&self) -> Result<PValues<'static>> {
        Ok(match self.within {
            Some(_) => self.estimates(&self.values).p_values()?,
            None => PValues::from_z(&self.z(), self.tail.into()),
        })
    }

    /// AdaPT with the Gaussian mixture for the true effects.
    pub fn run(&self, settings: Adapt, x: &Covariates) -> Result<Fit> {
        // The model's one-sided null has the signal in the upper tail.
        let values: Cow<[f64]> = match self.tail {
            Tail::Lower => self.values.iter().map(|value| -value).collect(),
            _ => Cow::Borrowed(&self.values),
        };
        settings.run_estimates(self.estimates(&values), x).map_err(|error| match error {
            EstimatesError::Run(refusal) => refusal.into(),
            other => other.into(),
        })
    }

    fn estimates<'a>(&'a self, values: &'a [f64]) -> Estimates<'a> {
        let null = if self.tail == Tail::Both { Null::Point } else { Null::OneSided };
        let estimates = Estimates::new(values, self.within.map_or(null, Null::Interval));
        self.errors.as_ref().map_or(estimates, |errors| estimates.standard_errors(errors))
    }
}
