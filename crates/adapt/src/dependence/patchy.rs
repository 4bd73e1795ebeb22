//! A guess at correlated neighbours from the finest fold, which bears on power alone.
//!
//! The fold shows little but which rows have middling p-values. Correlated noise gathers those in
//! patches far more than a region of signal does. A model takes such patches for rich regions and
//! asks for a wide red interval, which the held-out thresholds will not use.

use super::correlogram::{Cell, Correlogram};
use super::lattice::Lattice;
use crate::guarantee::Sight;
use crate::{Bins, Kind};

/// The correlation of neighbours in being shown that counts. The region designs have under 0.03,
/// and smooth images over 0.1.
const PATCHY: f64 = 0.06;
/// The standard errors by which it must stand out.
const BAR: f64 = 4.0;
/// The first so many covariates are searched together, on about so many cells at most.
const COVARIATES: usize = 3;
const MOST_CELLS: usize = 1 << 17;

/// Whether the rows that the finest fold shows lie in patches.
pub(crate) fn is_patchy(finest: &Sight) -> bool {
    let bins: Vec<&Bins> = finest.bins.iter().take(COVARIATES).collect();
    let Some(tested) = bins.first().map(|bins| bins.tested()) else {
        return false;
    };
    let Some(lattice) = Lattice::for_rows(&bins, tested.min(MOST_CELLS) as f64) else {
        return false;
    };
    // Any two grades will do, and an untested row gets neither.
    let grade = |shown: f32| u8::from(shown < 0.0) + u8::MAX * u8::from(shown >= 0.0);
    let sums = lattice.sum_all(finest.shown.len(), |row| Cell::terms(grade(finest.shown[row])));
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
