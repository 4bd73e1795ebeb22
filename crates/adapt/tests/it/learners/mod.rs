//! The working models that are built on regressions.

mod estimates;
mod foreign;
mod named;
