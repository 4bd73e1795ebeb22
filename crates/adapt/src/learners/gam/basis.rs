//! The terms of a GAM: their basis functions and penalties.

use ndarray::linalg::kron;
use ndarray::{Array1, Array2, ArrayView1, ArrayView2, s};

use crate::learners::Error;
use crate::learners::data::Data;
use crate::learners::loss::Expansion;
use crate::learners::newton::Design;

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

    /// The most basis functions that are not zero in one row.
    fn support(&self) -> usize {
        match self {
            Self::Smooth { .. } => 4,
            Self::Tensor { .. } => 16,
            Self::Factor { .. } => 1,
        }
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
}

impl Basis {
    pub fn new(term: Term, data: &Data, offset: usize) -> Result<Self, Error> {
        let (splines, roughness, width) = match term {
            Term::Factor { column } => {
                data.check_levels(column)?;
                (vec![], vec![], data.x.column(column).fold(0.0, |top, x| x.max(top)) as usize + 1)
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
                let (d, one) = (second_differences(size), Array2::eye(size));
                let both = || vec![kron(&d, &one), kron(&one, &d)];
                let roughness = if splines.len() == 2 { both() } else { vec![d] };
                (splines, roughness, width)
            }
        };
        let padded = roughness.iter().map(|penalty| {
            let mut padded = Array2::zeros((width + 1, width + 1));
            padded.slice_mut(s![..width, ..width]).assign(penalty);
            padded
        });
        let penalties = padded.chain([Array2::eye(width + 1)]).collect();
        Ok(Self { term, splines, range: offset..offset + width + 1, penalties })
    }

    /// Writes the basis functions that cover one row, in increasing order of coefficient.
    #[inline]
    fn evaluate(&self, x: &ArrayView1<f64>, index: &mut [u32], value: &mut [f64]) {
        let (offset, missing) = (self.range.start, self.range.end - 1);
        let mut put = |slot: usize, at: usize, v: f64| (index[slot], value[slot]) = (at as u32, v);
        if self.term.columns().iter().any(|&column| x[column].is_nan()) {
            put(0, missing, 1.0);
            return (1..self.term.support()).for_each(|slot| put(slot, missing, 0.0));
        }
        match self.term {
            Term::Factor { column } => {
                let at = offset.saturating_add(x[column] as usize);
                put(0, at.min(missing), f64::from(at < missing && x[column] >= 0.0));
            }
            Term::Smooth { column, .. } => {
                let (first, values) = self.splines[0].at(x[column]);
                (0..4).for_each(|i| put(i, offset + first + i, values[i]));
            }
            Term::Tensor { columns, size } => {
                let (a, down) = self.splines[0].at(x[columns[0]]);
                let (b, across) = self.splines[1].at(x[columns[1]]);
                for (i, j) in (0..16).map(|slot| (slot / 4, slot % 4)) {
                    put(4 * i + j, offset + (a + i) * size + b + j, down[i] * across[j]);
                }
            }
        }
    }
}

/// A sparse model matrix with the same number of entries in every row.
pub(super) struct Rows {
    width: usize,
    stride: usize,
    index: Vec<u32>,
    value: Vec<f64>,
}

impl Rows {
    pub fn new(bases: &[Basis], x: ArrayView2<f64>) -> Self {
        let stride = 1 + bases.iter().map(|basis| basis.term.support()).sum::<usize>();
        let (mut index, mut value) = (vec![0; stride * x.nrows()], vec![1.0; stride * x.nrows()]);
        let slots = index.chunks_mut(stride).zip(value.chunks_mut(stride));
        for (x, (index, value)) in x.rows().into_iter().zip(slots) {
            let mut from = 1;
            for basis in bases {
                basis.evaluate(&x, &mut index[from..], &mut value[from..]);
                from += basis.term.support();
            }
        }
        Self { width: bases.last().map_or(1, |basis| basis.range.end), stride, index, value }
    }

    pub fn width(&self) -> usize {
        self.width
    }

    fn rows(&self) -> impl Iterator<Item = (&[u32], &[f64])> {
        self.index.chunks_exact(self.stride).zip(self.value.chunks_exact(self.stride))
    }
}

impl Design for Rows {
    fn apply(&self, beta: &[f64], eta: &mut [f64]) {
        for ((index, value), eta) in self.rows().zip(eta) {
            *eta = index.iter().zip(value).map(|(&j, v)| beta[j as usize] * v).sum();
        }
    }

    fn project(&self, expansion: &Expansion) -> (Array1<f64>, Array2<f64>) {
        let width = self.width;
        let (mut gradient, mut lower) = (vec![0.0; width], vec![0.0; width * width]);
        let derivatives = expansion.gradient.iter().zip(&expansion.hessian);
        for ((index, value), (g, h)) in self.rows().zip(derivatives) {
            for (slot, (&j, v)) in index.iter().zip(value).enumerate() {
                gradient[j as usize] += g * v;
                let (row, scale) = (&mut lower[j as usize * width..][..width], h * v);
                for (&k, u) in index[..=slot].iter().zip(value) {
                    row[k as usize] += scale * u;
                }
            }
        }
        let entry = |(j, k): (usize, usize)| lower[j.max(k) * width + j.min(k)];
        (gradient.into(), Array2::from_shape_fn((width, width), entry))
    }
}
