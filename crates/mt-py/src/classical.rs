//! The calls that need no result class: adjustments, local fdr, diagnostics and isotonic regression.

use isotonic::Isotonic;
use mt_core::PValues;
use mt_report::Study;
use numpy::{IntoPyArray, PyArray1};
use pi0::diagnose::{CovariateCheck, Shape};
use pi0::{Null, Options, Procedure};
use pyo3::prelude::*;

use crate::inputs::{Column, Floats, covariates, optional};
use crate::notes::{notes_on, texts};
use crate::page::{Page, page};
use crate::work::released;

/// A value for each row, and the notes on them.
type Noted<'py> = (Bound<'py, PyArray1<f64>>, Vec<String>);

#[pyfunction]
pub fn adjust<'py>(
    py: Python<'py>,
    p: Floats,
    method: &str,
    total: Option<u64>,
    weights: Option<Floats>,
) -> PyResult<Noted<'py>> {
    let (p, options) = (p.as_slice()?, Options { total, weights: optional(&weights)? });
    let (q, notes) = released(py, || {
        let adjustment = method.parse::<Procedure>()?.adjust_with(&PValues::new(p)?, options)?;
        let notes = [adjustment.q.warnings(), texts(adjustment.notes)].concat();
        Ok((adjustment.q.into_vec(), notes))
    })?;
    Ok((q.into_pyarray(py), notes))
}

#[pyfunction]
pub fn local_fdr<'py>(
    py: Python<'py>,
    p: Floats,
    z: Option<Floats>,
    null: &str,
) -> PyResult<Noted<'py>> {
    let (p, z) = (p.as_slice()?, optional(&z)?);
    let (values, notes) = released(py, || {
        let p = PValues::new(p)?;
        let lfdr = null.parse::<Null>()?.local_fdr(&p, z)?;
        Ok((lfdr.values, notes_on(&p, lfdr.notes)))
    })?;
    Ok((values.into_pyarray(py), notes))
}

#[pyfunction]
pub fn fit_isotonic<'py>(
    py: Python<'py>,
    y: Floats,
    x: Option<Floats>,
    weights: Option<Floats>,
    increasing: bool,
    bounds: (f64, f64),
) -> PyResult<Bound<'py, PyArray1<f64>>> {
    let (y, x, weights) = (y.as_slice()?, optional(&x)?, optional(&weights)?);
    let direction = if increasing { Isotonic::increasing() } else { Isotonic::decreasing() };
    let isotonic = direction.bounds(bounds.0, bounds.1);
    let fitted = released(py, || match x {
        None => Ok(isotonic.fit(y, weights)?),
        Some(x) => {
            let curve = isotonic.fit_xy(x, y, weights)?;
            Ok(x.iter().map(|&x| curve.predict(x)).collect())
        }
    })?;
    Ok(fitted.into_pyarray(py))
}

/// The shape's name, its findings, each covariate's name and verdict, and the notes on the input.
type Diagnosis = (&'static str, Vec<String>, Vec<(String, String)>, Vec<String>);

#[pyfunction]
pub fn diagnose(py: Python, p: Floats, x: Vec<Column>) -> PyResult<Diagnosis> {
    let (p, x) = (p.as_slice()?, covariates(&x)?);
    released(py, || {
        let p = PValues::new(p)?;
        let checks = CovariateCheck::of_each(x.columns(), &p)?;
        let verdicts = x.columns().iter().zip(checks).map(|(column, check)| {
            (column.name.clone(), format!("{}; {}", check.information, check.independence))
        });
        let shape = Shape::of(&p);
        let findings =
            shape.findings.iter().map(|finding| format!("{finding}; {}", finding.consequence()));
        Ok((shape.name(), findings.collect(), verdicts.collect(), texts(p.zeros())))
    })
}

#[pyfunction]
pub fn diagnose_page(py: Python, p: Floats, x: Vec<Column>, alpha: f64) -> PyResult<Page> {
    let (p, x) = (p.as_slice()?, covariates(&x)?);
    released(py, || {
        let p = PValues::new(p)?;
        Ok(page(Study::new(&p, alpha).covariates(&x).diagnose(&Shape::of(&p))))
    })
}
