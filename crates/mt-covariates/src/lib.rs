#![doc = include_str!("../README.md")]

mod bins;
mod column;
mod covariates;
mod error;
pub mod neighbours;
mod revealing;

pub use bins::Bins;
pub use column::{Column, Kind};
pub use covariates::{Covariates, MAX_COVARIATES, MAX_LEVELS};
pub use error::Error;
pub use revealing::Screen;
