//! `cargo xtask`: simulation studies and comparisons with other tools. One module for each task.

mod list;

use clap::Parser;

/// Simulation studies and comparisons with other tools.
#[derive(Parser)]
#[command(name = "cargo xtask", bin_name = "cargo xtask")]
enum Task {
    /// List the scenarios and methods, or the parameters of one scenario
    List(list::Args),
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::List(args) => list::run(&args),
    }
}
