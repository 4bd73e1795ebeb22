//! The crate as its users call it.

mod fdr;
mod inputs;
mod invariance;
mod leak;
mod learners;
mod screen;
mod session;
mod support;
