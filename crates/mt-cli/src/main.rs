//! The `fdr` command. It owns the messages and the exit status; every statistical decision lies in the libraries.

mod commands;
mod evidence;
mod family;
mod findings;
mod hints;
mod memory;
mod normal;
mod options;
mod progress;
mod run;
mod selection;
mod summary;

use std::io::{self, Write};

use std::process::ExitCode;

use anyhow::Context;
use clap::Parser;

/// False discovery rates and the share of true nulls, from a file of test results
#[derive(Debug, Parser)]
#[command(name = "fdr", version, after_help = EXAMPLES, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
    /// Threads to use; the results are the same for any number [default: one for each core]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
}

const EXAMPLES: &str = "\
Examples:
  fdr diagnose deseq2.csv               check the p-values and the covariate
  fdr adapt deseq2.csv -o genes.csv     more discoveries than BH at the same FDR
  fdr adjust gwas.tsv.gz --method by    a classical adjustment
  fdr pi0 results.xlsx                  the share of true nulls

`fdr COMMAND --help` lists a command's options.";

fn main() -> ExitCode {
    memory::watch_threads();
    let Cli { command, threads } = Cli::parse();
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.map_or(0, usize::from));
    // The main thread joins the pool, so that short parallel steps need no hand-over.
    let started = pool.use_current_thread().build_global();
    let refused = "the system has no memory or threads to spare: ask for more, or use --threads 1";
    match started.context(refused).and_then(|()| command.run()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            let mut text = format!("error: {}\n", message(&error));
            text.extend(hints::for_error(&error).map(|hint| format!("hint: {hint}\n")));
            // With standard error closed, the status is all that can be said.
            let _ = io::stderr().write_all(summary::printable(&text).as_bytes());
            ExitCode::FAILURE
        }
    }
}

/// An error and its causes, leaving out those that it already quotes.
fn message(error: &anyhow::Error) -> String {
    let causes = error.chain().skip(1).map(ToString::to_string);
    causes.fold(error.to_string(), |text, cause| {
        if text.contains(&cause) { text } else { format!("{text}: {cause}") }
    })
}
