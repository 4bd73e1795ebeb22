//! The proof of FDR control (Yang, Lei, Ho and Fithian 2021), and the only code that knows which
//! hidden rows are real.
//!
//! Independent real nulls are exchangeable with the synthetic rows given the unlabelled pool. So whatever
//! a learner makes of a [`View`], the synthetic rows left in a region count the real nulls left in it.
//!
//! | File | What to check |
//! |---|---|
//! | `null.rs` | Synthetic rows are independent draws from the null, transformed as the real ones are |
//! | `points.rs` | Both kinds are stored alike |
//! | `bag.rs` | The size of the bag depends on the unlabelled pool alone |
//! | `pool.rs` | The order of the pool depends on values alone, and the region only shrinks |
//! | `estimate.rs` | The estimates of FDP are the paper's |
//! | `view.rs` | A learner, and the choice of one, learn no hidden label |
//!
//! [`mt_core::Ledger`] turns the estimates into q-values.

pub(crate) mod bag;
mod estimate;
mod null;
pub(crate) mod points;
mod pool;
mod view;

pub use estimate::Estimate;
pub use null::Random;
pub(crate) use null::{Normal, Null, Sampler};
pub(crate) use pool::Pool;
pub use view::{Label, View};
