//! Sorting on integer keys, which every procedure spends most of its time on.
//!
//! A sample estimates the distribution of the keys, and each item is moved straight to where that
//! estimate puts it. Long input is first cut the same way into parts that fit the cache.

mod partition;
mod quantiles;

use rayon::prelude::*;

pub(crate) use partition::{Part, Partition};
pub use quantiles::Quantiles;

/// Up to this length a comparison sort is fastest.
const SHORT: usize = 192;
/// Up to this length the items and their copy stay in the cache.
pub(crate) const IN_CACHE: usize = 1 << 15;
/// Insertion sort orders the buckets that hold no more than this.
const SMALL_BUCKET: u32 = 16;
/// Keys that defeat this many nested estimates go to the comparison sort.
const DEPTH: u32 = 5;

/// An integer with the order of [`f64::total_cmp`].
#[inline]
pub fn float_key(x: f64) -> u64 {
    let bits = x.to_bits();
    bits ^ (((bits as i64 >> 63) as u64) | (1 << 63))
}

/// An integer with the order of the values, in which both zeros agree and NaN comes last.
#[inline]
pub fn value_key(value: f64) -> u64 {
    if value.is_nan() { u64::MAX } else { float_key(value + 0.0) }
}

/// Sorts by ascending key, in parallel on long input, with at most one scratch copy.
///
/// Equal keys end in no particular order, but in the same one at any thread count.
///
/// ```
/// let mut x = [0.5, -1.0, 0.25];
/// mt_core::sort::sort_by_key(&mut x, |&x| mt_core::sort::float_key(x));
/// assert_eq!(x, [-1.0, 0.25, 0.5]);
/// ```
pub fn sort_by_key<T: Copy + Send + Sync>(items: &mut [T], key: impl Fn(&T) -> u64 + Sync) {
    Sorter::new().sort(items, &key);
}

/// Buffers that one thread reuses from part to part.
pub(crate) struct Sorter<T> {
    copy: Vec<T>,
    buckets: Vec<u16>,
    ends: Vec<u32>,
}

impl<T: Copy + Send + Sync> Sorter<T> {
    pub(crate) fn new() -> Self {
        Self { copy: Vec::new(), buckets: Vec::new(), ends: Vec::new() }
    }

    pub(crate) fn sort(&mut self, items: &mut [T], key: &(impl Fn(&T) -> u64 + Sync)) {
        self.sort_within(DEPTH, items, key);
    }

    fn sort_within(&mut self, depth: u32, items: &mut [T], key: &(impl Fn(&T) -> u64 + Sync)) {
        if items.len() <= SHORT || depth == 0 {
            items.sort_unstable_by_key(key);
        } else if items.is_sorted_by_key(key) {
            // Ties and sorted files end here.
        } else if items.len() <= IN_CACHE {
            self.sort_in_cache(depth, items, key);
        } else {
            let mut copy: Vec<T> = items.par_iter().copied().collect();
            let parts = Partition::new(items, key, &mut copy).parts(&mut copy);
            let mut rest = items;
            let room = |part: &Part<T>| rest.split_off_mut(..part.len).expect("the parts add up");
            let mut rooms: Vec<&mut [T]> = parts.iter().map(room).collect();
            parts.into_par_iter().zip(&mut rooms).for_each(|(part, room)| part.read(room));
            drop(copy);
            rooms.into_par_iter().for_each_init(Self::new, |sorter, part| {
                sorter.sort_within(depth - 1, part, key);
            });
        }
    }

    /// A counting sort into as many buckets as items, then an insertion sort.
    fn sort_in_cache(&mut self, depth: u32, items: &mut [T], key: &(impl Fn(&T) -> u64 + Sync)) {
        let quantiles = Quantiles::new(items, key, items.len());
        self.copy.clear();
        self.copy.extend_from_slice(items);
        self.buckets.clear();
        self.buckets.extend(items.iter().map(|item| quantiles.bucket(key(item)) as u16));
        self.ends.clear();
        self.ends.resize(items.len(), 0);
        let ends = &mut self.ends[..];
        for &bucket in &self.buckets {
            ends[usize::from(bucket)] += 1;
        }
        let mut crowded = Vec::new();
        let mut start = 0;
        for slot in ends.iter_mut() {
            let count = std::mem::replace(slot, start);
            if count > SMALL_BUCKET {
                crowded.push(start as usize..(start + count) as usize);
            }
            start += count;
        }
        for (item, &bucket) in self.copy.iter().zip(&self.buckets) {
            let end = &mut ends[usize::from(bucket)];
            items[*end as usize] = *item;
            *end += 1;
        }
        for bucket in crowded {
            self.sort_within(depth - 1, &mut items[bucket], key);
        }
        sort_nearly_sorted(items, key);
    }
}

/// Insertion sort. The last three places are settled without a branch, since whether an item
/// belongs among them cannot be predicted, while it rarely belongs further back.
fn sort_nearly_sorted<T: Copy>(items: &mut [T], key: &impl Fn(&T) -> u64) {
    let ordered = |a: T, b: T| {
        let swap = key(&b) < key(&a);
        (std::hint::select_unpredictable(swap, b, a), std::hint::select_unpredictable(swap, a, b))
    };
    items[..3].sort_unstable_by_key(key);
    let (mut settled, mut second, mut last) = (items[0], items[1], items[2]);
    for i in 3..items.len() {
        let (low, high) = ordered(last, items[i]);
        let (low, middle) = ordered(second, low);
        let mut at = i - 2;
        if key(&low) < key(&settled) {
            while at > 0 && key(&low) < key(&items[at - 1]) {
                items[at] = items[at - 1];
                at -= 1;
            }
        } else {
            settled = low;
        }
        items[at] = low;
        (second, last) = (middle, high);
    }
    let n = items.len();
    (items[n - 2], items[n - 1]) = (second, last);
}
