//! Tests of the public interface.

mod corrections;
mod probabilities;
mod sort;
