//! Parquet from Parquet. A column that every file stores alike is copied as it is stored, without being decoded.

use std::fs::File;
use std::ops::Range;
use std::sync::Arc;

use arrow_array::{ArrayRef, StringArray, new_null_array};
use arrow_schema::{DataType, Field, Schema};
use parquet::arrow::arrow_reader::ArrowReaderMetadata;
use parquet::column::writer::ColumnCloseResult;
use parquet::errors::Result as ParquetResult;
use parquet::file::writer::SerializedRowGroupWriter;
use parquet::schema::types::TypePtr;

use super::encoder::{Encoder, Pending};
use super::{Out, added_fields, failed, metadata, start};
use crate::Error;
use crate::input::Key;
use crate::parquet::{Batches, plain};
use crate::part::Part;
use crate::write::{Added, Job};

/// The rows of a column that are made and encoded at a time.
const BATCH_ROWS: usize = 1 << 16;

struct InputFile<'a> {
    part: &'a Part,
    metadata: ArrowReaderMetadata,
    /// The types that its writer meant.
    schema: Schema,
    /// For each field, the columns that store it. A nested field has several.
    leaves: Vec<Vec<usize>>,
}

/// Where a file has the values of a column.
enum Origin<'a> {
    Field(usize),
    Key(&'a Key),
    Absent,
}

/// One of the table's own columns in the output.
enum Column {
    Copied { field: Field, stored: TypePtr },
    Encoded(Encoder),
}

pub(super) fn write(job: &Job, out: Out) -> Result<(), Error> {
    let failed = |error| failed(job, error);
    let files = job.table.parts.iter().map(InputFile::open).collect::<Result<Vec<_>, _>>()?;
    let names = job.table.names().iter().enumerate();
    let own = names.map(|(index, name)| Column::new(name, index, &files));
    let own = own.collect::<ParquetResult<Vec<_>>>().map_err(failed)?;
    let added = added_fields(job).map(Encoder::new);
    let added = added.collect::<ParquetResult<Vec<_>>>().map_err(failed)?;

    let describe = |encoder: &Encoder| (encoder.field.clone(), encoder.stored.clone());
    let described = own.iter().map(|column| match column {
        Column::Copied { field, stored } => (field.clone(), stored.clone()),
        Column::Encoded(encoder) => describe(encoder),
    });
    let (fields, stored) = described.chain(added.iter().map(describe)).unzip();
    let metadata = metadata::carried(&files[0].metadata, fields);
    let mut writer = start(out, stored, Some(metadata)).map_err(failed)?;

    let mut rows = 0..0;
    for file in &files {
        let bytes = file.part.source.file().map_err(|problem| file.part.error(problem))?;
        for (number, stored) in file.metadata.metadata().row_groups().iter().enumerate() {
            rows = rows.end..rows.end + stored.num_rows() as usize;
            if rows.is_empty() {
                continue;
            }
            job.table.check_row(rows.end - 1, file.part)?;
            let writer = writer.next_row_group().map_err(failed)?;
            let mut group = Group { job, file, number, rows: rows.clone(), writer };
            for (index, column) in own.iter().enumerate() {
                match (column, file.origin(index)) {
                    (Column::Copied { .. }, Origin::Field(field)) => group.copy(&bytes, field),
                    (Column::Copied { .. }, _) => unreachable!("every file stores a copied column"),
                    (Column::Encoded(encoder), Origin::Field(field)) => {
                        group.convert(encoder, field)
                    }
                    (Column::Encoded(encoder), Origin::Key(key)) => {
                        group.fill(encoder, key.value.as_deref())
                    }
                    (Column::Encoded(encoder), Origin::Absent) => group.fill(encoder, None),
                }?;
            }
            for (encoder, values) in added.iter().zip(job.added) {
                group.add(encoder, values)?;
            }
            group.writer.close().map_err(failed)?;
        }
    }
    writer.close().map(drop).map_err(failed)
}

impl<'a> InputFile<'a> {
    fn open(part: &'a Part) -> Result<Self, Error> {
        let metadata =
            crate::parquet::metadata(&part.source).map_err(|problem| part.error(problem))?;
        let (schema, stored) = (metadata::declared_schema(&metadata), metadata.parquet_schema());
        let mut leaves = vec![Vec::new(); stored.root_schema().get_fields().len()];
        (0..stored.num_columns())
            .for_each(|leaf| leaves[stored.get_column_root_idx(leaf)].push(leaf));
        Ok(Self { part, metadata, schema, leaves })
    }

    fn origin(&self, column: usize) -> Origin<'a> {
        let Some(field) = self.part.fields[column] else { return Origin::Absent };
        match field.checked_sub(self.schema.fields().len()) {
            Some(key) => Origin::Key(&self.part.keys[key]),
            None => Origin::Field(field),
        }
    }

    /// How the file stores a column, and what it means by it.
    fn stored(&self, column: usize) -> Option<(&TypePtr, &Field)> {
        let Origin::Field(field) = self.origin(column) else { return None };
        let stored = &self.metadata.parquet_schema().root_schema().get_fields()[field];
        Some((stored, self.schema.field(field)))
    }

    fn data_type(&self, column: usize) -> DataType {
        let is_integer =
            |text: &str| text.parse().is_ok_and(|number: i64| number.to_string() == text);
        match self.origin(column) {
            Origin::Field(field) => self.schema.field(field).data_type().clone(),
            Origin::Key(Key { value: Some(text), .. }) if is_integer(text) => DataType::Int64,
            Origin::Key(Key { value: Some(_), .. }) => DataType::Utf8,
            Origin::Key(_) | Origin::Absent => DataType::Null,
        }
    }
}

/// A type that holds the values of both.
fn common_type(a: DataType, b: DataType) -> DataType {
    use DataType::{Dictionary, Float64, Int32, Int64, LargeUtf8, Null, Timestamp, UInt64};
    let fits_int64 = |of: &DataType| of.is_integer() && *of != UInt64;
    match (&a, &b) {
        // Together, the files may have more categories than either.
        (Dictionary(_, x), Dictionary(_, y)) if x == y => Dictionary(Box::new(Int32), x.clone()),
        (_, Null) => a,
        (Null, _) => b,
        _ => match (plain(&a), plain(&b)) {
            (x, y) if x == y => x.clone(),
            (x, y) if fits_int64(x) && fits_int64(y) => Int64,
            (x, y) if x.is_numeric() && y.is_numeric() => Float64,
            (Timestamp(x, zone), Timestamp(y, other)) if zone.is_some() == other.is_some() => {
                Timestamp(*x.max(y), zone.clone())
            }
            _ => LargeUtf8,
        },
    }
}

impl Column {
    fn new(name: &str, index: usize, files: &[InputFile]) -> ParquetResult<Self> {
        let of = files.iter().map(|file| file.data_type(index)).fold(DataType::Null, common_type);
        if let Some((stored, field)) = files[0].stored(index)
            && files.iter().all(|file| file.stored(index).is_some_and(|other| other.0 == stored))
        {
            let field = field.clone().with_data_type(of);
            return Ok(Self::Copied { field, stored: stored.clone() });
        }
        Encoder::new(Field::new(name, of, true)).map(Self::Encoded)
    }
}

/// A row group that is being written, column by column.
struct Group<'a, 'b> {
    job: &'a Job<'a>,
    file: &'a InputFile<'a>,
    /// Its number in the file, and its rows in the table.
    number: usize,
    rows: Range<usize>,
    writer: SerializedRowGroupWriter<'a, Out<'b>>,
}

impl Group<'_, '_> {
    fn batches(&self) -> impl Iterator<Item = Range<usize>> + use<> {
        let end = self.rows.end;
        self.rows.clone().step_by(BATCH_ROWS).map(move |start| start..end.min(start + BATCH_ROWS))
    }

    fn copy(&mut self, bytes: &File, field: usize) -> Result<(), Error> {
        let stored = self.file.metadata.metadata().row_group(self.number);
        for &leaf in &self.file.leaves[field] {
            let chunk = ColumnCloseResult {
                bytes_written: stored.column(leaf).compressed_size() as u64,
                rows_written: self.rows.len() as u64,
                metadata: stored.column(leaf).clone(),
                bloom_filter: None,
                column_index: None,
                offset_index: None,
            };
            self.writer.append_column(bytes, chunk).map_err(|error| failed(self.job, error))?;
        }
        Ok(())
    }

    fn convert(&mut self, encoder: &Encoder, field: usize) -> Result<(), Error> {
        let InputFile { part, metadata, .. } = self.file;
        let batches = Batches::new(&part.source, metadata, &[field], Some(self.number))
            .map_err(|problem| part.error(problem))?;
        let arrays = batches.map(|batch| match batch {
            Ok(batch) => Ok(batch.column(0).clone()),
            Err(problem) => Err(part.error(problem)),
        });
        encoder.write(self.job, &mut self.writer, arrays)
    }

    /// Gives every row the same value.
    fn fill(&mut self, encoder: &Encoder, value: Option<&str>) -> Result<(), Error> {
        let arrays = self.batches().map(|rows| match value {
            Some(text) => Arc::new(StringArray::from_iter_values(rows.map(|_| text))) as ArrayRef,
            None => new_null_array(encoder.field.data_type(), rows.len()),
        });
        encoder.write(self.job, &mut self.writer, arrays.map(Ok))
    }

    fn add(&mut self, encoder: &Encoder, column: &Added) -> Result<(), Error> {
        let mut pending = Pending::new(encoder.field.data_type());
        let arrays = self.batches().map(|rows| {
            rows.for_each(|row| pending.push(column.cells.value(row)));
            pending.take()
        });
        encoder.write(self.job, &mut self.writer, arrays.map(Ok))
    }
}
