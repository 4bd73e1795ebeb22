#![doc = include_str!("../README.md")]

mod curve;
mod error;
mod majorant;
mod pava;
mod regression;

pub use curve::Curve;
pub use error::Error;
pub use majorant::Majorant;
pub use pava::{Block, Workspace};
pub use regression::Isotonic;
