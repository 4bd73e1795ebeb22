use ndarray::{Array2, ArrayView2, s};

use crate::{Error, MAX_DIMENSION};

/// Entries that should be equal may differ by this much on the scale of a correlation.
const ASYMMETRY: f64 = 1e-6;
/// A statistic that keeps less than this share of its variance is determined by the others.
const SINGULAR: f64 = 1e-10;

/// The known covariance of a null row, whose mean is zero.
///
/// ```
/// use bonus::Covariance;
/// use ndarray::array;
///
/// assert!(Covariance::new(array![[1.0, 0.5], [0.5, 1.0]].view()).is_ok());
/// let error = Covariance::named(array![[1.0, 1.5], [1.5, 1.0]].view(), &["liver", "lung"]).unwrap_err();
/// assert!(error.to_string().contains("not positive definite: it leaves 'lung'"));
/// ```
#[derive(Debug, Clone)]
pub struct Covariance {
    /// The lower Cholesky factor.
    factor: Array2<f64>,
}

impl Covariance {
    /// Checks and factors a matrix. Errors count the statistics from 1.
    ///
    /// # Errors
    /// Unless it is square, finite, symmetric and positive definite.
    pub fn new(matrix: ArrayView2<f64>) -> Result<Self, Error> {
        Self::factor(matrix, matrix.nrows(), |j| format!("statistic {}", j + 1))
    }

    /// Like [`new`](Self::new), with a name for each statistic to use in errors.
    ///
    /// # Errors
    /// Those of [`new`](Self::new), and unless there is a name for each row.
    pub fn named(matrix: ArrayView2<f64>, names: &[impl AsRef<str>]) -> Result<Self, Error> {
        Self::factor(matrix, names.len(), |j| format!("'{}'", names[j].as_ref()))
    }

    fn factor(
        matrix: ArrayView2<f64>,
        expected: usize,
        name: impl Fn(usize) -> String,
    ) -> Result<Self, Error> {
        check_shape(matrix.dim(), expected)?;
        if expected > MAX_DIMENSION {
            return Err(Error::Dimension(expected));
        }
        if let Some(((i, j), &value)) = matrix.indexed_iter().find(|entry| !entry.1.is_finite()) {
            return Err(Error::CovarianceValue { between: [i, j].map(name), value });
        }
        let mut factor = Array2::zeros(matrix.dim());
        for (i, j) in (0..expected).flat_map(|i| (0..=i).map(move |j| (i, j))) {
            let values = [matrix[[i, j]], matrix[[j, i]]];
            let scale = matrix[[i, i]].abs().sqrt() * matrix[[j, j]].abs().sqrt();
            if (values[0] - values[1]).abs() > ASYMMETRY * scale {
                return Err(Error::NotSymmetric { between: [i, j].map(name), values });
            }
            let rest: f64 = values[0] - factor.slice(s![i, ..j]).dot(&factor.slice(s![j, ..j]));
            factor[[i, j]] = if j < i {
                rest / factor[[j, j]]
            } else if rest > SINGULAR * scale {
                rest.sqrt()
            } else {
                return Err(Error::NotPositiveDefinite { statistic: name(i), variance: rest });
            };
        }
        Ok(Self { factor })
    }

    pub(crate) fn check_dimension(&self, dimension: usize) -> Result<(), Error> {
        check_shape(self.factor.dim(), dimension)
    }

    /// The standard deviation of a statistic.
    pub(crate) fn deviation(&self, j: usize) -> f64 {
        self.factor.row(j).dot(&self.factor.row(j)).sqrt()
    }

    /// The standard deviation of a statistic given those before it.
    pub(crate) fn conditional_deviation(&self, j: usize) -> f64 {
        self.factor[[j, j]]
    }

    /// Turns a standard normal row into one with this covariance.
    pub(crate) fn unwhiten(&self, x: &mut [f64]) {
        for i in (0..x.len()).rev() {
            x[i] = x[..=i].iter().zip(self.factor.row(i)).map(|(x, weight)| x * weight).sum();
        }
    }

    /// Turns a row into one whose null is standard normal.
    pub(crate) fn whiten(&self, x: &mut [f64]) {
        for (i, row) in self.factor.rows().into_iter().enumerate() {
            let explained: f64 = x[..i].iter().zip(row).map(|(x, weight)| x * weight).sum();
            x[i] = (x[i] - explained) / row[i];
        }
    }

    /// Turns weights on whitened statistics into the same combination of the original ones.
    pub(crate) fn unwhiten_weights(&self, weights: &mut [f64]) {
        for i in (0..weights.len()).rev() {
            let later: f64 = (i + 1..weights.len()).map(|j| self.factor[[j, i]] * weights[j]).sum();
            weights[i] = (weights[i] - later) / self.factor[[i, i]];
        }
    }
}

fn check_shape((rows, columns): (usize, usize), expected: usize) -> Result<(), Error> {
    match rows == expected && columns == expected {
        true => Ok(()),
        false => Err(Error::CovarianceShape { rows, columns, expected }),
    }
}
