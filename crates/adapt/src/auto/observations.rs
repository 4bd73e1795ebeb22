//! What the default model is fitted to.

use adapt::{Bins, MaskShape};

/// What some rows show, in any order.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Observations<'a> {
    /// For each row, its p-value, minus its masked value if hidden, or NaN if it is left out.
    pub shown: &'a [f32],
    pub bins: &'a [Bins],
    pub mask: &'a MaskShape,
    /// Besides the blue interval, everything up to here is hidden and folded onto the red one.
    pub hidden_up_to: f64,
    /// Whether weak signals may be taken at face value, and not for shared noise.
    pub assume_independent: bool,
}

impl Observations<'_> {
    /// Whether this is the fold that the stretch is chosen from, and not what one mask shows.
    pub fn is_finest_fold(&self) -> bool {
        self.hidden_up_to > self.mask.red_limit()
    }
}
