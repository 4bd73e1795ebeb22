#![doc = include_str!("../README.md")]

// The default rule is written against this name, as a rule in another crate would be.
extern crate self as adapt;

mod arithmetic;
mod auto;
mod cache;
mod dependence;
mod error;
mod finding;
mod fit;
mod guarantee;
mod learner_choice;
mod mask_choice;
pub mod models;
mod open;
mod ranking;
mod rule;
mod session;
mod settings;
pub mod shared_noise;
mod stretch;
mod ties;

pub use auto::AutoRule;
pub use cache::Cache;
pub use dependence::Dependence;
pub use error::Error;
pub use finding::Finding;
pub use fit::Fit;
pub use guarantee::{MaskShape, Observed, Step, View};
pub use learner_choice::Learner;
pub use mask_choice::Mask;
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
/// [`Error::Input`] for a value outside [0, 1], and those of [`Adapt::run`].
pub fn adapt(p: &[f64], x: &[f64]) -> Result<Fit, Error> {
    Adapt::new().run(&PValues::new(p)?, &Covariates::new().numeric("x", x))
}
