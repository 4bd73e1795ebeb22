//! Rows that share their binned covariates, so that a model is evaluated once for all of them.

use std::sync::Arc;

use rayon::prelude::*;

use crate::View;

/// A table of this many combinations of bins is cheap however few the rows. Two numeric covariates fit.
const CHEAP_COMBINATIONS: usize = 1 << 17;
/// The fewest cells worth a task of their own.
pub(super) const GRAIN: usize = 256;

/// Rows with equal binned covariates, which a model treats alike.
#[derive(Debug, Clone)]
pub(super) struct Cells {
    /// The cell of each row, unless every row is its own.
    numbers: Option<Arc<[u32]>>,
    /// A row of each cell.
    pub members: Arc<[u32]>,
}

impl Cells {
    /// If the cells could be about as many as the rows, each row is its own.
    pub fn new(view: &View) -> Self {
        let mut cells = vec![0; view.len()];
        let mut members = vec![0];
        // Each covariate in turn splits the cells so far.
        for bins in view.usable().iter().map(|&j| view.bins(j)) {
            let combinations = members.len() * bins.len();
            if combinations > view.len().max(CHEAP_COMBINATIONS) {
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
            self.members.par_iter().with_min_len(GRAIN).map(|&row| limit(row as usize)).collect();
        for (row, threshold) in thresholds.iter_mut().enumerate() {
            *threshold = threshold.min(limits[self.of(row)]);
        }
    }
}
