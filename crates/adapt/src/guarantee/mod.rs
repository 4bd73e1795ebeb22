//! The layer that controls FDR. `docs/guarantee.md` has the argument, and these files are all that it rests on.
//!
//! | File | Its part in the proof |
//! |---|---|
//! | `mask` | Folds the blue interval onto the red one, so that a hidden null is blue with odds of at least `zeta` |
//! | `choice` | Chooses the mask from what that same mask will show |
//! | `view`, `training`, `order`, `renumber` | Show the masked values, and nothing that tells a hidden colour |
//! | `vault`, `queue` | Hold the colours, and count them out as rows are revealed |
//! | `estimate` | Estimates FDP from the counts |
//! | `overwhelming` | Adds what BH rejects at a sliver of the level |
//! | `unsealed` | Turns the order of revealing into q-values, by [`mt_core::Ledger`] |
//!
//! [`Vault::open`] hides the p-values. From then on the rest of the crate sees a [`View`], and can
//! only ask for a [`Batch`] of rows to be revealed.

mod choice;
mod estimate;
mod mask;
pub(crate) mod order;
mod overwhelming;
mod queue;
mod renumber;
mod training;
mod unsealed;
mod vault;
mod view;

pub(crate) use choice::{BLUE_LENGTH, FinestFold, Input, TieTreatment};
pub use estimate::Step;
pub(crate) use estimate::{Colours, Guard, Moment, textbook};
pub use mask::MaskShape;
pub(crate) use overwhelming::BH_SHARE;
pub(crate) use unsealed::Unsealed;
pub(crate) use vault::{Batch, RowOrder, Vault};
pub use view::{Observed, View};
