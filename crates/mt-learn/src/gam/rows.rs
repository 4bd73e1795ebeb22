//! The model matrix of a GAM.

use multiversion::multiversion;
use ndarray::{Array1, Array2, ArrayView2};

use super::basis::{Basis, Run};
use crate::iterate::Design;
use crate::loss::Expansion;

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

    fn row(&self, row: usize) -> &[Run] {
        &self.runs[row * self.stride..][..self.stride]
    }
}

/// A run may reach this far past the last column, with zeros.
const OVERHANG: usize = 3;

#[inline(always)]
fn add_run(sums: &mut [f64], scale: f64, Run { first, values }: &Run) {
    let sums: &mut [f64; 4] =
        sums[*first..].first_chunk_mut().expect("there is room for the overhang");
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
            for (i, value) in run.values.iter().enumerate() {
                let sums = &mut lower[(run.first + i) * padded..];
                for other in &runs[..=slot] {
                    add_run(sums, h * value, other);
                }
            }
        }
    }
    gradient[0] = expansion.gradient.iter().sum();
    first[0] = expansion.hessian.iter().sum();
    [gradient, first, lower]
}

impl Design for Rows {
    fn width(&self) -> usize {
        self.width
    }

    fn apply(&self, beta: &[f64], eta: &mut [f64]) {
        let beta = [beta, &[0.0; OVERHANG]].concat();
        let term = |Run { first, values: v }: &Run| {
            let b = &beta[*first..][..4];
            (b[0] * v[0] + b[2] * v[2]) + (b[1] * v[1] + b[3] * v[3])
        };
        for (row, eta) in eta.iter_mut().enumerate() {
            *eta = beta[0] + self.row(row).iter().map(term).sum::<f64>();
        }
    }

    fn project(&self, expansion: &Expansion) -> (Array1<f64>, Array2<f64>) {
        let [mut gradient, first, lower] = accumulate(self, expansion);
        let width = self.width;
        gradient.truncate(width);
        let entry = |(j, k): (usize, usize)| match (j.max(k), j.min(k)) {
            (j, 0) => first[j],
            (j, k) => lower[j * (width + OVERHANG) + k],
        };
        (gradient.into(), Array2::from_shape_fn((width, width), entry))
    }
}
