use mt_core::PValues;

use crate::Procedure;

/// Why there is no estimate or adjustment.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// There is nothing to estimate from.
    #[error("there is no value to estimate from: give at least one that is not missing")]
    Empty,
    /// The list was filtered on its p-values, so it cannot show how many nulls there are.
    #[error("{0}: give every test, or adjust with BH and the total number of tests")]
    CutOff(#[from] mt_core::CutOff),
    /// The input is not valid.
    #[error(transparent)]
    Input(#[from] mt_core::Error),
    /// A covariate does not suit the p-values.
    #[error(transparent)]
    Covariates(#[from] mt_covariates::Error),
    /// A mixture model cannot be fitted.
    #[error(transparent)]
    Model(#[from] mixture::Error),
    /// A setting is out of its range.
    #[error("{what} is {value}: it must be {expected}")]
    Setting {
        /// The setting.
        what: &'static str,
        /// The value given.
        value: f64,
        /// What is allowed.
        expected: &'static str,
    },
    /// A name is not known.
    #[error(transparent)]
    Name(#[from] mt_core::UnknownName),
    /// The procedure learns from the large p-values, which a list of top hits lacks.
    #[error(
        "{0} needs the p-value of every test, so it takes no total: use bh, bky or a family-wise method"
    )]
    NoTotal(Procedure),
    /// The procedure takes no weights.
    #[error("{0} takes no weights: use bh")]
    NoWeights(Procedure),
    /// Weights came with a total.
    #[error(
        "weights are scaled over every test, so they cannot go with a total: give the whole list"
    )]
    WeightsWithTotal,
}

impl Error {
    /// Checks that there are p-values and that none were filtered out by their size.
    pub(crate) fn check_complete(p: &PValues) -> Result<(), Self> {
        if p.tested() == 0 { Err(Self::Empty) } else { Ok(p.check_complete()?) }
    }

    pub(crate) fn check_length(
        what: &'static str,
        values: &[f64],
        p: &PValues,
    ) -> Result<(), Self> {
        let (found, expected) = (values.len(), p.len());
        if found == expected {
            Ok(())
        } else {
            Err(mt_core::Error::Length { what, found, expected }.into())
        }
    }
}
