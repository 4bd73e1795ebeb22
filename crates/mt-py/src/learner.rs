//! Python's learners as update rules.

use adapt::models::{Problem, Regression, Regressor, TwoGroups};
use adapt::{Adapt, Kind, Observed, Ranking, Rule, RuleError, View};
use ndarray::ArrayView2;
use numpy::{IntoPyArray, PyArray1, PyArray2, PyArrayMethods, ToPyArray};
use pyo3::prelude::*;

use crate::inputs::Floats;
use crate::work::{Signals, callback, value_error};

/// What `learner=` may be, once the Python half has adapted it.
#[derive(FromPyObject)]
pub enum Learner {
    Name(String),
    /// A name, and a function that fits `(x, y, weights)` and returns a function of `x`.
    Estimator(String, Py<PyAny>),
    /// A function from a [`MaskedView`] to scores.
    Function(Py<PyAny>),
}

impl Learner {
    /// Lets a built-in learner bring its own mask.
    pub fn apply(&self, settings: Adapt) -> PyResult<Adapt> {
        let Self::Name(name) = self else { return Ok(settings) };
        Ok(settings.learner(name.parse().map_err(value_error)?))
    }

    pub fn rule(self) -> PyResult<Interruptible> {
        let rule: Box<dyn Rule + Send> = match self {
            Self::Name(name) => name.parse::<adapt::Learner>().map_err(value_error)?.rule(),
            Self::Estimator(name, fit) => {
                let make = move || Estimator {
                    fit: Python::attach(|py| fit.clone_ref(py)),
                    predict: None,
                };
                Box::new(TwoGroups::new(Regression::new(name, make)))
            }
            Self::Function(score) => Box::new(move |view: &View| {
                callback(|py| floats(score.bind(py).call1((MaskedView::new(py, view)?,))?))
            }),
        };
        Ok(Interruptible { rule, signals: Signals::new() })
    }
}

fn floats(array: Bound<PyAny>) -> PyResult<Vec<f64>> {
    Ok(array.extract::<Floats>()?.as_slice()?.to_vec())
}

/// A rule that looks for Ctrl-C between its updates.
pub struct Interruptible {
    rule: Box<dyn Rule + Send>,
    signals: Signals,
}

impl Rule for Interruptible {
    fn update(&mut self, view: &View) -> Result<Ranking, RuleError> {
        self.signals.check();
        self.rule.update(view)
    }

    fn batch(&self, view: &View) -> usize {
        self.rule.batch(view)
    }

    fn name(&self) -> String {
        self.rule.name()
    }

    fn holds_out(&self) -> bool {
        self.rule.holds_out()
    }

    fn choices(&self) -> Vec<String> {
        self.rule.choices()
    }

    fn importance(&self) -> Option<Vec<f64>> {
        self.rule.importance()
    }
}

struct Estimator {
    fit: Py<PyAny>,
    predict: Option<Py<PyAny>>,
}

impl Regressor for Estimator {
    fn fit(&mut self, problem: &Problem) -> Result<(), RuleError> {
        let Problem { x, y, weights, .. } = problem;
        let fit = |py: Python| {
            self.fit.call1(py, (matrix(py, *x)?, y.to_pyarray(py), weights.to_pyarray(py)))
        };
        self.predict = Some(callback(fit));
        Ok(())
    }

    fn predict(&self, x: ArrayView2<f64>) -> Result<Vec<f64>, RuleError> {
        let predict = self.predict.as_ref().ok_or("it was asked to predict before any fit")?;
        Ok(callback(|py| floats(predict.bind(py).call1((matrix(py, x)?,))?)))
    }
}

/// Goes through a flat array, so that NumPy's crate need not share this one's version of `ndarray`.
fn matrix<'py>(py: Python<'py>, x: ArrayView2<f64>) -> PyResult<Bound<'py, PyArray2<f64>>> {
    PyArray1::from_iter(py, x.iter().copied()).reshape([x.nrows(), x.ncols()])
}

/// Row numbers drawn in proportion to their weights, for estimators that take none.
#[pyfunction]
pub fn resample<'py>(weights: Floats<'py>) -> PyResult<Bound<'py, PyArray1<usize>>> {
    Ok(adapt::learners::resample(weights.as_slice()?).into_pyarray(weights.py()))
}

/// Everything that a learner may know at one step.
///
/// Its rows are the tested hypotheses in an order of their own, which carries nothing about the
/// input's order and stays the same throughout a run.
#[pyclass(frozen, get_all, name = "View", module = "fdrkit")]
pub struct MaskedView {
    /// The covariates, a row for each test: numbers or level codes, NaN if missing.
    x: Py<PyArray2<f64>>,
    /// The name of each column of `x`. Constant covariates are left out.
    names: Vec<String>,
    /// Whether each column of `x` holds level codes.
    categorical: Vec<bool>,
    /// Each row's p-value, NaN while it is hidden.
    p: Py<PyArray1<f64>>,
    /// The numbers of the rows that are still hidden.
    hidden: Py<PyArray1<i64>>,
    /// The folded p-value of each of the `hidden` rows.
    masked: Py<PyArray1<f64>>,
    /// How many hidden p-values are small: the discoveries if the run stopped now.
    red: usize,
    /// How many hidden p-values are large.
    blue: usize,
    /// The estimated false discovery proportion, `(1 + blue) / (zeta * max(red, 1))`.
    fdp: f64,
    /// The estimate that the run stops by. It is at least `fdp`, and allows for shared noise.
    guarded_fdp: f64,
    /// The length of the blue interval over that of the red one.
    zeta: f64,
    /// The red interval is `[0, red_limit]`.
    red_limit: f64,
    /// The ends of the blue interval.
    blue_interval: (f64, f64),
}

impl MaskedView {
    pub fn new(py: Python, view: &View) -> PyResult<Self> {
        let (columns, mask) = (0..view.covariates(), view.mask());
        let values: Vec<f64> = columns.clone().flat_map(|j| view.values(j)).collect();
        let x =
            ArrayView2::from_shape((columns.len(), view.len()), &values).map_err(value_error)?;
        let p = (0..view.len()).map(|row| match view.observed(row) {
            Observed::Hidden { .. } => f64::NAN,
            Observed::Revealed { p } => p,
        });
        Ok(Self {
            x: matrix(py, x.t())?.unbind(),
            names: columns.clone().map(|j| view.name(j).into()).collect(),
            categorical: columns.map(|j| view.kind(j) == Kind::Categorical).collect(),
            p: PyArray1::from_iter(py, p).unbind(),
            hidden: PyArray1::from_iter(py, view.hidden().iter().map(|&row| row.into())).unbind(),
            masked: view.masked().into_pyarray(py).unbind(),
            red: view.red(),
            blue: view.blue(),
            fdp: view.fdp(),
            guarded_fdp: view.guarded_fdp(),
            zeta: mask.zeta(),
            red_limit: mask.red_limit(),
            blue_interval: mask.blue_interval(),
        })
    }
}

#[pymethods]
impl MaskedView {
    fn __repr__(&self) -> String {
        format!(
            "View(red={}, blue={}, fdp={:.4}, names={:?})",
            self.red, self.blue, self.fdp, self.names
        )
    }
}
