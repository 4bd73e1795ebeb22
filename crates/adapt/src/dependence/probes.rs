//! A few thousand weighted rows that stand for all in a sum over their thresholds.

use mt_core::hash::mix;
use mt_core::parallel::keep;
use mt_core::sort::sort_by_key;

use crate::{Bins, View};

/// With no more combinations of bins and folds, one row stands for each exactly.
const FEW_CELLS: usize = 8192;
/// Otherwise about this many rows are sampled, and half as many of those with a small masked value.
const SAMPLE: f64 = 8192.0;
/// So many covariates tell enough rows apart for a hash of them to draw the sample.
const HASHED: usize = 3;

#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Probe {
    pub row: u32,
    /// The rows that it stands for, and how many of those are hidden with a small masked value.
    pub rows: f32,
    pub small: f32,
}

/// The probes, in an order that does not depend on that of the rows. A masked value is small up to `limit`.
pub(super) fn probes(view: &View, limit: f32) -> Vec<Probe> {
    let folds = view.folds().map_or(1, |_| usize::from(view.fold_count()));
    let cells = view.all_bins().iter().fold(folds, |cells, bins| cells.saturating_mul(bins.len()));
    let is_small = |row: usize| (-limit..0.0).contains(&view.shown()[row]);
    if cells <= FEW_CELLS { by_cell(view, cells, is_small) } else { sampled(view, is_small) }
}

fn fold(view: &View, row: usize) -> usize {
    view.folds().map_or(0, |folds| folds[row].into())
}

fn by_cell(view: &View, cells: usize, is_small: impl Fn(usize) -> bool) -> Vec<Probe> {
    /// A cell's counts, and the row that stands for it: that of least hash, wherever it is in the file.
    #[derive(Clone, Copy, Default)]
    struct Cell {
        rows: u32,
        small: u32,
        member: u32,
        hash: u64,
    }
    let mut counts = vec![Cell { hash: u64::MAX, ..Cell::default() }; cells];
    for (row, shown) in view.shown().iter().enumerate().filter(|(_, shown)| !shown.is_nan()) {
        let place = |cell, bins: &Bins| cell * bins.len() + usize::from(bins.codes()[row]);
        let cell = &mut counts[view.all_bins().iter().fold(fold(view, row), place)];
        cell.rows += 1;
        cell.small += u32::from(is_small(row));
        let hash = mix(0, shown.to_bits().into());
        if hash <= cell.hash {
            (cell.member, cell.hash) = (row as u32, hash);
        }
    }
    let probe =
        |cell: Cell| Probe { row: cell.member, rows: cell.rows as f32, small: cell.small as f32 };
    counts.into_iter().filter(|cell| cell.rows > 0).map(probe).collect()
}

fn sampled(view: &View, is_small: impl Fn(usize) -> bool + Sync) -> Vec<Probe> {
    let small = (0..view.len()).filter(|&row| is_small(row)).count();
    let tested = view.bins(0).tested();
    let rates =
        [SAMPLE / (tested - small) as f64, 0.5 * SAMPLE / small as f64].map(|rate| rate.min(1.0));
    let limits = rates.map(|rate| (rate * u64::MAX as f64) as u64);
    let hash = |row: usize, covariates: usize| {
        let start = mix(fold(view, row) as u64, view.shown()[row].to_bits().into());
        let bins = view.all_bins().iter().take(covariates);
        bins.fold(start, |hash, bins| mix(hash, bins.codes()[row].into()))
    };
    let rows = keep(view.len(), |row| {
        let taken = hash(row, HASHED) <= limits[usize::from(is_small(row))];
        (taken && !view.shown()[row].is_nan(), row as u32)
    });
    let mut rows: Vec<(u64, u32)> =
        rows.into_iter().map(|row| (hash(row as usize, usize::MAX), row)).collect();
    sort_by_key(&mut rows, |row| row.0);
    let probe = |(_, row): (u64, u32)| {
        let small = is_small(row as usize);
        let rows = rates[usize::from(small)].recip() as f32;
        Probe { row, rows, small: if small { rows } else { 0.0 } }
    };
    rows.into_iter().map(probe).collect()
}
