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
                let label = |&code: &i64| labels.get(usize::try_from(code).ok()?);
                x.categorical(name, codes.as_slice()?.iter().map(label))
            }
        })
    })
}

pub fn optional<'a>(values: &'a Option<Floats>) -> PyResult<Option<&'a [f64]>> {
    Ok(values.as_ref().map(|values| values.as_slice()).transpose()?)
}

/// Each item as it prints.
pub fn texts(items: impl IntoIterator<Item = impl ToString>) -> Vec<String> {
    items.into_iter().map(|item| item.to_string()).collect()
}
