#![doc = include_str!("../README.md")]

mod adaptive;
mod comparison;
pub mod diagnose;
mod error;
mod estimate;
mod histogram;
mod lfdr;
mod method;
mod models;
mod note;
mod null_only;
mod patra_sen;
mod procedure;
mod sample;

pub use comparison::{Comparison, Reason};
pub use error::Error;
pub use estimate::{Confidence, Estimate, Estimator};
pub use histogram::Histogram;
pub use lfdr::{LocalFdr, Null};
pub use method::Method;
pub use mixture::{Bum, BumFit};
pub use mt_core::{Correction, PValues};
pub use note::Note;
pub use null_only::{Band, CentralRegion, NullOnly};
pub use patra_sen::{PatraSen, PatraSenFit, SignalCdf};
pub use procedure::{Adjustment, ErrorRate, Options, Procedure};
pub use sample::Sample;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/pi0.md")]
struct Manual;
