//! The layer that controls FDR, and the only one that holds a hidden p-value.
//!
//! A row is red if its p-value is at most `p*`, and blue otherwise. A red row shows its p-value and
//! a blue one a value in the same range, so that a null whose density does not fall is blue with
//! probability at least `1 - p*` whatever it shows. Every candidate is rejected in the end, blue or not.

mod candidates;
mod count;
mod mask;
mod screen;

pub use candidates::{Candidates, View};
pub(crate) use mask::Vault;
pub use screen::Violation;
