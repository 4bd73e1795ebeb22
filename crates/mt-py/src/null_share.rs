//! Estimates of pi0, and the beta-uniform mixture.

use mt_core::{PValues, Prob};
use mt_report::Study;
use numpy::{IntoPyArray, PyArray1};
use pi0::{Bum, Comparison, Estimate, Estimator, Method, Sample};
use pyo3::prelude::*;

use crate::inputs::Floats;
use crate::notes::{notes_on, texts};
use crate::page::{Page, page};
use crate::work::released;

/// An estimate's method, value, limits and details.
type Fields = (String, f64, Option<f64>, f64, Vec<(String, f64)>);

fn fields(estimate: &Estimate) -> Fields {
    let Estimate { method, pi0, lower, upper, details, .. } = estimate;
    (method.clone(), *pi0, *lower, *upper, details.clone())
}

/// The estimates, the notes on them, and the reasons why they disagree.
#[pyfunction]
pub fn estimate_pi0(
    py: Python,
    p: Floats,
    method: Option<&str>,
    confidence: f64,
) -> PyResult<(Vec<Fields>, Vec<String>, Vec<String>)> {
    let p = p.as_slice()?;
    released(py, || {
        let p = PValues::new(p)?;
        let sample = Sample::new(&p)?.at(confidence.try_into()?);
        if let Some(method) = method {
            let estimate = method.parse::<Method>()?.estimate_from(&sample)?;
            return Ok((vec![fields(&estimate)], notes_on(&p, estimate.notes), Vec::new()));
        }
        let all = Comparison::of(&sample)?;
        Ok((
            all.estimates().iter().map(fields).collect(),
            notes_on(&p, all.notes()),
            texts(all.reasons()),
        ))
    })
}

#[pyfunction]
pub fn pi0_page(py: Python, p: Floats, confidence: f64) -> PyResult<Page> {
    let p = p.as_slice()?;
    released(py, || {
        let p = PValues::new(p)?;
        let comparison = Comparison::of(&Sample::new(&p)?.at(confidence.try_into()?))?;
        let report = Study::new(&p, 1.0 - confidence).pi0(&comparison);
        Ok(page(report.details([("confidence level", confidence.to_string())])))
    })
}

#[pyclass(frozen, module = "fdrkit._native")]
pub struct BumFit {
    fit: pi0::BumFit,
    #[pyo3(get)]
    notes: Vec<String>,
}

impl BumFit {
    /// `value` of each p-value, and NaN where it is missing.
    fn map<'py>(
        &self,
        p: Floats<'py>,
        value: fn(&pi0::BumFit, Prob) -> f64,
    ) -> PyResult<Bound<'py, PyArray1<f64>>> {
        let (py, p) = (p.py(), p.as_slice()?);
        let value = |p: Option<Prob>| p.map_or(f64::NAN, |p| value(&self.fit, p));
        let values: Vec<f64> = released(py, || Ok(PValues::exact(p)?.iter().map(value).collect()))?;
        Ok(values.into_pyarray(py))
    }
}

#[pymethods]
impl BumFit {
    #[new]
    fn new(py: Python, p: Floats, em: bool) -> PyResult<Self> {
        let (p, bum) = (p.as_slice()?, if em { Bum::Em } else { Bum::QuasiNewton });
        released(py, || {
            let p = PValues::new(p)?;
            p.check_complete()?;
            Ok(Self { fit: bum.fit(&p)?, notes: texts(p.zeros()) })
        })
    }

    /// pi0, the weight, the shape and the log-likelihood.
    fn parameters(&self) -> (f64, f64, f64, f64) {
        (self.fit.pi0(), self.fit.weight(), self.fit.shape(), self.fit.log_likelihood())
    }

    fn standard_errors(&self) -> Option<[(&'static str, f64); 3]> {
        self.fit
            .standard_errors()
            .map(|of| [("pi0", of.pi0), ("weight", of.weight), ("shape", of.shape)])
    }

    fn boundary(&self) -> Option<String> {
        self.fit.boundary().map(|boundary| format!("{boundary:?}").to_lowercase())
    }

    fn interval(&self, py: Python, level: f64) -> PyResult<(f64, f64)> {
        released(py, || Ok(self.fit.interval(level)))
    }

    fn cutoff(&self, alpha: f64) -> f64 {
        self.fit.cutoff(alpha)
    }

    fn density<'py>(&self, p: Floats<'py>) -> PyResult<Bound<'py, PyArray1<f64>>> {
        self.map(p, |fit, p| fit.density(p.value()))
    }

    fn cdf<'py>(&self, p: Floats<'py>) -> PyResult<Bound<'py, PyArray1<f64>>> {
        self.map(p, |fit, p| fit.cdf(p.value()))
    }

    fn lfdr<'py>(&self, p: Floats<'py>) -> PyResult<Bound<'py, PyArray1<f64>>> {
        self.map(p, pi0::BumFit::lfdr)
    }
}
