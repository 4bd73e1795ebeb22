use ndarray::{Array1, Array2, ArrayView1, ArrayView2, aview1};

use crate::data::Data;
use crate::estimator::{linfa_fit, linfa_predict};
use crate::iterate::Design;
use crate::linalg::dot;
use crate::newton::Newton;
use crate::standardised::Standardised;
use crate::{Error, Loss, Stop};

/// A generalised linear model with an intercept, fitted by Newton's method, which for a canonical
/// link is iteratively reweighted least squares.
///
/// It minimises `sum w loss + ridge |beta|^2 / 2`, with `beta` on the scale of standardised columns.
#[derive(Debug, Clone)]
#[must_use]
pub struct Glm {
    loss: Loss,
    ridge: f64,
    max_iterations: usize,
}

impl Glm {
    /// An unpenalised model.
    pub fn new(loss: Loss) -> Self {
        Self { loss, ridge: 0.0, max_iterations: 50 }
    }

    /// Sets the ridge penalty. The intercept is not penalised.
    pub fn ridge(self, ridge: f64) -> Self {
        Self { ridge, ..self }
    }

    /// Sets the limit on Newton steps (50).
    pub fn max_iterations(self, max_iterations: usize) -> Self {
        Self { max_iterations, ..self }
    }

    fn train(&self, data: &Data, start: Option<LinearModel>) -> Result<LinearModel, Error> {
        Error::unless_non_negative("the ridge penalty", self.ridge)?;
        data.check_targets(self.loss)?;
        let design = Standardised::new(data)?;
        let start = start.map(|model| model.standardised(self.loss, &design)).transpose()?;
        let mut penalty = Array2::eye(design.width()) * self.ridge;
        penalty[[0, 0]] = 0.0;
        let mut newton = Newton::new(&design, data, self.loss, start);
        let mut stop = Stop::IterationLimit;
        for _ in 0..self.max_iterations {
            if let Some(reason) = newton.step(&penalty)?.stop {
                stop = reason;
                break;
            }
        }
        Ok(LinearModel::new(self.loss, &design, &newton.point.beta, self.ridge, stop))
    }
}

linfa_fit!(Glm => LinearModel);
linfa_predict!(LinearModel);

/// A fitted [`Glm`] or [`ElasticNet`](super::ElasticNet).
#[derive(Debug, Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct LinearModel {
    loss: Loss,
    intercept: f64,
    coefficients: Array1<f64>,
    importance: Vec<f64>,
    penalty: f64,
    stop: Stop,
}

impl LinearModel {
    /// The model whose coefficients on the columns of `design` are `beta`.
    pub(crate) fn new(
        loss: Loss,
        design: &Standardised,
        beta: &[f64],
        penalty: f64,
        stop: Stop,
    ) -> Self {
        let slopes: Vec<f64> = beta[1..].iter().zip(&design.scales).map(|(b, s)| b * s).collect();
        Self {
            loss,
            intercept: beta[0] - dot(&slopes, &design.centres),
            coefficients: slopes.into(),
            importance: beta[1..].iter().map(|b| b * b).collect(),
            penalty,
            stop,
        }
    }

    /// The coefficients on the columns of `design`, as the start of a fit with `loss`.
    pub(crate) fn standardised(
        &self,
        loss: Loss,
        design: &Standardised,
    ) -> Result<Vec<f64>, Error> {
        if self.loss != loss || self.columns() != design.centres.len() {
            return Err(Error::Start);
        }
        let intercept = self.intercept + self.coefficients.dot(&aview1(&design.centres));
        let slopes = self.coefficients.iter().zip(&design.scales);
        let slopes = slopes.map(|(b, &scale)| if scale > 0.0 { b / scale } else { 0.0 });
        Ok(std::iter::once(intercept).chain(slopes).collect())
    }

    /// The linear predictor where every column is zero.
    pub fn intercept(&self) -> f64 {
        self.intercept
    }

    /// One coefficient per column, on the column's own scale. A constant column gets zero.
    pub fn coefficients(&self) -> ArrayView1<'_, f64> {
        self.coefficients.view()
    }

    /// The variance of each column's contribution to the linear predictor.
    pub fn importance(&self) -> &[f64] {
        &self.importance
    }

    /// The penalty that was given or chosen.
    pub fn penalty(&self) -> f64 {
        self.penalty
    }

    /// Why the fit stopped.
    pub fn stop(&self) -> Stop {
        self.stop
    }

    /// The linear predictor at each row of `x`: the link of the mean that `predict` gives.
    ///
    /// # Panics
    /// If `x` has another number of columns than the model.
    pub fn linear_predictor(&self, x: ArrayView2<f64>) -> Array1<f64> {
        x.dot(&self.coefficients) + self.intercept
    }

    fn columns(&self) -> usize {
        self.coefficients.len()
    }

    fn means(&self, x: ArrayView2<f64>) -> Array1<f64> {
        self.linear_predictor(x).mapv_into(|eta| self.loss.mean(eta))
    }
}
