//! The crate as its users call it.

mod api;
mod copied_rule;
mod dependence;
mod fdr;
mod inputs;
mod invariance;
mod leak;
mod learners;
mod overwhelming;
mod screen;
mod session;
mod support;
mod ties;
