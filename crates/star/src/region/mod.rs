//! Constraints on rows that have coordinates.

mod boxed;
mod convex;
mod field;
mod line;

use mt_core::hash::mix;
use mt_covariates::{Column, Covariates};

pub use self::boxed::{Boxed, MAX_AXES};
pub use self::convex::Convex;
use crate::Error;

/// The value with one spelling for zero and one for missing.
fn plain(value: f64) -> f64 {
    if value.is_nan() { f64::NAN } else { value + 0.0 }
}

/// The coordinates of the `rows`, in their order.
fn arrange(x: &Covariates, rows: &[u32]) -> Vec<Column<'static>> {
    let arrange = |column: &Column| {
        let mut arranged = column.borrowed();
        arranged.values = rows.iter().map(|&row| plain(column.values[row as usize])).collect();
        arranged.into_owned()
    };
    x.columns().iter().map(arrange).collect()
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
