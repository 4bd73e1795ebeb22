//! The finished study, arranged for look-up, and the test that it must pass.

use mt_sim::{Design, Regime};

use super::plan::LEVELS;
use crate::study::Cell;

/// The positions in [`LEVELS`] of 0.05 and 0.1, which the tables show.
pub const SHOWN: [usize; 2] = [1, 2];

/// The position of 0.1, for places with room for one level.
pub const MAIN: usize = SHOWN[1];

pub struct Results<'a>(pub Vec<Cell<'a>>);

impl<'a> Results<'a> {
    /// The cell, if it was run and the method answered.
    pub fn get(&self, design: &Design, method: &str) -> Option<&Cell<'a>> {
        self.answered().find(|cell| cell.method.name == method && cell.design == design)
    }

    pub fn answered(&self) -> impl Iterator<Item = &Cell<'a>> + Clone {
        self.0.iter().filter(|cell| cell.applies())
    }

    /// The cells with independent nulls, discrete or not.
    pub fn independent(&self) -> impl Iterator<Item = &Cell<'a>> + Clone {
        self.answered().filter(|cell| cell.design.scenario().regime != Regime::Dependent)
    }

    /// The defaults that exceed a level where they must not.
    pub fn failures(&self) -> impl Iterator<Item = &Cell<'a>> + Clone {
        self.independent().filter(|cell| cell.method.guaranteed && is_over(cell))
    }

    /// The power of `cell` over that of `other` on the same design; NaN if there is none.
    pub fn power_ratio(&self, cell: &Cell, other: &str, level: usize) -> f64 {
        let power = |cell: &Cell| cell.summary(level).power.value;
        self.get(cell.design, other).map_or(f64::NAN, |other| power(cell) / power(other))
    }
}

/// Whether the FDR at this level is above it by more than three standard errors.
pub fn is_over_at(cell: &Cell, level: usize) -> bool {
    cell.summary(level).fdr.exceeds(LEVELS[level])
}

pub fn is_over(cell: &Cell) -> bool {
    (0..LEVELS.len()).any(|level| is_over_at(cell, level))
}

/// Of the FDRs that are [over](is_over_at) their level, the one furthest above it, as a phrase.
pub fn worst_excess<'a>(cells: impl IntoIterator<Item = &'a &'a Cell<'a>>) -> Option<String> {
    let over = cells.into_iter().flat_map(|cell| {
        let levels = (0..LEVELS.len()).filter(|&level| is_over_at(cell, level));
        levels.map(|level| (cell.summary(level).fdr, LEVELS[level], cell.design))
    });
    let (fdr, alpha, design) =
        over.max_by(|a, b| (a.0.value - a.1).total_cmp(&(b.0.value - b.1)))?;
    Some(format!("{:.3} ± {:.3} at {alpha} on `{design}`", fdr.value, fdr.se))
}
