//! Whole AdaPT runs, and their results.

use std::collections::BTreeMap;

use adapt::models::{Estimates, Null};
use adapt::{Adapt, Fit, PValues};
use mt_report::Study;
use numpy::{IntoPyArray, PyArray1, ToPyArray};
use pi0::diagnose::Shape;
use pyo3::prelude::*;

use crate::inputs::{Blocks, Column, Floats, covariates, optional, side_information};
use crate::learner::Learner;
use crate::notes::{findings, texts};
use crate::page::{Page, names, page};
use crate::work::{Refusal, Signals, released, value_error};

type Array<'py> = Bound<'py, PyArray1<f64>>;

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Settings {
    mask: Option<String>,
    seed: u64,
    allow_revealing_covariates: bool,
    assume_independent: bool,
}

impl Settings {
    pub fn parse(&self) -> PyResult<Adapt> {
        let mut settings = Adapt::new().seed(self.seed);
        if let Some(mask) = &self.mask {
            settings = settings.mask(mask.parse().map_err(value_error)?);
        }
        let settings = settings.allow_revealing_covariates(self.allow_revealing_covariates);
        Ok(settings.assume_independent(self.assume_independent))
    }
}

#[pyfunction]
pub fn run_adapt(
    py: Python,
    p: Floats,
    x: Vec<Column>,
    blocks: Option<Blocks>,
    settings: Settings,
    learner: Learner,
) -> PyResult<AdaptFit> {
    let (p, x) = (p.as_slice()?, side_information(&x, &blocks)?);
    let (settings, mut signals) = (learner.apply(settings.parse()?)?, Signals::new());
    if let Learner::Name(_) = learner {
        let watch = |_| {
            signals.check();
            Ok::<_, Refusal>(())
        };
        return released(py, || {
            Ok(AdaptFit(settings.run_watching(&PValues::new(p)?, &x, watch)?))
        });
    }
    let mut rule = learner.rule()?;
    released(py, || Ok(AdaptFit(settings.run_with(&PValues::new(p)?, &x, &mut rule)?)))
}

/// The fit and the p-values. The null is `|theta| <= half_width`, or one-sided if there is none.
#[pyfunction]
pub fn run_adapt_z<'py>(
    z: Floats<'py>,
    se: Option<Floats>,
    half_width: Option<f64>,
    x: Vec<Column>,
    blocks: Option<Blocks>,
    settings: Settings,
) -> PyResult<(AdaptFit, Array<'py>)> {
    let null = match half_width {
        None => Null::OneSided,
        Some(0.0) => Null::Point,
        Some(half_width) => Null::Interval(half_width),
    };
    let plain = Estimates::new(z.as_slice()?, null);
    let estimates = optional(&se)?.map_or(plain, |se| plain.standard_errors(se));
    let (x, settings) = (side_information(&x, &blocks)?, settings.parse()?);
    let (fit, p) = released(z.py(), || {
        Ok((settings.run_estimates(estimates, &x)?, estimates.p_values()?.values().into_owned()))
    })?;
    Ok((AdaptFit(fit), p.into_pyarray(z.py())))
}

#[pyclass(frozen, module = "fdrkit._native")]
pub struct AdaptFit(pub Fit);

#[pymethods]
impl AdaptFit {
    fn qvalues<'py>(&self, py: Python<'py>) -> Array<'py> {
        self.0.q_values().to_pyarray(py)
    }

    fn lfdr<'py>(&self, py: Python<'py>) -> PyResult<Array<'py>> {
        Ok(released(py, || Ok(self.0.lfdr()))?.into_pyarray(py))
    }

    fn non_null_share<'py>(&self, py: Python<'py>) -> PyResult<Array<'py>> {
        Ok(released(py, || Ok(self.0.non_null_share()))?.into_pyarray(py))
    }

    fn thresholds<'py>(&self, py: Python<'py>, alpha: f64) -> PyResult<Array<'py>> {
        let alpha = mt_core::check_level(alpha).map_err(value_error)?;
        Ok(released(py, || Ok(self.0.thresholds(alpha)))?.into_pyarray(py))
    }

    fn mask(&self) -> String {
        self.0.mask().to_string()
    }

    fn warnings(&self) -> Vec<String> {
        self.0.warnings()
    }

    fn dependence(&self) -> Vec<String> {
        texts(self.0.dependence())
    }

    fn assumes_independence(&self) -> bool {
        self.0.assumes_independence()
    }

    fn choices(&self) -> Vec<String> {
        self.0.choices()
    }

    fn findings(&self) -> BTreeMap<&'static str, String> {
        findings(&self.0)
    }

    fn importance(&self) -> Vec<(String, f64)> {
        self.0.importance().to_vec()
    }

    fn page(
        &self,
        p: Floats,
        x: Vec<Column>,
        alpha: f64,
        name: Py<PyAny>,
        details: Vec<(String, String)>,
    ) -> PyResult<Page> {
        let (py, p, x) = (p.py(), p.as_slice()?, covariates(&x)?);
        released(py, || {
            let p = PValues::new(p)?;
            let report = Study::new(&p, alpha).covariates(&x).names(&names(&name)).adapt(&self.0);
            Ok(page(report.shape(&Shape::of(&p)).details(details)))
        })
    }
}
