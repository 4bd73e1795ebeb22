//! Tests of STAR through the public interface.

mod assumptions;
mod errors;
mod inputs;
mod leak;
mod shapes;
mod simulations;
mod support;
