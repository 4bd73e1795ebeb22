#![doc = include_str!("../README.md")]

mod bayes;
mod bum;
mod convex;
mod efron;
mod error;
mod nonnegative;
mod optimise;
mod quadrature;

pub use bayes::{Region, bayes_fdr};
pub use bum::{Boundary, Bum, BumFit, StandardErrors};
pub use convex::ConvexDensity;
pub use efron::{Efron, EfronFit, Normal};
pub use error::Error;
pub use mt_learn::Stop;
