//! The proof of FDR control (Lei, Ramdas and Fithian 2021), and the only holder of hidden p-values.
//!
//! A row is red if its p-value is at most `p*`, and blue otherwise.
//!
//! | File | What to check |
//! |---|---|
//! | `mask.rs` | Whatever it shows, a null whose density does not fall is blue with probability at least `1 - p*` |
//! | `vault.rs` | The order of the rows and the choice of `p*` depend on the masked values alone |
//! | `candidates.rs` | The set only shrinks, and its estimate of FDP is at least the paper's |
//! | `view.rs` | A score learns no candidate's colour |
//!
//! [`mt_core::Ledger`] turns the estimates into q-values.

mod candidates;
mod mask;
mod vault;
mod view;

pub use candidates::Candidates;
pub(crate) use vault::Vault;
pub use view::View;
