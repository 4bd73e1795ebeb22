//! What the `auto` mask does about discrete tests, whose large p-values lie in a few heavy lumps.

use mt_core::hash::mix;
use mt_core::sort::sort_by_key;

use super::even::Even;
use super::piles::{BLUE_START, PILE_START, Piles};
use super::sorted_above;
use crate::Bins;
use crate::guarantee::order::Entry;
use crate::guarantee::{BLUE_LENGTH, Input};

/// Keeps a draw inside its interval, whose lower end is open, through any later rounding.
const MARGIN: f64 = 1e-9;
/// About the number of strata that each get an even share of the draws, and the most covariates
/// that cut them. Dealt without regard to the covariates, the draws cost `rank-sum` 2% of its power.
const DEALT_STRATA: f64 = 16.0;
const DEALT_COVARIATES: usize = 4;

/// Each p-value above a limit becomes a uniform draw between that limit and 1. Also says whether
/// any lay in a pile, where the limit is the lower one.
///
/// A valid p-value exceeds any limit `l` with probability at least `1 - l`, so for either limit
/// a null is blue with probability at least [`BLUE_LENGTH`], however discrete it is.
pub(super) fn draw(input: &Input, piles: &Piles, tied: usize) -> (Vec<f64>, bool) {
    let limit = |row: usize| if piles.holds(row) { PILE_START } else { BLUE_START };
    let mut large = sorted_above(input, limit);
    piles.spare_continuous(&input.p, &mut large);

    // Even draws leave too little to chance for a seed to be worth having. They start from a
    // hash of the input, so that no one start is met every time.
    let key = mix(mix(0, large.len() as u64), tied as u64);
    let mut depths = Even::new(mix(0, key));
    let mut blue_places = Even::new(mix(1, key));

    let mut stand_ins = input.p.to_vec();
    for row in dealing_order(&large, &input.bins, key) {
        // How far below 1 the draw lies. Only whether that is blue is taken from it, so that the
        // blue draws are even among themselves.
        let depth = if piles.holds(row) { depths.next() * (1.0 - PILE_START) } else { 0.0 };
        stand_ins[row] = match depth < BLUE_LENGTH {
            true => (1.0 - BLUE_LENGTH * blue_places.next()).max(BLUE_START + MARGIN),
            false => (1.0 - depth).max(PILE_START + MARGIN),
        };
    }
    (stand_ins, large.iter().any(|entry| piles.holds(entry.row())))
}

/// The rows in the order in which they get their draws: by coarse strata of the covariates, so that
/// each gets an even share, and at random within those, so that chance clusters of blues remain.
fn dealing_order(sorted: &[Entry], bins: &[Bins], key: u64) -> impl Iterator<Item = usize> + use<> {
    let bins = &bins[..bins.len().min(DEALT_COVARIATES)];
    let side = (DEALT_STRATA.powf(1.0 / bins.len().max(1) as f64)).round() as usize;
    let strata: Vec<Vec<usize>> = bins.iter().map(|bins| bins.strata(side)).collect();
    let place = |(number, entry): (usize, &Entry)| {
        let cells = bins
            .iter()
            .zip(&strata)
            .map(|(bins, strata)| strata[usize::from(bins.codes()[entry.row()])]);
        let stratum = cells.fold(0, |outer, cell| outer * (side + 1) + cell) as u64;
        (stratum << 48 | mix(mix(2, key), number as u64) >> 16, entry.row() as u32)
    };
    let mut keys: Vec<(u64, u32)> = sorted.iter().enumerate().map(place).collect();
    sort_by_key(&mut keys, |key| key.0);
    keys.into_iter().map(|key| key.1 as usize)
}
