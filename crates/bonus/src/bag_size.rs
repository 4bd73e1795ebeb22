//! How many synthetic rows to draw. It affects the power alone.
//!
//! The smallest answer at level `alpha` has about `n / (k alpha)` rows, so a few strong signals need
//! a large bag. Weak ones need a small bag, which dilutes them less.

use std::ops::RangeInclusive;

use mt_core::Prob;

/// The usual bag is this multiple of the input, which allows an answer of 10 rows at level 0.05.
const USUAL: usize = 2;
/// The generous bag allows one of 3.
const GENEROUS: usize = 8;
/// A bag shrinks towards the size of the input where it would hold more numbers than this, to save
/// time and memory.
const MOST_VALUES: usize = 20_000_000;
/// No bag is smaller. It costs next to nothing, and lets a short input have an answer of one row.
const LEAST_ROWS: usize = 1000;
/// A row is strong if a pool of nulls has one as long with at most this probability.
const FAMILY_WISE_LEVEL: f64 = 0.1;
/// So many strong rows are enough for an answer from the generous bag, and not surely from the usual one.
const FEW: RangeInclusive<usize> = 3..=12;
/// The longest rows of the pool that the choice needs.
pub(crate) const INSPECTED: usize = *FEW.end() + 1;

/// The two sizes to choose from.
#[derive(Clone, Copy)]
pub(crate) struct Sizes {
    pub usual: usize,
    pub generous: usize,
}

impl Sizes {
    /// For `n` real rows.
    pub fn new(n: usize, dimension: usize) -> Self {
        let size =
            |multiple: usize| (multiple * n).min(MOST_VALUES / dimension).max(n).max(LEAST_ROWS);
        Self { usual: size(USUAL), generous: size(GENEROUS) }
    }

    /// No choice.
    pub fn fixed(rows: usize) -> Self {
        Self { usual: rows, generous: rows }
    }
}

/// Whether the generous bag should be kept, given the `longest` squared lengths in its pool of `rows`.
pub(crate) fn has_few_strong_rows(longest: &[f32], rows: usize, dimension: usize) -> bool {
    let is_strong = |&&length: &&f32| {
        let p = Prob::from_chi_square(length.into(), dimension as f64);
        p.is_some_and(|p| p.value() * (rows as f64) < FAMILY_WISE_LEVEL)
    };
    FEW.contains(&longest.iter().filter(is_strong).count())
}
