//! STAR and BONuS.

use std::collections::BTreeMap;

use bonus::{Bonus, Covariance, Selection};
use mt_core::PValues;
use mt_report::Study;
use ndarray::{ArrayView2, Axis};
use numpy::{PyArray1, PyReadonlyArray2, PyUntypedArrayMethods, ToPyArray};
use pyo3::prelude::*;
use star::{Boxed, Convex, Graph, Heredity, Hierarchy, Score, Star};

use crate::inputs::{Column, Floats, covariates};
use crate::notes::findings;
use crate::page::{Page, names, page};
use crate::work::{released, value_error};

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct StarSettings {
    model: bool,
    p_star: Option<f64>,
    seed: u64,
    allow_revealing_coordinates: bool,
    assume_independent: bool,
}

impl StarSettings {
    fn star(&self) -> Star {
        let star = Star::new()
            .score(if self.model { Score::ModelAssisted } else { Score::ModelFree })
            .seed(self.seed)
            .allow_revealing_coordinates(self.allow_revealing_coordinates)
            .assume_independent(self.assume_independent);
        self.p_star.map_or(star, |p_star| star.p_star(p_star))
    }
}

#[pyclass(frozen, module = "fdrkit._native")]
pub struct StarFit {
    fit: star::Fit,
    hierarchy: Option<Hierarchy>,
}

#[pymethods]
impl StarFit {
    #[staticmethod]
    fn region(p: Floats, x: Vec<Column>, convex: bool, settings: StarSettings) -> PyResult<Self> {
        let (py, p, x) = (p.py(), p.as_slice()?, covariates(&x)?);
        released(py, || {
            let (star, p) = (settings.star(), PValues::new(p)?);
            let fit = if convex {
                star.run(&p, &Convex::new(x)?)
            } else {
                star.run(&p, &Boxed::new(x)?)
            }?;
            Ok(Self { fit, hierarchy: None })
        })
    }

    #[staticmethod]
    fn graph(
        p: Floats,
        ids: Vec<String>,
        edges: Vec<(String, String)>,
        heredity: Option<&str>,
        settings: StarSettings,
    ) -> PyResult<Self> {
        let (py, p) = (p.py(), p.as_slice()?);
        released(py, || {
            let heredity: Heredity = heredity.map(str::parse).transpose()?.unwrap_or_default();
            let hierarchy = Hierarchy::new(Graph::from_ids(ids, edges)?, heredity)?;
            Ok(Self {
                fit: settings.star().run(&PValues::new(p)?, &hierarchy)?,
                hierarchy: Some(hierarchy),
            })
        })
    }

    fn qvalues<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<f64>> {
        self.fit.q_values().to_pyarray(py)
    }

    fn shape(&self) -> &str {
        self.fit.shape()
    }

    fn p_star(&self) -> f64 {
        self.fit.p_star()
    }

    fn choices(&self) -> Vec<String> {
        self.fit.choices()
    }

    fn warnings(&self) -> Vec<String> {
        self.fit.warnings()
    }

    fn findings(&self) -> BTreeMap<&'static str, String> {
        findings(&self.fit)
    }

    fn page(&self, p: Floats, x: Vec<Column>, alpha: f64, name: Py<PyAny>) -> PyResult<Page> {
        let (py, p, x) = (p.py(), p.as_slice()?, covariates(&x)?);
        let graph = self.hierarchy.as_ref().map(Hierarchy::graph);
        released(py, || {
            Ok(page(
                Study::new(&PValues::new(p)?, alpha)
                    .covariates(&x)
                    .names(&names(&name))
                    .star(&self.fit, graph),
            ))
        })
    }
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct BonusSettings {
    estimate: String,
    rank: Option<usize>,
    synthetic: Option<usize>,
    seed: u64,
    allow_null_mismatch: bool,
    assume_independent: bool,
}

impl BonusSettings {
    fn bonus(&self) -> Result<Bonus, mt_core::UnknownName> {
        let mut bonus = Bonus::new()
            .estimate(self.estimate.parse()?)
            .seed(self.seed)
            .allow_null_mismatch(self.allow_null_mismatch)
            .assume_independent(self.assume_independent);
        if let Some(rows) = self.synthetic {
            bonus = bonus.synthetic(rows);
        }
        if let Some(rank) = self.rank {
            bonus = bonus.rank(rank);
        }
        Ok(bonus)
    }
}

/// The names of the statistics, and the labels of a covariance, each empty if it has none.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Labels {
    statistics: Vec<String>,
    rows: Vec<String>,
    columns: Vec<String>,
}

impl Labels {
    fn covariance(&self, matrix: ArrayView2<f64>) -> Result<Covariance, bonus::Error> {
        let found = Selection::new(matrix.dim(), &self.rows, &self.columns, &self.statistics)?;
        let matrix = matrix.select(Axis(0), &found.rows).select(Axis(1), &found.columns);
        Covariance::named(matrix.view(), &self.statistics)
    }
}

/// Borrows a matrix in C order.
fn matrix<'a>(array: &'a PyReadonlyArray2<f64>) -> PyResult<ArrayView2<'a, f64>> {
    ArrayView2::from_shape((array.shape()[0], array.shape()[1]), array.as_slice()?)
        .map_err(value_error)
}

#[pyclass(frozen, module = "fdrkit._native")]
pub struct BonusFit(bonus::Fit);

#[pymethods]
impl BonusFit {
    #[new]
    fn new(
        z: PyReadonlyArray2<f64>,
        covariance: Option<PyReadonlyArray2<f64>>,
        labels: Labels,
        settings: BonusSettings,
    ) -> PyResult<Self> {
        let (py, z, covariance) =
            (z.py(), matrix(&z)?, covariance.as_ref().map(matrix).transpose()?);
        released(py, || {
            let mut bonus = settings.bonus()?;
            if let Some(covariance) = covariance {
                bonus = bonus.covariance(labels.covariance(covariance)?);
            }
            Ok(Self(bonus.run(z)?))
        })
    }

    fn qvalues<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<f64>> {
        self.0.q_values().to_pyarray(py)
    }

    fn chi_square<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<f64>> {
        self.p_values().values().to_pyarray(py)
    }

    fn weights(&self) -> Vec<Vec<f64>> {
        self.0.directions().iter().map(|direction| direction.weights.clone()).collect()
    }

    fn strengths(&self) -> Vec<f64> {
        self.0.directions().iter().map(|direction| direction.strength).collect()
    }

    fn rounding(&self) -> Vec<Option<f64>> {
        self.0.rounding().to_vec()
    }

    fn learner(&self) -> &str {
        self.0.learner()
    }

    fn synthetic(&self) -> usize {
        self.0.synthetic()
    }

    fn choices(&self) -> Vec<String> {
        self.0.choices()
    }

    fn warnings(&self) -> Vec<String> {
        self.0.warnings()
    }

    fn findings(&self) -> BTreeMap<&'static str, String> {
        findings(&self.0)
    }

    fn page(&self, py: Python, z: Vec<Column>, alpha: f64, name: Py<PyAny>) -> PyResult<Page> {
        let z = covariates(&z)?;
        released(py, || {
            Ok(page(
                Study::new(&self.p_values(), alpha)
                    .covariates(&z)
                    .names(&names(&name))
                    .bonus(&self.0),
            ))
        })
    }
}

impl BonusFit {
    fn p_values(&self) -> PValues<'static> {
        self.0.chi_square().expect("the null is normal")
    }
}
