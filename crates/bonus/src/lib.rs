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
mod rounding;
mod screen;
mod settings;

pub use bag::Random;
pub use covariance::Covariance;
pub use error::Error;
pub use fit::{Fit, Step, Trial};
pub use guarantee::{Estimate, Label, View};
pub use learner::{ChiSquare, Direction, Fixed, Learner, Ranking};
pub use low_rank::LowRank;
pub use screen::Dependence;
pub use settings::Bonus;

/// What the FDR guarantee rests on, in one line.
pub const ASSUMPTIONS: &str = "FDR is controlled if, given the non-null rows, the null rows are independent of each \
                               other and each has exactly the stated null distribution.";

/// The most statistics in a row.
pub const MAX_DIMENSION: usize = 500;
/// The most numbers in the real and the synthetic rows together.
pub const MAX_VALUES: usize = 1_000_000_000;
