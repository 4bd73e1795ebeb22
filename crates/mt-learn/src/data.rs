//! The rows that a learner is given, and their checks.

use std::borrow::Cow;

use linfa::DatasetBase;
use ndarray::{Array1, ArrayBase, ArrayView1, ArrayView2, Axis, CowArray, Ix1, Ix2};

use crate::linalg::dot;
use crate::{Error, Loss};

/// A level code is below this, which leaves one value of a byte for the missing ones.
const LEVELS: f64 = 255.0;
/// Targets count as varying by at least this share of their squared mean, so that a tolerance
/// stays above rounding error when they are all equal.
const LEAST_RELATIVE_VARIANCE: f64 = 1e-12;

/// The targets of a linfa dataset that the learners accept.
pub trait Targets {
    /// One response per row.
    fn values(&self) -> ArrayView1<'_, f64>;

    /// Weights that replace the dataset's own.
    fn weights(&self) -> Option<ArrayView1<'_, f64>> {
        None
    }
}

impl<S: ndarray::Data<Elem = f64>> Targets for ArrayBase<S, Ix1> {
    fn values(&self) -> ArrayView1<'_, f64> {
        self.view()
    }
}

/// Targets with `f64` weights, since a linfa dataset's own are `f32`.
#[derive(Debug, Clone)]
pub struct Weighted {
    /// One response per row.
    pub values: Array1<f64>,
    /// One frequency weight per row.
    pub weights: Array1<f64>,
}

impl Targets for Weighted {
    fn values(&self) -> ArrayView1<'_, f64> {
        self.values.view()
    }

    fn weights(&self) -> Option<ArrayView1<'_, f64>> {
        Some(self.weights.view())
    }
}

/// A dataset with a row of `x`, a target and a frequency weight for each observation. `x` may be a
/// view. The lengths and values are checked when it is fitted.
pub fn weighted<S: ndarray::Data<Elem = f64>>(
    x: ArrayBase<S, Ix2>,
    y: impl Into<Array1<f64>>,
    weights: impl Into<Array1<f64>>,
) -> DatasetBase<ArrayBase<S, Ix2>, Weighted> {
    DatasetBase::new(x, Weighted { values: y.into(), weights: weights.into() })
}

/// The rows of positive weight.
pub(crate) struct Data<'a> {
    pub x: CowArray<'a, f64, Ix2>,
    pub y: Cow<'a, [f64]>,
    pub weights: Cow<'a, [f64]>,
    /// The sum of the weights.
    pub total: f64,
    /// The caller's number for each row, if any row was left out.
    kept: Option<Vec<usize>>,
}

fn contiguous(values: ArrayView1<'_, f64>) -> Cow<'_, [f64]> {
    values.to_slice().map_or_else(|| values.to_vec().into(), Cow::Borrowed)
}

impl<'a> Data<'a> {
    /// Checks the lengths and the weights, and leaves out the rows of weight zero.
    fn new(
        x: ArrayView2<'a, f64>,
        y: Cow<'a, [f64]>,
        weights: Cow<'a, [f64]>,
    ) -> Result<Self, Error> {
        let rows = x.nrows();
        for (what, found) in [("targets", y.len()), ("weights", weights.len())] {
            if found != rows {
                return Err(Error::Length { what, rows, found });
            }
        }
        if let Some(row) = weights.iter().position(|w| !(0.0..f64::INFINITY).contains(w)) {
            return Err(Error::Weight { row, value: weights[row] });
        }
        let total = weights.iter().sum();
        if total == 0.0 {
            return Err(Error::Empty);
        }
        if !weights.contains(&0.0) {
            return Ok(Self { x: x.into(), y, weights, total, kept: None });
        }
        let kept: Vec<usize> = (0..rows).filter(|&row| weights[row] > 0.0).collect();
        let pick = |values: &[f64]| kept.iter().map(|&row| values[row]).collect();
        let x = x.select(Axis(0), &kept).into();
        Ok(Self { x, y: pick(&y), weights: pick(&weights), total, kept: Some(kept) })
    }

    pub fn from_dataset<S: ndarray::Data<Elem = f64>, T: Targets>(
        data: &'a DatasetBase<ArrayBase<S, Ix2>, T>,
    ) -> Result<Self, Error> {
        let weights = match data.targets.weights() {
            Some(weights) => contiguous(weights),
            None if data.weights.is_empty() => vec![1.0; data.records.nrows()].into(),
            None => data.weights.iter().map(|&w| f64::from(w)).collect(),
        };
        Self::new(data.records.view(), contiguous(data.targets.values()), weights)
    }

    fn original(&self, row: usize) -> usize {
        self.kept.as_ref().map_or(row, |kept| kept[row])
    }

    pub fn check_targets(&self, loss: Loss) -> Result<(), Error> {
        match self.y.iter().position(|&y| !loss.admits(y)) {
            Some(row) => Err(Error::Target { row: self.original(row), value: self.y[row], loss }),
            None => Ok(()),
        }
    }

    pub fn check_column(
        &self,
        column: usize,
        admits: impl Fn(f64) -> bool,
        needs: &'static str,
    ) -> Result<(), Error> {
        Error::unless_column(column, self.x.ncols())?;
        let Some(row) = self.x.column(column).iter().position(|&x| !admits(x)) else {
            return Ok(());
        };
        Err(Error::Feature { row: self.original(row), column, value: self.x[[row, column]], needs })
    }

    pub fn check_finite(&self) -> Result<(), Error> {
        if self.x.fold(true, |all, x| all & x.is_finite()) {
            return Ok(());
        }
        (0..self.x.ncols()).try_for_each(|j| self.check_column(j, f64::is_finite, "finite numbers"))
    }

    /// Checks that a column holds the codes of a categorical feature.
    pub fn check_levels(&self, column: usize) -> Result<(), Error> {
        let code = |x: f64| x.is_nan() || (x == f64::from(x as u8) && x < LEVELS);
        self.check_column(column, code, "whole level codes from 0 to 254, or NaN")
    }

    /// The weighted mean of the targets.
    pub fn mean(&self) -> f64 {
        dot(&self.y, &self.weights) / self.total
    }

    /// Pearson's statistic at the linear predictor `eta`.
    pub fn pearson(&self, loss: Loss, eta: impl IntoIterator<Item = f64>) -> f64 {
        let means = eta.into_iter().map(|eta| loss.mean(eta));
        let rows = self.y.iter().zip(self.weights.iter()).zip(means);
        rows.map(|((y, w), mean)| w * (y - mean).powi(2) / loss.variance(mean)).sum()
    }

    /// What tolerances are relative to: Pearson's statistic of the constant model, but never zero.
    pub fn scale(&self, loss: Loss) -> f64 {
        let mean = self.mean();
        let rows = self.y.iter().zip(self.weights.iter());
        let squares: f64 = rows.map(|(y, w)| w * (y - mean).powi(2)).sum();
        let least = LEAST_RELATIVE_VARIANCE * self.total * mean * mean;
        (squares + least) / loss.variance(mean) + f64::MIN_POSITIVE
    }
}
