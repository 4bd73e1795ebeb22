//! The layer that controls FDR. `docs/guarantee.md` has the argument, and says what each of these
//! files does in it.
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
