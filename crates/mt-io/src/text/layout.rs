use super::{Record, Separator, Shape};
use crate::Problem;
use crate::quotes::is_quoted;

/// How a table lies in its text.
#[derive(Debug, Clone)]
pub(crate) struct Layout {
    pub shape: Shape,
    /// One for each field of a row. A table without a header has the names 1, 2, and so on.
    pub names: Vec<String>,
    /// Whether each column starts out mostly as numbers, or with no value at all.
    pub numeric: Vec<bool>,
    /// Titles and comments above the header.
    pub preamble: Vec<u8>,
    /// The header as written, without its line end.
    pub header: Option<Vec<u8>>,
    /// Whether the header's last name stands over the last field, so that more can be appended to it.
    pub header_is_aligned: bool,
    pub line_end: &'static [u8],
    /// The bytes and the lines above the first row.
    pub skip: (usize, u64),
    pub decimal_comma: bool,
    /// Whether blank lines, comments and copies of the header may lie among the rows.
    pub has_asides: bool,
}

impl Layout {
    pub fn width(&self) -> usize {
        self.names.len()
    }

    pub fn separator(&self) -> Separator {
        self.shape.separator
    }

    /// The rows in a chunk of the text, and any lines among them.
    pub fn records<'a>(&self, chunk: &'a [u8]) -> impl Iterator<Item = Record<'a>> {
        self.shape.records(chunk)
    }

    /// Whether a record below the header is a row of the table.
    #[inline]
    pub fn is_row(&self, record: &Record) -> bool {
        let plain = record.text.first().is_some_and(u8::is_ascii_alphanumeric);
        !self.has_asides
            || ((plain || !self.is_aside(record)) && self.header.as_deref() != Some(record.text))
    }

    pub fn count_rows(&self, chunk: &[u8]) -> usize {
        self.records(chunk).filter(|record| self.is_row(record)).count()
    }

    /// Puts at least the first `wanted` fields of a row in `fields`, and checks that it has one for each column.
    #[inline]
    pub fn split<'a>(
        &self,
        row: &Record<'a>,
        wanted: usize,
        fields: &mut Vec<&'a [u8]>,
    ) -> Result<(), Problem> {
        match row.split(self.separator(), wanted, fields) {
            found if found == self.width() => Ok(()),
            found => Err(Problem::Width { found, expected: self.width() }),
        }
    }

    fn is_aside(&self, record: &Record) -> bool {
        if record.starts_with_hash() {
            self.is_comment(record)
        } else if self.width() == 1 && is_quoted(record.text) {
            // This is how a lone column writes a missing value.
            false
        } else {
            is_filler(record, self.separator())
        }
    }

    /// Whether a line that starts with `#` is a comment. An id or a missing value may start so too.
    fn is_comment(&self, record: &Record) -> bool {
        if is_never_a_row(record, self.separator()) {
            true
        } else if matches!(record.text, [b'#'] | [b'#', b' ' | b'#' | b'!', ..]) {
            // This is how comments start, so a row must prove itself by its numbers.
            !(self.shape.numeric.contains(&true) && self.shape.fits(record))
        } else {
            record.split(self.separator(), 0, &mut Vec::new()) != self.width()
        }
    }
}

/// Whether a line that starts with `#` is a comment even if it has the fields of a row.
pub(super) fn is_never_a_row(record: &Record, separator: Separator) -> bool {
    // Perseus describes its columns in such lines, some of them with numbers.
    let is_annotation = record.text.starts_with(b"#!{");
    // Between blanks, any sentence of the right length would have the fields.
    let is_sentence = separator == Separator::Blanks && record.uncommented().text.starts_with(b" ");
    is_annotation || is_sentence
}

/// Whether a record is blank, holds empty fields only, or is a code fence.
pub(super) fn is_filler(record: &Record, separator: Separator) -> bool {
    const END_OF_FILE: u8 = 0x1a;
    let empty =
        |&byte: &u8| matches!(byte, b' ' | b'\t' | b'"' | END_OF_FILE) || byte == separator.byte();
    record.text.iter().all(empty) || record.text.starts_with(b"```")
}
