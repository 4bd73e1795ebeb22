//! `fdrkit._native`: the library's calls on NumPy arrays. It holds no statistics.
//!
//! The Python half, in `python/fdrkit`, turns what users pass into contiguous arrays and wraps the
//! results. `_native.pyi` there gives the signatures.
#![cfg(feature = "extension")]

mod adapt_fit;
mod cells;
mod classical;
mod inputs;
mod learner;
mod notes;
mod null_share;
mod page;
mod session;
mod structured;
mod work;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::{
        adapt_fit::{AdaptFit, run_adapt, run_adapt_z},
        cells::{read_column, read_p_values, square_tests},
        classical::{adjust, diagnose, diagnose_page, fit_isotonic, local_fdr},
        learner::{MaskedView, resample},
        null_share::{BumFit, estimate_pi0, pi0_page},
        session::Session,
        structured::{BonusFit, StarFit},
    };

    #[pymodule_export]
    const CHOOSE_FIRST: &str = pi0::diagnose::CHOOSE_FIRST;
    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
