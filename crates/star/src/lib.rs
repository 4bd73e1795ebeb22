#![doc = include_str!("../README.md")]

mod constraint;
mod error;
mod finding;
mod fit;
mod graph;
mod guarantee;
mod guard;
mod model;
mod region;
mod screen;
mod settings;
mod structure;

pub use constraint::Constraint;
pub use error::Error;
pub use finding::Finding;
pub use fit::{Fit, Step};
pub use graph::{Graph, Heredity, Hierarchy};
pub use guarantee::View;
pub use mt_core::{Discoveries, PValues};
pub use mt_covariates::Covariates;
pub use region::{Boxed, Convex, MAX_AXES};
pub use screen::Violation;
pub use settings::{Score, Star};
pub use structure::Structure;

/// What the FDR guarantee rests on, in one line.
pub const ASSUMPTIONS: &str = "FDR is controlled if, given the structure and the non-null p-values, the null p-values are \
                               independent of each other, each with a density that does not fall.";

/// The most rows in one run.
pub const MAX_ROWS: usize = mt_core::MAX_ROWS;

/// The fewest rows that are worth handing to a thread.
const GRAIN: usize = 1 << 14;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/star.md")]
struct Manual;
