#![doc = include_str!("../README.md")]

mod boost;
mod data;
mod elastic_net;
mod elementary;
mod error;
mod estimator;
#[cfg(feature = "forest")]
mod forest;
mod gam;
mod glm;
mod iterate;
mod linalg;
mod loss;
mod newton;
pub mod sample;
mod spline;
mod standardised;

pub use boost::{Boost, FittedBoost};
pub use data::{Targets, Weighted, weighted};
pub use elastic_net::ElasticNet;
pub use error::Error;
#[cfg(feature = "forest")]
pub use forest::{FittedForest, Forest};
pub use gam::{FittedGam, Gam, Term};
pub use glm::{Glm, LinearModel};
pub use iterate::Stop;
pub use loss::Loss;
/// The version of ndarray whose arrays the learners take.
pub use ndarray;
pub use sample::resample;
pub use spline::NaturalSpline;

/// The traits of linfa that give `fit`, `fit_with` and `predict`, and its dataset.
pub mod prelude {
    pub use linfa::Dataset;
    pub use linfa::traits::{Fit, FitWith, Predict};
}
