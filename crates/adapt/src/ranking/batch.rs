//! Turns the scores of the hidden rows into the steps of one round.

use mt_core::parallel::{GRAIN, keep, tally};
use mt_core::sort::sort_by_key;
use rayon::prelude::*;

use crate::guarantee::Batch;

/// From this many hidden rows on, a step takes several rows of nearly equal score.
const MANY: usize = 1 << 15;
/// Such a step holds about one part in this many of the hidden rows.
const STEPS: usize = 4096;
/// The range of the scores is counted in this many equal cells.
const CELLS: usize = 4096;
/// A batch of less than one part in this many of the hidden rows is cheap to sort.
const SMALL_BATCH: usize = 20;
/// So are the rows if a step would hold more than one part in this many, and so move the stop too far.
const LUMPY_STEP: usize = 100;

/// An integer that falls as the score rises.
#[inline]
fn falling(score: f32) -> u32 {
    let bits = (score + 0.0).to_bits();
    !(bits ^ ((bits as i32 >> 31) as u32 | 1 << 31))
}

/// The steps that reveal about `size` rows, the highest score first, and of equal scores the larger
/// `masked` value. The result does not depend on the order of the rows. No score may be NaN.
pub(super) fn highest(scores: &[f32], masked: impl Fn(usize) -> f32, size: usize) -> Batch {
    let size = size.clamp(1, scores.len());
    let coarse = (scores.len() >= MANY && size >= scores.len() / SMALL_BATCH)
        .then(|| by_range(scores, size));
    let key = |at: usize| u64::from(falling(scores[at])) << 32 | u64::from(falling(masked(at)));
    coarse.flatten().unwrap_or_else(|| by_key(scores.len(), key, |at| scores[at], size))
}

/// One step for each distinct key among the `size` lowest of `hidden` rows.
pub(super) fn by_key(
    hidden: usize,
    key: impl Fn(usize) -> u64,
    score: impl Fn(usize) -> f32,
    size: usize,
) -> Batch {
    let keys: Vec<u64> = (0..hidden).map(key).collect();
    let last = size.checked_sub(1).map(|rank| *keys.clone().select_nth_unstable(rank).1);
    let stays = keys.iter().copied().enumerate().filter(|&(_, key)| Some(key) > last);
    let next = stays.min_by_key(|&(_, key)| key).map(|(at, _)| score(at));
    let mut taken = keep(hidden, |at| (Some(keys[at]) <= last, (keys[at], at as u32)));
    sort_by_key(&mut taken, |row| row.0);
    let (mut steps, mut scores) = (vec![Batch::STAYS; hidden], Vec::with_capacity(size));
    for alike in taken.chunk_by(|a, b| a.0 == b.0) {
        alike.iter().for_each(|row| steps[row.1 as usize] = scores.len() as u32);
        scores.push(score(alike[0].1 as usize));
    }
    Batch { next: next.or(scores.last().copied()).unwrap_or(0.0), steps, scores }
}

/// Steps that each take a narrow range of scores, found without sorting, or `None` if the scores
/// are too lumpy for that. The stopping point moves by a step at most, a tiny share of so many rows.
fn by_range(scores: &[f32], size: usize) -> Option<Batch> {
    let extend = |(low, high): (u32, u32), (a, b): (u32, u32)| (low.min(a), high.max(b));
    let extremes = |scores: &[f32]| {
        scores.iter().map(|&score| (falling(score), falling(score))).fold((u32::MAX, 0), extend)
    };
    let (top, bottom) = scores.par_chunks(GRAIN).map(extremes).reduce(|| (u32::MAX, 0), extend);
    let score = |key: u32| f32::from_bits(!key ^ ((key as i32 >> 31) as u32 | 1 << 31));
    let (top, scale) = (score(top), (CELLS as f32 - 0.5) / (score(top) - score(bottom)));
    if !scale.is_normal() {
        return None;
    }
    let depth = |score: f32| (top - score) * scale;
    let cell = |depth: f32| depth as i32 as usize % CELLS;
    let counts = tally(scores.par_chunks(4 * GRAIN), CELLS, |scores, counts| {
        scores.iter().for_each(|&score| counts[cell(depth(score))] += 1);
    });

    // Each cell is cut into equal steps, as many as its rows need.
    let (mut cuts, mut bounds, mut taken) = (Vec::with_capacity(CELLS), Vec::new(), 0.0);
    let mut first = 0;
    for (cell, &count) in counts.iter().enumerate() {
        let parts = (count as usize).div_ceil(scores.len() / STEPS);
        cuts.push((first, parts as f32));
        first += parts as u32;
        for part in 1..=parts {
            if taken < size as f64 {
                taken += f64::from(count) / parts as f64;
                bounds.push(top - (cell as f32 + part as f32 / parts as f32) / scale);
            }
        }
    }
    let mut steps = vec![0; scores.len()];
    let chunks = scores.par_chunks(4 * GRAIN).zip(steps.par_chunks_mut(4 * GRAIN));
    let sizes = tally(chunks, first as usize + 1, |(scores, steps), sizes| {
        for (&score, step) in scores.iter().zip(steps) {
            let at = cell(depth(score));
            let (first, parts) = cuts[at];
            *step = first + ((depth(score) - at as i32 as f32) * parts) as i32 as u32;
            sizes[*step as usize] += 1;
        }
    });
    let even = sizes[..bounds.len()].iter().all(|&rows| rows as usize <= scores.len() / LUMPY_STEP);
    even.then_some(Batch { next: bounds[bounds.len() - 1], steps, scores: bounds })
}
