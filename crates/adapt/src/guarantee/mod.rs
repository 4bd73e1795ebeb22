//! The layer that controls FDR, and the only one that holds a hidden p-value.
//!
//! [`Vault::open`] settles the mask and hides the p-values. From then on the rest of the crate sees
//! a [`View`], and can only ask for rows to be revealed. `docs/guarantee.md` has the argument.

mod blue;
mod ledger;
mod mask;
mod order;
mod screen;
mod vault;
mod view;

pub use ledger::Ledger;
pub use mask::{Mask, MaskShape};
pub(crate) use screen::Screen;
pub(crate) use vault::{Moment, Opened, Unsealed, Vault};
pub(crate) use view::Sight;
pub use view::{Observed, View};

/// The most rows in one run.
pub const MAX_ROWS: usize = (1 << 31) - 1;

/// Whether the p-values (NaN if missing) are tied enough to be treated as discrete.
pub fn has_ties(p: &[f64]) -> bool {
    blue::is_tied(blue::count_tied(p), p.iter().filter(|p| !p.is_nan()).count())
}
