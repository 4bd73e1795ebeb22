#![doc = include_str!("../README.md")]

mod adjusted;
mod correction;
mod cutoff;
mod error;
mod hommel;
pub mod normal;
mod outcome;
mod prob;
pub mod profile;
mod pvalues;
pub mod sort;
pub mod stepwise;
mod tails;
mod text;

pub use adjusted::Adjusted;
pub use correction::{Correction, OutOf, WeightedBh, bh};
pub use cutoff::CutOff;
pub use error::Error;
pub use outcome::Outcome;
pub use prob::Prob;
pub use pvalues::PValues;
pub use tails::Tail;
pub use text::ParseProbError;
