//! Tests of the public interface.

mod corrections;
mod cutoff;
mod probabilities;
mod sort;
