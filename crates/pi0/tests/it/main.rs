//! Tests of the public interface.

mod against_r;
mod diagnose;
mod estimators;
mod hard_inputs;
mod patra_sen;
mod procedures;
#[cfg(feature = "serde")]
mod serde;
mod simulation;
mod thresholds;

use pi0::PValues;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

/// The perfect null sample, `(i - 0.5) / n`.
fn grid(n: u32) -> impl Iterator<Item = f64> + Clone {
    (0..n).map(move |i| (f64::from(i) + 0.5) / f64::from(n))
}

fn family(p: impl IntoIterator<Item = f64>) -> PValues<'static> {
    PValues::new(Vec::from_iter(p)).unwrap()
}

/// 160 nulls and 40 signals, for which other programs have published their answers.
fn formula() -> PValues<'static> {
    family(grid(160).chain(grid(40).map(|u| u.powi(4))))
}

fn seeded(seed: u64) -> Xoshiro256PlusPlus {
    Xoshiro256PlusPlus::seed_from_u64(seed)
}

/// A beta-uniform sample: uniform with probability `w`, else Beta(a, 1).
fn draw(n: usize, w: f64, a: f64, rng: &mut impl RngExt) -> Vec<f64> {
    (0..n)
        .map(|_| rng.random::<f64>().powf(if rng.random_bool(w) { 1.0 } else { 1.0 / a }))
        .collect()
}

#[track_caller]
fn assert_close(found: &[f64], expected: &[f64], tolerance: f64) {
    assert_eq!(found.len(), expected.len());
    for (&found, &expected) in found.iter().zip(expected) {
        approx::assert_relative_eq!(found, expected, epsilon = 0.0, max_relative = tolerance);
    }
}
