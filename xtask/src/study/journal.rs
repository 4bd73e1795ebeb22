//! Finished replicates on disk: `METHOD/RUN.jsonl`, a header and then a line for each replicate.
//!
//! Each run appends to files of its own, so shards can share a directory without locks. A line that
//! a kill cut short is not valid JSON: it is passed over, and its replicate is run again.

use std::collections::btree_map::{BTreeMap, Entry};
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use anyhow::{Context, Result, ensure};

use super::{Design, Record, Study};
use crate::files;
use crate::methods::Method;

pub struct Journal {
    directory: PathBuf,
    /// What two files must share for their lines to be comparable.
    header: String,
    methods: Vec<&'static str>,
    open: Mutex<BTreeMap<&'static str, File>>,
}

/// The contents of a journal, by design, method and replicate.
#[derive(Default)]
pub struct Records(BTreeMap<(String, &'static str), BTreeMap<usize, Record>>);

impl Records {
    pub fn of(&self, design: &Design, method: &'static Method) -> &BTreeMap<usize, Record> {
        static NONE: BTreeMap<usize, Record> = BTreeMap::new();
        self.0.get(&(design.to_string(), &method.name[..])).unwrap_or(&NONE)
    }
}

impl Journal {
    pub fn new(directory: PathBuf, study: &Study) -> Self {
        let header = serde_json::json!({ "alpha": study.levels, "seed": study.seed }).to_string();
        let entries = study.arms.iter().flat_map(|arm| &arm.methods);
        let mut methods: Vec<_> = entries.map(|(method, _)| &method.name[..]).collect();
        methods.sort_unstable();
        methods.dedup();
        Self { directory, header, methods, open: Mutex::default() }
    }

    pub fn read(&self) -> Result<Records> {
        let mut records = Records::default();
        for &method in &self.methods {
            for path in runs(&self.directory.join(method))? {
                self.read_run(&path, method, &mut records)
                    .with_context(|| format!("cannot use {}", path.display()))?;
            }
        }
        Ok(records)
    }

    fn read_run(&self, path: &Path, method: &'static str, records: &mut Records) -> Result<()> {
        let mut lines = BufReader::new(File::open(path)?).split(b'\n');
        let header = lines.next().transpose()?.unwrap_or_default();
        if serde_json::from_slice::<serde_json::Value>(&header).is_err() {
            return Ok(());
        }
        let header = String::from_utf8_lossy(&header);
        ensure!(
            header == self.header,
            "it was made with {header}, and this study has {}; choose another directory",
            self.header
        );
        for line in lines {
            if let Ok((design, record)) = serde_json::from_slice::<(String, Record)>(&line?) {
                records.0.entry((design, method)).or_default().insert(record.replicate, record);
            }
        }
        Ok(())
    }

    pub fn append(&self, design: &str, method: &'static Method, record: &Record) -> Result<()> {
        let line = serde_json::to_string(&(design, record))? + "\n";
        let mut open = self.open.lock().expect("no writer panics");
        let mut append = || -> io::Result<()> {
            let file = match open.entry(&method.name) {
                Entry::Occupied(entry) => entry.into_mut(),
                Entry::Vacant(entry) => entry.insert(self.start_run(method)?),
            };
            file.write_all(line.as_bytes())
        };
        append().with_context(|| format!("cannot write to {}", self.directory.display()))
    }

    fn start_run(&self, method: &Method) -> io::Result<File> {
        let directory = self.directory.join(&method.name);
        fs::create_dir_all(&directory)?;
        let mut file = File::create_new(directory.join(files::unique_name() + ".jsonl"))?;
        writeln!(file, "{}", self.header)?;
        Ok(file)
    }

    /// Deletes every replicate of these methods.
    pub fn forget(&self, methods: &[&Method]) -> Result<()> {
        for method in methods {
            for path in runs(&self.directory.join(&method.name))? {
                fs::remove_file(&path)
                    .with_context(|| format!("cannot delete {}", path.display()))?;
            }
        }
        Ok(())
    }

    /// Copies in the runs of another journal.
    pub fn absorb(&self, other: &Path) -> Result<()> {
        for method in &self.methods {
            for path in runs(&other.join(method))? {
                let copy = self.directory.join(path.strip_prefix(other)?);
                files::write_with(&copy, |out| {
                    Ok(io::copy(&mut File::open(&path)?, out).map(drop)?)
                })?;
            }
        }
        Ok(())
    }
}

/// The files of one method, oldest first.
fn runs(directory: &Path) -> Result<Vec<PathBuf>> {
    if !directory.exists() {
        return Ok(Vec::new());
    }
    let mut paths = fs::read_dir(directory)
        .and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>())
        .with_context(|| format!("cannot read {}", directory.display()))?;
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "jsonl"));
    paths.sort();
    Ok(paths)
}
