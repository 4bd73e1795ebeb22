//! One parameter of a working model, and its M-step.

use std::collections::HashMap;

use ndarray::{Array2, ArrayView2, Axis};

use super::frame::Frame;
use super::regression::Constant;
use super::{Problem, Regression, Regressor};
use crate::RuleError;
use mt_core::hash::mix;
use mt_learn::Loss;

/// The range of a parameter that is a share. EM could never leave 0 or 1.
pub(super) const SHARE: (f64, f64) = (1e-7, 1.0 - 1e-4);

/// A hash of each row's features. Folds are cut from it, so the fit stays a function of the covariates.
fn cells(x: ArrayView2<f64>) -> Vec<u64> {
    x.rows().into_iter().map(|row| row.fold(0, |hash, x| mix(hash, x.to_bits()))).collect()
}

/// A parameter as a function of the covariates.
pub(super) struct Parameter {
    /// One, or one for each fold, fitted to the rows of the others.
    regressors: Vec<Box<dyn Regressor>>,
    /// The share of a prediction's distance from the mean that held-out rows bear out.
    trust: f64,
    loss: Loss,
    range: (f64, f64),
    /// Its value in each slot of the frame.
    pub values: Vec<f64>,
    /// Its mean target at the last fit, as a model without covariates would have it.
    pub pooled: f64,
}

impl Parameter {
    /// A constant.
    pub fn new(frame: &Frame, loss: Loss, range: (f64, f64), start: f64) -> Self {
        let regressors = vec![Box::new(Constant::default()) as _];
        Self {
            regressors,
            trust: 1.0,
            loss,
            range,
            values: vec![start; frame.x.nrows()],
            pooled: start,
        }
    }

    /// Lets a parameter that was constant so far follow the covariates.
    pub fn release(&mut self, frame: &Frame, regression: &Regression) {
        if frame.width() > 0 {
            self.regressors = (0..frame.folds).map(|_| (regression.make)()).collect();
        }
    }

    /// The M-step, given the target and weight of each sampled row.
    pub fn fit(
        &mut self,
        frame: &Frame,
        targets: impl Iterator<Item = (f64, f64)>,
    ) -> Result<(), RuleError> {
        const TRACE: f64 = 1e-12;
        let mut y = vec![TRACE * self.pooled; self.values.len()];
        let mut weights = vec![TRACE; self.values.len()];
        let [mut variance, mut observed, mut curvature] = [TRACE; 3];
        for (sampled, (target, own_weight)) in frame.sample.iter().zip(targets) {
            let (slot, weight) = (sampled.slot, sampled.weight * own_weight);
            weights[slot] += weight;
            y[slot] += weight * target;
            let mean = self.values[slot];
            let (gradient, hessian) = match self.loss {
                Loss::Logistic => (mean - target, mean * (1.0 - mean)),
                Loss::Gamma => (1.0 - target / mean, 1.0),
                _ => (mean - target, 1.0),
            };
            variance += (weight * gradient).powi(2);
            observed += weight * own_weight * gradient * gradient;
            curvature += weight * hessian;
        }
        let top = if self.loss == Loss::Logistic { 1.0 } else { f64::INFINITY };
        y.iter_mut().zip(&weights).for_each(|(y, weight)| *y = (*y / weight).min(top));
        let problem = Problem {
            x: frame.x.view(),
            y: &y,
            weights: &weights,
            loss: self.loss,
            dispersion: variance / curvature,
            observed: observed / curvature,
            categorical: frame.categorical(),
        };
        self.pooled = problem.mean().clamp(self.range.0, self.range.1);
        if let [only] = &mut self.regressors[..] {
            only.fit(&problem)?;
            self.values = self.predict(problem.x)?;
            return Ok(());
        }
        self.cross_fit(&problem)
    }

    fn cross_fit(&mut self, problem: &Problem) -> Result<(), RuleError> {
        // A large cell, such as that of the missing values, has no stand-in and is never held out.
        let (cells, count) = (cells(problem.x), self.regressors.len());
        let mut sizes = HashMap::new();
        cells.iter().for_each(|cell| *sizes.entry(cell).or_insert(0) += 1);
        let fold = |cell| (sizes[cell] <= 20.max(cells.len() / 50)).then_some(cell % count as u64);
        let folds: Vec<Option<u64>> = cells.iter().map(fold).collect();
        for (fold, regressor) in self.regressors.iter_mut().enumerate() {
            let rows: Vec<usize> =
                (0..folds.len()).filter(|&row| folds[row] != Some(fold as u64)).collect();
            let pick = |values: &[f64]| rows.iter().map(|&row| values[row]).collect::<Vec<f64>>();
            let (x, y) = (problem.x.select(Axis(0), &rows), pick(problem.y));
            let weights = pick(problem.weights);
            let categorical = problem.categorical;
            regressor.fit(&Problem {
                x: x.view(),
                y: &y,
                weights: &weights,
                categorical,
                ..*problem
            })?;
        }
        self.trust = 1.0;
        let means = self.predict(problem.x)?;
        let (mut agreement, mut spread) = (0.0, f64::MIN_POSITIVE);
        for ((mean, y), weight) in means.iter().zip(problem.y).zip(problem.weights) {
            agreement += weight * (mean - self.pooled) * (y - self.pooled);
            spread += weight * (mean - self.pooled).powi(2);
        }
        self.trust = (agreement / spread).clamp(0.0, 1.0);
        self.values = means.into_iter().map(|mean| self.trusted(mean)).collect();
        Ok(())
    }

    fn trusted(&self, mean: f64) -> f64 {
        self.pooled + self.trust * (mean.clamp(self.range.0, self.range.1) - self.pooled)
    }

    /// The value at each row of `x`, from the regressor that has not seen such a row.
    pub fn predict(&self, x: ArrayView2<f64>) -> Result<Vec<f64>, RuleError> {
        if self.regressors.len() == 1 {
            return self.predict_by(0, x);
        }
        let (cells, count, mut values) = (cells(x), self.regressors.len(), vec![0.0; x.nrows()]);
        for fold in 0..count {
            let rows: Vec<usize> =
                (0..x.nrows()).filter(|&row| cells[row] % count as u64 == fold as u64).collect();
            if !rows.is_empty() {
                let own: Array2<f64> = x.select(Axis(0), &rows);
                rows.iter()
                    .zip(self.predict_by(fold, own.view())?)
                    .for_each(|(&row, value)| values[row] = value);
            }
        }
        Ok(values)
    }

    /// The value at each row of `x` by one regressor.
    pub fn predict_by(&self, fold: usize, x: ArrayView2<f64>) -> Result<Vec<f64>, RuleError> {
        let means = self.regressors[fold].predict(x)?;
        if means.len() != x.nrows() {
            return Err(
                format!("it gave {} predictions for {} rows", means.len(), x.nrows()).into()
            );
        }
        if means.iter().any(|mean| mean.is_nan()) {
            return Err("a prediction is NaN".into());
        }
        Ok(means.into_iter().map(|mean| self.trusted(mean)).collect())
    }
}
