//! The working models that are built on regressions.

mod control;
mod estimates;
mod foreign;
mod named;
