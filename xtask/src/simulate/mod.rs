//! `cargo xtask simulate` and `cargo xtask merge`: a study in a directory.

mod output;
mod plots;
mod settings;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use crate::study::{Journal, Records, Shard, Study, Threads};
use crate::{files, methods};
pub use output::write_summary;
use settings::{Grid, Settings};

const JOURNAL: &str = "journal";
const SETTINGS: &str = "journal/settings.toml";

#[derive(clap::Args)]
pub struct Args {
    /// Scenarios, each NAME or NAME:PARAMETER=VALUE:...; `cargo xtask list` names them
    #[arg(long, visible_alias = "scenarios", value_name = "NAME", value_delimiter = ',')]
    scenario: Vec<String>,
    /// A TOML file of scenarios, grids and settings; the options below override its settings
    #[arg(long, value_name = "FILE", conflicts_with = "scenario")]
    config: Option<PathBuf>,
    /// Methods: names, `all`, or prefixes such as 'bh*' [default: the product's defaults and the oracle]
    #[arg(long, visible_alias = "methods", value_name = "NAME", value_delimiter = ',')]
    method: Option<Vec<String>>,
    /// Replicates of each design [default: 1000]
    #[arg(long, value_name = "N")]
    reps: Option<usize>,
    /// Target FDR levels [default: 0.01,0.05,0.1,0.2]
    #[arg(long, value_name = "LEVEL", value_delimiter = ',')]
    alpha: Option<Vec<f64>>,
    /// The seed of the study [default: 0]
    #[arg(long, value_name = "N")]
    seed: Option<u32>,
    /// The directory for the results; a study that stopped there is resumed
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Run only the K-th of N equal parts, counting from 1
    #[arg(long, value_name = "K/N")]
    shard: Option<Shard>,
    /// Discard the stored replicates of these methods first
    #[arg(long, value_name = "METHOD", value_delimiter = ',', conflicts_with = "shard")]
    redo: Vec<String>,
    #[command(flatten)]
    threads: Threads,
}

#[derive(clap::Args)]
pub struct MergeArgs {
    /// The directories that the shards wrote
    #[arg(required = true, value_name = "SHARD_DIR")]
    shards: Vec<PathBuf>,
    /// The directory for the whole study
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
}

impl Args {
    fn study(&self) -> Result<Study> {
        let file = match &self.config {
            Some(path) => Settings::read(path)?,
            None => {
                let scenario = self.scenario.iter().cloned().map(Grid::named).collect();
                Settings { scenario, ..Settings::default() }
            }
        };
        let settings = Settings {
            reps: self.reps.or(file.reps),
            seed: self.seed.or(file.seed),
            alpha: self.alpha.clone().or(file.alpha),
            methods: self.method.clone().or(file.methods),
            scenario: file.scenario,
        };
        settings.study().map_err(|error| match &self.config {
            Some(path) => error.context(format!("cannot run the study in {}", path.display())),
            None => error,
        })
    }
}

pub fn run(args: &Args) -> Result<()> {
    let (study, redo) = (args.study()?, methods::select(&args.redo)?);
    args.threads.install()?;
    let journal = open(&args.out, &study)?;
    journal.forget(&redo)?;
    let done = journal.read()?;
    let changed = study.changed(&done)?;
    ensure!(
        changed.is_empty(),
        "the code has changed since {} was written, and no longer gives the results stored there; \
         add --redo {} to replace them, or choose another --out",
        args.out.display(),
        methods::names(changed)
    );
    let records = study.run(&journal, done, args.shard.unwrap_or(Shard::WHOLE))?;
    match missing(&study, &records) {
        None => output::write(&args.out, &study, &records),
        Some(missing) => {
            eprintln!(
                "This shard is done, and {missing}. The last shard to finish in this directory \
                 writes the summary; `cargo xtask merge` joins separate directories."
            );
            Ok(())
        }
    }
}

pub fn merge(args: &MergeArgs) -> Result<()> {
    let read = |shard: &PathBuf| {
        Settings::read(&shard.join(SETTINGS))
            .with_context(|| format!("{} is not the --out of a study", shard.display()))
    };
    let settings = args.shards.iter().map(read).collect::<Result<Vec<_>>>()?;
    let first = &settings[0];
    for (shard, other) in args.shards.iter().zip(&settings) {
        let reps = (first.reps != other.reps).then(|| "the number of replicates".into());
        if let Some(difference) = first.conflict(other).or(other.conflict(first)).or(reps) {
            let (first, shard) = (args.shards[0].display(), shard.display());
            bail!("{first} and {shard} are not shards of one study: they differ in {difference}");
        }
    }
    let study = first.study()?;
    let journal = open(&args.out, &study)?;
    args.shards.iter().try_for_each(|shard| journal.absorb(&shard.join(JOURNAL)))?;
    let records = journal.read()?;
    if let Some(missing) = missing(&study, &records) {
        bail!(
            "{missing}: merge the other shards too, or finish the study with `cargo xtask simulate \
             --config {} --out {}`",
            args.out.join(SETTINGS).display(),
            args.out.display()
        );
    }
    output::write(&args.out, &study, &records)
}

/// Claims a directory for a study, unless that would overwrite or mix with other results.
fn open(directory: &Path, study: &Study) -> Result<Journal> {
    let (settings, path) = (Settings::of(study), directory.join(SETTINGS));
    // Looked for first: a shard that starts alongside writes its settings before any of these.
    let taken = output::NAMES.iter().map(|name| directory.join(name)).find(|path| path.exists());
    if path.exists() {
        if let Some(difference) = Settings::read(&path)?.conflict(&settings) {
            bail!(
                "{} holds a study with other settings ({difference}); choose another --out, or \
                 resume that study with --config {}",
                directory.display(),
                path.display()
            );
        }
    } else if let Some(taken) = taken {
        bail!(
            "{} is not from a study and would be overwritten; choose another --out",
            taken.display()
        );
    }
    files::write(&path, toml::to_string(&settings)?)?;
    Ok(Journal::new(directory.join(JOURNAL), study))
}

/// What the study still lacks, in words.
fn missing(study: &Study, records: &Records) -> Option<String> {
    let cells = study.cells(records);
    let worst = cells.iter().min_by_key(|cell| cell.records.len())?;
    let (found, wanted) = (worst.records.len(), worst.wanted);
    (found < wanted).then(|| format!("{} of {wanted} replicates are still to come", wanted - found))
}
