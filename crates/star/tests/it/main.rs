//! Tests of STAR through the public interface.

mod errors;
mod inputs;
mod leak;
mod shapes;
mod simulations;
mod support;
