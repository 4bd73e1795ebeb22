//! Spots nulls that move with their neighbours. The verdict only warns.

use crate::structure::{Evidence, Shape};

/// P-values above this are nearly all nulls, and signal hardly tilts them.
const LARGE: f64 = 0.4;
/// The least correlation that matters, and the standard errors by which it must stand out.
const CORRELATION: f64 = 0.08;
const SIGNIFICANT: f64 = 4.0;

/// Whether a large p-value says how large those nearest to it are.
pub(super) fn large_p_values_cluster(p: &[f64], shape: &dyn Shape) -> bool {
    let large = || (0..p.len()).filter(|&row| p[row] > LARGE);
    let mean =
        |value: &dyn Fn(usize) -> f64| large().map(value).sum::<f64>() / large().count() as f64;
    let middle = mean(&|row| p[row]);
    let centred: Vec<f32> =
        p.iter().map(|&p| if p > LARGE { (p - middle) as f32 } else { 0.0 }).collect();
    let ratio = centred.iter().map(|centred| 1.0 + centred).collect();
    let nearest = shape.surroundings(&Evidence { centred, ratio }).swap_remove(0);

    let usual = mean(&|row| nearest[row].into());
    let (own, near) = (|row: usize| p[row] - middle, |row: usize| f64::from(nearest[row]) - usual);
    let covariance = mean(&|row| own(row) * near(row));
    let scale = (mean(&|row| own(row).powi(2)) * mean(&|row| near(row).powi(2))).sqrt();
    // A pair of neighbours can enter twice, once from each side.
    let error = (2.0 * mean(&|row| (own(row) * near(row)).powi(2)) / large().count() as f64).sqrt();
    covariance > (CORRELATION * scale).max(SIGNIFICANT * error).max(1e-9)
}
