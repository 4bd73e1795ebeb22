//! Undoes fine rounding. Left as they are, the p-values of `permutation-999` lose a twentieth of their power.

use mt_core::ties::runs;

use super::even::Even;
use super::sorted_above;
use crate::guarantee::order::Entry;
use crate::guarantee::{BLUE_LENGTH, Input};

/// Spreads each value that could be blue evenly over the interval that rounds to it, or over as
/// much as uniform nulls would need to hold so many rows. Rounded uniform nulls become uniform
/// again, and no value moves far enough for a seed to be worth having.
pub(super) fn spread(input: &Input) -> Vec<f64> {
    // No red interval reaches above the blue one's length.
    let large = sorted_above(input, |_| BLUE_LENGTH);
    let value = |entry: &Entry| f64::from(f32::from_bits(entry.key()));

    let mut stand_ins = input.p.to_vec();
    let mut places = Even::new(0);
    for (run, step) in runs(&large, value) {
        let width = step.max(run.len() as f64 / input.tested as f64);
        let from = (value(&run[0]) - 0.5 * width).max(BLUE_LENGTH.next_up());
        let to = (value(&run[0]) + 0.5 * width).min(1.0);
        for entry in run {
            stand_ins[entry.row()] = from + (to - from) * places.next();
        }
    }
    stand_ins
}
