//! A coarser search, for when all that is known of a row is whether its p-value is middling.
//!
//! Correlated noise gathers such rows in patches far more than a region of signal does.

use super::correlogram::{Cell, Correlogram};
use super::lattice::Lattice;
use crate::{Bins, Kind};

/// The correlation of neighbours in being middling that counts. The region designs have under 0.03,
/// and smooth images over 0.1.
const PATCHY: f64 = 0.06;
/// The standard errors by which it must stand out.
const BAR: f64 = 4.0;
/// The first so many covariates are searched together, on about so many cells at most.
const COVARIATES: usize = 3;
const MOST_CELLS: usize = 1 << 17;

/// Whether the middling p-values lie in patches. `is_middling` says so of each of the `rows`, or
/// gives `None` for one that is not tested.
pub fn is_patchy(
    bins: &[Bins],
    rows: usize,
    is_middling: impl Fn(usize) -> Option<bool> + Sync,
) -> bool {
    let bins: Vec<&Bins> = bins.iter().take(COVARIATES).collect();
    let Some(tested) = bins.first().map(|bins| bins.tested()) else {
        return false;
    };
    let Some(lattice) = Lattice::for_rows(&bins, tested.min(MOST_CELLS) as f64) else {
        return false;
    };
    // Any two grades will do, and an untested row gets neither.
    let grade = |row: usize| is_middling(row).map_or(0, |is| if is { u8::MAX } else { 1 });
    let sums = lattice.sum_all(rows, |row| Cell::terms(grade(row)));
    let cells = Cell::centred(&sums);
    let correlogram = |(axis, covariate): (usize, &&Bins)| match covariate.kind() {
        Kind::Numeric => {
            Some(Correlogram::along(&cells, lattice.axes[axis].size, lattice.stride(axis)))
        }
        Kind::Categorical => (bins.len() == 1).then(|| Correlogram::within_levels(&cells, true)),
    };
    bins.iter()
        .enumerate()
        .filter_map(correlogram)
        .any(|found| found.strength(PATCHY, BAR).is_some())
}
