#![doc = include_str!("../README.md")]

mod adjusted;
mod correction;
mod cutoff;
mod discoveries;
mod error;
mod finding;
pub mod hash;
mod hommel;
pub mod ledger;
mod matrix;
#[cfg(feature = "serde")]
pub mod missing_as_null;
mod name;
pub mod normal;
mod null;
mod outcome;
pub mod parallel;
mod prob;
mod pvalues;
#[cfg(feature = "serde")]
mod serde_impls;
pub mod sort;
pub mod stepwise;
mod tails;
mod text;
pub mod ties;
mod zeros;

pub use adjusted::Adjusted;
pub use correction::{Correction, OutOf, WeightedBh, bh};
pub use cutoff::CutOff;
pub use discoveries::{Discoveries, assert_level, check_level};
pub use error::Error;
pub use finding::{Finding, Severity};
pub use ledger::{Ledger, MAX_ROWS};
pub use matrix::{MatrixCells, Square};
pub use name::{UnknownName, by_name};
pub use null::Null;
pub use outcome::Outcome;
pub use prob::Prob;
pub use pvalues::{PValues, PValuesBuilder};
pub use tails::Tail;
pub use text::ParseProbError;
pub use zeros::{Grid, Zeros};
