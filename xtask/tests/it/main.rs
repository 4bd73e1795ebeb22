//! The tasks, run as a user runs them.

mod cases;
mod guarantee;
mod manual;
mod simulate;
mod support;
mod validate;
