//! One parameter of a working model, and its M-step.

use std::collections::HashMap;

use mt_core::hash::mix;
use mt_learn::Loss;
use ndarray::{ArrayView2, Axis};

use super::frame::{Frame, MOST_VALUES};
use super::regression::Constant;
use super::{Problem, Regression, Regressor};
use crate::{RuleError, View};

/// Every slot starts with this weight on the pooled value, so that none is ever empty.
const PSEUDO_WEIGHT: f64 = 1e-12;
/// A cell with more rows than this, and more than one in [`LARGE_CELL_DIVISOR`] of all, is never
/// held out: like that of the missing values, it has no neighbour to stand in for it.
const LARGE_CELL: usize = 20;
const LARGE_CELL_DIVISOR: usize = 50;
/// Feature values encoded at once for a prediction, a small part of the memory of a frame.
const BLOCK_VALUES: usize = MOST_VALUES / 8;

/// How a parameter is regressed, and the values that it is kept between.
#[derive(Debug, Clone, Copy)]
pub(super) struct Family {
    pub loss: Loss,
    pub least: f64,
    pub most: f64,
}

impl Family {
    /// A probability, which EM could never move from 0 or 1. The lower limit is one signal in ten
    /// million tests, and the upper keeps some chance that a row is null.
    pub const SHARE: Self = Self { loss: Loss::Logistic, least: 1e-7, most: 1.0 - 1e-4 };

    pub fn clamp(self, value: f64) -> f64 {
        value.clamp(self.least, self.most)
    }
}

/// What the E-step gives one sampled row for the regression of one parameter.
#[derive(Debug, Clone, Copy)]
pub(super) struct Response {
    pub y: f64,
    /// Its weight, apart from that of the sample.
    pub weight: f64,
}

impl Response {
    pub fn unweighted(y: f64) -> Self {
        Self { y, weight: 1.0 }
    }
}

/// A parameter as a function of the covariates.
pub(super) struct Parameter {
    /// One, or one for each fold, fitted to the rows of the others.
    regressors: Vec<Box<dyn Regressor>>,
    /// The calibration slope: the share of a prediction's distance from the mean that held-out
    /// rows bear out.
    slope: f64,
    family: Family,
    /// Its value in each slot of the frame.
    pub values: Vec<f64>,
    /// Its mean target at the last fit, as a model without covariates would have it.
    pub pooled: f64,
}

impl Parameter {
    /// A constant.
    pub fn new(frame: &Frame, family: Family, start: f64) -> Self {
        Self {
            regressors: vec![Box::new(Constant::default())],
            slope: 1.0,
            family,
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

    /// The M-step, given the response of each sampled row.
    pub fn fit(
        &mut self,
        frame: &Frame,
        responses: impl Iterator<Item = Response>,
    ) -> Result<(), RuleError> {
        let loss = self.family.loss;
        let mut y = vec![PSEUDO_WEIGHT * self.pooled; self.values.len()];
        let mut weights = vec![PSEUDO_WEIGHT; self.values.len()];
        // The variance of the score in the sample, what it would be over all rows, and the information.
        let mut sample_variance = PSEUDO_WEIGHT;
        let mut full_variance = PSEUDO_WEIGHT;
        let mut information = PSEUDO_WEIGHT;
        for (sampled, response) in frame.sample.iter().zip(responses) {
            let weight = sampled.weight * response.weight;
            weights[sampled.slot] += weight;
            y[sampled.slot] += weight * response.y;
            let mean = self.values[sampled.slot];
            let (score, row_information) = match loss {
                Loss::Logistic => (response.y - mean, mean * (1.0 - mean)),
                Loss::Gamma => (response.y / mean - 1.0, 1.0),
                _ => (response.y - mean, 1.0),
            };
            sample_variance += (weight * score).powi(2);
            full_variance += weight * response.weight * score * score;
            information += weight * row_information;
        }
        // Rounding could lift a mean of probabilities above 1.
        let most = if loss == Loss::Logistic { 1.0 } else { f64::INFINITY };
        y.iter_mut().zip(&weights).for_each(|(y, weight)| *y = (*y / weight).min(most));
        let problem = Problem {
            x: frame.x.view(),
            y: &y,
            weights: &weights,
            loss,
            dispersion: sample_variance / information,
            observed: full_variance / information,
            categorical: &frame.encoder.categorical,
        };
        self.pooled = self.family.clamp(problem.mean());
        if let [only] = &mut self.regressors[..] {
            only.fit(&problem)?;
            self.values = self.predict(problem.x)?;
            return Ok(());
        }
        self.cross_fit(&problem)?;
        self.calibrate(&problem)
    }

    /// Fits each regressor to the rows outside its fold.
    fn cross_fit(&mut self, problem: &Problem) -> Result<(), RuleError> {
        let cells = cell_hashes(problem.x);
        let mut sizes = HashMap::new();
        cells.iter().for_each(|cell| *sizes.entry(cell).or_insert(0) += 1);
        let large = LARGE_CELL.max(cells.len() / LARGE_CELL_DIVISOR);
        let held_out_of = |cell: &u64| (sizes[cell] <= large).then_some(self.fold(*cell));
        let folds: Vec<Option<usize>> = cells.iter().map(held_out_of).collect();
        for (fold, regressor) in self.regressors.iter_mut().enumerate() {
            let rows: Vec<usize> =
                (0..folds.len()).filter(|&row| folds[row] != Some(fold)).collect();
            let pick = |values: &[f64]| rows.iter().map(|&row| values[row]).collect::<Vec<f64>>();
            let x = problem.x.select(Axis(0), &rows);
            regressor.fit(&Problem {
                x: x.view(),
                y: &pick(problem.y),
                weights: &pick(problem.weights),
                categorical: problem.categorical,
                ..*problem
            })?;
        }
        Ok(())
    }

    /// Regresses the targets on the held-out predictions, and shrinks those by the slope.
    fn calibrate(&mut self, problem: &Problem) -> Result<(), RuleError> {
        self.slope = 1.0;
        let means = self.predict(problem.x)?;
        let mut covariance = 0.0;
        let mut variance = f64::MIN_POSITIVE;
        for ((mean, y), weight) in means.iter().zip(problem.y).zip(problem.weights) {
            covariance += weight * (mean - self.pooled) * (y - self.pooled);
            variance += weight * (mean - self.pooled).powi(2);
        }
        self.slope = (covariance / variance).clamp(0.0, 1.0);
        self.values = means.into_iter().map(|mean| self.calibrated(mean)).collect();
        Ok(())
    }

    fn calibrated(&self, mean: f64) -> f64 {
        self.pooled + self.slope * (self.family.clamp(mean) - self.pooled)
    }

    fn fold(&self, cell_hash: u64) -> usize {
        (cell_hash % self.regressors.len() as u64) as usize
    }

    /// The value at each row of `x`, from the regressor that has not seen such a row.
    fn predict(&self, x: ArrayView2<f64>) -> Result<Vec<f64>, RuleError> {
        if self.regressors.len() == 1 {
            return self.predict_by(0, x);
        }
        let cells = cell_hashes(x);
        let mut values = vec![0.0; x.nrows()];
        for fold in 0..self.regressors.len() {
            let rows: Vec<usize> =
                (0..x.nrows()).filter(|&row| self.fold(cells[row]) == fold).collect();
            if !rows.is_empty() {
                let own = self.predict_by(fold, x.select(Axis(0), &rows).view())?;
                rows.iter().zip(own).for_each(|(&row, value)| values[row] = value);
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
        Ok(means.into_iter().map(|mean| self.calibrated(mean)).collect())
    }
}

/// A hash of each row's features. Folds are cut from it, so the fit stays a function of the covariates.
fn cell_hashes(x: ArrayView2<f64>) -> Vec<u64> {
    x.rows().into_iter().map(|row| row.fold(0, |hash, x| mix(hash, x.to_bits()))).collect()
}

/// The parameters' values in each cell of the frame, cell by cell.
pub(super) fn tabulate(
    view: &View,
    frame: &Frame,
    parameters: &[Parameter],
) -> Result<Vec<f32>, RuleError> {
    let members = &frame.cells.members;
    let mut table = Vec::with_capacity(members.len() * parameters.len());
    if let Some(slots) = &frame.cell_slots {
        for &slot in slots {
            table.extend(parameters.iter().map(|parameter| parameter.values[slot] as f32));
        }
        return Ok(table);
    }
    for rows in members.chunks(BLOCK_VALUES.div_ceil(frame.width().max(1))) {
        let x = frame.encoder.encode(view, rows);
        let values = interleave(parameters, |parameter| parameter.predict(x.view()))?;
        table.extend(values.iter().map(|&value| value as f32));
    }
    Ok(table)
}

/// The parameters' predictions, row by row.
pub(super) fn interleave(
    parameters: &[Parameter],
    predict: impl Fn(&Parameter) -> Result<Vec<f64>, RuleError>,
) -> Result<Vec<f64>, RuleError> {
    let columns = parameters.iter().map(predict).collect::<Result<Vec<_>, _>>()?;
    let row = |row: usize| columns.iter().map(move |column| column[row]);
    Ok((0..columns[0].len()).flat_map(row).collect())
}
