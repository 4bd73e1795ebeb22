//! When a working model is refitted.

use std::sync::Arc;

use crate::cache::Cache;
use crate::{Ranking, RuleError, Surface, View};

/// The EM of a working model on one run.
pub(super) trait Em {
    /// Takes some steps on the view as it is now.
    fn refit(&mut self, view: &View, steps: usize) -> Result<Arc<dyn Surface>, RuleError>;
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

    /// Fits with `steps[0]` EM steps, or refits with `steps[1]` if `due` says so of the number of
    /// rows hidden at the last fit. With every row revealed it always does.
    pub fn update(
        &mut self,
        view: &View,
        steps: [usize; 2],
        due: impl FnOnce(usize) -> bool,
        start: impl FnOnce() -> Result<E, RuleError>,
    ) -> Result<Ranking, RuleError> {
        let hidden = view.hidden().len();
        let fitted = match self.0.take(view) {
            Some(mut last) if hidden == 0 || due(last.hidden) => {
                Fitted { surface: last.em.refit(view, steps[1])?, hidden, ..last }
            }
            Some(last) => last,
            None => {
                let mut em = start()?;
                let surface = em.refit(view, steps[0])?;
                Fitted { em, surface, hidden }
            }
        };
        Ok(Ranking::Surface(self.0.put(view, fitted).surface.clone()))
    }

    /// Refits once a quarter of the hidden rows are gone, until too few are left to move the fit. In a
    /// long view, where predicting every row costs more than fitting, it waits for three quarters.
    pub fn follow(
        &mut self,
        view: &View,
        steps: usize,
        start: impl FnOnce() -> Result<E, RuleError>,
    ) -> Result<Ranking, RuleError> {
        let quarters = if view.len() > 250_000 { 1 } else { 3 };
        let due =
            |then: usize| 4 * view.hidden().len() <= quarters * then && 20 * then > view.len();
        self.update(view, [2 * steps, steps], due, start)
    }
}

/// The batch that goes with [`Schedule::follow`]: two fifths of the hidden rows.
pub(super) fn batch(view: &View) -> usize {
    (2 * view.hidden().len()).div_ceil(5)
}
