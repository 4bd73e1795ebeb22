use std::sync::Arc;

use crate::{Bins, View};

/// What a model may be fitted to.
#[derive(Debug, Default)]
pub(crate) struct Training {
    /// The covariates that are not withheld, and their bins.
    pub usable: Vec<usize>,
    pub bins: Vec<Bins>,
    /// The fold that is held out just now.
    pub fold: Option<u8>,
    /// A token for all the rows, then one for each fold.
    identities: Vec<Arc<()>>,
}

impl Training {
    pub fn new(view: &View, usable: Vec<usize>) -> Self {
        let last = view.folds().and_then(|folds| folds.iter().max());
        let folds = last.map_or(0, |&last| last + 1);
        Self {
            bins: usable.iter().map(|&j| view.bins(j).clone()).collect(),
            usable,
            fold: None,
            identities: (0..=folds).map(|_| Arc::new(())).collect(),
        }
    }

    /// The number of folds, which is 0 without blocks.
    pub fn folds(&self) -> u8 {
        self.identities.len() as u8 - 1
    }

    pub fn identity(&self) -> &Arc<()> {
        &self.identities[self.fold.map_or(0, |fold| usize::from(fold) + 1)]
    }
}
