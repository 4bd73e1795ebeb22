//! Cells over one to three covariates, in which neighbours can be found by counting.

use mt_core::parallel::GRAIN;
use rayon::prelude::*;

use crate::{Bins, Kind};

/// The cell of a bin that has no place on its axis: the missing values of a numeric covariate.
const NOWHERE: u32 = u32::MAX;

/// A covariate cut into cells: its levels, or ranges of about equal size in order.
#[derive(Debug)]
pub struct Axis<'a> {
    codes: &'a [u16],
    cell_of_bin: Vec<u32>,
    /// The number of cells.
    pub size: usize,
}

impl<'a> Axis<'a> {
    /// At most `most` cells if the covariate is numeric. None is empty, so on a grid of few values
    /// the cells are those values.
    pub fn new(bins: &'a Bins, most: usize) -> Self {
        let codes = bins.codes();
        if bins.kind() == Kind::Categorical {
            return Self { codes, cell_of_bin: (0..bins.len() as u32).collect(), size: bins.len() };
        }
        let ordered = bins.missing().map_or(bins.len(), usize::from);
        let strata = if ordered <= most { (0..ordered).collect() } else { bins.strata(most) };
        let mut cell_of_bin = Vec::with_capacity(bins.len());
        let mut size = 0;
        for stratum in strata[..ordered].chunk_by(|a, b| a == b) {
            cell_of_bin.extend(stratum.iter().map(|_| size as u32));
            size += 1;
        }
        cell_of_bin.resize(bins.len(), NOWHERE);
        Self { codes, cell_of_bin, size }
    }
}

/// The product of some axes.
#[derive(Debug)]
pub struct Lattice<'a> {
    /// The slowest first.
    pub axes: Vec<Axis<'a>>,
}

impl<'a> Lattice<'a> {
    /// With about one cell for each of so many rows, or `None` if the levels of several covariates
    /// leave no room for a numeric axis.
    pub(super) fn for_rows(covariates: &[&'a Bins], rows: f64) -> Option<Self> {
        let of_kind = |kind| covariates.iter().filter(move |bins| bins.kind() == kind);
        let levels: f64 = of_kind(Kind::Categorical).map(|bins| bins.len() as f64).product();
        let numeric = of_kind(Kind::Numeric).count().max(1);
        let side = (rows / levels).powf(1.0 / numeric as f64).ceil() as usize;
        let axes = || covariates.iter().map(|bins| Axis::new(bins, side)).collect();
        (covariates.len() == 1 || side > 2).then(|| Self { axes: axes() })
    }

    /// The number of cells.
    pub fn cells(&self) -> usize {
        self.axes.iter().map(|axis| axis.size).product()
    }

    /// The row's cell, counted with the last axis fastest.
    #[inline]
    pub fn cell(&self, row: usize) -> Option<usize> {
        self.axes.iter().try_fold(0, |outer, axis| {
            let cell = axis.cell_of_bin[usize::from(axis.codes[row])];
            (cell != NOWHERE).then(|| outer * axis.size + cell as usize)
        })
    }

    /// Adds up `terms` of the given rows in each cell. Integers add up alike in any order of the rows.
    pub(super) fn sum<const N: usize>(
        &self,
        rows: impl Iterator<Item = (usize, [i64; N])>,
    ) -> Vec<[i64; N]> {
        let mut sums = vec![[0; N]; self.cells()];
        for (row, terms) in rows {
            if let Some(cell) = self.cell(row) {
                sums[cell].iter_mut().zip(terms).for_each(|(sum, term)| *sum += term);
            }
        }
        sums
    }

    /// Adds up `terms` of all the rows in each cell, in parallel.
    pub fn sum_all<const N: usize>(
        &self,
        rows: usize,
        terms: impl Fn(usize) -> [i64; N] + Sync,
    ) -> Vec<[i64; N]> {
        let chunk = (4 * GRAIN).max(4 * self.cells());
        let part = |at: usize| {
            self.sum((at * chunk..rows.min((at + 1) * chunk)).map(|row| (row, terms(row))))
        };
        let add = |mut sums: Vec<[i64; N]>, part: Vec<[i64; N]>| {
            sums.as_flattened_mut()
                .iter_mut()
                .zip(part.as_flattened())
                .for_each(|(sum, term)| *sum += term);
            sums
        };
        (0..rows.div_ceil(chunk)).into_par_iter().map(part).reduce_with(add).unwrap_or_default()
    }

    /// The product of the sizes of the axes after this one.
    pub fn stride(&self, axis: usize) -> usize {
        self.axes[axis + 1..].iter().map(|axis| axis.size).product()
    }
}
