//! Checks the real rows against a normal null. The verdicts only refuse a run or warn, so they add
//! no false discovery.
//!
//! `docs/bonus.md` has, for each threshold, the design that goes wrong without it.

mod dependence;
mod factors;
mod misfit;
mod spectrum;

pub use self::dependence::Dependence;
use self::spectrum::Spectrum;
use crate::Finding;
use crate::guarantee::Normal;
use crate::guarantee::points::Points;

/// A variance this little below the null's counts as the null's. A covariance is never exact, and a
/// long input would otherwise be refused for an error that does no harm.
const VARIANCE_TOLERANCE: f64 = 0.005;

/// How the `real` rows, in the input's order, contradict the assumptions: by their dependence, and
/// then by their distribution.
pub(crate) fn threats(real: &Points, null: &Normal) -> Vec<Finding> {
    let spectrum = Spectrum::of(real);
    let dependence = spectrum.as_ref().and_then(|spectrum| dependence::find(real, spectrum, null));
    let misfit = misfit::find(real, spectrum.as_ref(), null);
    dependence.map(Finding::Dependent).into_iter().chain(misfit).collect()
}

/// The median squared length of a null row, by Wilson and Hilferty.
fn median_length(dimension: usize) -> f64 {
    let d = dimension as f64;
    d * (1.0 - 2.0 / (9.0 * d)).powi(3)
}

fn median(values: impl Iterator<Item = f32>) -> f64 {
    let mut values: Vec<f32> = values.collect();
    let middle = values.len() / 2;
    (*values.select_nth_unstable_by(middle, f32::total_cmp).1).into()
}
