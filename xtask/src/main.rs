//! `cargo xtask`: simulation studies and comparisons with other tools. One module for each task.

mod cases;
mod compare;
mod files;
mod list;
mod methods;
mod real_noise;
mod simulate;
mod study;
mod table;
mod validate;

use std::io;
use std::process::ExitCode;

use clap::Parser;

/// Simulation studies and comparisons with other tools.
#[derive(Parser)]
#[command(name = "cargo xtask", bin_name = "cargo xtask")]
enum Task {
    /// List the scenarios and methods, or the parameters of one scenario
    List(list::Args),
    /// Run or resume a simulation study
    Simulate(simulate::Args),
    /// Join the directories of a study's shards
    Merge(simulate::MergeArgs),
    /// Check FDR and power on every scenario, and write docs/validation.md
    Validate(validate::Args),
    /// Compare discoveries and time on real data with those of other tools
    Cases(cases::Args),
    /// Time the other tools beside ours, and write docs/performance.md
    Compare(compare::Args),
}

fn main() -> ExitCode {
    let result = match Task::parse() {
        Task::List(args) => list::run(&args),
        Task::Simulate(args) => simulate::run(&args),
        Task::Merge(args) => simulate::merge(&args),
        Task::Validate(args) => validate::run(&args),
        Task::Cases(args) => cases::run(&args),
        Task::Compare(args) => compare::run(&args),
    };
    let closed_pipe = |error: &io::Error| error.kind() == io::ErrorKind::BrokenPipe;
    match result {
        Err(error) if !error.downcast_ref().is_some_and(closed_pipe) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
        _ => ExitCode::SUCCESS,
    }
}
