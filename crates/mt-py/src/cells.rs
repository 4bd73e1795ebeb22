//! Reads text and matrices by the rules that the command applies to a file.

use mt_core::{Prob, Symmetric};
use mt_io::{BadCell, Cells, Kind};
use numpy::{IntoPyArray, PyArray1, PyReadonlyArray2};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;

use crate::work::{Refusal, released, value_error};

type Array<'py> = Bound<'py, PyArray1<f64>>;

fn refusal(what: &str, BadCell { index, problem }: BadCell) -> Refusal {
    format!("{what}, at index {index}: {problem}").into()
}

/// The p-values, NaN where missing, and any note on them.
#[pyfunction]
pub fn read_p_values(py: Python, cells: Vec<PyBackedStr>) -> PyResult<(Array, Option<String>)> {
    let (p, note) = released(py, || Cells(&cells).p_values().map_err(|bad| refusal("p", bad)))?;
    // A value below the range of a float must not pass for a zero, which may be a rounded one.
    let number = |p: Prob| if p == Prob::ZERO { 0.0 } else { p.value().max(0f64.next_up()) };
    let values: Vec<f64> = p.into_iter().map(|p| p.map_or(f64::NAN, number)).collect();
    Ok((values.into_pyarray(py), note))
}

/// The numbers or level codes, NaN where missing; the labels, if there are any; and any note.
///
/// `what` names the column in an error.
#[pyfunction]
pub fn read_column<'py>(
    py: Python<'py>,
    cells: Vec<PyBackedStr>,
    name: &str,
    what: &str,
    kind: &str,
) -> PyResult<(Array<'py>, Option<Vec<String>>, Option<String>)> {
    let kind = match kind {
        "numbers" => Kind::Numbers,
        "labels" => Kind::Labels,
        "either" => Kind::Either,
        other => return Err(value_error(format!("there is no kind of column called '{other}'"))),
    };
    let (column, note) =
        released(py, || Cells(&cells).column(name, kind).map_err(|bad| refusal(what, bad)))?;
    Ok((column.values.into_pyarray(py), column.levels, note))
}

/// For a symmetric matrix, its cells row by row with NaN in all but one for each pair, and
/// the note that says so.
#[pyfunction]
pub fn distinct_pairs<'py>(p: PyReadonlyArray2<'py, f64>) -> Option<(Array<'py>, String)> {
    let matrix = p.as_array();
    let (rows, columns) = matrix.dim();
    let symmetric = Symmetric::of(rows, columns, |row, column| matrix[[row, column]])?;
    let mut cells = vec![f64::NAN; matrix.len()];
    for (row, column) in symmetric.cells() {
        cells[row * columns + column] = matrix[[row, column]];
    }
    Some((cells.into_pyarray(p.py()), symmetric.to_string()))
}
