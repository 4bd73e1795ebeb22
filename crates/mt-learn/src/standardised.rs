//! The model matrix of the GLM and the elastic net.

use ndarray::{Array1, Array2, s};

use crate::Error;
use crate::data::Data;
use crate::iterate::Design;
use crate::linalg::{add_scaled, dot};
use crate::loss::Expansion;

/// A column of ones, then the features with weighted mean 0 and variance 1, stored by column.
pub(crate) struct Standardised {
    rows: usize,
    values: Vec<f64>,
    /// The mean of each feature.
    pub centres: Vec<f64>,
    /// One over each standard deviation, or 0 for a constant column.
    pub scales: Vec<f64>,
}

/// Rows handled together, so that a block of every column stays in the cache.
const BLOCK: usize = 512;
/// Rows copied together, so that a block of every row stays in the cache.
const COPY_BLOCK: usize = 64;

impl Standardised {
    pub fn new(data: &Data) -> Result<Self, Error> {
        let (rows, features) = data.x.dim();
        let mut values = vec![0.0; rows * (features + 1)];
        let (ones, columns) = values.split_at_mut(rows);
        ones.fill(1.0);
        for from in (0..rows).step_by(COPY_BLOCK) {
            let block = data.x.slice(s![from..rows.min(from + COPY_BLOCK), ..]);
            for (source, column) in block.columns().into_iter().zip(columns.chunks_mut(rows)) {
                source.assign_to(&mut column[from..from + source.len()]);
            }
        }
        let (mut centres, mut scales, mut squares) = (Vec::new(), Vec::new(), vec![0.0; rows]);
        for column in columns.chunks_mut(rows) {
            let centre = dot(column, &data.weights) / data.total;
            squares.iter_mut().zip(&*column).for_each(|(s, x)| *s = (x - centre) * (x - centre));
            let deviation = (dot(&squares, &data.weights) / data.total).sqrt();
            if !deviation.is_finite() {
                data.check_finite()?;
                return Err(Error::Numerical("the variance of a column overflowed".into()));
            }
            let varies = deviation > 0.0 && column.iter().any(|&x| x != column[0]);
            let scale = if varies { deviation.recip() } else { 0.0 };
            column.iter_mut().for_each(|x| *x = (*x - centre) * scale);
            centres.push(centre);
            scales.push(scale);
        }
        Ok(Self { rows, values, centres, scales })
    }

    pub fn column(&self, j: usize) -> &[f64] {
        &self.values[j * self.rows..][..self.rows]
    }

    /// Adds `sum hessian x_j x_k` to `out[(a, b)]` and `out[(b, a)]`, for the `a`-th and `b`-th of
    /// `columns`, wherever `a` is at least `first`.
    pub fn gram(&self, columns: &[usize], first: usize, hessian: &[f64], out: &mut Array2<f64>) {
        let mut weighted = [0.0; BLOCK];
        for (block, hessian) in hessian.chunks(BLOCK).enumerate() {
            let part = |j: usize| &self.column(j)[block * BLOCK..][..hessian.len()];
            let weighted = &mut weighted[..hessian.len()];
            for (a, &j) in columns.iter().enumerate().skip(first) {
                weighted.iter_mut().zip(part(j)).zip(hessian).for_each(|((w, x), h)| *w = x * h);
                for (b, &k) in columns[..=a].iter().enumerate() {
                    out[[a, b]] += dot(weighted, part(k));
                }
            }
        }
        for a in first..columns.len() {
            (0..a).for_each(|b| out[[b, a]] = out[[a, b]]);
        }
    }
}

impl Design for Standardised {
    fn width(&self) -> usize {
        self.centres.len() + 1
    }

    fn apply(&self, beta: &[f64], eta: &mut [f64]) {
        eta.fill(0.0);
        for (j, &b) in beta.iter().enumerate().filter(|&(_, &b)| b != 0.0) {
            add_scaled(eta, b, self.column(j));
        }
    }

    fn project(&self, expansion: &Expansion) -> (Array1<f64>, Array2<f64>) {
        let columns: Vec<usize> = (0..self.width()).collect();
        let mut hessian = Array2::zeros((columns.len(), columns.len()));
        self.gram(&columns, 0, &expansion.hessian, &mut hessian);
        (columns.iter().map(|&j| dot(self.column(j), &expansion.gradient)).collect(), hessian)
    }
}
