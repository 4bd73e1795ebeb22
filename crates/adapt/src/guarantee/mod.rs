//! The layer that controls FDR, and the only one that holds a hidden p-value.
//!
//! [`Vault::open`] settles the mask and hides the p-values. From then on the rest of the crate sees
//! a [`View`], and can only ask for rows to be revealed. `docs/guarantee.md` has the argument.

mod blue;
mod discrete;
mod estimate;
mod mask;
mod open;
mod order;
mod overwhelming;
mod ties;
mod vault;
mod view;

pub(crate) use estimate::{Guard, textbook};
pub use mask::{Mask, MaskShape};
pub(crate) use open::Input;
pub(crate) use overwhelming::{BH_SHARE, Overwhelming};
pub(crate) use vault::{Batch, Moment, Rows, Unsealed, Vault};
pub(crate) use view::Sight;
pub use view::{Observed, View};
