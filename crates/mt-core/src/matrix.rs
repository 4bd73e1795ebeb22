//! The cells of a square matrix that are tests.

use std::fmt;

use crate::Prob;

/// Mirrored cells are the same test if they differ by less than this share, as single precision can.
const SAME: f64 = 1e-6;
/// One triangle of a directed matrix lies above the other in this many pairs with a chance of 1 in 30,000.
const ENOUGH_PAIRS: usize = 15;

/// The cells of a matrix that are tests.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum MatrixCells {
    /// Every cell.
    All,
    /// The matrix is square and not symmetric, and its diagonal holds one value throughout.
    OffDiagonal,
    /// The matrix is symmetric, or each pair has a value in one of its two cells.
    Pairs,
    /// The lower triangle. The upper holds zeros, or larger values throughout, as adjusted ones are.
    Lower,
    /// The upper triangle, likewise.
    Upper,
}

impl MatrixCells {
    /// A name for programs to match.
    pub fn name(self) -> &'static str {
        match self {
            Self::All => "all",
            Self::OffDiagonal => "off-diagonal",
            Self::Pairs => "pairs",
            Self::Lower => "lower",
            Self::Upper => "upper",
        }
    }
}

impl fmt::Display for MatrixCells {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::All => "every cell",
            Self::OffDiagonal => "every cell off the diagonal",
            Self::Pairs => "each distinct pair",
            Self::Lower => "the lower triangle",
            Self::Upper => "the upper triangle",
        })
    }
}

/// A square matrix, whose rows and columns may be the same variables.
///
/// Its diagonal then compares each variable with itself, and often holds zeros, and a second
/// triangle would count each test twice. Build the [`PValues`](crate::PValues) from the tests alone.
///
/// ```
/// use mt_core::{MatrixCells, Prob, Square};
///
/// let p = [0.0, 0.2, 0.7, 0.2, 0.0, 0.01, 0.7, 0.01, 0.0];
/// let square = Square::new(p.map(Prob::new).into(), vec![0, 1, 2]);
/// let cells = square.cells();
/// assert_eq!(cells, MatrixCells::Pairs);
/// assert!(square.is_test(cells, 0, 1) && !square.is_test(cells, 1, 0));
/// ```
#[derive(Debug, Clone)]
pub struct Square {
    /// Row by row.
    p: Vec<Option<Prob>>,
    size: usize,
    /// For each column, the row of the same variable.
    row_of: Vec<usize>,
    /// For each row, the column of the same variable.
    column_of: Vec<usize>,
}

impl Square {
    /// From the cells row by row, and for each column the row of the same variable.
    ///
    /// # Panics
    /// Unless `row_of` is a permutation, and there is a cell for each of its rows and columns.
    pub fn new(p: Vec<Option<Prob>>, row_of: Vec<usize>) -> Self {
        assert_eq!(p.len(), row_of.len().pow(2), "the matrix is not square");
        let mut column_of: Vec<usize> = (0..row_of.len()).collect();
        column_of.sort_unstable_by_key(|&column| row_of[column]);
        let rows = column_of.iter().map(|&column| row_of[column]);
        assert!(rows.eq(0..row_of.len()), "the rows are not a permutation");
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

    /// The cells that are tests.
    pub fn cells(&self) -> MatrixCells {
        if self.size < 2 {
            return MatrixCells::All;
        }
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

    /// The row and column of the other cell of the same two variables.
    pub fn mirror(&self, row: usize, column: usize) -> (usize, usize) {
        (self.row_of[column], self.column_of[row])
    }

    /// Whether the cell in a row and in column `j` is one of the [`cells`](Self::cells).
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
