//! What every command does around its statistics: it opens the outputs first, and commits them last.

use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use mt_io::{Added, AtomicFile, Format, Problem, Table};
use mt_report::{Report, Study};

use crate::family::{Family, Wanted};
use crate::options::{Evidence, Files, Output};
use crate::progress::Progress;
use crate::summary::Summary;

#[derive(Debug)]
enum TableTarget {
    StandardOutput,
    File(AtomicFile, Format),
}

/// One run of a command. If it is dropped before [`finish`](Self::finish), no file is written.
#[derive(Debug)]
pub struct Run {
    pub summary: Summary,
    pub progress: Progress,
    table: Option<TableTarget>,
    report: Option<AtomicFile>,
    json: bool,
}

impl Run {
    /// Checks that the outputs can be written, before any work is done. `title` names the method.
    pub fn start(title: impl Into<String>, files: &Files, output: &Output) -> Result<Self> {
        Self::start_with(title, &files.paths, output)
    }

    /// The same for a command that reads other files too. `inputs` lists them all.
    pub fn start_with(
        title: impl Into<String>,
        inputs: &[PathBuf],
        output: &Output,
    ) -> Result<Self> {
        let mut taken: Vec<(PathBuf, &str)> =
            inputs.iter().map(|path| (identity(path), "an input")).collect();
        let mut create = |path: &Path, option: &str| {
            if let Some((_, what)) = taken.iter().find(|(other, _)| *other == identity(path)) {
                bail!("{}: {option} would overwrite {what}: give it another name", path.display());
            }
            let holds_it = |input: &&PathBuf| identity(path).starts_with(identity(input));
            if let Some(folder) = inputs.iter().find(holds_it) {
                bail!(
                    "{}: {option} would become a part of the input {}: write it elsewhere",
                    path.display(),
                    folder.display()
                );
            }
            taken.push((identity(path), "the table"));
            let file = AtomicFile::create(path)?;
            file.draft_path().inspect(|draft| crate::memory::remove_on_exhaustion(draft));
            Ok(file)
        };
        let table = match output.table.as_deref() {
            Some(path) if is_standard_output(path) => Some(TableTarget::StandardOutput),
            Some(path) => Some(TableTarget::File(create(path, "-o")?, Format::of(path)?)),
            None => None,
        };
        let report = match output.report.as_deref() {
            Some(path) if is_standard_output(path) => {
                bail!("--report needs the name of a file, such as report.html")
            }
            path => path.map(|path| create(path, "--report")).transpose()?,
        };
        let summary = Summary::new(title.into(), output.alpha);
        Ok(Self { summary, progress: Progress::start(), table, report, json: output.json })
    }

    pub fn read(&mut self, files: &Files, evidence: &Evidence, wanted: Wanted) -> Result<Family> {
        self.progress.show("reading");
        let family = Family::read(files, evidence, wanted, &mut self.summary)?;
        self.progress.show(format!("working on {} tests", family.p.tested()));
        Ok(family)
    }

    /// Whether `-o` was given, so that the added columns are worth computing.
    pub fn wants_table(&self) -> bool {
        self.table.is_some()
    }

    /// Writes the table with columns added, if `-o` was given.
    pub fn write_table(&mut self, table: &mut Table, added: &[Added]) -> Result<()> {
        let names = table.names_for(added);
        self.progress.show("writing the table");
        match &mut self.table {
            None => return Ok(()),
            Some(TableTarget::StandardOutput) => {
                self.progress.clear();
                match table.write(&mut io::stdout(), "standard output", Format::default(), added) {
                    Err(mt_io::Error { problem: Problem::Write(error), .. })
                        if error.kind() == ErrorKind::BrokenPipe => {}
                    written => written?,
                }
            }
            Some(TableTarget::File(file, format)) => {
                let name = file.path().display().to_string();
                table.write(file, &name, *format, added)?;
                self.summary.wrote("output", &name, format!("the table with {}", names.join(", ")));
            }
        }
        if let Some((column, name)) =
            added.iter().zip(&names).find(|(column, name)| column.name() != *name)
        {
            self.summary.warn(format!("The table already has results such as '{}'. They are kept, and the new ones are named like '{name}'.", column.name()));
        }
        Ok(())
    }

    /// Writes a page, if `--report` was given, adding the summary's facts and warnings to it.
    pub fn write_report(&mut self, page: impl FnOnce() -> Result<Report>) -> Result<()> {
        let Some(file) = &mut self.report else { return Ok(()) };
        self.progress.show("drawing the report");
        let (html, name) =
            (self.summary.complete(page()?).html(), file.path().display().to_string());
        file.write_all(html.as_bytes()).with_context(|| format!("{name}: cannot be written"))?;
        self.summary.wrote("report", &name, "the report");
        Ok(())
    }

    /// Writes one of the reports on a family of tests, if `--report` was given.
    pub fn write_study(
        &mut self,
        family: &mut Family,
        page: impl FnOnce(Study) -> Report,
    ) -> Result<()> {
        /// Past this many rows a report numbers its tests, as their names would fill the memory.
        const MOST_NAMED: usize = 5_000_000;
        let alpha = self.summary.alpha();
        self.write_report(|| {
            let ids = if family.p.len() <= MOST_NAMED { family.table.ids()? } else { None };
            let name = ids.as_ref().map(|ids| |row: usize| ids[row].clone());
            let x = family.adapt_covariates();
            let study = Study::new(&family.p, alpha).covariates(&x);
            Ok(page(name.as_ref().map_or(study, |name| study.names(name))))
        })
    }

    /// Gives the files their names and prints the summary.
    pub fn finish(self) -> Result<()> {
        let Self { summary, progress, table, report, json } = self;
        drop(progress);
        let table_is_printed = matches!(table, Some(TableTarget::StandardOutput));
        if let Some(TableTarget::File(file, _)) = table {
            file.commit()?;
        }
        report.map(AtomicFile::commit).transpose()?;
        let text = if json { summary.json() } else { summary.text() };
        if table_is_printed {
            print(io::stderr(), text.as_bytes())
        } else {
            print(io::stdout(), text.as_bytes())
        }
    }
}

/// A reader that closes the pipe has all it wants, so that is no failure.
pub fn print(mut stream: impl Write, text: &[u8]) -> Result<()> {
    match stream.write_all(text).and_then(|()| stream.flush()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        printed => printed.context("the output cannot be written"),
    }
}

fn is_standard_output(path: &Path) -> bool {
    path == Path::new("-") || path == Path::new("/dev/stdout")
}

/// A name that is the same for every way of naming a file, whether or not it exists yet.
fn identity(path: &Path) -> PathBuf {
    let path = if path == Path::new("-") { Path::new("/dev/stdin") } else { path };
    let absolute = std::path::absolute(path).unwrap_or_else(|_| path.into());
    let in_folder = || Some(absolute.parent()?.canonicalize().ok()?.join(absolute.file_name()?));
    absolute.canonicalize().ok().or_else(in_folder).unwrap_or_else(|| path.into())
}
