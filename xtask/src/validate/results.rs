//! The finished study, arranged for look-up, and the test that it must pass.

use std::ops::Range;

use mt_sim::Regime;

use super::plan::{DEFAULT, LEVELS};
use crate::study::{Arm, Cell, Design};

/// The positions in [`LEVELS`] of 0.05 and 0.1, which the tables show.
pub const SHOWN: [usize; 2] = [1, 2];

/// The position of 0.1, for places with room for one level.
pub const MAIN: usize = SHOWN[1];

const ALL_LEVELS: Range<usize> = 0..LEVELS.len();

/// A cell whose method refused every sample is there too, with no discoveries.
pub struct Results<'a>(pub Vec<Cell<'a>>);

/// Whether the nulls are correlated, or independent with a falling density.
pub fn is_unfavourable(design: &Design) -> bool {
    matches!(design.regime(), Regime::Dependent | Regime::FallingDensity)
}

impl<'a> Results<'a> {
    /// The cell, if it was run.
    pub fn get(&self, design: &Design, method: &str) -> Option<&Cell<'a>> {
        self.0.iter().find(|cell| cell.method.name == method && cell.design == design)
    }

    /// The cells of one method on these arms.
    pub fn of<'b>(&self, arms: impl IntoIterator<Item = &'b Arm>, method: &str) -> Vec<&Cell<'a>> {
        arms.into_iter().filter_map(|arm| self.get(&arm.design, method)).collect()
    }

    /// The cells with independent nulls, discrete or with a density that never falls.
    pub fn independent(&self) -> impl Iterator<Item = &Cell<'a>> + Clone {
        self.0.iter().filter(|cell| !is_unfavourable(cell.design))
    }

    /// All other cells.
    pub fn unfavourable(&self) -> impl Iterator<Item = &Cell<'a>> + Clone {
        self.0.iter().filter(|cell| is_unfavourable(cell.design))
    }

    /// The default AdaPT on every unfavourable design.
    pub fn unfavourable_for_default(&self) -> Vec<&Cell<'a>> {
        self.unfavourable().filter(|cell| cell.method.name == DEFAULT).collect()
    }

    /// The FDR that a method is allowed: the level, or with unfavourable nulls BH's FDR if that is
    /// higher. BH itself is always held to the level.
    pub fn limit(&self, cell: &Cell, level: usize) -> f64 {
        let against_bh = is_unfavourable(cell.design) && cell.method.name != "bh";
        match self.get(cell.design, "bh") {
            Some(bh) if against_bh => LEVELS[level].max(bh.summary(level).fdr.value),
            _ => LEVELS[level],
        }
    }

    /// The FDR as a multiple of its [limit](Self::limit).
    pub fn excess(&self, cell: &Cell, level: usize) -> f64 {
        cell.summary(level).fdr.value / self.limit(cell, level)
    }

    /// The mean [excess](Self::excess) over these cells at the levels shown; NaN if there are none.
    pub fn mean_excess(&self, cells: &[&Cell]) -> f64 {
        let excesses = cells.iter().flat_map(|cell| SHOWN.map(|level| self.excess(cell, level)));
        excesses.sum::<f64>() / (cells.len() * SHOWN.len()) as f64
    }

    /// Whether the FDR is above its [limit](Self::limit) by more than three standard errors.
    pub fn is_over_at(&self, cell: &Cell, level: usize) -> bool {
        cell.summary(level).fdr.exceeds(self.limit(cell, level))
    }

    /// Whether it is over at any level.
    pub fn is_over(&self, cell: &Cell) -> bool {
        ALL_LEVELS.into_iter().any(|level| self.is_over_at(cell, level))
    }

    /// Whether the cell is over where the verdict forbids it: any default of the product with
    /// independent nulls, and the default AdaPT at the levels shown with any nulls.
    pub fn fails(&self, cell: &Cell) -> bool {
        if is_unfavourable(cell.design) {
            cell.method.name == DEFAULT && SHOWN.iter().any(|&level| self.is_over_at(cell, level))
        } else {
            cell.method.guaranteed && self.is_over(cell)
        }
    }

    pub fn failures(&self) -> impl Iterator<Item = &Cell<'a>> + Clone {
        self.0.iter().filter(|cell| self.fails(cell))
    }

    /// Whether the default AdaPT is above its limit on average. Small excesses on many designs show
    /// here, though each hides within its standard error.
    pub fn fails_on_average(&self) -> bool {
        self.mean_excess(&self.unfavourable_for_default()) > 1.0
    }

    pub fn passes(&self) -> bool {
        self.failures().next().is_none() && !self.fails_on_average()
    }

    /// The power of `cell` over that of `other` on the same design; not finite if that has none.
    pub fn power_ratio(&self, cell: &Cell, other: &str, level: usize) -> f64 {
        let power = |cell: &Cell| cell.summary(level).power.value;
        self.get(cell.design, other).map_or(f64::NAN, |other| power(cell) / power(other))
    }

    /// Of the FDRs that are [over](Self::is_over_at), the one furthest above its limit, as a phrase.
    pub fn furthest_over(&self, cells: &[&Cell]) -> Option<String> {
        let pairs = cells.iter().flat_map(|&cell| ALL_LEVELS.map(move |level| (cell, level)));
        let gap = |&(cell, level): &(&Cell, usize)| {
            cell.summary(level).fdr.value - self.limit(cell, level)
        };
        let over = pairs.filter(|&(cell, level)| self.is_over_at(cell, level));
        let (cell, level) = over.max_by(|a, b| gap(a).total_cmp(&gap(b)))?;
        Some(fdr_phrase(cell, level))
    }
}

/// Such as "0.150 ± 0.010 at 0.1 on `copies`".
pub fn fdr_phrase(cell: &Cell, level: usize) -> String {
    let fdr = cell.summary(level).fdr;
    format!("{:.3} ± {:.3} at {} on `{}`", fdr.value, fdr.se, LEVELS[level], cell.design)
}
