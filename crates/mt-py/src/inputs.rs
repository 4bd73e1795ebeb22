//! Borrows what the Python half has prepared.

use adapt::Covariates;
use numpy::PyReadonlyArray1;
use pyo3::prelude::*;

/// A contiguous float64 array.
pub type Floats<'py> = PyReadonlyArray1<'py, f64>;

/// A named covariate: its numbers, or its level codes (negative if missing) and their labels.
#[derive(FromPyObject)]
pub enum Column<'py> {
    Numeric(String, Floats<'py>),
    Categorical(String, PyReadonlyArray1<'py, i64>, Vec<String>),
}

pub fn covariates<'a>(columns: &'a [Column]) -> PyResult<Covariates<'a>> {
    columns.iter().try_fold(Covariates::new(), |x, column| {
        Ok(match column {
            Column::Numeric(name, values) => x.numeric(name, values.as_slice()?),
            Column::Categorical(name, codes, labels) => {
                x.categorical(name, by_row(codes.as_slice()?, labels))
            }
        })
    })
}

/// The blocks of correlated rows: a name, level codes and their labels.
#[derive(FromPyObject)]
pub struct Blocks<'py>(String, PyReadonlyArray1<'py, i64>, Vec<String>);

/// The covariates, with the blocks if there are any.
pub fn side_information<'a>(
    columns: &'a [Column],
    blocks: &Option<Blocks>,
) -> PyResult<Covariates<'a>> {
    let x = covariates(columns)?;
    Ok(match blocks {
        Some(Blocks(name, codes, labels)) => x.block(name, by_row(codes.as_slice()?, labels)),
        None => x,
    })
}

fn by_row<'a>(codes: &'a [i64], labels: &'a [String]) -> impl Iterator<Item = Option<&'a String>> {
    codes.iter().map(|&code| labels.get(usize::try_from(code).ok()?))
}

pub fn optional<'a>(values: &'a Option<Floats>) -> PyResult<Option<&'a [f64]>> {
    Ok(values.as_ref().map(|values| values.as_slice()).transpose()?)
}
