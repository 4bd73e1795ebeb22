use rayon::prelude::*;

use super::Quantiles;

/// The length aimed at for a part.
const PART: usize = 8192;
/// With more parts than this, a block would hold too few items of each.
const MOST_PARTS: usize = 4096;
/// The longest block, whose places still fit 16 bits.
const BLOCK: usize = 1 << 16;

/// A stable split of long input into parts whose key ranges follow one another.
///
/// Moving each item straight to its part would miss the cache every time. Instead each block of
/// the input is put in order of parts where it stands, and a part is one run from every block.
pub(crate) struct Partition {
    block: usize,
    /// For each block, the length of its run of each part.
    runs: Vec<Vec<u32>>,
    /// For each item, its new place in its block.
    places: Vec<u16>,
}

impl Partition {
    /// Fills `parted` with the items, block by block.
    pub(crate) fn new<T: Copy + Send + Sync>(
        items: &[T],
        key: &(impl Fn(&T) -> u64 + Sync),
        parted: &mut [T],
    ) -> Self {
        let parts = (items.len() / PART).clamp(1, MOST_PARTS);
        let quantiles = Quantiles::new(items, key, parts);
        let block = (items.len() / 16).clamp(PART, BLOCK);
        let arrange = |((items, parted), places): ((&[T], &mut [T]), &mut [u16])| {
            let mut runs = vec![0; parts];
            for (item, place) in items.iter().zip(&mut *places) {
                let part = quantiles.bucket(key(item));
                runs[part] += 1;
                *place = part as u16;
            }
            let start = |sum: &mut u32, run: &u32| Some(std::mem::replace(sum, *sum + run));
            let mut next: Vec<u32> = runs.iter().scan(0, start).collect();
            for (item, place) in items.iter().zip(places) {
                let next = &mut next[usize::from(*place)];
                (parted[*next as usize], *place) = (*item, *next as u16);
                *next += 1;
            }
            runs
        };
        let mut places = vec![0; items.len()];
        let blocks = items.par_chunks(block).zip(parted.par_chunks_mut(block));
        let runs = blocks.zip(places.par_chunks_mut(block)).map(arrange).collect();
        Self { block, runs, places }
    }

    /// Each part of `parted`, as its runs.
    pub(crate) fn parts<'a, T>(&self, mut parted: &'a mut [T]) -> Vec<Part<'a, T>> {
        let empty = |_| Part { before: 0, len: 0, runs: Vec::with_capacity(self.runs.len()) };
        let mut parts: Vec<Part<T>> = (0..self.runs[0].len()).map(empty).collect();
        for runs in &self.runs {
            for (part, &run) in parts.iter_mut().zip(runs) {
                part.len += run as usize;
                part.runs.push(parted.split_off_mut(..run as usize).expect("the runs add up"));
            }
        }
        for index in 1..parts.len() {
            parts[index].before = parts[index - 1].before + parts[index - 1].len;
        }
        parts
    }

    /// Returns what is now in each item's place to the item's row, as `finish(part, value)`.
    pub(crate) fn restore(&self, parted: &mut [f64], finish: impl Fn(usize, f64) -> f64 + Sync) {
        let blocks = parted.par_chunks_mut(self.block).zip(self.places.par_chunks(self.block));
        blocks.zip(&self.runs).for_each_init(Vec::new, |finished, ((block, places), runs)| {
            finished.clear();
            for (part, &run) in runs.iter().enumerate() {
                let run = &block[finished.len()..][..run as usize];
                finished.extend(run.iter().map(|&value| finish(part, value)));
            }
            for (value, &place) in block.iter_mut().zip(places) {
                *value = finished[usize::from(place)];
            }
        });
    }
}

/// The items of one range of keys.
pub(crate) struct Part<'a, T> {
    /// The number of items in earlier parts.
    pub(crate) before: usize,
    pub(crate) len: usize,
    runs: Vec<&'a mut [T]>,
}

impl<T: Copy> Part<'_, T> {
    /// Copies the items to a slice of the part's length.
    pub(crate) fn read(&self, mut into: &mut [T]) {
        for run in &self.runs {
            into.split_off_mut(..run.len()).expect("there is room").copy_from_slice(run);
        }
    }

    /// Overwrites the items from a slice of the part's length.
    pub(crate) fn write(&mut self, mut from: &[T]) {
        for run in &mut self.runs {
            run.copy_from_slice(from.split_off(..run.len()).expect("there are enough"));
        }
    }
}
