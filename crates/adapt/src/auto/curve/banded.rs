//! Symmetric positive definite band matrices, the form of every system that the default model solves.

/// Pivots are multiplied up to this size, or down to its inverse, before a logarithm is spent on them.
const SAFE_PRODUCT: f64 = 1e100;

/// The lower band, by columns: entry `(j + d, j)` is at `j * WIDTH + d`.
#[derive(Debug, Clone)]
pub(super) struct Banded<const WIDTH: usize>(Vec<[f64; WIDTH]>);

impl<const WIDTH: usize> Banded<WIDTH> {
    pub fn zeros(size: usize) -> Self {
        Self(vec![[0.0; WIDTH]; size])
    }

    /// Adds to entry `(row, column)` of the lower triangle.
    #[inline]
    pub fn add(&mut self, row: usize, column: usize, value: f64) {
        self.0[column][row - column] += value;
    }

    /// Entry `(column + offset, column)`.
    #[inline]
    pub fn below(&self, column: usize, offset: usize) -> f64 {
        self.0[column][offset]
    }

    /// Overwrites `rhs` with the solution by an LDL' factorisation, and returns the log determinant.
    /// That is `None` unless the matrix is positive definite.
    pub fn solve(mut self, rhs: &mut [f64]) -> Option<f64> {
        let size = rhs.len();
        self.0.resize(size + WIDTH, [0.0; WIDTH]);
        let mut x = rhs.to_vec();
        x.resize(size + WIDTH, 0.0);
        let (mut log_det, mut product) = (0.0, 1.0f64);
        for j in 0..size {
            // Padding with zeros keeps every inner loop at the fixed width, which the compiler unrolls.
            let mut padded = [[0.0; WIDTH]; 2];
            padded[0] = self.0[j];
            let column = padded.as_flattened();
            if column[0] <= 0.0 {
                return None;
            }
            product *= column[0];
            if !(SAFE_PRODUCT.recip()..SAFE_PRODUCT).contains(&product) {
                log_det += product.ln();
                product = 1.0;
            }
            let (inverse, pivot) = (1.0 / column[0], x[j]);
            for d in 1..WIDTH {
                let factor = column[d] * inverse;
                self.0[j + d]
                    .iter_mut()
                    .zip(&column[d..])
                    .for_each(|(entry, c)| *entry -= factor * c);
                x[j + d] -= factor * pivot;
            }
        }
        for j in (0..size).rev() {
            let later: f64 = self.0[j][1..].iter().zip(&x[j + 1..]).map(|(l, x)| l * x).sum();
            x[j] = (x[j] - later) / self.0[j][0];
        }
        rhs.copy_from_slice(&x[..size]);
        log_det += product.ln();
        log_det.is_finite().then_some(log_det)
    }
}

#[cfg(test)]
mod tests {
    use super::Banded;

    #[test]
    fn solves_the_second_difference_matrix() {
        // tridiag(-1, 2, -1) of size n has determinant n + 1 and maps 1..=n to (0, ..., 0, n + 1).
        let mut matrix = Banded::<3>::zeros(6);
        (0..6).for_each(|j| matrix.add(j, j, 2.0));
        (0..5).for_each(|j| matrix.add(j + 1, j, -1.0));
        let mut x = [0.0, 0.0, 0.0, 0.0, 0.0, 7.0];
        approx::assert_relative_eq!(matrix.solve(&mut x).unwrap(), 7f64.ln(), max_relative = 1e-12);
        approx::assert_relative_eq!(x[..], [1.0, 2.0, 3.0, 4.0, 5.0, 6.0], max_relative = 1e-12);
    }
}
