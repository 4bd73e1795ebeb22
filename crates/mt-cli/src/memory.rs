//! Running out of memory ends the run with a message, whichever step asked for it.
//!
//! Rust would abort with a backtrace, and stable Rust has no hook for this other than the allocator itself.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, Once};
use std::{fs, panic, process};

const MESSAGE: &str = "\
error: out of memory, so no file was written: use a machine or a job with more memory
hint: fewer covariates, fewer --threads, no --report, and CSV or TSV in place of xlsx all need less
";

static DRAFTS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// Has a file removed if memory runs out, since no destructor runs then.
pub fn remove_on_exhaustion(draft: &Path) {
    if let Ok(mut drafts) = DRAFTS.lock() {
        drafts.push(draft.into());
    }
}

/// A thread's stack does not come from the allocator, and a library that is refused one panics.
pub fn watch_threads() {
    let report = panic::take_hook();
    panic::set_hook(Box::new(move |panic| match panic.payload_as_str() {
        Some(text) if text.starts_with("failed to spawn thread") => exhausted(),
        _ => report(panic),
    }));
}

#[cold]
fn exhausted() -> ! {
    static REPORT: Once = Once::new();
    thread_local!(static REPORTING: Cell<bool> = const { Cell::new(false) });
    // Other threads wait for the first. If removing a draft needs memory too, that thread is here a second time.
    if !REPORTING.replace(true) {
        REPORT.call_once(|| {
            let _ = io::stderr().write_all(MESSAGE.as_bytes());
            if let Ok(drafts) = DRAFTS.try_lock() {
                drafts.iter().for_each(|draft| drop(fs::remove_file(draft)));
            }
        });
    }
    process::exit(1)
}

#[inline]
fn granted(memory: *mut u8) -> *mut u8 {
    if memory.is_null() { exhausted() } else { memory }
}

struct Checked;

#[global_allocator]
static ALLOCATOR: Checked = Checked;

// SAFETY: every call goes unchanged to the system's allocator, which has the same contract, and nothing here unwinds.
#[expect(unsafe_code)]
unsafe impl GlobalAlloc for Checked {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        granted(unsafe { System.alloc(layout) })
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        granted(unsafe { System.alloc_zeroed(layout) })
    }

    unsafe fn realloc(&self, memory: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        granted(unsafe { System.realloc(memory, layout, size) })
    }

    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        unsafe { System.dealloc(memory, layout) }
    }
}
