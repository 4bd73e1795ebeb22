//! Validated p-values, multiple-testing adjustments, FDP and power.

mod adjusted;
mod cutoff;
mod error;
pub mod normal;
mod outcome;
mod prob;
mod pvalues;
pub mod sort;
mod step_up;
mod tails;
mod text;

pub use adjusted::Adjusted;
pub use cutoff::CutOff;
pub use error::Error;
pub use outcome::Outcome;
pub use prob::Prob;
pub use pvalues::PValues;
pub use step_up::bh;
pub use tails::Tail;
pub use text::ParseProbError;
