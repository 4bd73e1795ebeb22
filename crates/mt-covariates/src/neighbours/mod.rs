//! Finds the covariates along which neighbouring rows share their noise, as positions on a genome
//! or in an image do.
//!
//! The evidence is the correlation of neighbours' p-values among those above 0.1. Few signals get so
//! high, and those that do are tilted little, so even a region full of signal adds next to nothing.
//! A broad trend adds as much between distant rows as between near ones, and is subtracted.
//!
//! ```
//! use mt_core::PValues;
//! use mt_core::hash::{mix, unit};
//! use mt_covariates::Covariates;
//! use mt_covariates::neighbours::Correlations;
//!
//! // Runs of ten rows along the position have nearly the same p-value.
//! let p = (0..5000).map(|i| 0.9 * unit(mix(1, i / 10)) + 0.1 * unit(mix(2, i)));
//! let x = Covariates::new()
//!     .numeric("position", (0..5000).map(f64::from).collect::<Vec<_>>())
//!     .numeric("depth", (0..5000).map(|i| unit(mix(3, i))).collect::<Vec<_>>());
//! let found = Correlations::find(&PValues::new(p.collect::<Vec<_>>())?, &x)?;
//! assert_eq!(found.covariates().collect::<Vec<_>>(), [0]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod correlogram;
mod detect;
mod lattice;
mod patchy;
mod search;

pub use detect::Correlations;
pub use lattice::{Axis, Lattice};
pub use patchy::is_patchy;
pub use search::{Evidence, grade};
