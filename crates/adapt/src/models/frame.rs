//! The rows that a working model is fitted to, and its regressions on them.

use std::sync::Arc;

use ndarray::{Array2, ArrayView2, s};

use super::features::Encoder;
use super::regression::Constant;
use super::{Features, Problem, Regression, Regressor};
use crate::hash::mix;
use crate::learners::Loss;
use crate::{RuleError, View};

/// About the most feature values held at once.
const MOST_VALUES: usize = 4_000_000;

/// Rows with equal binned covariates, which a model treats alike.
#[derive(Debug, Clone)]
pub(super) struct Cells(Option<Arc<[u32]>>);

impl Cells {
    /// The cells and a row of each. If they would be nearly as many as the rows, each row is its own.
    fn new(view: &View) -> (Self, Vec<u32>) {
        let (mut cells, mut members) = (vec![0; view.len()], vec![0]);
        for bins in (0..view.covariates()).map(|j| view.bins(j)) {
            let combinations = members.len() * bins.len();
            if combinations > view.len().max(1 << 17) {
                return (Self(None), (0..view.len() as u32).collect());
            }
            let mut numbers = vec![u32::MAX; combinations];
            members.clear();
            for (row, (cell, &code)) in cells.iter_mut().zip(bins.codes()).enumerate() {
                let number = &mut numbers[*cell as usize * bins.len() + usize::from(code)];
                if *number == u32::MAX {
                    *number = members.len() as u32;
                    members.push(row as u32);
                }
                *cell = *number;
            }
        }
        (Self(Some(cells.into())), members)
    }

    #[inline]
    pub fn of(&self, row: usize) -> usize {
        self.0.as_ref().map_or(row, |cells| cells[row] as usize)
    }
}

/// A row of the view in the sample.
#[derive(Debug, Clone, Copy)]
pub(super) struct Sampled {
    pub row: usize,
    /// How many rows it stands for.
    pub weight: f64,
    /// Its row of the regressions.
    pub slot: usize,
}

/// About `budget` of `rows` rows, each from a stretch of the view whose length is its weight.
///
/// A view is sorted by the masked values at the start, so short stretches first keep the promising
/// rows at every scale of sparsity, by a choice that rests on the view alone.
fn sample(rows: usize, budget: usize, seed: u64) -> Vec<Sampled> {
    let (n, budget) = (rows as f64, budget as f64);
    let whole = 0.6 * budget / (1.0 + (n / budget).max(1.0).ln());
    let floor = if n <= budget { 1.0 } else { 0.4 * budget / n };
    let (mut sampled, mut from) = (Vec::new(), 0);
    while from < rows {
        let rate = floor + whole / (from + 1) as f64;
        let length = (rate.recip().round() as usize).clamp(1, rows - from);
        let row = from + (mix(seed, from as u64) % length as u64) as usize;
        sampled.push(Sampled { row, weight: length as f64, slot: sampled.len() });
        from += length;
    }
    sampled
}

/// One parameter of a working model as a function of the covariates.
pub(super) struct Parameter {
    regressor: Box<dyn Regressor>,
    loss: Loss,
    range: (f64, f64),
    /// Its value in each slot of the frame.
    pub values: Vec<f64>,
    /// Its mean target at the last fit, as a model without covariates would have it.
    pub pooled: f64,
}

impl Parameter {
    pub fn new(frame: &Frame, loss: Loss, range: (f64, f64), start: f64) -> Self {
        let values = vec![start; frame.x.nrows()];
        Self { regressor: Box::new(Constant::default()), loss, range, values, pooled: start }
    }

    /// Lets a parameter that was constant so far follow the covariates.
    pub fn release(&mut self, frame: &Frame, regression: &Regression) {
        if frame.x.ncols() > 0 {
            self.regressor = (regression.make)();
        }
    }

    /// The M-step, given the target and weight of each sampled row.
    pub fn fit(
        &mut self,
        frame: &Frame,
        targets: impl Iterator<Item = (f64, f64)>,
    ) -> Result<(), RuleError> {
        let mut y = vec![self.pooled; self.values.len()];
        let mut weights = vec![1e-12; self.values.len()];
        let (mut variance, mut curvature) = (1e-12, 1e-12);
        for (sampled, (target, weight)) in frame.sample.iter().zip(targets) {
            let (slot, weight) = (sampled.slot, sampled.weight * weight);
            weights[slot] += weight;
            y[slot] += (target - y[slot]) * (weight / weights[slot]);
            let mean = self.values[slot];
            let (gradient, hessian) = match self.loss {
                Loss::Logistic => (mean - target, mean * (1.0 - mean)),
                _ => (1.0 - target / mean, 1.0),
            };
            variance += (weight * gradient).powi(2);
            curvature += weight * hessian;
        }
        if self.loss == Loss::Logistic {
            y.iter_mut().for_each(|y| *y = y.clamp(0.0, 1.0));
        }
        let problem = Problem {
            x: frame.x.view(),
            y: &y,
            weights: &weights,
            loss: self.loss,
            dispersion: variance / curvature,
            categorical: &frame.encoder.categorical,
        };
        self.pooled = problem.mean().clamp(self.range.0, self.range.1);
        self.regressor.fit(&problem)?;
        self.values = self.predict(frame.x.view())?;
        Ok(())
    }

    fn predict(&self, x: ArrayView2<f64>) -> Result<Vec<f64>, RuleError> {
        let means = self.regressor.predict(x)?;
        if means.len() != x.nrows() {
            return Err(
                format!("it gave {} predictions for {} rows", means.len(), x.nrows()).into()
            );
        }
        if means.iter().any(|mean| mean.is_nan()) {
            return Err("a prediction is NaN".into());
        }
        Ok(means.into_iter().map(|mean| mean.clamp(self.range.0, self.range.1)).collect())
    }
}

/// What stays fixed while a model follows one run.
pub(super) struct Frame {
    pub cells: Cells,
    pub sample: Vec<Sampled>,
    members: Vec<u32>,
    encoder: Encoder,
    /// The features of each slot.
    x: Array2<f64>,
    /// The slot of each cell, if every cell has one.
    slots: Option<Vec<usize>>,
    /// The features of some rows drawn at random.
    probe: Array2<f64>,
}

impl Frame {
    pub fn new(view: &View, regression: &Regression, features: Features) -> Self {
        let ((cells, members), encoder) = (Cells::new(view), Encoder::new(view, features));
        let width = encoder.width().max(1);
        let budget = match regression.merges && members.len() * width < MOST_VALUES / 4 {
            true => regression.rows,
            false => regression.rows.min((MOST_VALUES / width).max(4000)),
        };
        let mut sample = sample(view.len(), budget, view.seed());
        let (mut rows, mut slots) = (Vec::new(), vec![usize::MAX; members.len()]);
        for sampled in &mut sample {
            let slot = &mut slots[cells.of(sampled.row)];
            if *slot == usize::MAX || !regression.merges {
                *slot = rows.len();
                rows.push(sampled.row as u32);
            }
            sampled.slot = *slot;
        }
        let probes = (10 * MOST_VALUES / (width * view.covariates().max(1))).clamp(16, 500);
        let probe: Vec<u32> =
            (0..probes as u64).map(|i| (mix(!view.seed(), i) % view.len() as u64) as u32).collect();
        Self {
            x: encoder.encode(view, &rows),
            probe: encoder.encode(view, &probe),
            slots: (!slots.contains(&usize::MAX)).then_some(slots),
            cells,
            sample,
            members,
            encoder,
        }
    }

    /// The number of feature columns.
    pub fn width(&self) -> usize {
        self.x.ncols()
    }

    /// The parameters' values in each cell, cell by cell.
    pub fn tabulate(&self, view: &View, parameters: &[Parameter]) -> Result<Vec<f32>, RuleError> {
        let mut table = Vec::with_capacity(self.members.len() * parameters.len());
        if let Some(slots) = &self.slots {
            for &slot in slots {
                table.extend(parameters.iter().map(|parameter| parameter.values[slot] as f32));
            }
            return Ok(table);
        }
        for rows in self.members.chunks((MOST_VALUES / 8).div_ceil(self.width().max(1))) {
            let values = predict_all(parameters, &self.encoder.encode(view, rows))?;
            table.extend(values.iter().map(|&value| value as f32));
        }
        Ok(table)
    }

    /// For each covariate, the mean squared change in `signal`, a function of the parameters, when
    /// that covariate alone is taken from another row.
    pub fn importance(
        &self,
        parameters: &[Parameter],
        signal: impl Fn(&[f64]) -> f64,
    ) -> Option<Vec<f64>> {
        let signals = |x: &Array2<f64>| {
            let values = predict_all(parameters, x).ok()?;
            Some(values.chunks(parameters.len()).map(&signal).collect::<Vec<f64>>())
        };
        let (base, mut x) = (signals(&self.probe)?, self.probe.clone());
        let change = |columns: std::ops::Range<usize>| {
            let own = s![.., columns.clone()];
            x.slice_mut(own).assign(&self.probe.slice(s![..;-1, columns]));
            let swapped = signals(&x)?;
            x.slice_mut(own).assign(&self.probe.slice(own));
            Some(
                base.iter().zip(swapped).map(|(a, b)| (a - b).powi(2)).sum::<f64>()
                    / base.len() as f64,
            )
        };
        self.encoder.columns().map(change).collect()
    }
}

/// The parameters' values at each row of `x`, row by row.
fn predict_all(parameters: &[Parameter], x: &Array2<f64>) -> Result<Vec<f64>, RuleError> {
    let mut values = vec![0.0; x.nrows() * parameters.len()];
    for (k, parameter) in parameters.iter().enumerate() {
        let places = values[k..].iter_mut().step_by(parameters.len());
        places.zip(parameter.predict(x.view())?).for_each(|(place, value)| *place = value);
    }
    Ok(values)
}

#[cfg(test)]
mod tests {
    use super::sample;

    #[test]
    fn a_sample_stands_for_every_row_and_keeps_the_first() {
        for rows in [1, 999, 1000, 1001, 5000, 1_000_000] {
            let sampled = sample(rows, 1000, 7);
            assert_eq!(sampled.iter().map(|row| row.weight).sum::<f64>(), rows as f64);
            assert!((rows.min(700)..1300).contains(&sampled.len()), "{}", sampled.len());
            assert!(sampled.iter().enumerate().take(70).all(|(at, sampled)| sampled.row == at));
        }
    }
}
