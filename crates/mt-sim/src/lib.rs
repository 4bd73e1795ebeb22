#![doc = include_str!("../README.md")]

mod design;
mod error;
mod numeric;
mod parameter;
mod sample;
mod scenarios;

pub use design::{Design, Generator, Random, Regime, Scenario, design};
pub use error::Error;
pub use mt_core::Null;
pub use parameter::Parameter;
pub use sample::{Column, Sample, Statistics, Values, Vectors};
pub use scenarios::scenarios;
