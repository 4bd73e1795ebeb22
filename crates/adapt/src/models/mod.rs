//! Working models that turn any regressor into an update [`Rule`](crate::Rule).
//!
//! [`TwoGroups`] models p-values and [`GaussianMixture`] models z-values. Each is fitted to the
//! masked view by a generalised EM whose M-step is a weighted [`Regression`] on the covariates.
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
mod estimates;
mod features;
mod foreign;
mod frame;
mod gaussian;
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

use self::parameter::Parameter;
use crate::shared_noise::NOISY_CONTRAST;
use crate::{MaskShape, View};

/// The share by which a fitted model is mixed with the one that ignores the covariates, so that no
/// region is judged so empty that it gives up a tiny p-value.
const SHRINKAGE: f64 = 0.03;

/// A small p-value or masked value as a model should take it. One on a test's floor stands for all
/// below, and a typical signal has its mean density over those at about a sixth of the floor.
fn uncensored(floor: f64, value: f64) -> f64 {
    if value as f32 <= floor as f32 { floor / 6.0 } else { value }
}

/// Shrinks a table of the parameters' values, cell by cell, by what shared noise could have made of them.
fn discount_noise(view: &View, parameters: &[Parameter], table: &mut [f32]) {
    if !view.assumes_independence() {
        for (value, parameter) in table.iter_mut().zip(parameters.iter().cycle()) {
            *value *= (parameter.pooled as f32 / *value).powf(NOISY_CONTRAST as f32);
        }
    }
}

/// Blue p-values that stand for all those that fold to `masked`, with weights that sum to zeta.
///
/// One leg is followed exactly. Over several, the folds cancel the slope of a density, and its mean
/// over the blue interval will do, by three-point Gauss-Legendre quadrature.
fn blue_points(mask: &MaskShape, masked: f64) -> impl Iterator<Item = (f64, f64)> + use<> {
    const NODES: [(f64, f64); 3] =
        [(0.112_701_665, 5.0 / 18.0), (0.5, 8.0 / 18.0), (0.887_298_335, 5.0 / 18.0)];
    let ((from, to), zeta) = (mask.blue_interval(), mask.zeta());
    let legs = mask.blue_points(masked.min(mask.red_limit()));
    let exact = usize::from(legs.len() == 1 && !mask.redrawn());
    let nodes = NODES.map(|(at, weight)| (from + at * (to - from), weight * zeta));
    legs.take(exact).chain(nodes.into_iter().skip(NODES.len() * exact))
}
