//! Reads text and matrices by the rules that the command applies to a file.

use mt_core::{MatrixCells, PValues, Prob, Square, Tail};
use mt_io::{BadCell, Cells, Kind};
use numpy::{IntoPyArray, PyArray1};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;

use crate::inputs::Floats;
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

/// The cells with NaN in those that are not tests; for each, the cell whose answer it gets; and a note.
type Tests<'py> = (Array<'py>, Bound<'py, PyArray1<usize>>, String);

/// The tests of a square matrix of p-values or z-values, given row by row. `None` if every cell is one.
///
/// `row_of` has for each column the row of the same variable.
#[pyfunction]
pub fn square_tests<'py>(
    values: Floats<'py>,
    row_of: Vec<usize>,
    are_p_values: bool,
) -> PyResult<Option<Tests<'py>>> {
    let (py, values, side) = (values.py(), values.as_slice()?, row_of.len());
    let found = released(py, || {
        let p = if are_p_values {
            PValues::exact(values)?
        } else {
            PValues::from_z(values, Tail::Upper)
        };
        let square = Square::new(p.iter().collect(), row_of);
        let cells = square.cells();
        let (mut tests, mut sources) = (values.to_vec(), Vec::from_iter(0..values.len()));
        for at in (0..values.len()).filter(|at| !square.is_test(cells, at / side, at % side)) {
            tests[at] = f64::NAN;
            if cells == MatrixCells::Pairs {
                let (row, column) = square.mirror(at / side, at % side);
                sources[at] = row * side + column;
            }
        }
        Ok((cells != MatrixCells::All).then_some((tests, sources, cells)))
    })?;
    Ok(found.map(|(tests, sources, cells)| {
        let note = format!(
            "The matrix compares {side} variables with each other, so the tests are {cells}. To test every \
             cell, flatten it."
        );
        (tests.into_pyarray(py), sources.into_pyarray(py), note)
    }))
}
