//! Hands reports to Python.

use mt_report::Report;
use pyo3::prelude::*;

use crate::work::callback;

/// A report's HTML, and the name and SVG of each figure.
pub type Page = (String, Vec<(String, String)>);

pub fn page(report: Report) -> Page {
    let figures = report.figures().map(|figure| (figure.name().into(), figure.svg().into()));
    (report.html(), figures.collect())
}

/// The names of rows, from a Python function.
pub fn names(name: &Py<PyAny>) -> impl Fn(usize) -> String {
    move |row| callback(|py| name.call1(py, (row,))?.extract(py))
}
