#![doc = include_str!("../README.md")]

mod auto;
mod batch;
mod cache;
mod dependence;
mod error;
mod fit;
mod floor;
mod guarantee;
mod learner_choice;
pub mod models;
mod monotone;
mod rule;
mod session;
mod settings;

pub use auto::AutoRule;
pub use dependence::Dependence;
pub use error::Error;
pub use fit::{Fit, Step};
pub use guarantee::{Mask, MaskShape, Observed, View};
pub use learner_choice::Learner;
pub use mt_core::{Discoveries, MAX_ROWS, PValues};
pub use mt_covariates::{Bins, Column, Covariates, Kind, MAX_COVARIATES, MAX_LEVELS};
pub use mt_learn as learners;
pub use rule::{Ranking, Rule, RuleError, Surface};
pub use session::Session;
pub use settings::Adapt;

/// What the FDR guarantee rests on, in one line.
pub const ASSUMPTIONS: &str = "FDR is controlled in finite samples if, given the covariates and the non-nulls, the null \
                               p-values are independent with a density that does not fall.";

/// Runs the default procedure with one numeric covariate. NaN is a missing value in either slice.
///
/// # Errors
/// [`Error::Input`] for a value outside [0, 1], and those of [`Adapt::start`].
pub fn adapt(p: &[f64], x: &[f64]) -> Result<Fit, Error> {
    Adapt::new().run(&PValues::new(p)?, &Covariates::new().numeric("x", x))
}
