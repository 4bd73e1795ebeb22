//! Constraints on rows that have coordinates.

mod boxed;
mod convex;
mod field;
mod line;

use mt_core::hash::mix;
use mt_covariates::{Covariates, Kind};

pub use self::boxed::{Boxed, MAX_AXES};
pub use self::convex::Convex;
use crate::Error;

/// One coordinate in a view's order.
struct Axis {
    kind: Kind,
    values: Vec<f64>,
}

/// The value with one spelling for zero and one for missing.
fn plain(value: f64) -> f64 {
    if value.is_nan() { f64::NAN } else { value + 0.0 }
}

fn arrange(x: &Covariates, rows: &[u32]) -> Vec<Axis> {
    let pick = |values: &[f64]| rows.iter().map(|&row| plain(values[row as usize])).collect();
    x.columns()
        .iter()
        .map(|column| Axis { kind: column.kind, values: pick(&column.values) })
        .collect()
}

fn identity(x: &Covariates, row: usize) -> u64 {
    x.columns().iter().fold(0, |state, column| mix(state, plain(column.values[row]).to_bits()))
}

fn rows(x: &Covariates) -> usize {
    x.columns().first().map_or(0, |column| column.values.len())
}

fn check_lengths(x: &Covariates) -> Result<(), Error> {
    let check = |length| Error::check_length("a coordinate", length, rows(x));
    x.columns().iter().map(|column| column.values.len()).try_for_each(check)
}
