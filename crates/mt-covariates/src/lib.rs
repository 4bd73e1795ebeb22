//! Side information on each test, and the checks that it is safe to use.

mod bins;
mod column;
mod covariates;
mod error;
pub mod neighbours;
pub mod profile;
mod revealing;

pub use bins::Bins;
pub use column::{Column, Kind};
pub use covariates::{Covariates, MAX_COVARIATES, MAX_LEVELS};
pub use error::Error;
pub use revealing::Screen;
