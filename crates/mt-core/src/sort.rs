//! Sorting on integer keys, which every procedure spends most of its time on.

use rayon::prelude::*;

/// An integer with the order of [`f64::total_cmp`].
#[inline]
pub fn float_key(x: f64) -> u64 {
    let bits = x.to_bits();
    bits ^ (((bits as i64 >> 63) as u64) | (1 << 63))
}

/// Sorts by ascending key, in parallel on long input. Equal keys end in no particular order.
pub fn sort_by_key<T: Copy + Send + Sync>(items: &mut [T], key: impl Fn(&T) -> u64 + Sync) {
    items.par_sort_unstable_by_key(key);
}
