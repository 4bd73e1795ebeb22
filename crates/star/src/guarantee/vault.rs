use mt_core::hash::mix;
use mt_core::sort::{float_key, sort_by_key};
use rayon::prelude::*;

use super::Candidates;
use super::mask::Masks;
use crate::guard::Guard;
use crate::structure::Shape;
use crate::{GRAIN, Violation, screen};

/// The bit of a sorting key that puts an untested row last.
const UNTESTED: u64 = 1 << 63;

/// The p-values before `p*` is chosen, in an order that says nothing of them.
pub(crate) struct Vault {
    /// The input row of each row of the view, then those of the untested rows.
    source: Vec<u32>,
    p: Vec<f64>,
    /// For each row, the start of its stream of draws.
    streams: Vec<u64>,
    masks: Masks,
}

/// A tested row on its way into the vault.
struct Entry {
    row: u32,
    p: f64,
    stream: u64,
}

impl Vault {
    /// Hides `p` (NaN if missing) behind a mask for each `p*` in the ascending `grid`. The rows take
    /// the order of a hash of their `identity`, which is their place in the structure.
    pub fn open(p: &[f64], identity: impl Fn(usize) -> u64, grid: Vec<f64>, seed: u64) -> Self {
        let key = |row: usize| {
            let hash = mix(0, identity(row)) >> 1;
            if p[row].is_nan() { hash | UNTESTED } else { hash }
        };
        let mut order: Vec<(u64, u32)> = (0..p.len()).map(|row| (key(row), row as u32)).collect();
        sort_by_key(&mut order, |&(key, _)| key);
        let (tested, untested) = order.split_at(order.partition_point(|&(key, _)| key < UNTESTED));

        let mut vault = Self {
            source: Vec::with_capacity(p.len()),
            p: Vec::with_capacity(tested.len()),
            streams: Vec::with_capacity(tested.len()),
            masks: Masks { grid, tied: mt_core::ties::Ties::count(p).any() },
        };
        let entry =
            |&(key, row): &(u64, u32)| Entry { row, p: p[row as usize], stream: mix(key, seed) };
        let mut entries = Vec::new();
        for same_place in tested.chunk_by(|a, b| a.0 == b.0) {
            entries.clear();
            entries.extend(same_place.iter().map(entry));
            vault.add(&mut entries);
        }
        vault.source.extend(untested.iter().map(|&(_, row)| row));
        vault
    }

    /// Adds the rows at one place. They are numbered by p-value to get a stream each, and then take
    /// the order of what the lowest mask, and so every mask, shows of them.
    fn add(&mut self, entries: &mut [Entry]) {
        entries.sort_unstable_by_key(|entry| float_key(entry.p));
        for (number, entry) in (0..).zip(entries.iter_mut()) {
            entry.stream = mix(entry.stream, number);
        }
        entries.sort_by_cached_key(|entry| self.masks.apply(entry.p, entry.stream, 0).to_bits());
        for entry in entries {
            self.source.push(entry.row);
            self.p.push(entry.p);
            self.streams.push(entry.stream);
        }
    }

    pub fn source(&self) -> &[u32] {
        &self.source
    }

    /// Whether the p-values are discrete or rounded, so that every blue row shows a draw.
    pub fn tied(&self) -> bool {
        self.masks.tied
    }

    /// How the p-values contradict the assumptions, if they do. It may stop a run, and must steer none.
    pub fn violation(&self, shape: &dyn Shape) -> Option<Violation> {
        screen::violation(&self.p, self.tied(), shape)
    }

    /// Goes up the grid from its lowest `p*`, and starts the procedure where `advance` stops.
    ///
    /// `advance` gets the masked values at one `p*` and the grid from there up, and returns how many
    /// places to go up, or 0 to stop. All that it has seen by then is a function of the last mask,
    /// so given that mask the choice says nothing of any colour.
    pub fn start(
        mut self,
        guard: Option<Guard>,
        mut advance: impl FnMut(&[f32], &[f64]) -> usize,
    ) -> Candidates {
        self.source.truncate(self.p.len());
        let mut index = 0;
        loop {
            let masked = self.masked(index);
            let grid = &self.masks.grid[index..];
            match advance(&masked, grid) {
                0 => return Candidates::new(self.p, masked, self.source, grid[0], guard),
                places => index += places,
            }
        }
    }

    fn masked(&self, index: usize) -> Vec<f32> {
        let rows = self.p.par_iter().zip(&self.streams).with_min_len(GRAIN);
        rows.map(|(&p, &stream)| self.masks.apply(p, stream, index)).collect()
    }
}
