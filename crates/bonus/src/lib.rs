#![doc = include_str!("../README.md")]

mod bag_size;
mod covariance;
mod double;
mod error;
mod far;
mod finding;
mod fit;
mod guarantee;
mod learner;
mod low_rank;
mod rounding;
mod screen;
mod selection;
mod settings;

pub use covariance::Covariance;
pub use error::Error;
pub use finding::Finding;
pub use fit::{Fit, Step, Trial};
pub use guarantee::{Estimate, Label, Random, View};
pub use learner::{ChiSquare, Direction, Fixed, Learner, Ranking};
pub use low_rank::LowRank;
pub use mt_core::Discoveries;
pub use screen::Dependence;
pub use selection::Selection;
pub use settings::Bonus;

/// What the FDR guarantee rests on, in one line.
pub const ASSUMPTIONS: &str = "FDR is controlled if, given the non-null rows, the null rows are independent of each \
                               other and each has exactly the stated null distribution.";

/// The most statistics in a row.
pub const MAX_DIMENSION: usize = 500;
/// The most numbers in the real and the synthetic rows together.
pub const MAX_VALUES: usize = 1_000_000_000;

/// The fewest rows that are worth handing to a thread.
const GRAIN: usize = 1 << 12;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/bonus.md")]
struct Manual;
