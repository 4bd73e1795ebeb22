use linfa::DatasetBase;
use ndarray::{Array1, ArrayBase, ArrayView1, ArrayView2, Axis, CowArray, Ix1, Ix2};

use super::{Error, Loss};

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

/// The rows of positive weight.
pub struct Data<'a> {
    /// The features.
    pub x: CowArray<'a, f64, Ix2>,
    /// The targets.
    pub y: Vec<f64>,
    /// The frequency of each row.
    pub weights: Vec<f64>,
    /// The sum of the weights.
    pub total: f64,
    /// The caller's number for each row, if any row was left out.
    kept: Option<Vec<usize>>,
}

impl<'a> Data<'a> {
    /// Checks the lengths and the weights, and leaves out the rows of weight zero.
    pub fn new(x: ArrayView2<'a, f64>, y: Vec<f64>, weights: Vec<f64>) -> Result<Self, Error> {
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

    /// The same from a linfa dataset.
    pub fn from_dataset<S: ndarray::Data<Elem = f64>, T: Targets>(
        data: &'a DatasetBase<ArrayBase<S, Ix2>, T>,
    ) -> Result<Self, Error> {
        let weights = match data.targets.weights() {
            Some(weights) => weights.to_vec(),
            None if data.weights.is_empty() => vec![1.0; data.records.nrows()],
            None => data.weights.iter().map(|&w| f64::from(w)).collect(),
        };
        Self::new(data.records.view(), data.targets.values().to_vec(), weights)
    }

    fn original(&self, row: usize) -> usize {
        self.kept.as_ref().map_or(row, |kept| kept[row])
    }

    pub(super) fn check_targets(&self, loss: Loss) -> Result<(), Error> {
        match self.y.iter().position(|&y| !loss.admits(y)) {
            Some(row) => Err(Error::Target { row: self.original(row), value: self.y[row], loss }),
            None => Ok(()),
        }
    }

    pub(super) fn check_column(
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

    pub(super) fn check_finite(&self) -> Result<(), Error> {
        if self.x.fold(true, |all, x| all & x.is_finite()) {
            return Ok(());
        }
        (0..self.x.ncols()).try_for_each(|j| self.check_column(j, f64::is_finite, "finite numbers"))
    }

    /// Checks that a column holds the codes of a categorical feature.
    pub(super) fn check_levels(&self, column: usize) -> Result<(), Error> {
        let code = |x: f64| x.is_nan() || (x == f64::from(x as u8) && x < 255.0);
        self.check_column(column, code, "whole level codes from 0 to 254, or NaN")
    }

    /// The weighted mean of the targets.
    pub fn mean(&self) -> f64 {
        super::linalg::dot(&self.y, &self.weights) / self.total
    }

    /// Pearson's statistic at the linear predictor `eta`.
    pub(super) fn pearson(&self, loss: Loss, eta: impl IntoIterator<Item = f64>) -> f64 {
        let rows = self.y.iter().zip(&self.weights).zip(eta.into_iter().map(|eta| loss.mean(eta)));
        rows.map(|((y, w), mean)| w * (y - mean).powi(2) / loss.variance(mean)).sum()
    }

    /// The scale of the loss: Pearson's statistic of the constant model, but never zero.
    pub(super) fn null_deviance(&self, loss: Loss) -> f64 {
        let mean = self.mean();
        let squares: f64 =
            self.y.iter().zip(&self.weights).map(|(y, w)| w * (y - mean).powi(2)).sum();
        (squares + 1e-12 * self.total * mean * mean) / loss.variance(mean) + f64::MIN_POSITIVE
    }
}

/// Turns weights into repeated rows, for a regressor that ignores weights.
///
/// Whole weights with a mean of at most four are followed exactly. Other weights are scaled to give
/// two draws per row and rounded by systematic sampling, so that each count is off by less than one.
///
/// ```
/// assert_eq!(mt_learn::resample(&[2.0, 0.0, 1.0]), [0, 0, 2]);
/// assert_eq!(mt_learn::resample(&[0.75, 0.25]), [0, 0, 0, 1]);
/// ```
pub fn resample(weights: &[f64]) -> Vec<usize> {
    let (total, rows) = (weights.iter().sum::<f64>(), weights.len() as f64);
    let whole = total <= 4.0 * rows && weights.iter().all(|w| w.fract() == 0.0);
    let scale = if whole { 1.0 } else { 2.0 * rows / total };
    let (mut drawn, mut due) = (Vec::new(), 0.5);
    for (row, weight) in weights.iter().enumerate() {
        due += weight * scale;
        drawn.resize((due as usize).max(drawn.len()), row);
    }
    drawn
}
