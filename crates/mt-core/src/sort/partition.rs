use std::slice::IterMut;

use rayon::prelude::*;

use super::Quantiles;

/// The length aimed at for a part.
const PART: usize = 4096;
/// More parts than this would thrash the cache while they fill.
const MOST_PARTS: usize = 4096;

/// A stable split of long input into parts whose key ranges follow one another.
///
/// Each thread takes one chunk of the input and owns one lane of every part.
pub(crate) struct Partition {
    quantiles: Quantiles,
    chunk: usize,
    /// For each chunk, the items it sends to each part.
    counts: Vec<Vec<usize>>,
}

impl Partition {
    pub(crate) fn new<T: Sync>(items: &[T], key: &(impl Fn(&T) -> u64 + Sync)) -> Self {
        let parts = (items.len() / PART).clamp(1, MOST_PARTS);
        let quantiles = Quantiles::new(items, key, parts);
        let chunk = items.len().div_ceil(rayon::current_num_threads()).max(PART);
        let count = |chunk: &[T]| {
            let mut counts = vec![0; parts];
            chunk.iter().for_each(|item| counts[quantiles.bucket(key(item))] += 1);
            counts
        };
        let counts = items.par_chunks(chunk).map(count).collect();
        Self { quantiles, chunk, counts }
    }

    /// Moves `items` to their parts in `parted`.
    pub(crate) fn scatter<T: Copy + Send + Sync>(
        &self,
        items: &[T],
        key: &(impl Fn(&T) -> u64 + Sync),
        parted: &mut [T],
    ) {
        items.par_chunks(self.chunk).zip(self.lanes(parted)).for_each(|(chunk, mut lanes)| {
            for item in chunk {
                let lane = &mut lanes[self.quantiles.bucket(key(item))];
                *lane.next().expect("a key does not change") = *item;
            }
        });
    }

    /// Undoes [`scatter`](Self::scatter): for each item, `finish(part, what is now in its place)`.
    pub(crate) fn gather(
        &self,
        items: &[f64],
        key: &(impl Fn(&f64) -> u64 + Sync),
        parted: &mut [f64],
        finish: impl Fn(usize, f64) -> f64 + Sync,
    ) -> Vec<f64> {
        let mut out = vec![0.0; items.len()];
        let chunks = items.par_chunks(self.chunk).zip(out.par_chunks_mut(self.chunk));
        chunks.zip(self.lanes(parted)).for_each(|((chunk, out), mut lanes)| {
            for (item, out) in chunk.iter().zip(out) {
                let part = self.quantiles.bucket(key(item));
                *out = finish(part, *lanes[part].next().expect("a key does not change"));
            }
        });
        out
    }

    /// Each part of `parted`, with the number of items before it.
    pub(crate) fn parts<'a, T>(&self, mut parted: &'a mut [T]) -> Vec<(usize, &'a mut [T])> {
        let total = parted.len();
        let cut = |part: usize| {
            let size: usize = self.counts.iter().map(|counts| counts[part]).sum();
            (total - parted.len(), parted.split_off_mut(..size).expect("the counts add up"))
        };
        (0..self.counts[0].len()).map(cut).collect()
    }

    fn lanes<'a, T>(&self, parted: &'a mut [T]) -> Vec<Vec<IterMut<'a, T>>> {
        let mut lanes: Vec<_> = self.counts.iter().map(|c| Vec::with_capacity(c.len())).collect();
        for (index, (_, mut part)) in self.parts(parted).into_iter().enumerate() {
            for (lanes, counts) in lanes.iter_mut().zip(&self.counts) {
                lanes.push(
                    part.split_off_mut(..counts[index]).expect("the counts add up").iter_mut(),
                );
            }
        }
        lanes
    }
}
