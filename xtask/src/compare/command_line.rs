//! The `fdr` command from file to file: time and peak memory of the whole process.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use rayon::prelude::*;

use super::bench::{Bench, count, seconds, simulated, three_digits};
use super::peers::{Language, output, scratch};
use super::results::{times, verdict};
use crate::files;
use crate::table::Table;

/// Rows drawn at a time.
const BATCH: usize = 500_000;
/// The peak memory a row, and the growth in time over a tenfold input, that `fdr adapt` may need.
const BYTES_A_ROW: f64 = 48.0;
const GROWTH: f64 = 12.0;

/// What one run of a command cost, and what it printed.
struct Cost {
    seconds: f64,
    bytes: f64,
    printed: String,
}

pub(super) fn adjust(bench: &Bench) -> Result<String> {
    let (fdr, directory, n) = (build()?, scratch()?, bench.size(10_000_000));
    let (input, out) = (directory.path().join("in.csv"), directory.path().join("out.csv"));
    let size = write_table(&input, n)?;
    let best = |command: &Command| {
        let (first, second) = (cost(bench, command, &out)?, cost(bench, command, &out)?);
        anyhow::Ok(if first.seconds < second.seconds { first } else { second })
    };
    let mut command = Command::new(fdr);
    command.arg("adjust").arg(&input).arg("-o").arg(&out);
    let (ours, one_thread) = (best(&command)?, best(command.args(["--threads", "1"]))?);

    let mut table =
        Table::new(1, ["Tool", "Time", "Peak memory", "Our speed-up", "Our share of its memory"]);
    let cells =
        |name: &str, cost: &Cost| vec![name.into(), seconds(cost.seconds), megabytes(cost.bytes)];
    for (name, cost) in [("`fdr adjust`", &ours), ("`fdr adjust --threads 1`", &one_thread)] {
        table.row(cells(name, cost).into_iter().chain([String::new(), String::new()]));
    }
    let mut met = true;
    for language in [Language::Python, Language::R] {
        let peer = best(bench.peers.script(language, "adjust_file")?.arg(&input).arg(&out))?;
        let (speed, memory) = (peer.seconds / ours.seconds, ours.bytes / peer.bytes);
        met &= speed >= 2.0 && memory <= 0.5;
        let ratios = [times(speed), format!("{:.0}%", 100.0 * memory)];
        table.row(cells(&peer.printed, &peer).into_iter().chain(ratios));
    }
    Ok(format!(
        "Read a CSV file of {} rows ({}: an id, a p-value and a covariate), add the BH-adjusted \
         values and the rejections, and write it out. Each figure is for the whole process, the \
         better of two runs. Peak memory is the resident size, which counts mapped files.\n\n\
         {table}\n{}.",
        count(n),
        megabytes(size),
        verdict("Twice the speed of each peer, in half its memory", met)
    ))
}

pub(super) fn scale(bench: &Bench) -> Result<String> {
    let (fdr, directory) = (build()?, scratch()?);
    let (input, out) = (directory.path().join("in.csv"), directory.path().join("out.csv"));
    let mut table = Table::new(0, ["Rows", "File", "Time", "Peak memory", "Bytes a row"]);
    let mut run = |n: usize| {
        let size = write_table(&input, n)?;
        let mut command = Command::new(&fdr);
        let cost =
            cost(bench, command.arg("adapt").arg(&input).args(["-x", "x", "-o"]).arg(&out), &out)?;
        let each = cost.bytes / n as f64;
        table.row([
            count(n),
            megabytes(size),
            seconds(cost.seconds),
            megabytes(cost.bytes),
            three_digits(each),
        ]);
        anyhow::Ok((cost.seconds, each))
    };
    let ((short, _), (long, each)) = (run(bench.size(10_000_000))?, run(bench.size(100_000_000))?);
    Ok(format!(
        "`fdr adapt` with one covariate, from a CSV file to a CSV file, one run each.\n\n{table}\n\
         Ten times the rows take {} times as long. {}. {}.",
        three_digits(long / short),
        verdict(&format!("At most {GROWTH} times"), long <= GROWTH * short),
        verdict(&format!("At most {BYTES_A_ROW} bytes a row"), each <= BYTES_A_ROW),
    ))
}

/// Builds `fdr`, and returns its path.
fn build() -> Result<PathBuf> {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["build", "--release", "--package", "mt-cli", "--message-format", "json"]);
    let executable = |line: &str| {
        let message: serde_json::Value = serde_json::from_str(line).ok()?;
        message["executable"].as_str().map(PathBuf::from)
    };
    let messages = output(cargo.current_dir(files::workspace("xtask")))?;
    messages.lines().find_map(executable).context("cargo built no `fdr`")
}

/// Runs a command that writes `out`, and removes that again.
///
/// A small Python process starts it, since a child's peak memory is never below its parent's.
fn cost(bench: &Bench, command: &Command, out: &Path) -> Result<Cost> {
    let mut measured = bench.peers.script(Language::Python, "measure")?;
    let printed = output(measured.arg(command.get_program()).args(command.get_args()))?;
    std::fs::remove_file(out).context("the command wrote no table")?;
    let (printed, last) = printed.trim_end().rsplit_once('\n').unwrap_or(("", printed.trim_end()));
    let (seconds, bytes) = last.split_once('\t').context("the cost is missing")?;
    Ok(Cost { seconds: seconds.parse()?, bytes: bytes.parse()?, printed: printed.into() })
}

/// Writes `n` simulated tests, and returns the file's size.
fn write_table(path: &Path, n: usize) -> Result<f64> {
    let batch = |&start: &usize| {
        let sample = simulated(BATCH.min(n - start), start as u64)?;
        let mut text = Vec::new();
        for ((p, x), id) in sample.p.iter().zip(sample.coordinates()[0]).zip(start..) {
            writeln!(text, "rs{id},{p:.6e},{x:.5}")?;
        }
        anyhow::Ok(text)
    };
    files::write_with(path, |out| {
        writeln!(out, "id,pvalue,x")?;
        for starts in Vec::from_iter((0..n).step_by(BATCH)).chunks(rayon::current_num_threads()) {
            let texts: Vec<Vec<u8>> = starts.par_iter().map(batch).collect::<Result<_>>()?;
            texts.iter().try_for_each(|text| out.write_all(text))?;
        }
        Ok(())
    })?;
    // Otherwise the first command would share the disk with the writing of its own input.
    let file = std::fs::File::open(path)?;
    file.sync_all()?;
    Ok(file.metadata()?.len() as f64)
}

fn megabytes(bytes: f64) -> String {
    three_digits(bytes / 1e6) + " MB"
}
