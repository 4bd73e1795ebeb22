//! `cargo xtask compare`: our speed beside that of other tools, on the same inputs in one run.

mod adapt;
mod adjust;
mod bench;
mod command_line;
mod learners;
mod page;
mod peers;
mod python;
mod results;
mod star_bonus;

use std::io::Write;
use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, Result};
use clap::builder::PossibleValuesParser;

use crate::files;
use bench::Bench;

/// A part of the page, measured by itself.
struct Section {
    name: &'static str,
    title: &'static str,
    /// Measures, and returns the section's Markdown.
    run: fn(&Bench) -> Result<String>,
}

/// The section that runs only when named, as it takes long and needs much memory.
const SCALE: &str = "scale";

const SECTIONS: &[Section] = &[
    Section { name: "adapt", title: "AdaPT", run: adapt::simulated },
    Section { name: "cases", title: "AdaPT on real data", run: adapt::real },
    Section { name: "learners", title: "Learners", run: learners::run },
    Section { name: "adjust", title: "BH and isotonic regression", run: adjust::classical },
    Section { name: "pi0", title: "Q-values and pi0", run: adjust::adaptive },
    Section { name: "star-bonus", title: "STAR and BONuS", run: star_bonus::run },
    Section { name: "files", title: "File to file", run: command_line::adjust },
    Section { name: "python", title: "The Python package", run: python::run },
    Section { name: SCALE, title: "A hundred million rows", run: command_line::scale },
];

#[derive(clap::Args)]
pub struct Args {
    /// The sections to measure; the page keeps its others [default: all but scale]
    #[arg(value_name = "SECTION", value_parser = PossibleValuesParser::new(SECTIONS.iter().map(|s| s.name)))]
    sections: Vec<String>,
    /// Shrink every input, to check that the comparison runs; writes no page unless --page is given
    #[arg(long)]
    quick: bool,
    /// A Python that already has the peers [default: one that is set up under target/compare]
    #[arg(long, value_name = "PROGRAM")]
    python: Option<PathBuf>,
    /// Also time the real cases in this directory, laid out as for `cargo xtask cases`
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,
    /// The page to update [default: docs/performance.md]
    #[arg(long, value_name = "FILE")]
    page: Option<PathBuf>,
}

pub fn run(args: &Args) -> Result<()> {
    let bench = Bench::new(args.quick, args.python.clone(), args.data.clone())?;
    let default_page = (!args.quick).then(|| files::workspace("docs/performance.md"));
    let page = args.page.clone().or(default_page);
    let wanted = |section: &&Section| match &args.sections[..] {
        [] => section.name != SCALE,
        names => names.iter().any(|name| name == section.name),
    };
    let mut failed = Vec::new();
    for section in SECTIONS.iter().filter(wanted) {
        eprintln!("measuring {}", section.name);
        let start = Instant::now();
        match (section.run)(&bench) {
            Ok(text) => {
                let text = format!("{}\n\n{}", text.trim_end(), bench.circumstances());
                writeln!(std::io::stdout(), "## {}\n\n{text}\n", section.title)?;
                page.as_ref().map(|page| page::update(page, section, &text)).transpose()?;
                eprintln!("{} took {:.0} s", section.name, start.elapsed().as_secs_f64());
            }
            // The other sections are still worth having.
            Err(error) => {
                eprintln!("error in {}: {error:#}", section.name);
                failed.push(section.name);
            }
        }
    }
    let complete = failed.is_empty().then_some(());
    complete.with_context(|| format!("these sections were not measured: {}", failed.join(", ")))
}
