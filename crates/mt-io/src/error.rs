use std::{fmt, io};

use crate::LeftOut;
use crate::limits::{MAX_EXPANSION, MAX_LEVELS, MAX_LINE, MAX_ROWS};

/// Where in the input a problem lies.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Place {
    /// The file's name as it was given.
    pub file: String,
    /// The line of a text file, or the row of a sheet or Parquet file, counted from 1.
    pub line: Option<u64>,
    /// The column's name.
    pub column: Option<String>,
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.file)?;
        if let Some(line) = self.line {
            write!(f, ", line {line}")?;
        }
        self.column.iter().try_for_each(|column| write!(f, ", column {}", shown(column)))
    }
}

/// A problem and its place.
#[derive(Debug, thiserror::Error)]
#[error("{place}: {problem}")]
pub struct Error {
    /// Where it lies.
    pub place: Box<Place>,
    /// What it is.
    pub problem: Problem,
}

/// Why a table cannot be read or written.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Problem {
    /// The system refused to open or read the file.
    #[error("cannot be read: {0}")]
    Read(io::Error),
    /// The system refused to create or write the file.
    #[error("cannot be written: {0}")]
    Write(io::Error),
    /// An archive does not decode, for the reason given.
    #[error("the file is cut short or damaged ({0}): copy or export it again")]
    Damaged(String),
    /// The file is in the format named, which is not read or written.
    #[error("{0} is not supported: use CSV, TSV (either may be gzipped), xlsx or Parquet")]
    Unsupported(&'static str),
    /// There is nothing but blank lines and comments.
    #[error("the file holds no table: check the step that wrote it")]
    Empty,
    /// One file is named twice.
    #[error("the file is given twice, which would count its tests twice: give it once")]
    Repeated,
    /// The file changed between two passes.
    #[error("the file changed while it was being read: run again once it is complete")]
    Changed,
    /// The workbook does not have exactly one sheet that fits.
    #[error("name the sheet to read, one of {}", listed(.0))]
    Sheet(Vec<String>),
    /// A folder holds no Parquet file, or holds some other file too.
    #[error(
        "a folder is read only if it holds Parquet files and nothing else: name the files to read"
    )]
    NotParquetParts,
    /// A formula in a workbook has no result stored with it.
    #[error(
        "the formula here was never calculated: open the workbook in a spreadsheet program, recalculate \
         it (Ctrl+Alt+F9 in Excel, Ctrl+Shift+F9 in LibreOffice) and save it, or write values instead"
    )]
    Uncalculated,
    /// A row does not have one field for each column.
    #[error(
        "the line has {found} fields where the table has {expected}: complete or remove the line, \
         and put quotes around any value that holds the separator"
    )]
    Width {
        /// The fields in the row.
        found: usize,
        /// The columns in the table.
        expected: usize,
    },
    /// No column has the name.
    #[error("there is no column {}: choose from {}", shown(.name), listed(.columns))]
    NoColumn {
        /// The name asked for.
        name: String,
        /// The names there are.
        columns: Vec<String>,
    },
    /// Several columns have the name.
    #[error("several columns are called {}: give the number of one, counted from 1", shown(.0))]
    SameName(String),
    /// No name is that of a column of raw p-values. The names are given.
    #[error("no column is named like raw p-values, among {}", listed(.0))]
    NoPColumn(Vec<String>),
    /// The columns given could each hold the p-values.
    #[error("several columns look like p-values: {}", listed(.0))]
    SeveralPColumns(Vec<String>),
    /// This text is no condition on a column.
    #[error(
        "{} is not a condition: write COL=VALUE or COL!=VALUE, or compare with a number, as in COL<5 or COL>=5", shown(.0)
    )]
    Condition(String),
    /// Rows were to be selected by this column, which depends on the outcome of the test.
    #[error(
        "rows cannot be selected by {}, as it depends on the outcome of the test: the nulls that pass would look like \
         signal, which voids FDR control. Test all rows, and filter the results", shown(.0)
    )]
    SelectsOnTest(String),
    /// Every row is left out, for the reasons given.
    #[error("no row is left to test: {}", .0.iter().map(ToString::to_string).collect::<Vec<_>>().join("; "))]
    NothingSelected(Vec<LeftOut>),
    /// The input cannot be read as a matrix of p-values, for the reason given.
    #[error("this cannot be read as a matrix of p-values: {0}")]
    NotAMatrix(&'static str),
    /// A cell that must be a number holds this text.
    #[error("{} is not a number: correct it, or write NA if there is no value", shown(.0))]
    NotANumber(String),
    /// A mark in this number may be a decimal mark or may group thousands.
    #[error(
        "{} is ambiguous, as its mark may be a decimal mark or a thousands separator: save the \
         numbers with decimal points and without thousands separators", shown(.0)
    )]
    AmbiguousNumber(String),
    /// A p-value lies outside [0, 1].
    #[error("{} is not a p-value, which lies between 0 and 1: correct it, or remove the line if it is not a test", shown(.0))]
    NotAProbability(String),
    /// A value of -log10 p is negative.
    #[error("{} cannot be -log10 p, which is never negative: if it is log10 p, change the sign", shown(.0))]
    NegativeLog(String),
    /// A value of log10 p is positive.
    #[error("{} cannot be log10 p, which is never positive: correct it, or write NA", shown(.0))]
    PositiveLog(String),
    /// A line is longer than [`MAX_LINE`].
    #[error(
        "a line is longer than the limit of {} MiB: check that the file is a table and that every quote is closed",
        MAX_LINE >> 20
    )]
    LongLine,
    /// A categorical column has more than [`MAX_LEVELS`] levels.
    #[error(
        "there are more than {MAX_LEVELS} different labels, the limit for a categorical column: group them, or use another column"
    )]
    TooManyLevels,
    /// A compressed file holds more than this many bytes.
    #[error(
        "the file expands to more than {} MiB and {MAX_EXPANSION} times its size, the limit: if that is right, unpack it to plain text first",
        .0 >> 20
    )]
    Expansion(u64),
    /// The table is larger than can be read, or than the output's format holds.
    #[error("there are more than {limit} {what}, the limit: {remedy}")]
    TooMany {
        /// What was counted.
        what: &'static str,
        /// The limit.
        limit: usize,
        /// What to do instead.
        remedy: &'static str,
    },
    /// What is read does not fit in memory.
    #[error("out of memory: use fewer columns or rows, or a machine with more memory")]
    Memory,
    /// Text must be Unicode to go into a workbook or a Parquet file.
    #[error("{} is not UTF-8: save the input as UTF-8, or write CSV or TSV, which keep any text", shown(.0))]
    NotUtf8(String),
}

impl Problem {
    pub(crate) fn in_file(self, file: impl fmt::Display) -> Error {
        let place = Place { file: file.to_string(), ..Place::default() };
        Error { place: Box::new(place), problem: self }
    }

    pub(crate) fn too_many_rows() -> Self {
        let remedy = "keep the smallest p-values, and adjust them with the total number of tests";
        Self::TooMany { what: "rows", limit: MAX_ROWS, remedy }
    }

    pub(crate) fn damaged(reason: impl fmt::Display) -> Self {
        Self::Damaged(reason.to_string())
    }

    /// Tells a failure of the system from one of a decoder, which may carry a problem of its own.
    pub(crate) fn reading(error: io::Error) -> Self {
        if error.kind() == io::ErrorKind::OutOfMemory {
            Self::Memory
        } else if error.raw_os_error().is_some() {
            Self::Read(error)
        } else {
            error.downcast().unwrap_or_else(Self::damaged)
        }
    }
}

impl Error {
    pub(crate) fn on_line(mut self, line: u64) -> Self {
        self.place.line = Some(line);
        self
    }

    pub(crate) fn in_column(mut self, name: &str) -> Self {
        self.place.column = Some(name.into());
        self
    }
}

/// A user's text in quotes, shortened, with control characters spelled out.
pub(crate) fn shown(text: &str) -> String {
    const MOST: usize = 60;
    let spell = |c: char| if c.is_control() { c.escape_default().to_string() } else { c.into() };
    let start: String = text.chars().take(MOST).map(spell).collect();
    format!("'{start}{}'", if text.chars().nth(MOST).is_some() { "..." } else { "" })
}

pub(crate) fn listed(names: &[String]) -> String {
    const MOST: usize = 40;
    let start = names.iter().take(MOST).map(|name| shown(name)).collect::<Vec<_>>().join(", ");
    match names.len().saturating_sub(MOST) {
        0 => start,
        more => format!("{start} and {more} more"),
    }
}
