//! Checks the real rows against a normal null. The verdicts only refuse a run or warn, so they add
//! no false discovery.

mod dependence;
mod factors;
mod misfit;
mod spectrum;

pub use dependence::Dependence;
pub(crate) use dependence::dependence;
pub(crate) use misfit::{Misfit, misfit};
pub(crate) use spectrum::Spectrum;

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
