//! Which covariates and rows a model may be fitted to. Any choice of them keeps the guarantee.

use std::sync::Arc;

#[derive(Debug)]
pub(crate) struct Training {
    /// The covariates that are not withheld.
    pub(super) usable: Vec<usize>,
    /// The fold of each row's block, if the rows come in blocks.
    folds: Option<Arc<[u8]>>,
    /// The fold that is held out just now.
    pub held_out: Option<u8>,
    /// A token for all the rows, then one for each fold.
    identities: Vec<Arc<()>>,
}

impl Training {
    pub(super) fn new(usable: Vec<usize>, folds: Option<Arc<[u8]>>) -> Self {
        let last_fold = folds.as_ref().and_then(|folds| folds.iter().max());
        let fold_count = last_fold.map_or(0, |&last| last + 1);
        let identities = (0..=fold_count).map(|_| Arc::new(())).collect();
        Self { usable, folds, held_out: None, identities }
    }

    /// Withholds all but these covariates. If that is a change, what rules have cached is out of date.
    pub fn restrict_to(&mut self, usable: Vec<usize>) {
        if usable != self.usable {
            *self = Self::new(usable, self.folds.take());
        }
    }

    pub(super) fn folds(&self) -> Option<&Arc<[u8]>> {
        self.folds.as_ref()
    }

    /// It is 0 without blocks.
    pub fn fold_count(&self) -> u8 {
        self.identities.len() as u8 - 1
    }

    #[inline]
    pub(super) fn includes(&self, row: usize) -> bool {
        match (self.held_out, &self.folds) {
            (Some(held_out), Some(folds)) => folds[row] != held_out,
            _ => true,
        }
    }

    pub(super) fn identity(&self) -> &Arc<()> {
        &self.identities[self.held_out.map_or(0, |fold| usize::from(fold) + 1)]
    }
}
