//! The other tools: installing them, and running the scripts in `peers/` that time them.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::OnceLock;

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

use crate::files;

/// One line of a script's output: the tool, its best time, and a number that sums up its result.
pub(super) struct Peer {
    pub name: String,
    pub seconds: f64,
    pub answer: f64,
}

#[derive(Clone, Copy)]
pub(super) enum Language {
    Python,
    R,
}

pub(super) struct Peers {
    python: OnceLock<PathBuf>,
    /// For how many seconds the scripts repeat a job.
    patience: f64,
}

impl Peers {
    pub fn new(python: Option<PathBuf>, patience: f64) -> Self {
        Self { python: python.map_or_else(OnceLock::new, OnceLock::from), patience }
    }

    /// Times `job` on columns of equal length, which the script reads as raw doubles.
    pub fn time(&self, language: Language, job: &str, columns: &[&[f64]]) -> Result<Vec<Peer>> {
        let directory = scratch()?;
        let input = directory.path().join("columns");
        files::write_with(&input, |out| {
            Ok(columns
                .iter()
                .copied()
                .flatten()
                .try_for_each(|x| out.write_all(&x.to_ne_bytes()))?)
        })?;
        let mut script = self.script(language, "in_memory")?;
        script.arg(job).arg(input).arg(columns.len().to_string()).arg(self.patience.to_string());
        let peer = |line: &str| {
            let [name, seconds, answer] = line.split('\t').collect::<Vec<_>>().try_into().ok()?;
            Some(Peer {
                name: name.into(),
                seconds: seconds.parse().ok()?,
                answer: answer.parse().ok()?,
            })
        };
        let printed = output(&mut script)?;
        let peers: Vec<Peer> = printed.lines().filter_map(peer).collect();
        ensure!(!peers.is_empty(), "the peers of `{job}` gave no time, only: {printed}");
        Ok(peers)
    }

    /// The command that runs one of the scripts.
    pub fn script(&self, language: Language, name: &str) -> Result<Command> {
        let (mut command, extension) = match language {
            Language::Python => (self.python()?, "py"),
            Language::R => (Command::new("Rscript"), "R"),
        };
        command.arg(source(name).with_extension(extension));
        Ok(command)
    }

    /// Python with the peers, which are installed on first use.
    pub fn python(&self) -> Result<Command> {
        if self.python.get().is_none() {
            let _ = self.python.set(install(&home().join("venv"))?);
        }
        let mut python = Command::new(self.python.get().context("no Python")?);
        python.env("PYTHONPATH", package()).env("PYTHONDONTWRITEBYTECODE", "1");
        Ok(python)
    }
}

fn install(venv: &Path) -> Result<PathBuf> {
    let python = venv.join("bin/python");
    let pip = |arguments: &[&OsStr]| {
        output(Command::new(&python).args(["-m", "pip", "install", "--quiet"]).args(arguments))
    };
    eprintln!("installing the Python peers in {}", venv.display());
    if !python.exists() {
        output(Command::new("python3").args(["-m", "venv"]).arg(venv))?;
    }
    pip(&["-r".as_ref(), source("requirements.txt").as_ref()])?;
    // Its dependencies include torch, which the fast mode does not use.
    pip(&["--no-deps".as_ref(), "adafdr==0.1.8".as_ref()])?;
    Ok(python)
}

/// Runs a command that must succeed, and returns its standard output.
pub(super) fn output(command: &mut Command) -> Result<String> {
    let name = command.get_program().display().to_string();
    let output = command
        .stdin(Stdio::null())
        .output()
        .with_context(|| format!("cannot run {name}; docs/performance.md says what to install"))?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "{name} failed ({}): {complaint}", output.status);
    Ok(String::from_utf8_lossy(&output.stdout).into())
}

/// A directory that is removed when dropped. It is under `target/`, as `/tmp` may live in memory.
pub(super) fn scratch() -> Result<TempDir> {
    fs::create_dir_all(home())?;
    Ok(TempDir::new_in(home())?)
}

/// Where our own Python package is installed, so that no environment of the user's is changed.
pub(super) fn package() -> PathBuf {
    home().join("package")
}

fn home() -> PathBuf {
    files::workspace("target/compare")
}

fn source(name: &str) -> PathBuf {
    files::workspace("xtask/src/compare/peers").join(name)
}
