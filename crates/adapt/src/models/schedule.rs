//! When a working model is refitted.

use std::sync::Arc;

use crate::cache::Cache;
use crate::{Ranking, RuleError, Surface, View};

/// A batch reveals this many fifths of the hidden rows. What a reveal teaches comes slowly, so a
/// few refits on a geometric schedule get nearly all of it.
const BATCH_FIFTHS: usize = 2;
/// A model is refitted when the hidden rows have fallen to this share of those at its last fit,
/// which is after every batch.
const REFIT_AT: f64 = 0.75;
/// Beyond this many rows, predicting them all costs more than a fit, so it waits for a smaller share.
const LONG_VIEW: usize = 250_000;
const LONG_REFIT_AT: f64 = 0.25;
/// After a fit with no more than one row in this many hidden, too few are left to move it.
const LAST_FIT_DIVISOR: usize = 20;
/// The first fit starts from the constant model, so it takes this many times the steps of a refit.
const FIRST_FIT_FACTOR: usize = 2;

/// The EM of a working model on one run.
pub(super) trait Em {
    /// Takes some steps on the view as it is now.
    fn refit(&mut self, view: &View, steps: usize) -> Result<Arc<dyn Surface>, RuleError>;
}

/// The EM steps in a fit.
#[derive(Debug, Clone, Copy)]
pub(super) struct Steps {
    pub first: usize,
    pub later: usize,
}

struct Fitted<E> {
    em: E,
    surface: Arc<dyn Surface>,
    /// The rows that were hidden at the last fit.
    hidden: usize,
}

/// Keeps a model in step with a run. It starts afresh on another run, or after a failure.
pub(super) struct Schedule<E>(Cache<Fitted<E>>);

impl<E: Em> Schedule<E> {
    pub fn new() -> Self {
        Self(Cache::default())
    }

    pub fn em(&self) -> Option<&E> {
        self.0.latest().map(|fitted| &fitted.em)
    }

    /// Fits for the first time, or refits if `due` says so of the number of rows hidden at the last
    /// fit. With every row revealed it always does.
    pub fn update(
        &mut self,
        view: &View,
        steps: Steps,
        due: impl FnOnce(usize) -> bool,
        start: impl FnOnce() -> Result<E, RuleError>,
    ) -> Result<Ranking, RuleError> {
        let hidden = view.hidden().len();
        let fitted = match self.0.take(view) {
            Some(mut last) if hidden == 0 || due(last.hidden) => {
                Fitted { surface: last.em.refit(view, steps.later)?, hidden, ..last }
            }
            Some(last) => last,
            None => {
                let mut em = start()?;
                let surface = em.refit(view, steps.first)?;
                Fitted { em, surface, hidden }
            }
        };
        Ok(Ranking::Surface(self.0.put(view, fitted).surface.clone()))
    }

    /// [`update`](Self::update) on the geometric schedule that goes with [`batch`].
    pub fn follow(
        &mut self,
        view: &View,
        steps: usize,
        start: impl FnOnce() -> Result<E, RuleError>,
    ) -> Result<Ranking, RuleError> {
        let refit_at = if view.len() > LONG_VIEW { LONG_REFIT_AT } else { REFIT_AT };
        let due = |hidden_then: usize| {
            let enough_revealed = view.hidden().len() as f64 <= refit_at * hidden_then as f64;
            enough_revealed && LAST_FIT_DIVISOR * hidden_then > view.len()
        };
        self.update(view, Steps { first: FIRST_FIT_FACTOR * steps, later: steps }, due, start)
    }
}

/// The rows to reveal before the next update.
pub(super) fn batch(view: &View) -> usize {
    (BATCH_FIFTHS * view.hidden().len()).div_ceil(5)
}
