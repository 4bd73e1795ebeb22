//! Reads a Parquet file as tab-separated text, one line a row, decoding only the columns wanted.

use std::io::{self, Cursor, Read};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::{Float32Type, Float64Type};
use arrow_array::{Array, ArrayRef, RecordBatch};
use arrow_cast::cast;
use arrow_cast::display::{ArrayFormatter, FormatOptions};
use arrow_schema::{ArrowError, DataType, Field, Schema, TimeUnit};
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::{
    ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReader,
    ParquetRecordBatchReaderBuilder,
};
use parquet::basic::{Compression, Type as Physical};

use crate::input::Key;
use crate::limits::{self, MAX_ROWS};
use crate::source::{Source, Stream};
use crate::text::{Layout, Separator, Shape, push_field, push_text};
use crate::{Problem, cell};

/// The most rows and cells that are decoded at a time.
const BATCH_ROWS: usize = 1 << 10;
const BATCH_CELLS: usize = 1 << 20;

/// The library panics on some damaged files.
fn guarded<T, E: std::fmt::Display>(work: impl FnOnce() -> Result<T, E>) -> Result<T, Problem> {
    match catch_unwind(AssertUnwindSafe(work)) {
        Ok(outcome) => outcome.map_err(Problem::damaged),
        Err(_) => Err(Problem::damaged("a column cannot be decoded")),
    }
}

pub(crate) fn metadata(source: &Source) -> Result<ArrowReaderMetadata, Problem> {
    let file = source.file()?;
    guarded(|| {
        let found = ArrowReaderMetadata::load(&file, ArrowReaderOptions::new())?;
        let Some(schema) = in_microseconds(&found) else { return Ok(found) };
        let options = ArrowReaderOptions::new().with_schema(Arc::new(schema));
        ArrowReaderMetadata::try_new(found.metadata().clone(), options)
    })
}

/// If a file has Spark's 96-bit timestamps, its schema with those in microseconds, which is Spark's own unit.
/// In nanoseconds, a date outside the years 1678 to 2261 would wrap around.
fn in_microseconds(file: &ArrowReaderMetadata) -> Option<Schema> {
    let stored = file.parquet_schema().root_schema().get_fields();
    let fields =
        file.schema().fields().iter().zip(stored).map(|(field, stored)| match field.data_type() {
            DataType::Timestamp(_, zone) if stored.get_physical_type() == Physical::INT96 => {
                let of = DataType::Timestamp(TimeUnit::Microsecond, zone.clone());
                Arc::new(Field::clone(field).with_data_type(of))
            }
            _ => field.clone(),
        });
    Some(Schema::new(Vec::from_iter(fields)))
        .filter(|schema| schema.fields() != file.schema().fields())
}

/// Some columns of a file, a batch of rows at a time.
pub(crate) struct Batches(ParquetRecordBatchReader);

impl Batches {
    /// Reads all rows, or those of one row group.
    pub fn new(
        source: &Source,
        metadata: &ArrowReaderMetadata,
        fields: &[usize],
        group: Option<usize>,
    ) -> Result<Self, Problem> {
        let projection = ProjectionMask::roots(metadata.parquet_schema(), fields.iter().copied());
        let mut builder =
            ParquetRecordBatchReaderBuilder::new_with_metadata(source.file()?, metadata.clone())
                .with_projection(projection)
                .with_batch_size((BATCH_CELLS / fields.len().max(1)).clamp(1, BATCH_ROWS));
        if let Some(group) = group {
            builder = builder.with_row_groups(vec![group]);
        }
        guarded(|| builder.build()).map(Self)
    }
}

impl Iterator for Batches {
    type Item = Result<RecordBatch, Problem>;

    fn next(&mut self) -> Option<Self::Item> {
        guarded(|| self.0.next().transpose()).transpose()
    }
}

/// The layout of a file and its keys. A key that the file has a column for is dropped.
pub(crate) fn layout(source: &Source, keys: &mut Vec<Key>) -> Result<Layout, Problem> {
    let reader = metadata(source)?;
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
    let fields = reader.schema().fields();
    if fields.is_empty() {
        return Err(Problem::Empty);
    }
    keys.retain(|key| fields.find(&key.name).is_none());
    let names = fields.iter().map(|field| field.name()).chain(keys.iter().map(|key| &key.name));
    let numeric = fields.iter().map(|field| !is_text(plain(field.data_type())));
    let numeric_keys =
        keys.iter().map(|key| key.value.iter().all(|text| cell::is_number(text.as_bytes())));
    Ok(Layout {
        shape: Shape::any(Separator::TAB),
        names: names.cloned().collect(),
        numeric: numeric.chain(numeric_keys).collect(),
        preamble: Vec::new(),
        header: Some(Vec::new()),
        header_is_aligned: false,
        line_end: b"\n",
        skip: (0, 0),
        decimal_comma: false,
        has_asides: false,
    })
}

/// The type of a column's values, whether or not they are stored as categories.
pub(crate) fn plain(of: &DataType) -> &DataType {
    match of {
        DataType::Dictionary(_, values) => values,
        other => other,
    }
}

/// Older writers do not mark their bytes as text.
fn is_text(of: &DataType) -> bool {
    of.is_string() || matches!(of, DataType::Binary | DataType::LargeBinary | DataType::BinaryView)
}

/// With fields `wanted` for their values, the others are empty, and times and durations are given in seconds.
pub(crate) fn text(
    source: &Source,
    keys: &[Key],
    wanted: Option<&[usize]>,
) -> Result<Stream, Problem> {
    let metadata = metadata(source)?;
    let decoded: Vec<bool> = (0..metadata.schema().fields().len())
        .map(|field| wanted.is_none_or(|wanted| wanted.contains(&field)))
        .collect();
    let fields: Vec<_> = (0..decoded.len()).filter(|&field| decoded[field]).collect();
    let batches = Batches::new(source, &metadata, &fields, None)?;
    let mut ending = Vec::new();
    for key in keys {
        ending.push(b'\t');
        push_field(
            &mut ending,
            key.value.as_deref().unwrap_or("NA").as_bytes(),
            Separator::TAB,
            false,
        );
    }
    ending.push(b'\n');
    let in_seconds = wanted.is_some();
    Ok(Box::new(Lines { batches, decoded, in_seconds, ending, ready: Cursor::default() }))
}

struct Lines {
    batches: Batches,
    /// Whether each column is in the batches.
    decoded: Vec<bool>,
    in_seconds: bool,
    /// What follows the file's own fields on every line.
    ending: Vec<u8>,
    ready: Cursor<Vec<u8>>,
}

impl Read for Lines {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.ready.position() == self.ready.get_ref().len() as u64
            && let Some(batch) = self.batches.next()
        {
            batch.and_then(|batch| guarded(|| self.format(&batch))).map_err(io::Error::other)?;
        }
        self.ready.read(buffer)
    }
}

impl Lines {
    fn format(&mut self, batch: &RecordBatch) -> Result<(), ArrowError> {
        let arrays = batch.columns().iter().map(|array| simplified(array, self.in_seconds));
        let arrays = arrays.collect::<Result<Vec<_>, _>>()?;
        let mut columns = arrays.iter().map(printer).collect::<Result<Vec<_>, _>>()?;
        self.ready.set_position(0);
        let out = self.ready.get_mut();
        out.clear();
        for row in 0..batch.num_rows() {
            let mut columns = arrays.iter().zip(&mut columns);
            for &decoded in &self.decoded {
                if decoded && let Some((array, print)) = columns.next() {
                    if array.is_null(row) { out.extend(b"NA") } else { print(row, out)? }
                }
                out.push(b'\t');
            }
            out.pop();
            out.extend(&self.ending);
        }
        Ok(())
    }
}

/// The same values in one of fewer types.
fn simplified(array: &ArrayRef, in_seconds: bool) -> Result<ArrayRef, ArrowError> {
    match plain(array.data_type()) {
        text if is_text(text) => cast(array, &DataType::LargeBinary),
        DataType::Null => cast(array, &DataType::Float64),
        DataType::Timestamp(unit, _) | DataType::Duration(unit) if in_seconds => {
            let per_second = match unit {
                TimeUnit::Second => 1.0,
                TimeUnit::Millisecond => 1e3,
                TimeUnit::Microsecond => 1e6,
                TimeUnit::Nanosecond => 1e9,
            };
            let ticks = cast(&cast(array, &DataType::Int64)?, &DataType::Float64)?;
            let ticks = ticks.as_primitive::<Float64Type>();
            Ok(Arc::new(ticks.unary::<_, Float64Type>(|ticks| ticks / per_second)))
        }
        other => cast(array, other),
    }
}

/// Appends the field of a row that has a value.
type Printer<'a> = Box<dyn FnMut(usize, &mut Vec<u8>) -> Result<(), ArrowError> + 'a>;

fn printer(array: &ArrayRef) -> Result<Printer<'_>, ArrowError> {
    fn infallible<'a>(print: impl Fn(usize, &mut Vec<u8>) + 'a) -> Printer<'a> {
        Box::new(move |row, out| {
            print(row, out);
            Ok(())
        })
    }
    Ok(if let Some(numbers) = array.as_primitive_opt::<Float64Type>() {
        infallible(|row, out| cell::push_number(out, numbers.value(row)))
    } else if let Some(numbers) = array.as_primitive_opt::<Float32Type>() {
        infallible(|row, out| out.extend(zmij::Buffer::new().format(numbers.value(row)).as_bytes()))
    } else if let Some(flags) = array.as_boolean_opt() {
        infallible(|row, out| out.extend(cell::truth(flags.value(row)).as_bytes()))
    } else if let Some(texts) = array.as_binary_opt::<i64>() {
        infallible(|row, out| push_text(out, texts.value(row)))
    } else {
        const OPTIONS: FormatOptions = FormatOptions::new().with_null("NA");
        let (formatter, mut text) = (ArrayFormatter::try_new(array, &OPTIONS)?, String::new());
        Box::new(move |row, out| {
            text.clear();
            formatter.value(row).write(&mut text)?;
            push_field(out, text.as_bytes(), Separator::TAB, false);
            Ok(())
        })
    })
}
