//! Tests of BONuS through the public interface.

mod assumptions;
mod inputs;
mod leak;
mod learners;
mod simulations;
mod support;
