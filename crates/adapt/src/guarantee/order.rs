//! An order of the rows that says nothing about their position in the file or their hidden side.

use mt_core::parallel::GRAIN;
use mt_core::sort::{float_key, sort_by_key, value_key};
use rayon::prelude::*;

/// A 32-bit sort key, a flag and a 31-bit row number in one word.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Entry(u64);

const TWIN: u64 = 1 << 31;

impl Entry {
    #[inline]
    pub fn new(key: u32, row: usize) -> Self {
        Self(u64::from(key) << 32 | row as u64)
    }

    #[inline]
    pub fn key(self) -> u32 {
        (self.0 >> 32) as u32
    }

    #[inline]
    pub fn row(self) -> usize {
        (self.0 & (TWIN - 1)) as usize
    }

    /// Whether the key and every column equal those of the entry before, once sorted.
    #[inline]
    pub fn is_twin(self) -> bool {
        self.0 & TWIN != 0
    }

    #[inline]
    fn rekey(&mut self, key: u32) {
        self.0 = u64::from(key) << 32 | (self.0 & u64::from(u32::MAX));
    }
}

/// Sorts by key, then by the columns. Twins, which agree in all of those, are flagged and sorted by `p`.
pub(crate) fn sort(entries: &mut [Entry], columns: &[&[f64]], p: &[f64]) {
    let same_key = |a: &Entry, b: &Entry| a.key() == b.key();
    let order_run = |run: &mut [Entry]| {
        if run.len() == 1 {
            return;
        }
        // The run's key is known, so its bits can hold the first column's leading bits meanwhile.
        let key = run[0].key();
        if let Some(first) = columns.first() {
            run.iter_mut()
                .for_each(|entry| entry.rekey((value_key(first[entry.row()]) >> 32) as u32));
            sort_by_key(run, |entry| entry.key().into());
        }
        run.chunk_by_mut(same_key)
            .filter(|ties| ties.len() > 1)
            .for_each(|ties| break_ties(ties, columns, p));
        run.iter_mut().for_each(|entry| entry.rekey(key));
    };
    sort_by_key(entries, |entry| entry.key().into());
    if entries.len() < GRAIN {
        entries.chunk_by_mut(same_key).for_each(order_run);
    } else {
        entries.par_chunk_by_mut(same_key).for_each(order_run);
    }
}

fn break_ties(ties: &mut [Entry], columns: &[&[f64]], p: &[f64]) {
    let values = |entry: Entry| columns.iter().map(move |column| value_key(column[entry.row()]));
    let last = |entry: Entry| float_key(p[entry.row()]);
    ties.sort_unstable_by(|&a, &b| values(a).cmp(values(b)).then_with(|| last(a).cmp(&last(b))));
    for at in 1..ties.len() {
        if values(ties[at]).eq(values(ties[at - 1])) {
            ties[at].0 |= TWIN;
        }
    }
}
