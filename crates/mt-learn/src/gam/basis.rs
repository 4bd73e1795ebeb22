//! The terms of a GAM: their basis functions and penalties.

use linfa_linalg::eigh::EigValsh;
use ndarray::linalg::kron;
use ndarray::{Array2, ArrayView1, s};

use crate::Error;
use crate::data::Data;

/// The most coefficients in a term. Each step takes time in proportion to the cube of their number.
const MOST_COEFFICIENTS: usize = 2500;
/// A smaller eigenvalue of a roughness penalty is rounding error: lines have no roughness.
const LEAST_EIGENVALUE: f64 = 1e-13;

/// One additive term of a [`Gam`](super::Gam). A missing value (NaN) contributes a constant of its own.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Term {
    /// A P-spline (Eilers and Marx 1996): cubic B-splines on even knots over the column's range,
    /// with one penalty, on second differences. It is constant beyond that range.
    Smooth {
        /// The column.
        column: usize,
        /// The number of B-splines, at least 4.
        size: usize,
    },
    /// The tensor product of two P-splines, with one penalty for each direction.
    Tensor {
        /// The two columns.
        columns: [usize; 2],
        /// The number of B-splines in each direction, at least 4.
        size: usize,
    },
    /// One effect for each level code from 0 to 254, with one penalty, a ridge.
    Factor {
        /// The column.
        column: usize,
    },
}

impl Term {
    /// The columns that the term reads.
    pub fn columns(&self) -> &[usize] {
        match self {
            Self::Smooth { column, .. } | Self::Factor { column } => std::slice::from_ref(column),
            Self::Tensor { columns, .. } => columns,
        }
    }

    /// The runs of basis functions that cover one row.
    pub(super) fn runs(&self) -> usize {
        if let Self::Tensor { .. } = self { 4 } else { 1 }
    }
}

/// Cubic B-splines on even knots.
#[derive(Debug, Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Spline {
    low: f64,
    /// Knot intervals per unit of the column.
    density: f64,
    intervals: usize,
}

impl Spline {
    fn new(values: ArrayView1<f64>, size: usize) -> Self {
        let (low, high) = values.fold((f64::MAX, f64::MIN), |(lo, hi), &x| (lo.min(x), hi.max(x)));
        let intervals = size - 3;
        let density = if high > low { intervals as f64 / (high - low) } else { 0.0 };
        Self { low, density, intervals }
    }

    /// The index of the first of the four splines that cover `x`, and their values.
    #[inline]
    fn at(&self, x: f64) -> (usize, [f64; 4]) {
        let position = ((x - self.low) * self.density).max(0.0).min(self.intervals as f64);
        let first = (position as usize).min(self.intervals - 1);
        let t = position - first as f64;
        let outer = |t: f64| t * t * t * (1.0 / 6.0);
        let inner = |t: f64| 2.0 / 3.0 - t * t * (1.0 - 0.5 * t);
        (first, [outer(1.0 - t), inner(t), inner(1.0 - t), outer(t)])
    }
}

/// `D' D`, for the matrix `D` of second differences.
fn second_differences(size: usize) -> Array2<f64> {
    let mut d = Array2::zeros((size - 2, size));
    for i in 0..size - 2 {
        d.slice_mut(s![i, i..i + 3]).assign(&ndarray::arr1(&[1.0, -2.0, 1.0]));
    }
    d.t().dot(&d)
}

/// A term with its knots or levels fixed. Its last coefficient belongs to missing values.
#[derive(Debug, Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Basis {
    pub term: Term,
    splines: Vec<Spline>,
    /// Where its coefficients stand among the model's.
    pub range: std::ops::Range<usize>,
    /// The roughness penalties, then a ridge, which can shrink the whole term away.
    pub penalties: Vec<Array2<f64>>,
    /// The eigenvalues of each penalty, for the eigenvectors that they all share.
    pub spectra: Array2<f64>,
}

/// The roughness penalties of a term, with the eigenvalues of each.
#[derive(Default)]
struct Roughness {
    matrices: Vec<Array2<f64>>,
    eigenvalues: Vec<Vec<f64>>,
}

impl Roughness {
    /// For `size` B-splines in each of one or two directions.
    fn new(size: usize, directions: usize) -> Result<Self, Error> {
        let margin = second_differences(size);
        let values = margin.eigvalsh().map_err(|error| Error::Numerical(error.to_string()))?;
        let values = values.mapv(|value| if value > LEAST_EIGENVALUE { value } else { 0.0 });
        if directions == 1 {
            return Ok(Self { matrices: vec![margin], eigenvalues: vec![values.to_vec()] });
        }
        let identity = Array2::eye(size);
        let coefficients = 0..size * size;
        Ok(Self {
            matrices: vec![kron(&margin, &identity), kron(&identity, &margin)],
            eigenvalues: vec![
                coefficients.clone().map(|at| values[at % size]).collect(),
                coefficients.map(|at| values[at / size]).collect(),
            ],
        })
    }
}

impl Basis {
    /// The term on these data, with its first coefficient at `offset`.
    pub fn new(term: Term, data: &Data, offset: usize) -> Result<Self, Error> {
        let mut splines = Vec::new();
        let (width, roughness) = match term {
            Term::Factor { column } => {
                data.check_levels(column)?;
                let highest = data.x.column(column).fold(0.0, |top, x| x.max(top));
                (highest as usize + 1, Roughness::default())
            }
            Term::Smooth { size, .. } | Term::Tensor { size, .. } => {
                let directions = term.columns().len();
                let width = size.saturating_pow(directions as u32);
                let fits = size >= 4 && width <= MOST_COEFFICIENTS;
                let needs = "at least 4, with at most 2,500 coefficients in the term";
                Error::unless(fits, "a basis size", size as f64, needs)?;
                for &column in term.columns() {
                    data.check_column(column, |x| !x.is_infinite(), "finite numbers or NaN")?;
                    splines.push(Spline::new(data.x.column(column), size));
                }
                (width, Roughness::new(size, directions)?)
            }
        };

        // The coefficient of the missing values has no roughness, and only the ridge reaches it.
        let ridge = roughness.matrices.len();
        let mut penalties = vec![Array2::zeros((width + 1, width + 1)); ridge];
        let mut spectra = Array2::zeros((ridge + 1, width + 1));
        for (j, penalty) in penalties.iter_mut().enumerate() {
            penalty.slice_mut(s![..width, ..width]).assign(&roughness.matrices[j]);
            spectra.slice_mut(s![j, ..width]).assign(&ndarray::aview1(&roughness.eigenvalues[j]));
        }
        penalties.push(Array2::eye(width + 1));
        spectra.row_mut(ridge).fill(1.0);
        Ok(Self { term, splines, range: offset..offset + width + 1, penalties, spectra })
    }

    /// Adds the basis functions that cover one row, in increasing order of coefficient.
    #[inline]
    pub fn evaluate(&self, x: &ArrayView1<f64>, runs: &mut Vec<Run>) {
        let (offset, missing) = (self.range.start, self.range.end - 1);
        let single = |first, value| Run { first, values: [value, 0.0, 0.0, 0.0] };
        match self.term {
            Term::Factor { column } if !x[column].is_nan() => {
                let at = offset.saturating_add(x[column] as usize);
                let is_known = at < missing && x[column] >= 0.0;
                runs.push(single(at.min(missing), f64::from(is_known)));
            }
            Term::Smooth { column, .. } if !x[column].is_nan() => {
                let (first, values) = self.splines[0].at(x[column]);
                runs.push(Run { first: offset + first, values });
            }
            Term::Tensor { columns: [j, k], size } if !x[j].is_nan() && !x[k].is_nan() => {
                let (top, down) = self.splines[0].at(x[j]);
                let (left, across) = self.splines[1].at(x[k]);
                runs.extend((0..4).map(|i| Run {
                    first: offset + (top + i) * size + left,
                    values: across.map(|value| down[i] * value),
                }));
            }
            _ => runs.extend((0..self.term.runs()).map(|i| single(missing, f64::from(i == 0)))),
        }
    }
}

/// Four neighbouring entries in a row of the model matrix.
pub(super) struct Run {
    /// The column of the first.
    pub first: usize,
    pub values: [f64; 4],
}
