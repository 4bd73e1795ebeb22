use std::fs;
use std::path::PathBuf;
use std::process::{Command, Output};

use serde_json::Value;
use tempfile::TempDir;

pub const BOTTOMLY: &str = include_str!("../../../../examples/data/bottomly.csv");

/// A working folder.
pub struct Folder(TempDir);

impl Folder {
    /// A folder that holds `text` as `in.csv`.
    pub fn with(text: impl AsRef<[u8]>) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        folder.write("in.csv", text);
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, text: impl AsRef<[u8]>) {
        fs::write(self.path(name), text).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// The cells of a column of a CSV file without quotes.
    pub fn column(&self, file: &str, name: &str) -> Vec<String> {
        let text = self.read(file);
        let at = text.lines().next().unwrap().split(',').position(|own| own == name).unwrap();
        text.lines().skip(1).map(|line| line.split(',').nth(at).unwrap().into()).collect()
    }

    pub fn numbers(&self, file: &str, name: &str) -> Vec<f64> {
        self.column(file, name)
            .iter()
            .map(|cell| cell.replace("NA", "NaN").parse().unwrap())
            .collect()
    }

    pub fn entries(&self) -> usize {
        self.0.path().read_dir().unwrap().count()
    }

    /// `fdr` with arguments that spaces separate.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_fdr"));
        command.args(arguments.split(' ')).current_dir(self.0.path());
        command
    }

    /// The standard output of a run that must succeed, and be silent on standard error.
    pub fn text(&self, arguments: &str) -> String {
        let Output { status, stdout, stderr } = self.command(arguments).output().unwrap();
        assert!(
            status.success() && stderr.is_empty(),
            "{arguments}: {}",
            String::from_utf8_lossy(&stderr)
        );
        String::from_utf8(stdout).unwrap()
    }

    pub fn json(&self, arguments: &str) -> Value {
        serde_json::from_str(&self.text(&format!("{arguments} --json"))).unwrap()
    }

    /// The message of a run that must fail, without a panic and without writing anything.
    pub fn error(&self, arguments: &str) -> String {
        let before = self.entries();
        let Output { status, stdout, stderr } = self.command(arguments).output().unwrap();
        assert!(matches!(status.code(), Some(1 | 2)) && stdout.is_empty(), "{arguments}: {status}");
        assert_eq!(self.entries(), before);
        String::from_utf8(stderr).unwrap()
    }
}

/// The p-values of `n` perfect nulls.
pub fn nulls(n: usize) -> impl Iterator<Item = f64> {
    (0..n).map(move |i| (i as f64 + 0.5) / n as f64)
}

/// A hundred signals and nine hundred nulls.
pub fn mixed() -> impl Iterator<Item = f64> {
    nulls(100).map(|p| p * 1e-4).chain(nulls(900))
}

/// A table of p-values with a covariate `x` that carries no information.
pub fn table(p: impl IntoIterator<Item = f64>) -> String {
    let rows = p
        .into_iter()
        .zip(1..)
        .map(|(p, i)| format!("{p},{}\n", (0.618_033_988_7 * f64::from(i)).fract()));
    format!("p,x\n{}", rows.collect::<String>())
}

/// Checks that a text has each part, wherever its lines were broken.
#[track_caller]
pub fn assert_mentions(text: &str, parts: &[&str]) {
    let flowing = text.split_whitespace().collect::<Vec<_>>().join(" ");
    parts.iter().for_each(|part| assert!(flowing.contains(part), "no '{part}' in:\n{text}"));
}
