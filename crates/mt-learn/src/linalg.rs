//! Dense solves, by linfa-linalg or LAPACK, and the two vector kernels of the inner loops.

use multiversion::multiversion;
use ndarray::{Array1, Array2};

use super::Error;

fn broke(error: impl std::fmt::Display) -> Error {
    Error::Numerical(error.to_string())
}

/// The Cholesky factor of a positive semi-definite matrix.
pub(super) struct Cholesky(
    #[cfg(feature = "lapack")] ndarray_linalg::CholeskyFactorized<ndarray::OwnedRepr<f64>>,
    #[cfg(not(feature = "lapack"))] Array2<f64>,
);

/// A share of the diagonal that is well above the rounding error of a Gram matrix.
const DAMPING: f64 = 1e-11;

/// Raises the diagonal of a positive semi-definite matrix just enough to factor it. A Newton
/// iteration keeps its fixed point, and aliased columns share their coefficient.
fn damped(mut a: Array2<f64>) -> Array2<f64> {
    a.diag_mut().mapv_inplace(|d| if d > 0.0 { d * (1.0 + DAMPING) } else { 1.0 });
    a
}

#[cfg(feature = "lapack")]
impl Cholesky {
    pub fn new(a: Array2<f64>) -> Result<Self, Error> {
        use ndarray_linalg::{FactorizeCInto, UPLO};
        damped(a).factorizec_into(UPLO::Lower).map(Self).map_err(broke)
    }

    pub fn solve(&self, b: Array1<f64>) -> Result<Array1<f64>, Error> {
        ndarray_linalg::SolveC::solvec_into(&self.0, b).map_err(broke)
    }

    pub fn inverse(self) -> Result<Array2<f64>, Error> {
        ndarray_linalg::InverseCInto::invc_into(self.0).map_err(broke)
    }
}

#[cfg(not(feature = "lapack"))]
impl Cholesky {
    pub fn new(a: Array2<f64>) -> Result<Self, Error> {
        linfa_linalg::cholesky::CholeskyInplace::cholesky_into(damped(a)).map(Self).map_err(broke)
    }

    pub fn solve(&self, b: Array1<f64>) -> Result<Array1<f64>, Error> {
        use linfa_linalg::triangular::{SolveTriangularInplace, UPLO};
        let column = ndarray::Axis(1);
        let half = self.0.solve_triangular_into(b.insert_axis(column), UPLO::Lower);
        let x = half.and_then(|half| self.0.t().solve_triangular_into(half, UPLO::Upper));
        Ok(x.map_err(broke)?.remove_axis(column))
    }

    /// By inverting the factor, which takes a third of the work of solving for the identity.
    pub fn inverse(self) -> Result<Array2<f64>, Error> {
        let size = self.0.nrows();
        let mut inverse = vec![0.0; size * size];
        for (i, factor) in self.0.rows().into_iter().enumerate() {
            let (done, row) = inverse.split_at_mut(i * size);
            row[i] = factor[i].recip();
            for (k, earlier) in done.chunks(size).enumerate() {
                add_scaled(row, -factor[k] / factor[i], &earlier[..=k]);
            }
        }
        let inverse = Array2::from_shape_vec((size, size), inverse).map_err(broke)?;
        Ok(inverse.t().dot(&inverse))
    }
}

/// The inner product, summed in the same order on every processor.
#[multiversion(targets("x86_64+avx2"))]
pub(super) fn dot(a: &[f64], b: &[f64]) -> f64 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<16>(), b.as_chunks::<16>());
    let mut lanes = [0.0; 16];
    for (a, b) in a.iter().zip(b) {
        for lane in 0..16 {
            lanes[lane] += a[lane] * b[lane];
        }
    }
    lanes.iter().sum::<f64>() + a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum::<f64>()
}

/// `y += scale * x`.
#[multiversion(targets("x86_64+avx2"))]
pub(super) fn add_scaled(y: &mut [f64], scale: f64, x: &[f64]) {
    for (y, x) in y.iter_mut().zip(x) {
        *y += scale * x;
    }
}
