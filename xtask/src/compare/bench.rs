//! What every section needs: sizes, a stopwatch, inputs and the peers.

use std::fs;
use std::hint::black_box;
use std::path::PathBuf;
use std::time::Instant;

use anyhow::Result;
use mt_sim::Sample;
use rayon::{ThreadPool, ThreadPoolBuilder};

use super::peers::Peers;

pub(super) struct Bench {
    quick: bool,
    one_thread: ThreadPool,
    pub peers: Peers,
    /// The directory of real cases, if one was given.
    pub data: Option<PathBuf>,
}

/// Seconds with all threads and with one.
#[derive(Clone, Copy)]
pub(super) struct Timing {
    pub all: f64,
    pub one: f64,
}

impl Bench {
    pub fn new(quick: bool, python: Option<PathBuf>, data: Option<PathBuf>) -> Result<Self> {
        let one_thread = ThreadPoolBuilder::new().num_threads(1).build()?;
        Ok(Self { quick, one_thread, peers: Peers::new(python, patience(quick)), data })
    }

    /// `full`, or a size that takes no time under `--quick`.
    pub fn size(&self, full: usize) -> usize {
        if self.quick { (full / 200).max(full.min(2000)) } else { full }
    }

    /// The best times of `job`, and its result.
    pub fn time<T: Send>(&self, job: impl Fn() -> Result<T> + Sync) -> Result<(Timing, T)> {
        let one = self.one_thread.install(|| self.best(&job))?.0;
        let (all, result) = self.best(&job)?;
        Ok((Timing { all, one }, result))
    }

    fn best<T>(&self, job: impl Fn() -> Result<T>) -> Result<(f64, T)> {
        let (start, mut best) = (Instant::now(), f64::INFINITY);
        loop {
            let lap = Instant::now();
            let result = black_box(job()?);
            best = best.min(lap.elapsed().as_secs_f64());
            if start.elapsed().as_secs_f64() >= patience(self.quick) {
                return Ok((best, result));
            }
        }
    }

    /// The hardware and the build, as a line under a section.
    pub fn circumstances(&self) -> String {
        let cpuinfo = fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
        let model =
            cpuinfo.lines().find_map(|line| line.strip_prefix("model name")?.split_once(':'));
        format!(
            "Measured with fdrkit {}{} on {} threads of {}, {}.",
            env!("CARGO_PKG_VERSION"),
            if self.quick { " and `--quick`" } else { "" },
            rayon::current_num_threads(),
            model.map_or(std::env::consts::ARCH, |(_, model)| model.trim()),
            std::env::consts::OS,
        )
    }
}

/// For how many seconds a job is repeated.
fn patience(quick: bool) -> f64 {
    if quick { 0.02 } else { 0.7 }
}

/// One-sided z-tests, a tenth of them signals, with one informative covariate.
pub(super) fn simulated(n: usize, seed: u64) -> Result<Sample> {
    Ok(mt_sim::design("sparse")?.with("n", n)?.with("share", 0.1)?.generator().draw(seed))
}

/// A time to three digits, in the unit that suits it.
pub(super) fn seconds(time: f64) -> String {
    match time {
        ..1e-3 => format!("{} µs", three_digits(time * 1e6)),
        ..1.0 => format!("{} ms", three_digits(time * 1e3)),
        _ => format!("{} s", three_digits(time)),
    }
}

pub(super) fn three_digits(x: f64) -> String {
    format!("{x:.*}", usize::from(x < 100.0) + usize::from(x < 10.0))
}

/// A number of rows: `2e4` if it is that round.
pub(super) fn count(n: usize) -> String {
    Some(format!("{n:e}"))
        .filter(|short| n >= 1000 && !short.contains('.'))
        .unwrap_or(n.to_string())
}
