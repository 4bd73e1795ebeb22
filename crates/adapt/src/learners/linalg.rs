//! Dense solves, by linfa-linalg or LAPACK, and the two vector kernels of the inner loops.

#[cfg(not(feature = "lapack"))]
use linfa_linalg::cholesky::{InverseCInplace, SolveCInplace};
use multiversion::multiversion;
use ndarray::{Array1, Array2};
#[cfg(feature = "lapack")]
use ndarray_linalg::{InverseC, SolveC};

use super::Error;

fn broke(error: impl std::fmt::Display) -> Error {
    Error::Numerical(error.to_string())
}

/// Raises the diagonal of a positive semi-definite matrix just enough to factor it. A Newton
/// iteration keeps its fixed point, and aliased columns share their coefficient.
fn damped(mut a: Array2<f64>) -> Array2<f64> {
    a.diag_mut().mapv_inplace(|d| if d > 0.0 { d * (1.0 + 1e-11) } else { 1.0 });
    a
}

/// Solves `a x = b` for a positive semi-definite `a`.
pub(super) fn solve(a: Array2<f64>, b: Array1<f64>) -> Result<Array1<f64>, Error> {
    #[cfg(feature = "lapack")]
    let x = damped(a).solvec_into(b);
    #[cfg(not(feature = "lapack"))]
    let x = {
        let column = ndarray::Axis(1);
        damped(a).solvec_into(b.insert_axis(column)).map(|x| x.remove_axis(column))
    };
    x.map_err(broke)
}

/// The inverse of a positive definite matrix.
pub(super) fn inverse(a: Array2<f64>) -> Result<Array2<f64>, Error> {
    #[cfg(feature = "lapack")]
    let inverse = damped(a).invc();
    #[cfg(not(feature = "lapack"))]
    let inverse = damped(a).invc_inplace();
    inverse.map_err(broke)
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
