//! The layer that controls FDR, and the only one that knows which hidden rows are real.
//!
//! Independent real nulls are exchangeable with the synthetic rows given the unlabelled pool. So whatever
//! a learner makes of a [`View`], the synthetic rows left in a region count the real nulls left in it.

mod pool;
mod view;

pub use pool::Estimate;
pub(crate) use pool::Pool;
pub use view::{Label, View};
