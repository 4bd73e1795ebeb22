//! Null z-values with the correlation of a matrix's rows.
//!
//! A centred row of `m` samples is a direction in `m - 1` dimensions. Its correlation `r` with a
//! normal contrast has the null law of Pearson's `r` whatever the row, so the t-test is exact.

use anyhow::{Context, Result};
use linfa_linalg::cholesky::CholeskyInplace;
use linfa_linalg::triangular::{SolveTriangularInplace, UPLO};
use mt_core::{Prob, Tail, normal};
use mt_sim::Random;
use ndarray::{Array1, Array2, ArrayView1, ShapeBuilder};
use rand::Rng;
use rand_distr::StandardNormal;

/// The share of the variance that the mixed model gives to kinship, as for a typical trait.
const HERITABILITY: f32 = 0.5;

pub struct Noise {
    /// A unit vector for each feature. Single precision halves the memory that each draw reads.
    directions: Array2<f32>,
    z_of_r: NormalScores,
}

impl Noise {
    /// `values` has a row for each feature and at least three columns.
    pub fn new(values: &Array2<f64>) -> Self {
        let (features, samples) = values.dim();
        let mut directions = Array2::zeros((features, samples - 1));
        for (mut direction, row) in directions.rows_mut().into_iter().zip(values.rows()) {
            direction.assign(&helmert(row));
        }
        scale_rows_to_unit_length(&mut directions);
        Self { directions, z_of_r: NormalScores::new((samples - 2) as f64) }
    }

    /// Whitens the samples as a mixed model does. Their covariance is `V = h² K + (1 - h²) I`, where
    /// the kinship `K` comes from the rows themselves and has a mean diagonal of 1.
    ///
    /// Square roots of `V` differ by a rotation, which the law of the contrast ignores, so
    /// Cholesky's will do.
    pub fn remove_kinship(&mut self) -> Result<()> {
        let (features, dimension) = self.directions.dim();
        let samples = dimension + 1;
        let kinship =
            self.directions.t().dot(&self.directions) * (samples as f32 / features as f32);
        let covariance = HERITABILITY * kinship + (1.0 - HERITABILITY) * Array2::eye(dimension);

        // The solver walks down columns, so it is given both matrices in column order.
        let mut root = Array2::zeros((dimension, dimension).f());
        root.assign(&covariance.cholesky_into().context("cannot factorise the kinship")?);
        let mut columns = self.directions.view_mut().reversed_axes();
        root.solve_triangular_inplace(&mut columns, UPLO::Lower)?;
        scale_rows_to_unit_length(&mut self.directions);
        Ok(())
    }

    /// A standard normal for each feature, from its t-test against one random contrast.
    pub fn draw(&self, random: &mut Random) -> Vec<f64> {
        let dimension = self.directions.ncols();
        let contrast = Array1::<f32>::from_shape_fn(dimension, |_| random.sample(StandardNormal));
        let correlations = self.directions.dot(&contrast) / contrast.dot(&contrast).sqrt();
        correlations.iter().map(|&r| self.z_of_r.at(f64::from(r))).collect()
    }
}

/// The coordinates of a row, less its mean, in Helmert's orthonormal basis: each value against the
/// mean of those before it.
fn helmert(row: ArrayView1<f64>) -> Array1<f32> {
    let mut sum_before = 0.0;
    let coordinate = |index: usize| {
        let count = index as f64;
        sum_before += row[index - 1];
        ((count * row[index] - sum_before) / (count * (count + 1.0)).sqrt()) as f32
    };
    (1..row.len()).map(coordinate).collect()
}

/// A row of zeros stays one, so its z-value is always 0.
fn scale_rows_to_unit_length(rows: &mut Array2<f32>) {
    for mut row in rows.rows_mut() {
        row /= row.dot(&row).sqrt().max(f32::MIN_POSITIVE);
    }
}

/// The z-value with the same p-value as the t-test of a correlation, from a table: the exact
/// function would take longer than the methods under study.
///
/// The table is indexed by `w = sqrt(-df ln(1 - r²))`, in which z is almost linear.
struct NormalScores {
    df: f64,
    z: Vec<f64>,
}

impl NormalScores {
    /// Fine enough for a relative error below 1e-4 in z with 20 samples or more.
    const STEP: f64 = 0.005;
    /// The table ends at `w = 12`, which a null passes less than once in 1e30 draws.
    const STEPS: usize = 2400;

    fn new(df: f64) -> Self {
        let exact = |step: usize| {
            let w = step as f64 * Self::STEP;
            let t = (df * (w * w / df).exp_m1()).sqrt();
            let p = Prob::from_t(t, df, Tail::Upper).expect("there is a degree of freedom");
            normal::upper_quantile(p.value())
        };
        Self { df, z: (0..=Self::STEPS).map(exact).collect() }
    }

    fn at(&self, r: f64) -> f64 {
        // Rounding can take r past 1.
        let w = (-self.df * (-(r * r).min(1.0)).ln_1p()).sqrt();
        let position = (w / Self::STEP).min(Self::STEPS as f64);
        let step = (position as usize).min(Self::STEPS - 1);
        let (below, above) = (self.z[step], self.z[step + 1]);
        (below + (position - step as f64) * (above - below)).copysign(r)
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;
    use ndarray::array;
    use rand::SeedableRng;

    use super::*;

    fn correlation(noise: &Noise, one: usize, other: usize) -> f32 {
        noise.directions.row(one).dot(&noise.directions.row(other))
    }

    #[test]
    fn the_table_agrees_with_the_t_test() {
        for df in [18.0f64, 40.0, 1938.0] {
            let scores = NormalScores::new(df);
            for t in [-9.0, -2.5, 0.01, 0.7, 4.0] {
                let p = Prob::from_t(f64::abs(t), df, Tail::Upper).unwrap().value();
                let expected = normal::upper_quantile(p).copysign(t);
                let r = t / (df + t * t).sqrt();
                assert_relative_eq!(scores.at(r), expected, max_relative = 1e-4);
            }
            assert!(scores.at(1.000_000_1).is_finite());
        }
    }

    #[test]
    fn nulls_are_uniform_however_skewed_the_row_and_follow_its_correlations() {
        let rows = array![[0., 0., 0., 0., 90.], [1., 2., 3., 4., 5.], [13., 11., 9., 7., 5.]];
        let noise = Noise::new(&rows);
        // The first two rows, centred, are multiples of (-1, -1, -1, -1, 4) and (-2, -1, 0, 1, 2).
        assert_relative_eq!(correlation(&noise, 0, 1), 10.0 / 200f32.sqrt(), max_relative = 1e-5);

        let mut random = Random::seed_from_u64(0);
        let draws: Vec<Vec<f64>> = (0..40_000).map(|_| noise.draw(&mut random)).collect();
        for level in [0.01, 0.2, 0.9] {
            let below = draws.iter().filter(|z| normal::upper_tail(z[0]) <= level).count() as f64;
            let expected = level * draws.len() as f64;
            assert!((below - expected).abs() < 4.0 * (expected * (1.0 - level)).sqrt(), "{level}");
        }
        assert_relative_eq!(draws[0][1], -draws[0][2], max_relative = 1e-4);
    }

    /// Two unit rows with the correlation `r` give `K` the eigenvalues `(1 ± r) m / 2` along their
    /// sum and difference, whose squared lengths `2 (1 ± r)` are divided by those of `V`.
    #[test]
    fn removing_kinship_shrinks_a_correlation_as_derived() {
        let mut noise = Noise::new(&array![[0., 0., 0., 0., 90.], [1., 2., 3., 4., 5.]]);
        let r = correlation(&noise, 0, 1);
        let [sum, difference] = [1.0 + r, 1.0 - r].map(|size| size / (0.5 + 0.5 * 2.5 * size));
        noise.remove_kinship().unwrap();
        let expected = (sum - difference) / (sum + difference);
        assert_relative_eq!(correlation(&noise, 0, 1), expected, max_relative = 1e-5);
    }
}
