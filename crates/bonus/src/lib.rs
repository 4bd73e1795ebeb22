#![doc = include_str!("../README.md")]

mod bag;
mod covariance;
mod double;
mod error;
mod fit;
mod guarantee;
mod learner;
mod low_rank;
mod points;
mod screen;
mod settings;

pub use bag::Random;
pub use covariance::Covariance;
pub use error::Error;
pub use fit::{Fit, Step, Trial};
pub use guarantee::{Estimate, Label, View};
pub use learner::{ChiSquare, Direction, Fixed, Learner, Ranking};
pub use low_rank::LowRank;
pub use settings::Bonus;

/// What the FDR guarantee rests on, in one line.
pub const ASSUMPTIONS: &str = "FDR is controlled if the null rows are independent draws from the stated null distribution, \
                               and independent of the other rows.";

/// The most statistics in a row.
pub const MAX_DIMENSION: usize = 500;
/// The most numbers in the real and the synthetic rows together.
pub const MAX_VALUES: usize = 1_000_000_000;
