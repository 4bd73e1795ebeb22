//! Permutation importance: how much each covariate moves a fitted model.

use std::ops::Range;

use mt_core::hash::mix;
use ndarray::{Array2, s};

use super::frame::{Frame, MOST_VALUES};
use super::parameter::{Parameter, interleave};
use crate::View;

/// The most rows to average over, which give a share to about a tenth of itself.
const MOST_ROWS: usize = 500;
/// Each covariate costs a prediction at every row. With many, the rows are cut so that all the
/// predictions read this many feature values, about the work of one refit,
const MOST_WORK: usize = 10 * MOST_VALUES;
/// but never below this many, which still tell a used covariate from an unused one.
const LEAST_ROWS: usize = 16;

/// The features of some rows drawn at random, on which importance is measured.
pub(super) struct Probe {
    x: Array2<f64>,
    /// The columns of each covariate.
    columns: Vec<Range<usize>>,
}

impl Probe {
    pub fn new(view: &View, frame: &Frame) -> Self {
        let work_per_row = frame.width().max(1) * view.covariates().max(1);
        let count = (MOST_WORK / work_per_row).clamp(LEAST_ROWS, MOST_ROWS);
        let row = |i: usize| (mix(!view.seed(), i as u64) % view.len() as u64) as u32;
        let rows: Vec<u32> = (0..count).map(row).collect();
        Self { x: frame.encoder.encode(view, &rows), columns: frame.encoder.columns().collect() }
    }

    /// For each covariate, the mean squared change in `signal`, a function of the parameters, when
    /// that covariate alone is taken from another row.
    pub fn importance(
        &self,
        parameters: &[Parameter],
        signal: impl Fn(&[f64]) -> f64,
    ) -> Option<Vec<f64>> {
        // One fold predicts throughout, or any change of a row would move it to another's noise.
        let signals = |x: &Array2<f64>| {
            let values = interleave(parameters, |parameter| parameter.predict_by(0, x.view()));
            Some(values.ok()?.chunks(parameters.len()).map(&signal).collect::<Vec<f64>>())
        };
        let unchanged = signals(&self.x)?;
        let mut x = self.x.clone();
        let change = |columns: &Range<usize>| {
            let own = s![.., columns.clone()];
            let reversed = s![..;-1, columns.clone()];
            x.slice_mut(own).assign(&self.x.slice(reversed));
            let swapped = signals(&x)?;
            x.slice_mut(own).assign(&self.x.slice(own));
            let squares: f64 = unchanged.iter().zip(swapped).map(|(a, b)| (a - b).powi(2)).sum();
            Some(squares / unchanged.len() as f64)
        };
        self.columns.iter().map(change).collect()
    }
}
