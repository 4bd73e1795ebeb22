//! The bag of synthetic rows, whose size may be chosen from the data.

use super::Null;
use super::points::Points;
use crate::Error;
use crate::bag_size::{self, Sizes};

/// Draws the generous bag, and keeps all of it or only the usual number of its first rows.
///
/// The choice sees the generous pool without its labels. That is the usual pool with independent rows
/// added, so given either choice the real nulls are still exchangeable with the rows kept.
pub(crate) fn draw(real: &Points, null: &Null, sizes: Sizes, key: u64) -> Result<Points, Error> {
    let mut bag = null.draw(sizes.generous, real.dimension, key)?;
    if sizes.usual < sizes.generous {
        let lengths: Vec<f32> = real.squared_lengths().chain(bag.squared_lengths()).collect();
        let rows = lengths.len();
        let longest = largest(lengths, bag_size::INSPECTED);
        if !bag_size::has_few_strong_rows(&longest, rows, real.dimension) {
            bag.values.truncate(sizes.usual * real.dimension);
        }
    }
    Ok(bag)
}

/// The `count` largest of more than `count` values, in an order that keeps nothing of the given one.
fn largest(mut values: Vec<f32>, count: usize) -> Vec<f32> {
    let descending = |a: &f32, b: &f32| b.total_cmp(a);
    values.select_nth_unstable_by(count, descending);
    values.truncate(count);
    values.sort_unstable_by(descending);
    values
}
