//! The tasks, run as a user runs them.

mod guarantee;
mod simulate;
mod support;
