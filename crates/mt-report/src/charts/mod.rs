//! The figures and parts of figures that several reports use.

pub mod histogram;
pub mod layout;
pub mod levels;
pub mod ranked;
pub mod scatter;
