//! Tests of the `fdr` binary, run as a user runs it.

mod adapt;
mod adjust;
mod bonus;
mod diagnose;
mod interfaces;
mod layouts;
#[cfg(target_os = "linux")]
mod memory;
mod outputs;
mod pi0;
mod star;
mod support;
