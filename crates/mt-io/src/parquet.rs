//! Reads a Parquet file as tab-separated text, one line a row, decoding only the columns wanted.

use std::fs::File;
use std::io::{self, Cursor, Read};
use std::panic::{AssertUnwindSafe, catch_unwind};

use parquet::basic::{Compression, ConvertedType};
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::record::Field;
use parquet::record::reader::RowIter;
use parquet::schema::types::Type;

use crate::limits::{self, MAX_ROWS};
use crate::source::{Source, Stream};
use crate::text::{Layout, Separator, push_field};
use crate::{Problem, cell};

const TAB: Separator = Separator::Byte(b'\t');

pub(crate) fn reader(source: &Source) -> Result<SerializedFileReader<File>, Problem> {
    SerializedFileReader::new(source.file()?).map_err(Problem::damaged)
}

pub(crate) fn layout(source: &Source) -> Result<Layout, Problem> {
    let reader = reader(source)?;
    let (metadata, limit) = (reader.metadata(), limits::expanded(source.size));
    let bytes: f64 = metadata.row_groups().iter().map(|group| group.total_byte_size() as f64).sum();
    // A value that repeats takes no room in the file, and eight bytes once read.
    let rows = metadata.file_metadata().num_rows() as f64;
    if rows > MAX_ROWS as f64 {
        return Err(Problem::too_many_rows());
    } else if bytes.max(8.0 * rows) > limit as f64 {
        return Err(Problem::Expansion(limit));
    }
    let mut chunks = metadata.row_groups().iter().flat_map(|group| group.columns());
    if chunks.any(|chunk| matches!(chunk.compression(), Compression::BROTLI(_) | Compression::LZO))
    {
        return Err(Problem::Unsupported("Brotli or LZO compression (Snappy and zstd are fine)"));
    }
    let fields = metadata.file_metadata().schema().get_fields();
    if fields.is_empty() {
        return Err(Problem::Empty);
    }
    Ok(Layout {
        separator: TAB,
        names: fields.iter().map(|field| field.name().into()).collect(),
        numeric: fields
            .iter()
            .map(|field| field.get_basic_info().converted_type() != ConvertedType::UTF8)
            .collect(),
        preamble: Vec::new(),
        header: Some(Vec::new()),
        header_is_aligned: false,
        line_end: b"\n",
        skip: (0, 0),
        decimal_comma: false,
        has_asides: false,
    })
}

pub(crate) fn text(source: &Source, wanted: Option<&[usize]>) -> Result<Stream, Problem> {
    let reader = reader(source)?;
    let schema = reader.metadata().file_metadata().schema();
    let decoded: Vec<bool> = (0..schema.get_fields().len())
        .map(|j| wanted.is_none_or(|wanted| wanted.contains(&j)))
        .collect();
    let fields = schema.get_fields().iter().zip(&decoded).filter(|(_, decoded)| **decoded);
    let projection = Type::group_type_builder(schema.name())
        .with_fields(fields.map(|(field, _)| field.clone()).collect())
        .build();
    let rows = projection
        .and_then(|projection| RowIter::from_file_into(Box::new(reader)).project(Some(projection)));
    Ok(Box::new(Lines { rows: rows.map_err(Problem::damaged)?, decoded, ready: Cursor::default() }))
}

struct Lines {
    rows: RowIter<'static>,
    decoded: Vec<bool>,
    ready: Cursor<Vec<u8>>,
}

impl Lines {
    fn decode(&mut self, bytes: usize) -> Result<(), Problem> {
        let out = self.ready.get_mut();
        while out.len() < bytes
            && let Some(row) = self.rows.next()
        {
            let row = row.map_err(Problem::damaged)?;
            let mut values = row.get_column_iter();
            for &decoded in &self.decoded {
                if decoded && let Some((_, value)) = values.next() {
                    push_value(out, value);
                }
                out.push(b'\t');
            }
            out.pop();
            out.push(b'\n');
        }
        Ok(())
    }
}

impl Read for Lines {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.ready.position() == self.ready.get_ref().len() as u64 {
            self.ready.get_mut().clear();
            self.ready.set_position(0);
            // The decoder panics on some damaged pages and on the interval type.
            let decoded = catch_unwind(AssertUnwindSafe(|| self.decode(buffer.len())));
            decoded
                .unwrap_or_else(|_| Err(Problem::damaged("a column cannot be decoded")))
                .map_err(io::Error::other)?;
        }
        self.ready.read(buffer)
    }
}

fn push_value(out: &mut Vec<u8>, value: &Field) {
    // Quotes mark the text that looks like a number, so that it is written as text again.
    let mut push_text = |text: &[u8]| push_field(out, text, TAB, cell::is_number(text));
    match value {
        Field::Str(text) => push_text(text.as_bytes()),
        Field::Bytes(bytes) => push_text(bytes.data()),
        Field::Null => out.extend(b"NA"),
        Field::Bool(truth) => out.extend(cell::truth(*truth).as_bytes()),
        Field::Double(number) => cell::push_number(out, *number),
        Field::Float(number) => out.extend(zmij::Buffer::new().format(*number).as_bytes()),
        other => push_field(out, other.to_string().as_bytes(), TAB, false),
    }
}
