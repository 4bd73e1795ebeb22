//! Draws that leave next to nothing to chance.

use mt_core::hash::unit;

/// 2^64 over the golden ratio.
const GOLDEN_STEP: u64 = 0x9E37_79B9_7F4A_7C15;

/// Uniform draws that cover [0, 1) evenly from any start, by steps of the golden ratio.
///
/// Independent draws would add to the blue count as much noise as it has of itself, and luck
/// would then decide the answer.
pub(super) struct Even(u64);

impl Even {
    pub fn new(start: u64) -> Self {
        Self(start)
    }

    pub fn next(&mut self) -> f64 {
        self.0 = self.0.wrapping_add(GOLDEN_STEP);
        unit(self.0)
    }
}
