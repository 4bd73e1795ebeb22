use ndarray::{Array2, ArrayView1};

use crate::Error;

/// A basis of the natural cubic splines with given knots, to fit a curve with a [`Glm`](crate::Glm).
///
/// With a constant, `K` knots give the `K - 1` columns `x` and `d_k(x) - d_(K-1)(x)`, where
///
/// `d_k(x) = ((x - knot_k)_+^3 - (x - knot_K)_+^3) / (knot_K - knot_k)`.
///
/// They span what R's `ns` does, and are straight beyond the outer knots. The columns are strongly
/// correlated, so for more than a dozen knots use the B-splines of a [`Gam`](crate::Gam).
///
/// ```
/// use mt_learn::NaturalSpline;
/// use mt_learn::ndarray::array;
///
/// let spline = NaturalSpline::new([0.0, 1.0, 2.0])?;
/// let columns = spline.basis(array![1.0, 2.0, 3.0].view());
/// assert_eq!(columns, array![[1.0, 0.5], [2.0, 3.0], [3.0, 6.0]]);
/// # Ok::<(), mt_learn::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct NaturalSpline {
    knots: Vec<f64>,
}

impl NaturalSpline {
    /// The splines with these knots, the two outer ones included.
    ///
    /// # Errors
    /// [`Error::Setting`] unless there are at least two knots, finite and increasing.
    pub fn new(knots: impl IntoIterator<Item = f64>) -> Result<Self, Error> {
        let knots: Vec<f64> = knots.into_iter().collect();
        Error::unless(knots.len() >= 2, "the knot count", knots.len() as f64, "at least 2")?;
        let mut before = f64::NEG_INFINITY;
        for &knot in &knots {
            let rises = knot.is_finite() && knot > before;
            Error::unless(rises, "a knot", knot, "finite and above the one before")?;
            before = knot;
        }
        Ok(Self { knots })
    }

    /// The number of columns, one less than that of the knots.
    pub fn degrees_of_freedom(&self) -> usize {
        self.knots.len() - 1
    }

    /// A row for each value. There is no constant column.
    pub fn basis(&self, x: ArrayView1<f64>) -> Array2<f64> {
        let last = self.degrees_of_freedom();
        let cube = |x: f64, k: usize| (x - self.knots[k]).max(0.0).powi(3);
        let d =
            |x: f64, k: usize| (cube(x, k) - cube(x, last)) / (self.knots[last] - self.knots[k]);
        Array2::from_shape_fn((x.len(), last), |(row, column)| match column {
            0 => x[row],
            _ => d(x[row], column - 1) - d(x[row], last - 1),
        })
    }
}
