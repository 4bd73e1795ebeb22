//! The crate as its users call it.

mod leak;
mod learners;
mod support;
