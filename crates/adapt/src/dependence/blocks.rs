//! Deals the user's blocks into folds.

use std::sync::Arc;

use super::Dependence;
use crate::{Column, Error};

/// The number of folds. Each model then sees four fifths of the rows, and costs a fit.
const FOLDS: usize = 5;

/// Sets of rows that the user says may be correlated.
#[derive(Debug, Clone)]
pub(crate) struct Blocks {
    name: String,
    /// The number of blocks with a tested row.
    count: usize,
}

impl Blocks {
    /// The blocks, and the fold of each row. They are dealt in the order of their labels, so that
    /// every fold spans the whole of a genome.
    pub fn new(column: &Column, p: &[f64]) -> Result<(Self, Arc<[u8]>), Error> {
        let unlabelled = column.levels.len();
        let block = |code: f64| if code.is_nan() { unlabelled } else { code as usize };
        let mut is_tested = vec![false; unlabelled + 1];
        for (&code, p) in column.values.iter().zip(p) {
            is_tested[block(code)] |= !p.is_nan();
        }
        let (mut fold_of, mut count) = (vec![0; is_tested.len()], 0);
        for (fold, _) in fold_of.iter_mut().zip(is_tested).filter(|block| block.1) {
            *fold = (count % FOLDS) as u8;
            count += 1;
        }
        let name = column.name.clone();
        if count < 2 {
            return Err(Error::OneBlock { name });
        }
        let folds = column.values.iter().map(|&code| fold_of[block(code)]).collect();
        Ok((Self { name, count }, folds))
    }

    pub fn finding(&self) -> Dependence {
        Dependence::Blocks { column: self.name.clone(), blocks: self.count }
    }
}
