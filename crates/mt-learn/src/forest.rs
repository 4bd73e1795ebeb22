use ndarray::{Array1, ArrayView2, Axis};
use rayon::prelude::*;
use smartcore::ensemble::random_forest_regressor::{
    RandomForestRegressor, RandomForestRegressorParameters,
};
use smartcore::linalg::basic::matrix::DenseMatrix;

use crate::data::Data;
use crate::estimator::{linfa_fit, linfa_predict};
use crate::{Error, Loss};

/// Rows predicted by one task.
const BLOCK: usize = 1024;

/// smartcore's random forest for the weighted mean, as a linfa estimator. It has no warm start.
#[derive(Debug, Clone)]
#[must_use]
pub struct Forest {
    trees: usize,
    min_leaf_rows: usize,
    seed: u64,
}

impl Default for Forest {
    fn default() -> Self {
        Self { trees: 100, min_leaf_rows: 5, seed: 0 }
    }
}

fn dense(x: ArrayView2<f64>) -> DenseMatrix<f64> {
    DenseMatrix::new(x.nrows(), x.ncols(), x.t().iter().copied().collect(), true)
        .expect("an array has as many values as its shape says")
}

impl Forest {
    /// Sets the number of trees (100).
    pub fn trees(self, trees: usize) -> Self {
        Self { trees, ..self }
    }

    /// Sets the fewest rows in a leaf (5).
    pub fn min_leaf_rows(self, min_leaf_rows: usize) -> Self {
        Self { min_leaf_rows, ..self }
    }

    /// Sets the seed of the bootstrap (0).
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    fn train(&self, data: &Data, _: Option<FittedForest>) -> Result<FittedForest, Error> {
        Error::unless(self.trees > 0, "the tree count", 0.0, "at least 1")?;
        Error::unless(data.x.ncols() > 0, "the column count", 0.0, "at least 1")?;
        data.check_targets(Loss::Squared)?;
        data.check_finite()?;
        // Sorting the rows and merging copies makes the bootstrap treat a weight as a frequency.
        let values =
            |row: usize| data.x.row(row).into_iter().chain([&data.y[row]]).map(|v| v.to_bits());
        let mut order: Vec<usize> = (0..data.y.len()).collect();
        order.sort_by(|&a, &b| values(a).cmp(values(b)));
        let (rows, weights): (Vec<usize>, Vec<f64>) = order
            .chunk_by(|&a, &b| values(a).eq(values(b)))
            .map(|copies| (copies[0], copies.iter().map(|&row| data.weights[row]).sum::<f64>()))
            .unzip();
        // The customary third of the columns at each split, but a choice of two if there are two.
        let columns = data.x.ncols();
        let tried = columns.div_ceil(3).max(columns.min(2));
        let parameters = RandomForestRegressorParameters::default()
            .with_n_trees(self.trees)
            .with_min_samples_leaf(self.min_leaf_rows)
            .with_m(tried)
            .with_seed(self.seed);
        let x = dense(data.x.select(Axis(0), &rows).view());
        let y: Vec<f64> = rows.iter().map(|&row| data.y[row]).collect();
        RandomForestRegressor::fit_with_weights(&x, &y, &weights, parameters)
            .map(|trees| FittedForest { trees, columns })
            .map_err(|error| Error::Numerical(error.to_string()))
    }
}

linfa_fit!(Forest => FittedForest);
linfa_predict!(FittedForest);

/// A fitted [`Forest`].
#[derive(Debug)]
pub struct FittedForest {
    trees: RandomForestRegressor<f64, f64, DenseMatrix<f64>, Vec<f64>>,
    columns: usize,
}

impl FittedForest {
    fn columns(&self) -> usize {
        self.columns
    }

    fn means(&self, x: ArrayView2<f64>) -> Array1<f64> {
        let blocks: Vec<_> = x.axis_chunks_iter(Axis(0), BLOCK).collect();
        let means = |x| self.trees.predict(&dense(x)).expect("the forest has been fitted");
        blocks.into_par_iter().flat_map_iter(means).collect::<Vec<f64>>().into()
    }
}
