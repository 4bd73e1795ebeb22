//! Scores for a test that has a least p-value, as a permutation test does.
//!
//! No red row lies below that floor. A threshold down there would keep blue rows and no discovery,
//! so the masked values below it are ranked as if they were on it.

use std::sync::Arc;

use crate::Surface;

pub(super) struct AboveFloor {
    pub inner: Arc<dyn Surface>,
    pub floor: f32,
}

impl Surface for AboveFloor {
    fn score(&self, row: usize, masked: f64) -> f64 {
        self.inner.score(row, masked.max(self.floor.into()))
    }

    fn lfdr(&self, row: usize, p: f64) -> f64 {
        self.inner.lfdr(row, p)
    }

    fn non_null_share(&self, row: usize) -> f64 {
        self.inner.non_null_share(row)
    }

    fn is_monotone(&self) -> bool {
        self.inner.is_monotone()
    }

    fn threshold(&self, row: usize, cut: f64, limit: f32) -> f32 {
        match self.score(row, 0.0) as f32 <= cut as f32 {
            true => self.inner.threshold(row, cut, limit).max(self.floor.min(limit)),
            false => 0.0,
        }
    }
}
