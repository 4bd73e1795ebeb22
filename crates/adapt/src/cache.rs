//! What a rule keeps between its updates.

use std::sync::{Arc, Weak};

use crate::View;

/// Keeps a [rule's](crate::Rule) fitted state from one update to the next, for a warm start.
///
/// It holds a state for each [identity](View::identity) of a view that is still alive, so nothing
/// carries over to another run, or from one fold of blocks to another.
#[derive(Debug)]
pub struct Cache<S>(Vec<(Weak<()>, S)>);

impl<S> Default for Cache<S> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<S> Cache<S> {
    /// Removes and returns the state that belongs to `view`.
    pub fn take(&mut self, view: &View) -> Option<S> {
        self.0.retain(|(identity, _)| identity.strong_count() > 0);
        let wanted = Arc::as_ptr(view.identity());
        let at = self.0.iter().position(|(identity, _)| identity.as_ptr() == wanted)?;
        Some(self.0.remove(at).1)
    }

    /// Stores the state that belongs to `view`.
    pub fn put(&mut self, view: &View, state: S) -> &S {
        self.0.push((Arc::downgrade(view.identity()), state));
        &self.0[self.0.len() - 1].1
    }

    /// The state that was stored last.
    pub fn latest(&self) -> Option<&S> {
        self.0.last().map(|(_, state)| state)
    }
}
