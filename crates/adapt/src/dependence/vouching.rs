//! How many signals the very small p-values vouch for.
//!
//! Wide nulls look just like many weak signals, but give few strong ones and no overwhelming ones.
//! Real effects with a long tail of overwhelming p-values come with many that are too weak to see,
//! whereas effects of one size do not. So weak signals are believed in only as far as they both
//! show just above the strong ones and are matched by overwhelming ones.

use mt_core::parallel::{GRAIN, tally};
use rayon::prelude::*;

use crate::View;
use crate::shared_noise::STRONG;

/// The p-values up to these are overwhelming and suggestive. The strong ones lie between.
const OVERWHELMING: f64 = 1e-6;
const SUGGESTIVE: f64 = 1e-2;
/// The weak signals believed in for each overwhelming p-value, and for each suggestive one beyond
/// chance. The first keeps dense signal of moderate strength from being overcounted on real
/// expression noise, and the second does so for dense strong signal.
const PER_OVERWHELMING: f64 = 5.0;
const PER_SUGGESTIVE: f64 = 3.2;

/// The signals that each strong one stands for, itself included, from the first view of a run.
pub(super) fn signals_per_strong(view: &View) -> f64 {
    let limits = [OVERWHELMING, STRONG, SUGGESTIVE, 1.0];
    let counts = tally(view.shown().par_chunks(4 * GRAIN), limits.len(), |shown, counts| {
        for (count, limit) in counts.iter_mut().zip(limits) {
            *count += shown.iter().filter(|shown| shown.abs() <= limit as f32).count() as u32;
        }
    });
    let tested = f64::from(counts[3]);
    let signals = |at: usize| f64::from(counts[at]) - tested * null_share(view, limits[at]);
    let [overwhelming, strong, suggestive] = [signals(0), signals(1), signals(2) - signals(1)];
    let weak = (PER_OVERWHELMING * overwhelming).min(PER_SUGGESTIVE * suggestive);
    1.0 + (weak / strong.max(1.0)).clamp(0.0, PER_OVERWHELMING)
}

/// The chance that a null shows a value up to `limit`, itself or folded from a blue leg.
pub(super) fn null_share(view: &View, limit: f64) -> f64 {
    limit + view.mask().zeta() * limit.min(view.mask().red_limit())
}
