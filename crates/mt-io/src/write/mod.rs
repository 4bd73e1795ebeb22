//! Writes a table again, every row in place, with columns added.

#[cfg(feature = "parquet")]
mod parquet;
mod text;
#[cfg(any(feature = "parquet", feature = "xlsx"))]
mod typed;
#[cfg(feature = "xlsx")]
mod xlsx;

use std::io::{self, Write};
use std::path::Path;

use mt_core::Prob;

use crate::{AtomicFile, Error, Problem, Table};

/// The format of a table to be written.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Format {
    kind: FormatKind,
    gzip: bool,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
enum FormatKind {
    /// Text with the input's own separator.
    #[default]
    AsInput,
    Csv,
    Tsv,
    #[cfg(feature = "xlsx")]
    Xlsx,
    #[cfg(feature = "parquet")]
    Parquet,
}

impl Format {
    /// The format that a file's extension stands for. The default, for any other extension, is text with the input's separator.
    ///
    /// # Errors
    /// For the extension of a format that is not written.
    pub fn of(path: &Path) -> Result<Self, Error> {
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
        let mut extensions = name.split('.').skip(1).collect::<Vec<_>>();
        let gzip = extensions.pop_if(|last| matches!(*last, "gz" | "bgz")).is_some();
        let kind = match extensions.last().copied().unwrap_or_default() {
            "csv" => FormatKind::Csv,
            "tsv" | "tab" => FormatKind::Tsv,
            #[cfg(feature = "xlsx")]
            "xlsx" if !gzip => FormatKind::Xlsx,
            #[cfg(feature = "parquet")]
            "parquet" | "pq" if !gzip => FormatKind::Parquet,
            #[cfg_attr(all(feature = "parquet", feature = "xlsx"), allow(unreachable_patterns))]
            "xlsx" | "parquet" | "pq" | "xls" | "xlsm" | "ods" | "json" | "html" | "feather"
            | "arrow" | "rds" | "zip" | "zst" | "bz2" | "xz" => {
                return Err(Problem::Unsupported("writing this format").in_file(path.display()));
            }
            _ => FormatKind::AsInput,
        };
        Ok(Self { kind, gzip })
    }
}

type ByRow<'a, T> = Box<dyn Fn(usize) -> T + Sync + 'a>;

enum Cells<'a> {
    Numbers(&'a [f64]),
    Probabilities(ByRow<'a, Option<Prob>>),
    Flags(ByRow<'a, Option<bool>>),
}

/// A column to add to a table. It needs a value for every row that [`Table::read`] counted; a missing one is written as NA.
pub struct Added<'a> {
    name: String,
    cells: Cells<'a>,
}

impl<'a> Added<'a> {
    /// Numbers, with NaN for a missing one.
    pub fn numbers(name: impl Into<String>, values: &'a [f64]) -> Self {
        Self { name: name.into(), cells: Cells::Numbers(values) }
    }

    /// A probability for each row, counted from 0. In text it keeps its size below 1e-308.
    pub fn probabilities(
        name: impl Into<String>,
        value: impl Fn(usize) -> Option<Prob> + Sync + 'a,
    ) -> Self {
        Self { name: name.into(), cells: Cells::Probabilities(Box::new(value)) }
    }

    /// TRUE or FALSE for each row, counted from 0.
    pub fn flags(
        name: impl Into<String>,
        value: impl Fn(usize) -> Option<bool> + Sync + 'a,
    ) -> Self {
        Self { name: name.into(), cells: Cells::Flags(Box::new(value)) }
    }

    /// The column's name.
    pub fn name(&self) -> &str {
        &self.name
    }
}

/// One call to write a table.
struct Job<'a> {
    table: &'a Table,
    added: &'a [Added<'a>],
    /// The added columns' names, changed where the table already has them.
    names: Vec<String>,
    /// The output's name in messages.
    target: &'a str,
}

impl Job<'_> {
    fn failed(&self, error: io::Error) -> Error {
        Problem::Write(error).in_file(self.target)
    }
}

impl Table {
    /// The names that added columns get: their own, with a suffix such as `_2` on all if the table has one of them.
    pub fn names_for(&self, added: &[Added]) -> Vec<String> {
        let with = |suffix: &str| {
            added.iter().map(|column| format!("{}{suffix}", column.name)).collect::<Vec<_>>()
        };
        let taken = |name: &String| self.names().iter().any(|own| own.eq_ignore_ascii_case(name));
        let mut candidates =
            [with("")].into_iter().chain((2..).map(|copy| with(&format!("_{copy}"))));
        candidates.find(|names| !names.iter().any(taken)).unwrap_or_default()
    }

    /// Writes the table with columns added, atomically, in the [format](Format::of) of the file's extension.
    ///
    /// # Errors
    /// Those of [`write`](Self::write), in which case nothing is left behind.
    pub fn save(&mut self, path: impl AsRef<Path>, added: &[Added]) -> Result<(), Error> {
        let path = path.as_ref();
        let (format, mut file) = (Format::of(path)?, AtomicFile::create(path)?);
        self.write(&mut file, &path.display().to_string(), format, added)?;
        file.commit()
    }

    /// Writes the table with columns added to `out`, which messages call `target`.
    ///
    /// # Errors
    /// If the input is invalid or has changed, the table does not fit the format, or `out` fails.
    pub fn write(
        &mut self,
        out: &mut (dyn Write + Send),
        target: &str,
        format: Format,
        added: &[Added],
    ) -> Result<(), Error> {
        let job = Job { table: self, added, names: self.names_for(added), target };
        match format.kind {
            #[cfg(feature = "xlsx")]
            FormatKind::Xlsx => xlsx::write(&job, out),
            #[cfg(feature = "parquet")]
            FormatKind::Parquet => parquet::write(&job, out),
            _ => text::write(&job, format, out),
        }?;
        self.parts.iter().try_for_each(|part| part.check_unchanged())?;
        out.flush().map_err(|error| job.failed(error))
    }
}
