//! Working models that turn any regressor into an update [`Rule`](crate::Rule).
//!
//! [`TwoGroups`] models p-values and [`GaussianMixture`] models z-values. Each is fitted to the
//! masked view by a generalised EM whose M-step is a weighted [`Regression`] on the covariates.
//! A model decides only the order in which rows are revealed, so its settings bear on power and
//! time, and never on the guarantee.
//!
//! ```
//! # let sample = mt_sim::design("dense:n=1000").unwrap().generator().draw(0);
//! # let mt_sim::Values::Numeric(x) = &sample.covariates[0].values else { unreachable!() };
//! # let (p, x) = (sample.p_values(), adapt::Covariates::new().numeric("x", &x[..]));
//! use adapt::Adapt;
//! use adapt::models::{Features, Regression, TwoGroups};
//!
//! let least_squares = Regression::linfa(linfa_linear::LinearRegression::new());
//! let mut rule = TwoGroups::new(least_squares.features(Features::Splines));
//! let fit = Adapt::new().run_with(&p, &x, &mut rule)?;
//! assert!(fit.warnings().is_empty() && fit.count(0.1) > 0);
//! # Ok::<(), adapt::Error>(())
//! ```

mod alternative;
mod built_in;
mod candidates;
mod cells;
mod estimates;
mod features;
mod foreign;
mod frame;
mod gaussian;
mod importance;
mod parameter;
mod published;
mod regression;
mod schedule;
mod terms;
mod two_groups;

pub use estimates::{Estimates, EstimatesError, Null};
pub use features::Features;
pub use gaussian::GaussianMixture;
pub use published::Published;
pub use regression::{Problem, Regression, Regressor};
pub use two_groups::TwoGroups;

#[cfg(doctest)]
#[doc = include_str!("../../../../docs/learners.md")]
struct LearnersPage;

use self::parameter::Parameter;
use crate::View;
use crate::shared_noise::NOISY_CONTRAST;

/// The share by which a fitted model is mixed with the one that ignores the covariates, so that no
/// region is judged so empty that it gives up a tiny p-value.
const SHRINKAGE: f64 = 0.03;

/// Shrinks a table of the parameters' values, cell by cell, by what shared noise could have made of them.
fn discount_noise(view: &View, parameters: &[Parameter], table: &mut [f32]) {
    if !view.assumes_independence() {
        for (value, parameter) in table.iter_mut().zip(parameters.iter().cycle()) {
            *value *= (parameter.pooled as f32 / *value).powf(NOISY_CONTRAST as f32);
        }
    }
}
