//! What is left once every row is revealed and nothing is secret.

use mt_core::{Ledger, parallel};

use super::estimate::Step;
use super::mask::MaskShape;
use super::overwhelming::Overwhelming;

#[derive(Debug, Clone)]
pub(crate) struct Unsealed {
    pub mask: MaskShape,
    /// The number of input rows.
    pub rows: usize,
    /// The p-value of each row of the view, and its input row unless those are the same.
    pub p: Vec<f32>,
    pub source: Option<Vec<u32>>,
    /// The rows that started hidden, the last to be revealed first.
    pub queue: Vec<u32>,
    /// The values that stood in for their p-values. Empty if nothing was redrawn.
    pub drawn: Vec<f32>,
    pub ledger: Ledger<Step>,
    pub path: Vec<Step>,
    pub overwhelming: Overwhelming,
}

impl Unsealed {
    #[inline]
    pub fn input_row(&self, row: usize) -> usize {
        self.source.as_ref().map_or(row, |source| source[row] as usize)
    }

    /// For each input row, the least level at which AdaPT or BH's share rejects it.
    pub fn q_values(&self) -> Vec<f64> {
        let mut q = self.ones_where_tested();
        for (row, by_adapt) in self.ledger.q_values() {
            q[self.input_row(row)] = by_adapt;
        }
        for (row, by_bh) in self.overwhelming.q_values() {
            q[row] = q[row].min(by_bh);
        }
        q
    }

    fn ones_where_tested(&self) -> Vec<f64> {
        let Some(source) = &self.source else {
            return parallel::map(&self.p, |p| if p.is_nan() { f64::NAN } else { 1.0 });
        };
        let mut q = vec![f64::NAN; self.rows];
        source.iter().for_each(|&row| q[row as usize] = 1.0);
        q
    }
}
