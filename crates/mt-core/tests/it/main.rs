//! Tests of the public interface.

mod corrections;
mod cutoff;
mod matrix;
mod probabilities;
mod sort;
mod zeros;
