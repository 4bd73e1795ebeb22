//! Tells continuous p-values from rounded and discrete ones, and undoes rounding.

use mt_core::sort::sort_by_key;
use mt_core::ties::runs;

use super::blue::LENGTH;
use super::order::{self, Entry};
use mt_core::hash::unit;
use mt_core::parallel::keep;

/// Ties are counted above this, which no red interval reaches. Discrete tests get the blue interval `(TOP, 1]`.
pub(super) const TOP: f64 = 1.0 - LENGTH;
/// The p-value at which the smallest ones gather, or 0: several rows share it, and few lie below.
pub(super) fn floor(p: &[f64]) -> f64 {
    // Outside this range a floor is no hindrance, or leaves nothing to find.
    let (lowest, highest) = (1e-5, 0.05);
    let mut small = keep(p.len(), |row| (p[row] <= highest, (p[row] + 0.0).to_bits()));
    sort_by_key(&mut small, |&bits| bits);
    let mut below = 0;
    for run in small.chunk_by(|a, b| a == b) {
        if run.len() >= 4 * below.max(1) {
            return Some(f64::from_bits(run[0])).filter(|&p| p >= lowest).unwrap_or(0.0);
        }
        below += run.len();
    }
    0.0
}

/// Spreads each value that could be blue evenly over the interval that rounds to it, or over as
/// much as uniform nulls would need to hold so many rows. Rounded uniform nulls become uniform
/// again, and no value moves far enough for a seed to be worth having.
pub(super) fn unround(p: &[f64], tested: usize, columns: &[&[f64]]) -> Vec<f64> {
    let entry = |row: usize| Entry::new((p[row] as f32).to_bits(), row);
    let mut large = keep(p.len(), |row| (p[row] > LENGTH, entry(row)));
    // In this order copies of a row get a place each, however the file is sorted.
    order::sort(&mut large, columns, p);
    let value = |entry: &Entry| f64::from(f32::from_bits(entry.key()));

    let (mut spread, mut places) = (p.to_vec(), Even::new(0));
    for (run, step) in runs(&large, value) {
        let reach = 0.5 * step.max(run.len() as f64 / tested as f64);
        let from = (value(&run[0]) - reach).max(LENGTH.next_up());
        let to = (value(&run[0]) + reach).min(1.0);
        run.iter().for_each(|entry| spread[entry.row()] = from + (to - from) * places.next());
    }
    spread
}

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
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        unit(self.0)
    }
}
