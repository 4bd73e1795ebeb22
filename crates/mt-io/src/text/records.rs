//! Where one record ends and the next begins.
//!
//! A CSV parser lets a quote that opens a field run to the next quote, wherever that is. Many tools write their text
//! unescaped, so two stray quotes would then hide all the rows between them. Here a quoted field never holds a row.

use std::cell::LazyCell;

use memchr::{memchr_iter, memchr2, memchr3};

use super::Separator;
use super::fields::{Escape, Quote};
use crate::cell;

/// One line, or several if a quoted field holds line ends.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Record<'a> {
    /// Without the line end.
    pub text: &'a [u8],
    /// LF, CRLF or CR; empty on an unfinished last line.
    pub end: &'a [u8],
    /// `None` if it has no quote.
    escape: Option<Escape>,
    /// A quote is still open at the end of the input, so more input could change this record.
    pub open: bool,
}

impl<'a> Record<'a> {
    /// The record whose text is the first `length` of `bytes`.
    #[inline]
    fn cut(bytes: &'a [u8], length: usize, escape: Option<Escape>) -> Self {
        let (text, rest) = bytes.split_at(length);
        let end = if rest.starts_with(b"\r\n") { 2 } else { rest.len().min(1) };
        Self { text, end: &rest[..end], escape, open: false }
    }

    /// The first line of `bytes`, whatever quotes it leaves open.
    pub fn line(bytes: &'a [u8]) -> Self {
        let length = memchr2(b'\n', b'\r', bytes).unwrap_or(bytes.len());
        Self::cut(bytes, length, bytes[..length].contains(&b'"').then_some(Escape::Doubled))
    }

    pub fn len(&self) -> usize {
        self.text.len() + self.end.len()
    }

    /// The number of lines it spans.
    pub fn lines(&self) -> u64 {
        let end = self.end.last().copied().unwrap_or(b'\n');
        1 + self.escape.map_or(0, |_| memchr_iter(end, self.text).count() as u64)
    }

    pub fn starts_with_hash(&self) -> bool {
        self.text.starts_with(b"#")
    }

    /// The same record without the `#` that marks a header.
    pub fn uncommented(self) -> Self {
        let marks = self.text.iter().take_while(|&&byte| byte == b'#').count();
        Self { text: &self.text[marks..], ..self }
    }

    /// Puts at least the first `wanted` fields in `fields`, quotes and padding included, and returns the number of all.
    #[inline]
    pub fn split(&self, separator: Separator, wanted: usize, fields: &mut Vec<&'a [u8]>) -> usize {
        separator.split(self.text, self.escape, wanted, fields)
    }
}

/// What the rows of a table look like.
#[derive(Debug, Clone)]
pub(crate) struct Shape {
    pub separator: Separator,
    /// For each column, whether it holds numbers. Empty if rows are not to be told by their look.
    pub numeric: Vec<bool>,
}

impl Shape {
    /// For text in which every quoted field is taken at its word.
    pub fn any(separator: Separator) -> Self {
        Self { separator, numeric: Vec::new() }
    }

    /// Whether a record looks like a row. It has a field for each column, and if there are columns of numbers, then
    /// some hold a value and at most half hold other text.
    pub fn fits(&self, record: &Record) -> bool {
        let (width, mut fields) = (self.numeric.len(), Vec::new());
        if width == 0
            || record.text.is_empty()
            || record.split(self.separator, width, &mut fields) != width
        {
            return false;
        }
        let (mut columns, mut values, mut texts) = (0, 0, 0);
        for (field, _) in fields.iter().zip(&self.numeric).filter(|&(_, &numeric)| numeric) {
            columns += 1;
            if cell::is_number(field) || cell::is_missing(field) {
                values += usize::from(!cell::shown(field).is_empty());
            } else {
                texts += 1;
            }
        }
        columns == 0 || (values > 0 && 2 * texts <= columns)
    }

    pub fn records<'a>(&self, mut bytes: &'a [u8]) -> impl Iterator<Item = Record<'a>> {
        std::iter::from_fn(move || {
            let record = (!bytes.is_empty()).then(|| self.record(bytes))?;
            bytes = &bytes[record.len()..];
            Some(record)
        })
    }

    /// The record at the start of `bytes`.
    #[inline]
    pub fn record<'a>(&self, bytes: &'a [u8]) -> Record<'a> {
        match memchr3(b'\n', b'\r', b'"', bytes) {
            Some(quote) if bytes[quote] == b'"' => self.record_with_quotes(bytes, quote),
            end => Record::cut(bytes, end.unwrap_or(bytes.len()), None),
        }
    }

    /// Whatever is valid by RFC 4180 is read by it. R's escapes are tried only on the rest.
    fn record_with_quotes<'a>(&self, bytes: &'a [u8], first_quote: usize) -> Record<'a> {
        let standard = self.scan(bytes, first_quote, Escape::Doubled);
        if !standard.has_stray_quote {
            return standard.record;
        }
        let from_r = self.scan(bytes, first_quote, Escape::Backslash);
        let open = standard.record.open || from_r.record.open;
        Record { open, ..if from_r.has_stray_quote { standard.record } else { from_r.record } }
    }

    fn scan<'a>(&self, bytes: &'a [u8], first_quote: usize, escape: Escape) -> Scanned<'a> {
        let starts_as_row = LazyCell::new(|| self.fits(&Record::line(bytes)));
        let may_hold = |rest: &[u8]| {
            let line = Record::line(rest);
            // Where the field ends on this line, the record's later fields can make it look like a row.
            let may_end_here = line.escape.is_some();
            !self.fits(&line) || (may_end_here && !*starts_as_row)
        };
        let (mut at, mut has_stray_quote, mut open) = (first_quote, false, false);
        while bytes.get(at) == Some(&b'"') {
            let quote = if self.separator.borders(bytes[..at].iter().rev()) {
                self.separator.follow_quote(bytes, at, escape, may_hold)
            } else {
                Quote::Stray
            };
            if let Quote::Closed(after) = quote {
                at = after;
            } else {
                at += 1;
                has_stray_quote = true;
                open |= matches!(quote, Quote::Open);
            }
            at = memchr3(b'\n', b'\r', b'"', &bytes[at..]).map_or(bytes.len(), |found| at + found);
        }
        Scanned { record: Record { open, ..Record::cut(bytes, at, Some(escape)) }, has_stray_quote }
    }
}

/// A record as it is read with one kind of escape.
struct Scanned<'a> {
    record: Record<'a>,
    has_stray_quote: bool,
}
