use std::fmt;

use linfa::DatasetBase;
use mt_learn::{Loss, Weighted, weighted};
use ndarray::ArrayView2;

use super::Features;
use crate::RuleError;

/// The defaults for a user's regressor, which may be slow and is fitted once for each fold,
/// parameter and EM step. Four folds leave each copy three quarters of the rows.
const ROWS: usize = 20_000;
const EM_STEPS: usize = 2;
const FOLDS: usize = 4;
/// Limits that keep a mistyped setting from emptying the sample or multiplying the time.
const LEAST_ROWS: usize = 100;
const MOST_FOLDS: usize = 100;

/// One M-step: estimate the mean of `y` from `x`.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Problem<'a> {
    /// The [`Features`] of each row. They are the same in every problem that one regressor is given.
    pub x: ArrayView2<'a, f64>,
    /// The targets.
    pub y: &'a [f64],
    /// Positive weights.
    pub weights: &'a [f64],
    /// [`Loss::Logistic`] for probabilities, [`Loss::Gamma`] for positive targets, or else
    /// [`Loss::Squared`]. Each estimates the mean, so a regressor may ignore this.
    pub loss: Loss,
    /// The variance of the loss's gradient over its curvature. Posterior means vary less than the
    /// draws they stand for, so this is often well below 1, and tuning should allow for it.
    pub dispersion: f64,
    /// The columns of `x` that hold level codes, under [`Features::Codes`].
    pub categorical: &'a [usize],
    /// The dispersion if no rows had been left out: the share of the information that is observed.
    pub(super) observed: f64,
}

/// Anything that estimates a conditional mean from weighted rows.
///
/// A working model makes one for each of its parameters and fits it many times, so it may start
/// from its last solution. One that cannot take weights should [`resample`](mt_learn::resample).
pub trait Regressor: Send {
    /// Fits the problem.
    ///
    /// # Errors
    /// Any. The run reports it and goes on with the default model.
    fn fit(&mut self, problem: &Problem) -> Result<(), RuleError>;

    /// The fitted mean at each row of `x`. A mean outside the targets' range is clipped.
    ///
    /// # Errors
    /// Any, as for [`fit`](Self::fit).
    fn predict(&self, x: ArrayView2<f64>) -> Result<Vec<f64>, RuleError>;
}

/// How a working model's parameters depend on the covariates: a [`Regressor`] and what it is given.
pub struct Regression {
    pub(super) name: String,
    pub(super) make: Box<dyn Fn() -> Box<dyn Regressor> + Send>,
    pub(super) features: Features,
    pub(super) em_steps: usize,
    pub(super) rows: usize,
    pub(super) folds: usize,
    /// Whether rows with equal features may be merged into their total weight and mean target.
    pub(super) merges: bool,
}

impl Regression {
    /// Your own regressor. `make` gives a fresh one, and `name` appears in messages. It is given
    /// [`Features::Ranks`] and at most 20,000 rows, in 4 folds, with 2 EM steps in a refit.
    pub fn new<R: Regressor + 'static>(
        name: impl Into<String>,
        make: impl Fn() -> R + Send + 'static,
    ) -> Self {
        Self {
            name: name.into(),
            make: Box::new(move || Box::new(make())),
            features: Features::Ranks,
            em_steps: EM_STEPS,
            rows: ROWS,
            folds: FOLDS,
            merges: false,
        }
    }

    /// Sets how the covariates become columns.
    #[must_use]
    pub fn features(self, features: Features) -> Self {
        Self { features, ..self }
    }

    /// Sets the EM steps in a refit, at least 1. The first fit takes twice as many.
    #[must_use]
    pub fn em_steps(self, em_steps: usize) -> Self {
        Self { em_steps: em_steps.max(1), ..self }
    }

    /// Sets the folds for cross-fitting, from 1, which turns it off, to 100.
    ///
    /// Each row is then predicted by a regressor that has not seen it, and predictions are shrunk as far
    /// as those rows call for, so a regressor that overfits loses little. Covariates with only a few
    /// values are fitted in one piece.
    #[must_use]
    pub fn folds(self, folds: usize) -> Self {
        Self { folds: folds.clamp(1, MOST_FOLDS), ..self }
    }

    /// Sets about the most rows to fit to, at least 100. Beyond that, the rows with the smallest
    /// masked values are kept, with a weighted sample of the rest.
    #[must_use]
    pub fn max_rows(self, rows: usize) -> Self {
        Self { rows: rows.max(LEAST_ROWS), ..self }
    }
}

impl fmt::Debug for Regression {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Regression");
        fields.field("name", &self.name).field("features", &self.features).finish_non_exhaustive()
    }
}

/// The model that a regressor holds once it has been fitted.
pub(super) fn fitted<M>(model: &Option<M>) -> Result<&M, RuleError> {
    Ok(model.as_ref().ok_or("it has not been fitted")?)
}

/// The weighted mean, whatever the features.
#[derive(Default)]
pub(super) struct Constant(f64);

impl Regressor for Constant {
    fn fit(&mut self, problem: &Problem) -> Result<(), RuleError> {
        self.0 = problem.mean();
        Ok(())
    }

    fn predict(&self, x: ArrayView2<f64>) -> Result<Vec<f64>, RuleError> {
        Ok(vec![self.0; x.nrows()])
    }
}

impl<'a> Problem<'a> {
    /// The problem as the [learners](crate::learners) take it.
    pub fn dataset(&self) -> DatasetBase<ArrayView2<'a, f64>, Weighted> {
        weighted(self.x, self.y.to_vec(), self.weights.to_vec())
    }

    /// The weighted mean of the targets.
    pub(super) fn mean(&self) -> f64 {
        self.y.iter().zip(self.weights).map(|(y, w)| y * w).sum::<f64>() / self.total()
    }

    /// The sum of the weights.
    pub(super) fn total(&self) -> f64 {
        self.weights.iter().sum()
    }
}
