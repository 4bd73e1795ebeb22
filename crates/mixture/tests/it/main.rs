//! Tests of the public interface. Comparisons with R are among `pi0`'s tests.

mod bum;
mod convex;
mod efron;
#[cfg(feature = "serde")]
mod stored;

use mt_core::PValues;

/// The perfect null sample, `(i - 0.5) / n`.
fn grid(n: u32) -> impl Iterator<Item = f64> + Clone {
    (0..n).map(move |i| (f64::from(i) + 0.5) / f64::from(n))
}

fn family(p: impl IntoIterator<Item = f64>) -> PValues<'static> {
    PValues::new(p.into_iter().collect::<Vec<_>>()).unwrap()
}

/// 160 nulls and 40 signals.
fn formula() -> impl Iterator<Item = f64> + Clone {
    grid(160).chain(grid(40).map(|u| u.powi(4)))
}
