//! Double BONuS: tries each learner on the unlabelled pool, taken as real, against a second bag.

use std::sync::Arc;

use rayon::prelude::*;

use crate::guarantee::{Null, Pool};
use crate::{Error, Estimate, Learner, Ranking, Trial, View};

/// The second bag is as large as the pool, up to this size, past which the choice is plain.
const LARGEST_BAG: usize = 500_000;
/// The levels at which a learner's true discoveries are counted.
const LEVELS: [f64; 4] = [0.025, 0.05, 0.1, 0.2];
/// A learner must beat an earlier one by about the noise in their difference: the root of the pool's
/// nulls in the region. For each `n` rows of the pool those are about this share of the signals, which
/// is the geometric mean of the [`LEVELS`].
const NULLS_PER_SIGNAL: f64 = 0.07;

/// The position of the learner that finds most, and how each did.
pub(crate) fn choose(
    learners: &[Arc<dyn Learner>],
    view: &View,
    null: &Null,
    key: u64,
) -> Result<(usize, Vec<Trial>), Error> {
    let bag = null.draw(view.rows().min(LARGEST_BAG), view.dimension(), key)?;
    let inner = Pool::new(&view.points, &bag, Estimate::Bh);
    drop(bag);
    let try_one = |learner: &Arc<dyn Learner>| {
        let ranking = Ranking::ask(learner.as_ref(), inner.view(), None)?;
        let signals = signals(inner.trial(&ranking.scores), view, inner.view().synthetic());
        Ok(Trial { learner: learner.name(), signals })
    };
    let trials: Vec<Result<Trial, Error>> = learners.par_iter().map(try_one).collect();
    let trials = trials.into_iter().collect::<Result<Vec<_>, _>>()?;
    let better = |best: usize, next: usize| {
        let nulls =
            NULLS_PER_SIGNAL * trials[next].signals * view.rows() as f64 / view.real() as f64;
        if trials[next].signals > trials[best].signals + (1.0 + nulls).sqrt() { next } else { best }
    };
    Ok(((1..trials.len()).fold(0, better), trials))
}

/// The true discoveries that an order would give the real run, averaged over the levels.
///
/// The second bag counts the pool's nulls in a region. The excess is signal, and of the nulls only
/// the real share would be false discoveries.
fn signals(in_pool: impl Iterator<Item = bool>, view: &View, bag: usize) -> f64 {
    let scale = view.rows() as f64 / (bag + 1) as f64;
    let real_share = view.real() as f64 / view.rows() as f64;
    let (mut rows, mut nulls, mut found) = (0.0, 0.0, [0.0; LEVELS.len()]);
    for in_pool in in_pool {
        if in_pool {
            rows += 1.0
        } else {
            nulls += scale
        }
        let (signals, false_ones) = (rows - nulls, (nulls + 1.0) * real_share);
        for (found, alpha) in found.iter_mut().zip(LEVELS) {
            if false_ones <= alpha * (signals + false_ones) {
                *found = signals.max(*found);
            }
        }
    }
    found.iter().sum::<f64>() / LEVELS.len() as f64
}
