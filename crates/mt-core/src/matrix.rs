//! P-values that come as a matrix.

use std::fmt;

use crate::{Finding, Severity};

/// The two p-values of a pair may be computed apart, or kept in single precision.
const RELATIVE_ERROR: f64 = 1e-6;

/// The finding that a matrix holds one test for each pair of its variables.
///
/// Its diagonal compares each variable with itself, and often holds zeros. Its second triangle
/// would count each test twice. Neither is tested.
///
/// ```
/// let p = [[0.0, 0.2, 0.7], [0.2, 0.0, 0.01], [0.7, 0.01, 0.0]];
/// let symmetric = mt_core::Symmetric::of(3, 3, |row, column| p[row][column]).unwrap();
/// let tests: Vec<f64> = symmetric.cells().map(|(row, column)| p[row][column]).collect();
/// assert_eq!(tests, [0.2, 0.7, 0.01]);
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Symmetric {
    side: usize,
    /// Whether the p-values are below the diagonal only.
    is_lower: bool,
}

impl Symmetric {
    /// `Some` if a matrix is square and its triangles agree, or one of them is left empty.
    ///
    /// `cell(row, column)` is a value as it was given, or NaN if missing. Build the
    /// [`PValues`](crate::PValues) afterwards from [`cells`](Self::cells), so that zeros on the
    /// diagonal play no part.
    pub fn of(rows: usize, columns: usize, cell: impl Fn(usize, usize) -> f64) -> Option<Self> {
        // A single pair may agree by chance, unless the diagonal is constant too.
        let is_telling = || rows > 2 || (rows == 2 && agree(cell(0, 0), cell(1, 1)));
        if rows != columns || !is_telling() {
            return None;
        }
        let upper = Self { side: rows, is_lower: false };
        let lower = Self { side: rows, is_lower: true };
        let is_empty = |triangle: Self| triangle.cells().all(|(i, j)| cell(i, j).is_nan());
        match (is_empty(upper), is_empty(lower)) {
            (true, true) => None,
            (true, false) => Some(lower),
            (false, true) => Some(upper),
            (false, false) => {
                upper.cells().all(|(i, j)| agree(cell(i, j), cell(j, i))).then_some(upper)
            }
        }
    }

    /// The number of distinct pairs.
    pub fn pairs(self) -> usize {
        self.side * (self.side - 1) / 2
    }

    /// The row and column of the cell that holds each pair's p-value.
    pub fn cells(self) -> impl Iterator<Item = (usize, usize)> {
        let upper = (0..self.side).flat_map(move |i| (i + 1..self.side).map(move |j| (i, j)));
        upper.map(move |(i, j)| if self.is_lower { (j, i) } else { (i, j) })
    }
}

fn agree(a: f64, b: f64) -> bool {
    a == b || (a.is_nan() && b.is_nan()) || (a - b).abs() <= RELATIVE_ERROR * a.abs().min(b.abs())
}

impl Finding for Symmetric {
    fn name(&self) -> &'static str {
        "symmetric"
    }

    fn severity(&self) -> Severity {
        Severity::Choice
    }
}

impl fmt::Display for Symmetric {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "The matrix is symmetric, so each distinct pair is one test ({} in all), and its diagonal is not tested.",
            self.pairs()
        )
    }
}
