//! Finds the separator and the header from the start of a file.

use std::collections::{BTreeMap, BTreeSet};

use super::layout::{is_filler, is_never_a_row};
use super::{Layout, Record, Separator, Shape};
use crate::cell::{self, Mark, shown};
use crate::limits::MAX_COLUMNS;
use crate::{Problem, names};

/// How many records are looked at, apart from comments.
const SAMPLE: usize = 200;
/// The sample ends early once it has this many fields.
const SAMPLE_FIELDS: usize = 4 * MAX_COLUMNS;

/// In order of preference.
const SEPARATORS: [Separator; 5] = [
    Separator::TAB,
    Separator::Byte(b';'),
    Separator::Byte(b','),
    Separator::Byte(b'|'),
    Separator::Blanks,
];

/// A record of the sample.
struct Line<'a> {
    record: Record<'a>,
    /// The bytes and the lines above it.
    above: (usize, u64),
    fields: Vec<&'a [u8]>,
    width: usize,
    numbers: usize,
    /// Whether it starts with `#` and is not known to be a row.
    is_comment: bool,
}

/// The sample as one separator splits it.
struct Reading<'a> {
    separator: Separator,
    lines: Vec<Line<'a>>,
    /// The commonest number of fields.
    width: usize,
    /// Whether each column is mostly numbers.
    numeric: Vec<bool>,
    /// Whether every row ends in a separator.
    trailing: bool,
    /// The index of the first line that is plainly data.
    data: Option<usize>,
}

/// The layout of the table that starts with the whole lines `head`, or the problem and its line.
pub(crate) fn sniff(head: &[u8], bare: bool) -> Result<Layout, (Problem, Option<u64>)> {
    let readings =
        SEPARATORS.into_iter().rev().filter_map(|separator| Reading::new(head, separator));
    let rated = readings.map(|reading| (reading.rating(bare), reading));
    let (_, best) = rated
        .max_by(|a, b| a.0.0.cmp(&b.0.0).then(a.0.1.total_cmp(&b.0.1)))
        .ok_or((Problem::Empty, None))?;
    if best.width > MAX_COLUMNS {
        let remedy = "put each test on a line of its own";
        return Err((Problem::TooMany { what: "columns", limit: MAX_COLUMNS, remedy }, None));
    }
    if bare {
        return Ok(Layout { preamble: Vec::new(), skip: (0, 0), ..best.layout(head, None) });
    }
    let header = best.header();
    if header.is_none()
        && let Some(line) =
            best.above_data().iter().rfind(|line| !line.is_comment && line.names_p())
        && best.width > 1
    {
        return Err((
            Problem::Width { found: line.width, expected: best.width },
            Some(line.above.1 + 1),
        ));
    }
    let mut layout = best.layout(head, header);
    if header.is_none() {
        take_rows_from_preamble(&mut layout);
    }
    Ok(layout)
}

/// Without a header, first rows that start with `#` have so far passed for comments.
fn take_rows_from_preamble(layout: &mut Layout) {
    let is_row = |record: &Record| {
        record.starts_with_hash() && layout.is_row(record) && layout.shape.fits(record)
    };
    let above = layout.records(&layout.preamble).take_while(|record| !is_row(record));
    layout.skip =
        above.fold((0, 0), |above, record| (above.0 + record.len(), above.1 + record.lines()));
    layout.preamble.truncate(layout.skip.0);
}

/// The first records that hold something. Of a run of comments only the last is kept, as it may be the header.
fn sample<'a>(head: &'a [u8], shape: &Shape) -> Vec<Line<'a>> {
    let separator = shape.separator;
    let (mut lines, mut above, mut held) = (Vec::<Line>::new(), (0, 0), 0);
    let mut header_width = None;
    while above.0 < head.len() && lines.len() < SAMPLE && held < SAMPLE_FIELDS {
        let rest = &head[above.0..];
        // A stray quote in a comment must not swallow the header.
        let record = if rest.starts_with(b"#") { Record::line(rest) } else { shape.record(rest) };
        let is_directive = record.text.starts_with(b"sep=") || record.text.starts_with(b"#!{");
        if !is_filler(&record.uncommented(), separator) && !is_directive {
            let mut line = Line::new(record, above, separator);
            if line.numbers == 0 && line.names_p() {
                header_width = Some(line.width);
            } else if header_width == Some(line.width) && !is_never_a_row(&record, separator) {
                line.is_comment &= !line.fields.iter().skip(1).any(|field| cell::is_number(field));
            }
            if let Some(last) = lines.pop_if(|last| last.is_comment && line.is_comment) {
                held -= last.fields.len();
            }
            held += line.fields.len();
            lines.push(line);
        }
        above = (above.0 + record.len(), above.1 + record.lines());
    }
    lines
}

fn is_word(field: &[u8]) -> bool {
    !cell::is_missing(field)
        && !cell::is_number(field)
        && shown(field).contains(char::is_alphabetic)
}

impl<'a> Line<'a> {
    fn new(record: Record<'a>, above: (usize, u64), separator: Separator) -> Self {
        let mut fields = Vec::new();
        let width = record.uncommented().split(separator, MAX_COLUMNS + 1, &mut fields);
        let numbers = fields.iter().filter(|field| cell::is_number(field)).count();
        Self { record, above, fields, width, numbers, is_comment: record.starts_with_hash() }
    }

    fn spans_lines(&self) -> bool {
        self.record.lines() > 1
    }

    fn ends_in_separator(&self) -> bool {
        self.fields.last().is_some_and(|last| last.trim_ascii().is_empty())
    }

    fn names_p(&self) -> bool {
        self.fields.iter().any(|field| names::is_p_value(&shown(field)))
    }

    /// Whether this is the header that pandas writes for columns without names: 0, 1, and so on.
    fn counts_from_zero(&self) -> bool {
        let names = self.fields.strip_prefix(&[&b""[..]]).unwrap_or(&self.fields);
        self.width > 1
            && names.iter().enumerate().all(|(j, field)| *field == j.to_string().as_bytes())
    }
}

impl<'a> Reading<'a> {
    fn new(head: &'a [u8], separator: Separator) -> Option<Self> {
        let lines = sample(head, &Shape::any(separator));
        if !lines.iter().any(Line::spans_lines) {
            return Self::of_lines(lines, separator);
        }
        // A field over several lines may come from stray quotes. The other records show what a row looks like.
        let single = lines.into_iter().filter(|line| !line.spans_lines()).collect();
        let shape = Self::of_lines(single, separator)
            .map_or(Shape::any(separator), |single| single.shape());
        Self::of_lines(sample(head, &shape), separator)
    }

    fn of_lines(lines: Vec<Line<'a>>, separator: Separator) -> Option<Self> {
        // Lines with a number decide the width, if there are any.
        let mut votes = BTreeMap::<usize, (usize, usize, usize)>::new();
        for line in &lines {
            let (with_number, plain, all) = votes.entry(line.width).or_default();
            let is_plain = !line.is_comment;
            *with_number += usize::from(is_plain && line.numbers > 0);
            *plain += usize::from(is_plain);
            *all += 1;
        }
        let (width, _) = votes.into_iter().max_by_key(|&(_, votes)| votes)?;
        let mut reading =
            Self { separator, lines, width, numeric: Vec::new(), trailing: false, data: None };

        let mut balance = vec![0; width.min(MAX_COLUMNS + 1)];
        for line in reading.rows().filter(|line| line.numbers > 0) {
            for (balance, field) in balance.iter_mut().zip(&line.fields) {
                *balance +=
                    if cell::is_number(field) { 1 } else { -i32::from(!cell::is_missing(field)) };
            }
        }
        // A column that the sample holds no value of may be one of numbers.
        let any = reading.rows().any(|line| line.numbers > 0);
        reading.numeric = balance.iter().map(|&balance| any && balance >= 0).collect();
        let seen = balance.iter().filter(|&&balance| balance > 0).count();
        let is_data = |(at, line): (usize, &Line)| {
            let p_name =
                |(field, &numeric): (&&[u8], &bool)| numeric && names::is_p_value(&shown(field));
            reading.is_row(line)
                && 2 * line.numbers > seen
                && !(at == 0 && line.counts_from_zero())
                && !line.fields.iter().zip(&reading.numeric).any(p_name)
        };
        reading.data = reading.lines.iter().enumerate().position(is_data);
        let trailing = reading.rows().all(Line::ends_in_separator);
        reading.trailing = trailing;
        Some(reading)
    }

    fn shape(&self) -> Shape {
        Shape { separator: self.separator, numeric: self.numeric.clone() }
    }

    fn is_row(&self, line: &Line) -> bool {
        line.width == self.width && !line.is_comment
    }

    fn rows(&self) -> impl Iterator<Item = &Line<'a>> {
        self.lines.iter().filter(|line| self.is_row(line))
    }

    fn above_data(&self) -> &[Line<'a>] {
        &self.lines[..self.data.unwrap_or(self.lines.len())]
    }

    fn lacks_last_separator(&self, line: &Line) -> bool {
        self.trailing && !line.ends_in_separator()
    }

    /// Whether the first fields of the rows are mostly distinct, as row names are.
    fn starts_with_names(&self) -> bool {
        let distinct: BTreeSet<_> = self.rows().filter_map(|line| line.fields.first()).collect();
        2 * distinct.len() >= self.rows().count()
    }

    /// The fields of `line` over the columns they would name, if it can be the header.
    fn align(&self, line: &Line<'a>) -> Option<Vec<&'a [u8]>> {
        let (fields, blank) = (&line.fields[..], &[&b""[..]][..]);
        match fields.len().checked_sub(self.width) {
            Some(0) => Some(fields.to_vec()),
            Some(_) if self.width == 1 && self.separator == Separator::Blanks => None,
            Some(_) => {
                let (named, extra) = fields.split_at(self.width);
                extra.iter().all(|field| field.trim_ascii().is_empty()).then(|| named.to_vec())
            }
            None if fields.len() + 1 < self.width => None,
            None if self.lacks_last_separator(line) => Some([fields, blank].concat()),
            // R leaves the row names without a name.
            None => self.starts_with_names().then(|| [blank, fields].concat()),
        }
    }

    /// The line above the data that has words over the most columns of numbers.
    fn header(&self) -> Option<&Line<'a>> {
        let rated = self.above_data().iter().enumerate().filter_map(|(at, line)| {
            let fields = self.align(line)?;

            let over_numbers = fields
                .iter()
                .zip(&self.numeric)
                .filter(|&(field, &numeric)| numeric && is_word(field));
            let (words, plain) = (over_numbers.count(), !line.is_comment);
            let rating = match self.data {
                None => (usize::from(line.names_p()), plain, false, -(at as isize)),
                Some(_) if at == 0 && line.counts_from_zero() => (1, false, plain, 0),
                // Above a bare list, a comment is only a comment.
                Some(_) if words == 0 || (self.width == 1 && !plain && !line.names_p()) => {
                    return None;
                }
                Some(_) => (words, line.names_p(), plain, at as isize),
            };
            Some((rating, line))
        });
        rated.max_by_key(|&(rating, _)| rating).map(|(_, line)| line)
    }

    /// First whether the separator splits most rows and any header, then the share of fields that are numbers.
    fn rating(&self, bare: bool) -> (u8, f64) {
        let plain = || self.lines.iter().filter(|line| !line.is_comment);
        let below = self.lines.len() - self.above_data().len();
        let regular = 2 * self.rows().count()
            >= if below > 0 { below.min(plain().count()) } else { plain().count() };
        let splits = regular
            && self.width > 1
            && (bare || self.header().is_some_and(|header| header.width > 1));

        let data = self.lines[self.above_data().len()..].iter().filter(|line| !line.is_comment);
        let numbers: usize =
            data.clone().filter(|line| self.is_row(line)).map(|line| line.numbers).sum();
        let fields =
            data.flat_map(|line| &line.fields).filter(|field| !cell::is_missing(field)).count();
        // Blanks also occur inside names and values, so any other separator that fits goes first.
        let rank = if self.separator == Separator::Blanks { 1 } else { 2 };
        (if splits { rank } else { 0 }, numbers as f64 / fields.max(1) as f64)
    }

    fn layout(&self, head: &[u8], header: Option<&Line<'a>>) -> Layout {
        let is_entry = |line: &&Line| {
            self.is_row(line)
                && (line.numbers > 0 || !line.fields.iter().any(|field| is_word(field)))
        };
        let top = header.or_else(|| self.lines.iter().find(is_entry)).unwrap_or(&self.lines[0]);
        let marks = |mark| {
            let fields = self.rows().flat_map(|line| &line.fields);
            fields.filter(|field| cell::decimal_mark(field) == Some(mark)).count()
        };
        Layout {
            shape: self.shape(),
            names: match header.and_then(|header| self.align(header)) {
                Some(fields) => fields.into_iter().map(shown).collect(),
                None => (1..=self.width).map(|j| j.to_string()).collect(),
            },
            numeric: self.numeric.iter().map(|&numeric| numeric || self.data.is_none()).collect(),
            preamble: head[..top.above.0].to_vec(),
            header: header.map(|header| header.record.text.to_vec()),
            header_is_aligned: header.is_some_and(|header| {
                header.width == self.width
                    || (header.width < self.width && !self.lacks_last_separator(header))
            }),
            line_end: match top.record.end {
                b"\r\n" => b"\r\n",
                b"\r" => b"\r",
                _ => b"\n",
            },
            skip: match header {
                Some(_) => (top.above.0 + top.record.len(), top.above.1 + top.record.lines()),
                None => top.above,
            },
            decimal_comma: marks(Mark::Comma) > marks(Mark::Point),
            has_asides: true,
        }
    }
}
