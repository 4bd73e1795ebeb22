//! `cargo xtask cases`: discoveries and time on real data, beside those recorded for other tools.

mod comparison;
pub mod data;

use std::io::Write;
use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, Result, bail, ensure};

use crate::files;
use crate::methods::adapt::{DEFAULT, TEXTBOOK};
use crate::methods::{self, Method};
use crate::study::Threads;
use comparison::{Comparison, Entry};
use data::{Case, Run};

#[derive(clap::Args)]
pub struct Args {
    /// The directory that holds cases.csv, peers.csv and cases/
    #[arg(long, value_name = "DIR")]
    data: PathBuf,
    /// Run only these cases
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    case: Vec<String>,
    /// Our method; `cargo xtask list` names them
    #[arg(long, value_name = "NAME", default_value = DEFAULT)]
    method: String,
    /// The method's seed
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Also write the counts as a page [default file: docs/cases.md]
    #[arg(long, value_name = "FILE", conflicts_with_all = ["case", "method", "seed"])]
    page: Option<Option<PathBuf>>,
    #[command(flatten)]
    threads: Threads,
}

pub fn run(args: &Args) -> Result<()> {
    args.threads.install()?;
    let comparison = compare(args, &args.method)?;
    if let Some(path) = &args.page {
        let page = page(&comparison, &compare(args, TEXTBOOK)?);
        files::write(path.as_ref().unwrap_or(&files::workspace("docs/cases.md")), page)?;
    }
    print(&comparison)
}

fn compare(args: &Args, method: &str) -> Result<Comparison> {
    let [method] = methods::select(&[method])?[..] else {
        bail!("`{method}` names several methods; choose one");
    };
    let mut cases: Vec<Case> = data::rows(&args.data.join("cases.csv"))?;
    let mut peers: Vec<Run> = data::rows(&args.data.join("peers.csv"))?;
    let names: Vec<&str> = cases.iter().map(|case| &case.name[..]).collect();
    ensure!(!names.is_empty(), "cases.csv in {} lists no case", args.data.display());
    if let Some(name) = args.case.iter().find(|name| !names.contains(&name.as_str())) {
        bail!("there is no case `{name}`; choose from {}", names.join(", "));
    }
    cases.retain(|case| args.case.is_empty() || args.case.contains(&case.name));

    let entries = cases.into_iter().map(|case| {
        let peers = peers.extract_if(.., |run| run.case == case.name).collect();
        entry(args, method, case, peers)
    });
    Ok(Comparison { ours: method.name.clone(), entries: entries.collect::<Result<_>>()? })
}

fn entry(args: &Args, method: &Method, case: Case, peers: Vec<Run>) -> Result<Entry> {
    let sample = case.load(&args.data)?;
    let start = Instant::now();
    let answer = method
        .apply(&sample, &Run::LEVELS, args.seed)
        .with_context(|| format!("`{}` refuses the case `{}`", method.name, case.name))?;
    let seconds = start.elapsed().as_secs_f64();
    let counts = std::array::from_fn(|level| answer.rejected[level].iter().filter(|&&r| r).count());
    Ok(Entry { case, tests: sample.p_values().tested(), counts, seconds, peers })
}

fn print(comparison: &Comparison) -> Result<()> {
    let mut out = std::io::stdout().lock();
    for (level, alpha) in Run::LEVELS.iter().enumerate() {
        writeln!(out, "Discoveries at {alpha}\n\n{}", comparison.discoveries(level))?;
    }
    writeln!(
        out,
        "Seconds for all three levels (ours now; the peers' as recorded, so a rough guide)\n\n{}\n\
         Ratios (ours + 1) / (peer's + 1): the worst to the best of {}, then the \
         geometric mean to each peer.\nCounts in brackets, where the peer does not control FDR, are \
         left out.\n\n{}",
        comparison.seconds(),
        comparison.yardsticks().join(", "),
        comparison.ratios()
    )?;
    Ok(())
}

fn page(default: &Comparison, textbook: &Comparison) -> String {
    let section =
        |(level, alpha)| format!("### Discoveries at {alpha}\n\n{}", textbook.discoveries(level));
    let sections: Vec<String> = Run::LEVELS.iter().enumerate().map(section).collect();
    format!(
        include_str!("page.md"),
        default_ratios = default.ratios(),
        default_discoveries = default.all_levels(),
        ratios = textbook.ratios(),
        discoveries = sections.join("\n"),
        descriptions = default.descriptions()
    )
}
