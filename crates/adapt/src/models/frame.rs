//! The rows that a working model is fitted to, and its values on all the others.

use std::sync::Arc;

use ndarray::{Array2, s};
use rayon::prelude::*;

use super::Regression;
use super::features::Encoder;
use super::parameter::Parameter;
use crate::{Kind, RuleError, View};
use mt_core::hash::mix;

/// About the most feature values held at once.
const MOST_VALUES: usize = 4_000_000;

/// Rows with equal binned covariates, which a model treats alike.
#[derive(Debug, Clone)]
pub(super) struct Cells {
    /// The cell of each row, unless every row is its own.
    numbers: Option<Arc<[u32]>>,
    /// A row of each cell.
    members: Arc<[u32]>,
}

impl Cells {
    /// If the cells could be about as many as the rows, each row is its own.
    fn new(view: &View) -> Self {
        let (mut cells, mut members) = (vec![0; view.len()], vec![0]);
        for bins in view.usable().iter().map(|&j| view.bins(j)) {
            let combinations = members.len() * bins.len();
            if combinations > view.len().max(1 << 17) {
                return Self { numbers: None, members: (0..view.len() as u32).collect() };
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
        Self { numbers: Some(cells.into()), members: members.into() }
    }

    #[inline]
    pub fn of(&self, row: usize) -> usize {
        self.numbers.as_ref().map_or(row, |numbers| numbers[row] as usize)
    }

    /// Lowers each row's threshold to a `limit` that is the same throughout its cell.
    pub fn lower(&self, thresholds: &mut [f32], limit: impl Fn(usize) -> f32 + Sync) {
        let limits: Vec<f32> =
            self.members.par_iter().with_min_len(256).map(|&row| limit(row as usize)).collect();
        for (row, threshold) in thresholds.iter_mut().enumerate() {
            *threshold = threshold.min(limits[self.of(row)]);
        }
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
    // Keeping `whole` rows, and later ones at the rate `whole / row`, takes three fifths of the budget.
    let whole = (0..3).fold(budget, |whole, _| 0.6 * budget / (1.0 + (n / whole).max(1.0).ln()));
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

/// What stays fixed while a model follows one run.
pub(super) struct Frame {
    pub cells: Cells,
    pub sample: Vec<Sampled>,
    encoder: Encoder,
    /// The features of each slot.
    pub x: Array2<f64>,
    /// The folds for cross-fitting, or 1.
    pub folds: usize,
    /// The slot of each cell, if every cell has one.
    slots: Option<Vec<usize>>,
    /// The features of some rows drawn at random.
    probe: Array2<f64>,
}

impl Frame {
    pub fn new(view: &View, regression: &Regression) -> Self {
        let (cells, encoder) = (Cells::new(view), Encoder::new(view, regression.features));
        let members = &cells.members;
        let width = encoder.width().max(1);
        let budget = match regression.merges && members.len() * width < MOST_VALUES / 4 {
            true => regression.rows,
            false => regression.rows.min((MOST_VALUES / width).max(4000)),
        };
        let mut sample = sample(view.len(), budget, view.seed());
        sample.retain(|sampled| view.trains_on(sampled.row));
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
        // Holding out a cell means something only if it has close neighbours.
        let is_fine = |&j: &usize| view.kind(j) == Kind::Numeric && view.bins(j).len() >= 50;
        let has_neighbours =
            view.usable().iter().any(is_fine) || members.len() > rows.len().max(500) / 10;
        Self {
            folds: if has_neighbours { regression.folds } else { 1 },
            x: encoder.encode(view, &rows),
            probe: encoder.encode(view, &probe),
            slots: (!slots.contains(&usize::MAX)).then_some(slots),
            cells,
            sample,
            encoder,
        }
    }

    /// The number of feature columns.
    pub fn width(&self) -> usize {
        self.x.ncols()
    }

    /// The feature columns that hold level codes.
    pub fn categorical(&self) -> &[usize] {
        &self.encoder.categorical
    }

    /// The parameters' values in each cell, cell by cell.
    pub fn tabulate(&self, view: &View, parameters: &[Parameter]) -> Result<Vec<f32>, RuleError> {
        let mut table = Vec::with_capacity(self.cells.members.len() * parameters.len());
        if let Some(slots) = &self.slots {
            for &slot in slots {
                table.extend(parameters.iter().map(|parameter| parameter.values[slot] as f32));
            }
            return Ok(table);
        }
        for rows in self.cells.members.chunks((MOST_VALUES / 8).div_ceil(self.width().max(1))) {
            let x = self.encoder.encode(view, rows);
            let values = interleave(parameters, |parameter| parameter.predict(x.view()))?;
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
            let values =
                interleave(parameters, |parameter| parameter.predict_by(0, x.view())).ok()?;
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

/// The parameters' predictions, row by row.
fn interleave(
    parameters: &[Parameter],
    predict: impl Fn(&Parameter) -> Result<Vec<f64>, RuleError>,
) -> Result<Vec<f64>, RuleError> {
    let columns = parameters.iter().map(predict).collect::<Result<Vec<_>, _>>()?;
    Ok((0..columns[0].len())
        .flat_map(|row| columns.iter().map(move |column| column[row]))
        .collect())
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
            assert!(sampled.iter().enumerate().take(50).all(|(at, sampled)| sampled.row == at));
        }
    }
}
