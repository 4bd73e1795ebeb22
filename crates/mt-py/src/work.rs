//! Runs the library with the GIL released, and carries Python's exceptions across it.

use std::error::Error;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

/// What the library refuses with.
pub type Refusal = Box<dyn Error + Send + Sync>;

/// Runs `work` without the GIL. A refusal becomes a `ValueError` with the library's message.
pub fn released<T: Send>(
    py: Python,
    work: impl FnOnce() -> Result<T, Refusal> + Send,
) -> PyResult<T> {
    survive_fork();
    match py.detach(|| catch_unwind(AssertUnwindSafe(work))) {
        Ok(result) => result.map_err(value_error),
        Err(payload) => Err(*payload.downcast().unwrap_or_else(|panic| resume_unwind(panic))),
    }
}

/// Calls back into Python from within [`released`], which raises any exception as it was.
///
/// The exception travels by unwinding, because the library answers a learner's error by going on
/// with its default model, and has no other way to be stopped.
pub fn callback<T>(call: impl FnOnce(Python) -> PyResult<T>) -> T {
    Python::attach(call).unwrap_or_else(|exception| resume_unwind(Box::new(exception)))
}

/// Looks for Ctrl-C from within [`released`], but not often, as each look must wait for the GIL.
pub struct Signals {
    looked: Instant,
}

impl Signals {
    pub fn new() -> Self {
        Self { looked: Instant::now() }
    }

    pub fn check(&mut self) {
        if self.looked.elapsed() > Duration::from_millis(50) {
            callback(|py| py.check_signals());
            self.looked = Instant::now();
        }
    }
}

pub fn value_error(error: impl ToString) -> PyErr {
    PyValueError::new_err(error.to_string())
}

/// A forked process, as `multiprocessing` makes, inherits the thread pool but not its threads, and
/// would wait for them for ever. There the calling thread becomes a pool of its own.
fn survive_fork() {
    static OWNER: OnceLock<u32> = OnceLock::new();
    let process = std::process::id();
    if *OWNER.get_or_init(|| process) != process && rayon::current_thread_index().is_none() {
        std::mem::forget(
            rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build(),
        );
    }
}
