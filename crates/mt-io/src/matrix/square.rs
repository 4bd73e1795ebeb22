//! The cells of a square matrix that are tests.

use mt_core::Prob;

use super::MatrixCells;

/// Mirrored cells are the same test if they differ by less than this share, as single precision can.
const SAME: f64 = 1e-6;
/// One triangle of a directed matrix lies above the other in this many pairs with a chance of 1 in 30,000.
const ENOUGH_PAIRS: usize = 15;

/// A square matrix, whose rows and columns may be the same variables.
pub(super) struct Square {
    /// Row by row, as in the file.
    p: Vec<Option<Prob>>,
    size: usize,
    /// For each column, the row of the same variable.
    row_of: Vec<usize>,
    /// For each row, the column of the same variable.
    column_of: Vec<usize>,
}

impl Square {
    pub fn new(p: Vec<Option<Prob>>, row_of: Vec<usize>) -> Self {
        let mut column_of: Vec<usize> = (0..row_of.len()).collect();
        column_of.sort_unstable_by_key(|&column| row_of[column]);
        Self { p, size: row_of.len(), row_of, column_of }
    }

    /// The cell of two variables, numbered as the columns are.
    fn at(&self, i: usize, j: usize) -> Option<Prob> {
        self.p[self.row_of[i] * self.size + j]
    }

    /// The lower and the upper cell of each pair that has both.
    fn mirrored(&self) -> impl Iterator<Item = (Prob, Prob)> {
        let pairs = (0..self.size).flat_map(|i| (0..i).map(move |j| (i, j)));
        pairs.filter_map(|(i, j)| self.at(i, j).zip(self.at(j, i)))
    }

    /// Whether the triangles agree in values that vary, which no chance or filler explains.
    pub fn is_plainly_symmetric(&self) -> bool {
        let mut values = self.mirrored().map(|(lower, _)| lower);
        let varies = values.next().is_some_and(|first| values.any(|other| other != first));
        varies && self.is_symmetric()
    }

    fn is_symmetric(&self) -> bool {
        self.mirrored().all(|(lower, upper)| is_same(lower, upper))
    }

    fn has_constant_diagonal(&self) -> bool {
        (1..self.size).all(|i| self.at(i, i) == self.at(0, 0))
    }

    pub fn cells(&self) -> MatrixCells {
        let is_long = self.mirrored().count() >= ENOUGH_PAIRS;
        let is_filler = |side: fn((Prob, Prob)) -> Prob| {
            [Prob::ZERO, Prob::ONE]
                .iter()
                .any(|&filler| self.mirrored().all(|pair| side(pair) == filler))
        };
        // One pair may agree by chance.
        let is_telling = self.has_constant_diagonal() || self.mirrored().nth(1).is_some();
        if is_telling && self.is_symmetric() {
            MatrixCells::Pairs
        } else if !self.has_constant_diagonal() {
            MatrixCells::All
        } else if is_filler(|(_, upper)| upper) {
            MatrixCells::Lower
        } else if is_filler(|(lower, _)| lower) {
            MatrixCells::Upper
        } else if is_long && self.mirrored().all(|(lower, upper)| lower.ln() <= upper.ln()) {
            MatrixCells::Lower
        } else if is_long && self.mirrored().all(|(lower, upper)| upper.ln() <= lower.ln()) {
            MatrixCells::Upper
        } else {
            MatrixCells::OffDiagonal
        }
    }

    /// Whether a cell, by its place in the file, is a test.
    pub fn is_test(&self, cells: MatrixCells, row: usize, j: usize) -> bool {
        let i = self.column_of[row];
        match cells {
            MatrixCells::All => true,
            MatrixCells::OffDiagonal => i != j,
            MatrixCells::Lower => i > j,
            MatrixCells::Upper => i < j,
            // A pair's upper cell stands for it, unless only the lower has a value.
            MatrixCells::Pairs => {
                let (first, second) = (i.min(j), i.max(j));
                let only_lower =
                    self.at(first, second).is_none() && self.at(second, first).is_some();
                if only_lower { i > j } else { i < j }
            }
        }
    }
}

fn is_same(a: Prob, b: Prob) -> bool {
    a == b || (a.ln() - b.ln()).abs() <= SAME
}
