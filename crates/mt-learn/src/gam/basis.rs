//! The terms of a GAM: their basis functions and penalties.

use linfa_linalg::eigh::EigValsh;
use multiversion::multiversion;
use ndarray::linalg::kron;
use ndarray::{Array1, Array2, ArrayView1, ArrayView2, s};

use crate::Error;
use crate::data::Data;
use crate::loss::Expansion;
use crate::newton::Design;

/// One additive term of a [`Gam`](super::Gam). A missing value (NaN) contributes a constant of its own.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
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
    fn runs(&self) -> usize {
        if let Self::Tensor { .. } = self { 4 } else { 1 }
    }
}

/// Cubic B-splines on even knots.
#[derive(Debug, Clone)]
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

fn second_differences(size: usize) -> Array2<f64> {
    let mut d = Array2::zeros((size - 2, size));
    for i in 0..size - 2 {
        d.slice_mut(s![i, i..i + 3]).assign(&ndarray::arr1(&[1.0, -2.0, 1.0]));
    }
    d.t().dot(&d)
}

/// A term with its knots or levels fixed. Its last coefficient belongs to missing values.
#[derive(Debug, Clone)]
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

impl Basis {
    pub fn new(term: Term, data: &Data, offset: usize) -> Result<Self, Error> {
        let (splines, margin, width) = match term {
            Term::Factor { column } => {
                data.check_levels(column)?;
                (
                    vec![],
                    Array2::zeros((0, 0)),
                    data.x.column(column).fold(0.0, |top, x| x.max(top)) as usize + 1,
                )
            }
            Term::Smooth { size, .. } | Term::Tensor { size, .. } => {
                let width = size.saturating_pow(term.columns().len() as u32);
                let needs = "at least 4, with at most 2,500 coefficients in the term";
                Error::unless(size >= 4 && width <= 2500, "a basis size", size as f64, needs)?;
                let mut splines = Vec::new();
                for &column in term.columns() {
                    data.check_column(column, |x| !x.is_infinite(), "finite numbers or NaN")?;
                    splines.push(Spline::new(data.x.column(column), size));
                }
                (splines, second_differences(size), width)
            }
        };
        let (size, one) = (margin.nrows(), Array2::eye(margin.nrows()));
        let values = margin.eigvalsh().map_err(|error| Error::Numerical(error.to_string()))?;
        // Lines have no roughness, and rounding must not give them any.
        let value = |at: usize| if values[at] > 1e-13 { values[at] } else { 0.0 };
        let spectra =
            Array2::from_shape_fn((splines.len() + 1, width + 1), |(penalty, at)| match penalty {
                _ if penalty == splines.len() => 1.0,
                _ if at == width => 0.0,
                0 => value(at % size),
                _ => value(at / size),
            });
        let roughness = match splines.len() {
            0 => vec![],
            1 => vec![margin],
            _ => vec![kron(&margin, &one), kron(&one, &margin)],
        };
        let padded = roughness.iter().map(|penalty| {
            let mut padded = Array2::zeros((width + 1, width + 1));
            padded.slice_mut(s![..width, ..width]).assign(penalty);
            padded
        });
        let penalties = padded.chain([Array2::eye(width + 1)]).collect();
        Ok(Self { term, splines, range: offset..offset + width + 1, penalties, spectra })
    }

    /// Adds the basis functions that cover one row, in increasing order of coefficient.
    #[inline]
    fn evaluate(&self, x: &ArrayView1<f64>, runs: &mut Vec<Run>) {
        let (offset, missing) = (self.range.start, self.range.end - 1);
        let single = |at, value| (at, [value, 0.0, 0.0, 0.0]);
        match self.term {
            Term::Factor { column } if !x[column].is_nan() => {
                let at = offset.saturating_add(x[column] as usize);
                runs.push(single(at.min(missing), f64::from(at < missing && x[column] >= 0.0)));
            }
            Term::Smooth { column, .. } if !x[column].is_nan() => {
                let (first, values) = self.splines[0].at(x[column]);
                runs.push((offset + first, values));
            }
            Term::Tensor { columns: [j, k], size } if !x[j].is_nan() && !x[k].is_nan() => {
                let ((a, down), (b, across)) = (self.splines[0].at(x[j]), self.splines[1].at(x[k]));
                runs.extend(
                    (0..4).map(|i| (offset + (a + i) * size + b, across.map(|v| down[i] * v))),
                );
            }
            _ => runs.extend((0..self.term.runs()).map(|i| single(missing, f64::from(i == 0)))),
        }
    }
}

/// Four neighbouring entries of a row, and the column of the first.
type Run = (usize, [f64; 4]);

/// A sparse model matrix with the same number of runs in every row, besides the constant column.
pub(super) struct Rows {
    width: usize,
    stride: usize,
    runs: Vec<Run>,
}

impl Rows {
    pub fn new(bases: &[Basis], x: ArrayView2<f64>) -> Self {
        let stride = bases.iter().map(|basis| basis.term.runs()).sum::<usize>();
        let mut runs = Vec::with_capacity(stride * x.nrows());
        for x in x.rows() {
            bases.iter().for_each(|basis| basis.evaluate(&x, &mut runs));
        }
        Self { width: bases.last().map_or(1, |basis| basis.range.end), stride, runs }
    }

    pub fn width(&self) -> usize {
        self.width
    }

    fn row(&self, row: usize) -> &[Run] {
        &self.runs[row * self.stride..][..self.stride]
    }
}

/// A run may reach this far past the last column, with zeros.
const OVERHANG: usize = 3;

#[inline(always)]
fn add_run(sums: &mut [f64], scale: f64, (at, values): &Run) {
    let sums: &mut [f64; 4] =
        sums[*at..].first_chunk_mut().expect("there is room for the overhang");
    let before = *sums;
    *sums = std::array::from_fn(|i| before[i] + scale * values[i]);
}

/// The gradient, and the Hessian's first row and lower triangle, each row with its overhang.
#[multiversion(targets("x86_64+avx2"))]
fn accumulate(design: &Rows, expansion: &Expansion) -> [Vec<f64>; 3] {
    let padded = design.width + OVERHANG;
    let [mut gradient, mut first, mut lower] =
        [padded, padded, padded * padded].map(|size| vec![0.0; size]);
    for (row, (&g, &h)) in expansion.gradient.iter().zip(&expansion.hessian).enumerate() {
        let runs = design.row(row);
        for (slot, run) in runs.iter().enumerate() {
            add_run(&mut gradient, g, run);
            add_run(&mut first, h, run);
            for (i, value) in run.1.iter().enumerate() {
                let sums = &mut lower[(run.0 + i) * padded..];
                for other in &runs[..=slot] {
                    add_run(sums, h * value, other);
                }
            }
        }
    }
    (gradient[0], first[0]) = (expansion.gradient.iter().sum(), expansion.hessian.iter().sum());
    [gradient, first, lower]
}

impl Design for Rows {
    fn apply(&self, beta: &[f64], eta: &mut [f64]) {
        let beta = [beta, &[0.0; OVERHANG]].concat();
        let term = |(at, v): &Run| {
            let b = &beta[*at..][..4];
            (b[0] * v[0] + b[2] * v[2]) + (b[1] * v[1] + b[3] * v[3])
        };
        for (row, eta) in eta.iter_mut().enumerate() {
            *eta = beta[0] + self.row(row).iter().map(term).sum::<f64>();
        }
    }

    fn project(&self, expansion: &Expansion) -> (Array1<f64>, Array2<f64>) {
        let ([mut gradient, first, lower], width) = (accumulate(self, expansion), self.width);
        gradient.truncate(width);
        let entry = |(j, k): (usize, usize)| match (j.max(k), j.min(k)) {
            (j, 0) => first[j],
            (j, k) => lower[j * (width + OVERHANG) + k],
        };
        (gradient.into(), Array2::from_shape_fn((width, width), entry))
    }
}
