//! Finds the least p-value that a test can give, as `1 / (B + 1)` is with `B` permutations.
//!
//! A run that did not know of it would lose two thirds of its power on `permutation-99`.

use mt_core::parallel::keep;
use mt_core::sort::sort_by_key;

/// A floor below this is no hindrance, and one above that leaves nothing to find.
const LOWEST: f64 = 1e-5;
const HIGHEST: f64 = 0.05;
/// A floor holds this many times the rows below it, which lets a few stray tests be finer.
const GATHERED: usize = 4;

/// The p-value at which the smallest ones gather, or 0.
pub(super) fn find(p: &[f64]) -> f64 {
    let mut small = keep(p.len(), |row| (p[row] <= HIGHEST, (p[row] + 0.0).to_bits()));
    sort_by_key(&mut small, |&bits| bits);
    let mut below = 0;
    for run in small.chunk_by(|a, b| a == b) {
        if run.len() >= GATHERED * below.max(1) {
            let floor = f64::from_bits(run[0]);
            return if floor >= LOWEST { floor } else { 0.0 };
        }
        below += run.len();
    }
    0.0
}
