//! Turns a rule's [`Ranking`] into the batch of rows that one round reveals.

mod batch;
mod floor;
mod monotone;
mod round;

use std::sync::Arc;

use mt_core::parallel::GRAIN;
use mt_core::sort::float_key;
use rayon::prelude::*;

use self::floor::AboveFloor;
use self::monotone::{Monotone, rearrange};
pub(crate) use self::round::Round;
use crate::guarantee::Batch;
use crate::{Ranking, RuleError, Surface, View};

const NAN_SCORE: &str = "a score is NaN";

/// A round that is ready to be played.
pub(crate) struct Planned {
    pub round: Round,
    pub batch: Batch,
}

/// The round that reveals about `size` rows, or what is wrong with the ranking.
pub(crate) fn plan(view: &View, ranking: Ranking, size: usize) -> Result<Planned, RuleError> {
    match ranking {
        Ranking::Surface(surface) => by_surface(view, surface, size),
        Ranking::Rows(scores) => by_scores(view, scores, size),
    }
}

/// Reveals the largest masked values, which needs no model at all.
pub(crate) fn by_masked_value(view: &View, size: usize) -> Planned {
    let equal_scores = vec![0.0; view.hidden().len()];
    Planned { round: Round::ByRow, batch: highest(view, &equal_scores, size) }
}

/// Reveals those of `rows` that are hidden, in order.
pub(crate) fn by_hand(view: &View, rows: &[usize]) -> Planned {
    let hidden = view.hidden();
    let mut steps = vec![Batch::STAYS; hidden.len()];
    let places = rows.iter().filter_map(|&row| hidden.binary_search(&(row as u32)).ok());
    for (step, at) in places.enumerate() {
        steps[at] = steps[at].min(step as u32);
    }
    Planned { round: Round::ByRow, batch: Batch::by_row(steps, rows.len()) }
}

/// Reveals the rows whose masked value is above their threshold, those furthest above first.
pub(crate) fn by_thresholds(view: &View, thresholds: &[f64]) -> Planned {
    let (hidden, masked) = (view.hidden(), view.masked());
    let excess = |at: usize| masked[at] / thresholds[hidden[at] as usize];
    let above = (0..hidden.len()).filter(|&at| excess(at) > 1.0).count();
    let key = |at: usize| !float_key(excess(at));
    let batch = batch::by_key(hidden.len(), key, |at| excess(at) as f32, above);
    Planned {
        round: Round::Thresholds(thresholds.iter().map(|&s| s as f32).collect()),
        batch: Batch { next: 1.0, ..batch },
    }
}

fn by_surface(
    view: &View,
    mut surface: Arc<dyn Surface>,
    size: usize,
) -> Result<Planned, RuleError> {
    let mask = view.mask();
    if mask.tied() && !surface.is_monotone() {
        surface = Arc::new(Monotone { inner: surface, red_limit: mask.red_limit() });
    }
    if mask.floor() > 0.0 {
        surface = Arc::new(AboveFloor { inner: surface, floor: mask.floor() as f32 });
    }
    let batch = highest(view, &score_hidden(view, surface.as_ref())?, size);
    Ok(Planned { round: Round::Model { surface, fdp: view.guarded_fdp(), spared: 0.0 }, batch })
}

/// Ranks in double precision, since a rule's own scores may have any scale.
fn by_scores(view: &View, mut scores: Vec<f64>, size: usize) -> Result<Planned, RuleError> {
    let hidden = view.hidden().len();
    if scores.len() != hidden {
        return Err(format!("it gave {} scores for {hidden} hidden rows", scores.len()).into());
    }
    if scores.iter().any(|score| score.is_nan()) {
        return Err(NAN_SCORE.into());
    }
    if view.mask().tied() {
        rearrange(view, &mut scores);
    }
    // The hidden rows are in order of masked value, which thus breaks ties.
    let keys = scores.iter().map(|&score| float_key(score + 0.0));
    let mut ascending: Vec<(u64, usize)> = keys.zip(0..).collect();
    ascending.par_sort_unstable();

    let size = size.clamp(1, hidden);
    let mut steps = vec![Batch::STAYS; hidden];
    for (step, &(_, at)) in ascending.iter().rev().take(size).enumerate() {
        steps[at] = step as u32;
    }
    Ok(Planned { round: Round::ByRow, batch: Batch::by_row(steps, size) })
}

fn highest(view: &View, scores: &[f32], size: usize) -> Batch {
    let (shown, hidden) = (view.shown(), view.hidden());
    batch::highest(scores, |at| -shown[hidden[at] as usize], size)
}

fn score_hidden(view: &View, surface: &dyn Surface) -> Result<Vec<f32>, RuleError> {
    let mut scores = vec![0.0; view.hidden().len()];
    let chunks = scores.par_chunks_mut(GRAIN / 4).zip(view.hidden().par_chunks(GRAIN / 4));
    let sound = chunks.with_min_len(4).all(|(scores, rows)| {
        surface.score_hidden(view, rows, scores);
        !scores.iter().fold(false, |any, score| any | score.is_nan())
    });
    if sound { Ok(scores) } else { Err(NAN_SCORE.into()) }
}
