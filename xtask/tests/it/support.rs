use std::collections::HashMap;
use std::fs;
use std::path::PathBuf;
use std::process::{Command, Output};

use tempfile::TempDir;

/// An empty working directory.
pub struct Desk(TempDir);

/// A row of a CSV file, by column name.
pub type Row = HashMap<String, String>;

impl Desk {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn output(&self, line: &str) -> Output {
        let mut command = Command::new(env!("CARGO_BIN_EXE_xtask"));
        command.args(line.split_whitespace()).current_dir(&self.0).output().unwrap()
    }

    /// Runs a command that must succeed, and returns its standard output and then its standard error.
    pub fn run(&self, line: &str) -> String {
        let output = self.output(line);
        let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert!(output.status.success(), "{line}: {text}");
        text
    }

    /// Runs a command that must fail with a message that holds `expected`.
    pub fn refuse(&self, line: &str, expected: &str) {
        let output = self.output(line);
        let message = String::from_utf8(output.stderr).unwrap();
        assert!(!output.status.success(), "{line} succeeded");
        assert!(message.contains(expected) && !message.contains("panicked"), "{line}: {message}");
    }

    pub fn write(&self, name: &str, text: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn rows(&self, name: &str) -> Vec<Row> {
        csv::Reader::from_path(self.path(name)).unwrap().deserialize().map(Result::unwrap).collect()
    }
}

pub fn number(row: &Row, column: &str) -> f64 {
    row[column].parse().unwrap()
}
