//! One file of a table.

use std::collections::BTreeMap;
use std::io::{Cursor, Read};
use std::path::Path;
use std::sync::OnceLock;

use crate::input::Key;
use crate::limits::MAX_LINE;
use crate::source::{Container, Source, Stream};
use crate::text::{Chunks, Layout, Record, Separator, sniff};
use crate::{Error, Problem, cell};

/// The layout is found from this many bytes, or from more if they hold too few lines.
const HEAD: usize = 128 << 10;

#[derive(Debug)]
pub(crate) struct Part {
    /// The name in messages.
    pub name: String,
    pub source: Source,
    pub layout: Layout,
    /// For each column of the table, its field in this file.
    pub fields: Vec<Option<usize>>,
    /// The rows in each chunk, once a pass has counted them. Text is cut at the same places every time.
    pub chunk_rows: OnceLock<Vec<usize>>,
    /// The last fields of every row, which the names of its folders give.
    #[cfg_attr(not(feature = "parquet"), expect(dead_code))]
    pub keys: Vec<Key>,
    /// The fields that hold formulas with no result, each with the line of its first.
    uncalculated: BTreeMap<usize, u64>,
}

/// How to open a file.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Opening<'a> {
    #[cfg_attr(not(feature = "xlsx"), expect(dead_code))]
    pub sheet: Option<&'a str>,
    /// Whether the first line is a row, with no header or title above it.
    pub bare: bool,
}

impl Part {
    fn new(name: String, source: Source, layout: Layout) -> Self {
        Self {
            name,
            source,
            layout,
            fields: Vec::new(),
            chunk_rows: OnceLock::new(),
            keys: Vec::new(),
            uncalculated: BTreeMap::new(),
        }
    }

    #[cfg_attr(not(feature = "parquet"), expect(unused_variables))]
    pub fn open(path: &Path, keys: Vec<Key>, opening: Opening) -> Result<Self, Error> {
        let name = if path == Path::new("-") {
            "standard input".into()
        } else {
            path.display().to_string()
        };
        let fail = |problem: Problem| problem.in_file(&name);
        let source = Source::new(path).map_err(fail)?;
        match source.container {
            #[cfg(feature = "xlsx")]
            Container::Xlsx => Self::of_workbook(&name, &source, opening),
            #[cfg(feature = "parquet")]
            Container::Parquet => {
                let mut keys = keys;
                let layout = crate::parquet::layout(&source, &mut keys).map_err(fail)?;
                Ok(Self { keys, ..Self::new(name, source, layout) })
            }
            Container::Text { .. } | Container::Gzip | Container::Zstd => {
                Self::of_text(name, source, opening)
            }
            #[cfg(not(all(feature = "xlsx", feature = "parquet")))]
            _ => Err(fail(Problem::Unsupported("in this build, the format"))),
        }
    }

    /// The one sheet that holds a table, or else the one that holds p-values.
    #[cfg(feature = "xlsx")]
    fn of_workbook(file: &str, source: &Source, opening: Opening) -> Result<Self, Error> {
        let fail = |problem: Problem| problem.in_file(file);
        let mut workbook = crate::xlsx::Workbook::open(source).map_err(fail)?;
        let (all, wanted) = (workbook.sheet_names(), workbook.candidates(opening.sheet));
        let mut tables = Vec::new();
        for title in &wanted {
            let name = if all.len() > 1 { format!("{file}, sheet '{title}'") } else { file.into() };
            let sheet = workbook.read(title).map_err(fail)?;
            let text = Source::copy_of(&sheet.text[..]).map_err(fail)?;
            match Self::of_text(name, text, opening) {
                Ok(table) => {
                    tables.push(Self { uncalculated: sheet.uncalculated(&table.layout), ..table })
                }
                Err(Error { problem: Problem::Empty, .. }) if wanted.len() > 1 => {}
                Err(error) => return Err(error),
            }
        }
        if tables.len() > 1 {
            tables.retain(|table| {
                table.layout.names.iter().any(|name| crate::names::is_p_value(name))
            });
        }
        tables.pop().filter(|_| tables.is_empty()).ok_or_else(|| fail(Problem::Sheet(all)))
    }

    pub fn of_text(name: String, source: Source, opening: Opening) -> Result<Self, Error> {
        let fail = |problem: Problem| problem.in_file(&name);
        let (head, complete) = head(source.text().map_err(fail)?).map_err(fail)?;
        if memchr::memchr_iter(0, &head).count() > head.len() / 8 {
            return Err(fail(Problem::Unsupported(
                "binary data, or UTF-16 without a byte-order mark,",
            )));
        }
        if let Some(list) = (complete && !opening.bare).then(|| list_on_one_line(&head)).flatten() {
            let source = Source::copy_of(Cursor::new(list)).map_err(fail)?;
            return Self::of_text(name, source, opening);
        }
        match sniff(&head, opening.bare) {
            Ok(layout) => Ok(Self::new(name, source, layout)),
            Err((problem, Some(line))) => Err(fail(problem).on_line(line)),
            Err((problem, None)) => Err(fail(problem)),
        }
    }

    pub fn error(&self, problem: Problem) -> Error {
        problem.in_file(&self.name)
    }

    pub fn check_unchanged(&self) -> Result<(), Error> {
        self.source.file().map(drop).map_err(|problem| self.error(problem))
    }

    /// The text below the header, either all of it to be shown or with only some fields `wanted` for their values.
    /// The others may then be left empty.
    pub fn chunks(&self, wanted: Option<&[usize]>) -> Result<Chunks, Error> {
        for field in wanted.unwrap_or_default() {
            if let Some(&line) = self.uncalculated.get(field) {
                let error = self.error(Problem::Uncalculated).on_line(line);
                return Err(error.in_column(&self.layout.names[*field]));
            }
        }
        let stream = match self.source.container {
            #[cfg(feature = "parquet")]
            Container::Parquet => crate::parquet::text(&self.source, &self.keys, wanted),
            _ => self.source.text(),
        };
        let chunks = stream
            .and_then(|stream| Chunks::new(stream, self.layout.shape.clone(), self.layout.skip.0));
        chunks.map_err(|problem| self.error(problem))
    }

    /// Visits the rows in order, each with its line number and its fields as written.
    pub fn for_each_row(
        &self,
        mut visit: impl FnMut(u64, &[&[u8]]) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let (layout, mut chunks) = (&self.layout, self.chunks(None)?);
        let (mut chunk, mut line) = (Vec::new(), layout.skip.1 + 1);
        loop {
            chunks.fill(&mut chunk).map_err(|problem| self.error(problem).on_line(line))?;
            if chunk.is_empty() {
                return Ok(());
            }
            let mut fields = Vec::new();
            for record in layout.records(&chunk) {
                if layout.is_row(&record) {
                    layout
                        .split(&record, layout.width(), &mut fields)
                        .map_err(|problem| self.error(problem).on_line(line))?;
                    visit(line, &fields)?;
                }
                line += record.lines();
            }
        }
    }
}

/// The first whole lines of a stream, and whether they are all of it.
fn head(mut stream: Stream) -> Result<(Vec<u8>, bool), Problem> {
    const ENOUGH_LINES: usize = 20;
    let mut head = Vec::new();
    loop {
        let more = head.len().max(HEAD);
        let read =
            stream.by_ref().take(more as u64).read_to_end(&mut head).map_err(Problem::reading)?;
        let lines = head.split(|&byte| byte == b'\n' || byte == b'\r');
        if lines.clone().any(|line| line.len() > MAX_LINE) {
            return Err(Problem::LongLine);
        } else if read < more {
            return Ok((head, true));
        }
        let mut plain = lines.filter(|line| !line.is_empty() && !line.starts_with(b"#"));
        if plain.nth(ENOUGH_LINES).is_some() || head.len() > MAX_LINE {
            let lines = head.strip_suffix(b"\r").unwrap_or(&head);
            head.truncate(memchr::memrchr2(b'\n', b'\r', lines).map_or(0, |last| last + 1));
            return Ok((head, false));
        }
    }
}

/// If the text is several numbers on one line, the same numbers on a line each.
fn list_on_one_line(text: &[u8]) -> Option<Vec<u8>> {
    let line = text.trim_ascii();
    let record = Record::line(line);
    if record.len() < line.len() || cell::is_number(line) {
        return None;
    }
    [Separator::Byte(b';'), Separator::Byte(b','), Separator::Blanks].into_iter().find_map(
        |separator| {
            let mut fields = Vec::new();
            let several = record.split(separator, usize::MAX, &mut fields) > 1;
            let is_entry = |field: &&[u8]| cell::is_number(field) || cell::is_missing(field);
            (several && fields.iter().all(is_entry)).then(|| fields.join(&b'\n'))
        },
    )
}
