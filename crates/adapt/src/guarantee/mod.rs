//! The layer that controls FDR, and the only one that holds a hidden p-value.
//!
//! [`Vault::open`] settles the mask and hides the p-values. From then on the rest of the crate sees
//! a [`View`], and can only ask for rows to be revealed. `docs/guarantee.md` has the argument.

mod blue;
mod ledger;
mod mask;
mod open;
mod order;
mod screen;
mod vault;
mod view;

pub use ledger::Ledger;
pub use mask::{Mask, MaskShape};
pub(crate) use screen::Screen;
pub(crate) use vault::{Batch, Moment, Rows, Unsealed, Vault};
pub(crate) use view::Sight;
pub use view::{Observed, View};

/// The most rows in one run.
pub const MAX_ROWS: usize = (1 << 31) - 1;

/// The estimated FDP with these hidden rows.
#[inline]
fn estimate(red: usize, blue: usize, zeta: f64) -> f64 {
    (1 + blue) as f64 / (zeta * red.max(1) as f64)
}

/// Whether the p-values (NaN if missing) are tied enough to be treated as discrete.
pub fn has_ties(p: &[f64]) -> bool {
    blue::is_tied(blue::count_tied(p), p.iter().filter(|p| !p.is_nan()).count())
}
