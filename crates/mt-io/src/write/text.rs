//! Text output. Where the separator stays the same, each line is copied byte for byte and then extended.

use std::io::{self, Write};
use std::ops::Range;

use rayon::prelude::*;

use super::{Cells, Format, FormatKind, Job};
use crate::part::Part;
use crate::source::{BYTE_ORDER_MARK, Container};
use crate::text::{Record, Separator, push_field, unquote};
use crate::{Error, Problem, bgzf, cell};

struct Style<'a> {
    job: &'a Job<'a>,
    separator: Separator,
    line_end: &'static [u8],
    decimal_comma: bool,
    gzip: bool,
}

pub(super) fn write(job: &Job, format: Format, out: &mut (dyn Write + Send)) -> Result<(), Error> {
    let first = &job.table.parts[0].layout;
    let separator = match (format.kind, first.separator()) {
        // Where the decimal mark is a comma, a CSV file has semicolons.
        (FormatKind::Csv, own @ Separator::Byte(b';')) => own,
        (FormatKind::Csv, _) => Separator::Byte(b','),
        (FormatKind::Tsv, _) => Separator::Byte(b'\t'),
        (_, own) => own,
    };
    let decimal_comma = first.decimal_comma && separator != Separator::Byte(b',');
    let style =
        Style { job, separator, line_end: first.line_end, decimal_comma, gzip: format.gzip };

    let mut pending = vec![style.top().map_err(|error| job.failed(error))?];
    let mut send = |texts: &[Vec<u8>]| {
        texts.iter().try_for_each(|text| out.write_all(text)).map_err(|error| job.failed(error))
    };
    let (mut texts, mut total) = (Vec::new(), 0);
    for part in &job.table.parts {
        let mut known = part.chunk_rows.get().map(|counts| counts.iter().copied());
        let outcome = part.chunks(None)?.for_each_batch(|batch| {
            let counts: Vec<usize> = match &mut known {
                Some(known) => batch.iter().map(|_| known.next().unwrap_or(0)).collect(),
                None => batch.par_iter().map(|chunk| part.layout.count_rows(chunk)).collect(),
            };
            let rows = counts
                .into_iter()
                .map(|count| {
                    total += count;
                    total - count..total
                })
                .collect();
            job.table.check_row(total.saturating_sub(1), part)?;
            let (sent, made) =
                rayon::join(|| send(&pending), || style.batch(part, batch, rows, &mut texts));
            std::mem::swap(&mut pending, &mut texts);
            sent.and(made)
        });
        outcome.map_err(|problem| part.error(problem))??;
    }
    pending.extend(format.gzip.then(bgzf::end_marker));
    send(&pending)
}

impl Style<'_> {
    /// Whether the lines of a file can be copied as they are.
    fn copies(&self, part: &Part) -> bool {
        let in_order = part.fields.iter().enumerate().all(|(index, &field)| field == Some(index));
        in_order && part.layout.separator() == self.separator
    }

    /// All that stands above the first row.
    fn top(&self) -> io::Result<Vec<u8>> {
        let first = &self.job.table.parts[0];
        let (layout, mut out) = (&first.layout, Vec::new());
        if first.source.container == (Container::Text { marked: true }) {
            out.extend(BYTE_ORDER_MARK);
        }
        if self.copies(first) {
            out.extend(&layout.preamble);
        }
        match &layout.header {
            Some(header) if self.copies(first) && layout.header_is_aligned => {
                out.extend(header);
                out.push(self.separator.byte());
            }
            _ => self.push_names(&mut out, &self.job.table.output_names()),
        }
        self.push_names(&mut out, &self.job.names);
        out.pop();
        out.extend(self.line_end);
        if self.gzip {
            bgzf::compress(&mut out)?;
        }
        Ok(out)
    }

    fn push_names(&self, out: &mut Vec<u8>, names: &[String]) {
        for name in names {
            push_field(out, name.as_bytes(), self.separator, false);
            out.push(self.separator.byte());
        }
    }

    /// Makes the output of each chunk, given the rows that it holds.
    fn batch(
        &self,
        part: &Part,
        batch: &[Vec<u8>],
        rows: Vec<Range<usize>>,
        texts: &mut Vec<Vec<u8>>,
    ) -> Result<(), Error> {
        texts.resize_with(batch.len(), Vec::new);
        (batch, rows, texts).into_par_iter().try_for_each(|(chunk, rows, text)| {
            text.clear();
            self.chunk(part, chunk, rows, text).map_err(|problem| part.error(problem))?;
            if self.gzip {
                bgzf::compress(text).map_err(|error| self.job.failed(error))
            } else {
                Ok(())
            }
        })
    }

    fn chunk(
        &self,
        part: &Part,
        chunk: &[u8],
        mut rows: Range<usize>,
        out: &mut Vec<u8>,
    ) -> Result<(), Problem> {
        let (layout, copies, mut fields) = (&part.layout, self.copies(part), Vec::new());
        for record in layout.records(chunk) {
            let is_row = layout.is_row(&record);
            if !is_row && (!copies || layout.header.as_deref() == Some(record.text)) {
                continue;
            } else if copies {
                out.extend_from_slice(record.text);
            } else {
                self.convert(part, &record, &mut fields, out)?;
            }
            if is_row {
                self.push_added(rows.next().ok_or(Problem::Changed)?, out);
            } else if record.text.first() == Some(&self.separator.byte()) {
                out.resize(out.len() + self.job.added.len(), self.separator.byte());
            }
            self.line_end.iter().for_each(|&byte| out.push(byte));
        }
        Ok(())
    }

    fn convert<'a>(
        &self,
        part: &Part,
        row: &Record<'a>,
        fields: &mut Vec<&'a [u8]>,
        out: &mut Vec<u8>,
    ) -> Result<(), Problem> {
        part.layout.split(row, part.layout.width(), fields)?;
        for field in &part.fields {
            push_field(
                out,
                &unquote(field.map_or(b"NA", |field| fields[field])),
                self.separator,
                false,
            );
            out.push(self.separator.byte());
        }
        out.pop();
        Ok(())
    }

    #[inline]
    fn push_added(&self, row: usize, out: &mut Vec<u8>) {
        for column in self.job.added {
            out.push(self.separator.byte());
            let start = out.len();
            match &column.cells {
                Cells::Numbers(values) => cell::push_number(out, values[row]),
                Cells::Probabilities(value) => match value(row) {
                    Some(p) if cell::underflows(p) => out.extend(p.to_string().as_bytes()),
                    p => cell::push_number(out, p.map_or(f64::NAN, |p| p.value())),
                },
                Cells::Flags(value) => {
                    out.extend_from_slice(value(row).map_or("NA", cell::truth).as_bytes())
                }
            }
            if self.decimal_comma {
                out[start..].iter_mut().filter(|byte| **byte == b'.').for_each(|byte| *byte = b',');
            }
        }
    }
}
