//! The layer that controls FDR, and the only one that holds a hidden p-value.
//!
//! [`Vault::open`] settles the mask and hides the p-values. From then on the rest of the crate sees
//! a [`View`], and can only ask for rows to be revealed. `docs/guarantee.md` has the argument.

mod blue;
mod discrete;
mod estimate;
mod ledger;
mod mask;
mod open;
mod order;
mod overwhelming;
mod screen;
mod ties;
mod vault;
mod view;

pub(crate) use estimate::{Guard, textbook};
pub use ledger::Ledger;
pub use mask::{Mask, MaskShape};
pub(crate) use open::Input;
pub(crate) use overwhelming::{BH_SHARE, Overwhelming};
pub(crate) use screen::Screen;
pub(crate) use vault::{Batch, Moment, Rows, Unsealed, Vault};
pub(crate) use view::Sight;
pub use view::{Observed, View};

/// The most rows in one run.
pub const MAX_ROWS: usize = (1 << 31) - 1;

/// Whether the p-values (NaN if missing) are tied enough to count as rounded or discrete.
pub fn has_ties(p: &[f64]) -> bool {
    ties::Ties::count(p, p.iter().filter(|p| !p.is_nan()).count()).any()
}
