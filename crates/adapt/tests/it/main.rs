//! The crate as its users call it.

mod dependence;
mod fdr;
mod inputs;
mod invariance;
mod leak;
mod learners;
mod overwhelming;
mod session;
mod support;
mod ties;
