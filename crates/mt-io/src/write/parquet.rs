//! Writes Parquet. The columns of Parquet input are copied as stored, with their types.

use std::collections::HashSet;
use std::io::{self, Write};
use std::sync::Arc;

use parquet::basic::{Compression, LogicalType, Repetition, Type as Physical};
use parquet::column::writer::ColumnCloseResult;
use parquet::data_type::{BoolType, ByteArray, ByteArrayType, DoubleType, Int64Type};
use parquet::errors::{ParquetError, Result as ParquetResult};
use parquet::file::metadata::ParquetMetaData;
use parquet::file::properties::WriterProperties;
use parquet::file::reader::FileReader;
use parquet::file::writer::{SerializedFileWriter, SerializedRowGroupWriter};
use parquet::schema::types::{Type as Schema, TypePtr};

use super::typed::{Type, Value};
use super::{Cells, Job};
use crate::Error;
use crate::source::Container;

/// The cells in a row group, which is held in memory.
const GROUP_CELLS: usize = 4 << 20;

type Out<'a> = &'a mut (dyn Write + Send);

pub(super) fn write(job: &Job, out: Out) -> Result<(), Error> {
    let added = job.added.iter().map(|column| match column.cells {
        Cells::Flags(_) => Pending::new(Type::Flag),
        _ => Pending::new(Type::Number),
    });
    match stored_alike(job)? {
        Some(files) => copy(job, &files, added.collect(), out),
        None => convert(job, added, out),
    }
}

fn failed(job: &Job, error: ParquetError) -> Error {
    job.failed(match error {
        ParquetError::External(cause) => {
            cause.downcast().map_or_else(io::Error::other, |cause| *cause)
        }
        other => io::Error::other(other),
    })
}

/// The metadata of each input, if all are Parquet files with one schema.
fn stored_alike(job: &Job) -> Result<Option<Vec<ParquetMetaData>>, Error> {
    let mut files: Vec<ParquetMetaData> = Vec::new();
    for part in &job.table.parts {
        if part.source.container != Container::Parquet {
            return Ok(None);
        }
        files.push(
            crate::parquet::reader(&part.source)
                .map_err(|problem| part.error(problem))?
                .metadata()
                .clone(),
        );
    }
    let alike = files.iter().all(|file| stored_fields(file) == stored_fields(&files[0]));
    Ok(alike.then_some(files))
}

fn stored_fields(file: &ParquetMetaData) -> &[TypePtr] {
    file.file_metadata().schema().get_fields()
}

fn start<'a>(
    out: Out<'a>,
    stored: &[TypePtr],
    names: &[String],
    columns: &[Pending],
) -> ParquetResult<SerializedFileWriter<Out<'a>>> {
    let mut fields = stored.to_vec();
    let mut taken = HashSet::new();
    for ((name, column), number) in names.iter().zip(columns).zip(1..) {
        // Readers need every column to have a name of its own.
        let name =
            if name.is_empty() || !taken.insert(name) { &format!("{name}_{number}") } else { name };
        fields.push(Arc::new(column.field(name)?));
    }
    let schema = Schema::group_type_builder("schema").with_fields(fields).build()?;
    let properties = WriterProperties::builder().set_compression(Compression::SNAPPY).build();
    SerializedFileWriter::new(out, Arc::new(schema), Arc::new(properties))
}

fn copy(
    job: &Job,
    files: &[ParquetMetaData],
    mut added: Vec<Pending>,
    out: Out,
) -> Result<(), Error> {
    let failed = |error| failed(job, error);
    let mut writer = start(out, stored_fields(&files[0]), &job.names, &added).map_err(failed)?;
    let mut first_row = 0;
    for (part, metadata) in job.table.parts.iter().zip(files) {
        let file = part.source.file().map_err(|problem| part.error(problem))?;
        for stored in metadata.row_groups() {
            let rows = first_row..first_row + stored.num_rows() as usize;
            job.table.check_row(rows.end.saturating_sub(1), part)?;
            first_row = rows.end;
            let mut group = writer.next_row_group().map_err(failed)?;
            for chunk in stored.columns() {
                let chunk = ColumnCloseResult {
                    bytes_written: chunk.compressed_size() as u64,
                    rows_written: rows.len() as u64,
                    metadata: chunk.clone(),
                    bloom_filter: None,
                    column_index: None,
                    offset_index: None,
                };
                group.append_column(&file, chunk).map_err(failed)?;
            }
            for (pending, column) in added.iter_mut().zip(job.added) {
                rows.clone().for_each(|row| pending.push(column.cells.value(row)));
            }
            finish(group, &mut added).map_err(failed)?;
        }
    }
    writer.close().map(drop).map_err(failed)
}

fn convert(job: &Job, added: impl Iterator<Item = Pending>, out: Out) -> Result<(), Error> {
    let failed = |error| failed(job, error);
    // A column with p-values such as 1e-400 stays text, as a double would make them 0.
    let types: Vec<Type> = job
        .types()?
        .into_iter()
        .map(|found| if found == Type::Tiny { Type::Text } else { found })
        .collect();
    let mut columns: Vec<Pending> = types.iter().copied().map(Pending::new).chain(added).collect();
    let names = [job.table.output_names(), job.names.clone()].concat();
    let mut writer = start(out, &[], &names, &columns).map_err(failed)?;
    let group_rows = GROUP_CELLS.div_ceil(columns.len());
    let mut flush = |columns: &mut [Pending]| {
        writer.next_row_group().and_then(|group| finish(group, columns)).map_err(failed)
    };
    job.for_each_value(&types, |row, column, value| {
        if column == 0 && row > 0 && row % group_rows == 0 {
            flush(&mut columns)?;
        }
        columns[column].push(value);
        Ok(())
    })?;
    flush(&mut columns)?;
    writer.close().map(drop).map_err(failed)
}

/// Writes and empties the columns, which are the last of the group.
fn finish(mut group: SerializedRowGroupWriter<Out>, columns: &mut [Pending]) -> ParquetResult<()> {
    for column in columns {
        let Some(mut writer) = group.next_column()? else { break };
        let present = Some(&column.present[..]);
        match &column.values {
            Values::Flags(values) => writer.typed::<BoolType>().write_batch(values, present, None),
            Values::Integers(values) => {
                writer.typed::<Int64Type>().write_batch(values, present, None)
            }
            Values::Numbers(values) => {
                writer.typed::<DoubleType>().write_batch(values, present, None)
            }
            Values::Texts(values) => {
                writer.typed::<ByteArrayType>().write_batch(values, present, None)
            }
        }?;
        writer.close()?;
        *column = Pending::new(column.of);
    }
    group.close().map(drop)
}

/// The values of a column that wait for their row group to be full.
struct Pending {
    of: Type,
    values: Values,
    /// For each row, 1 if it has a value and 0 if not.
    present: Vec<i16>,
}

enum Values {
    Flags(Vec<bool>),
    Integers(Vec<i64>),
    Numbers(Vec<f64>),
    Texts(Vec<ByteArray>),
}

impl Pending {
    fn new(of: Type) -> Self {
        let values = match of {
            Type::Flag => Values::Flags(Vec::new()),
            Type::Integer => Values::Integers(Vec::new()),
            Type::Number => Values::Numbers(Vec::new()),
            _ => Values::Texts(Vec::new()),
        };
        Self { of, values, present: Vec::new() }
    }

    fn field(&self, name: &str) -> ParquetResult<Schema> {
        let (physical, logical) = match self.values {
            Values::Flags(_) => (Physical::BOOLEAN, None),
            Values::Integers(_) => (Physical::INT64, None),
            Values::Numbers(_) => (Physical::DOUBLE, None),
            Values::Texts(_) => (Physical::BYTE_ARRAY, Some(LogicalType::String)),
        };
        Schema::primitive_type_builder(name, physical)
            .with_repetition(Repetition::OPTIONAL)
            .with_logical_type(logical)
            .build()
    }

    fn push(&mut self, value: Value) {
        match (&mut self.values, value) {
            (Values::Flags(values), Value::Flag(truth)) => values.push(truth),
            (Values::Integers(values), Value::Integer(number)) => values.push(number),
            (Values::Numbers(values), Value::Integer(number)) => values.push(number as f64),
            (Values::Numbers(values), Value::Number(number)) => values.push(number),
            (Values::Numbers(values), Value::Tiny(text)) => {
                values.push(text.parse().unwrap_or(0.0))
            }
            (Values::Texts(values), Value::Text(text)) => values.push(text.into()),
            _ => return self.present.push(0),
        }
        self.present.push(1);
    }
}
