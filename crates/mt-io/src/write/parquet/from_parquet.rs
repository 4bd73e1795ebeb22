//! Parquet from Parquet. A column that every file stores alike is copied as it is stored, without being decoded.

use std::io;
use std::ops::Range;
use std::sync::Arc;

use arrow_array::{ArrayRef, StringArray};
use arrow_cast::{CastOptions, cast_with_options};
use arrow_schema::{DataType, Field, Schema};
use parquet::arrow::ArrowWriter;
use parquet::arrow::arrow_reader::ArrowReaderMetadata;
use parquet::arrow::arrow_writer::{ArrowRowGroupWriterFactory, compute_leaves};
use parquet::column::writer::ColumnCloseResult;
use parquet::errors::Result as ParquetResult;
use parquet::file::writer::{SerializedFileWriter, SerializedRowGroupWriter};
use parquet::schema::types::{Type as Stored, TypePtr};

use super::from_text::Pending;
use super::{Out, added_fields, failed, metadata, properties};
use crate::Error;
use crate::input::Key;
use crate::parquet::{Batches, plain};
use crate::part::Part;
use crate::write::Job;

/// The rows of a column that are made and encoded at a time.
const BATCH_ROWS: usize = 1 << 16;

struct InputFile<'a> {
    part: &'a Part,
    metadata: ArrowReaderMetadata,
    /// The types that its writer meant.
    schema: Schema,
}

/// Where a file has the values of a column.
enum Origin<'a> {
    Field(usize),
    Key(&'a Key),
    Absent,
}

/// A column of the output.
struct OutputColumn {
    field: Field,
    stored: TypePtr,
    /// `None` if it is copied.
    encoders: Option<ArrowRowGroupWriterFactory>,
}

pub(super) fn write(job: &Job, out: Out) -> Result<(), Error> {
    let failed = |error| failed(job, error);
    let files = job.table.parts.iter().map(InputFile::open).collect::<Result<Vec<_>, _>>()?;
    let own = job
        .table
        .names()
        .iter()
        .enumerate()
        .map(|(index, name)| OutputColumn::of(name, index, &files));
    let columns = own.chain(added_fields(job).map(OutputColumn::encoded));
    let columns = columns.collect::<ParquetResult<Vec<_>>>().map_err(failed)?;
    let mut writer = start(out, &columns, &files[0].metadata).map_err(failed)?;

    let (own, added) = columns.split_at(job.table.names().len());
    let mut rows = 0..0;
    for file in &files {
        for (number, stored) in file.metadata.metadata().row_groups().iter().enumerate() {
            rows = rows.end..rows.end + stored.num_rows() as usize;
            if rows.is_empty() {
                continue;
            }
            job.table.check_row(rows.end - 1, file.part)?;
            let mut group =
                Group { job, rows: rows.clone(), writer: writer.next_row_group().map_err(failed)? };
            for (index, column) in own.iter().enumerate() {
                group.put_own(column, file, number, file.origin(index))?;
            }
            for (column, added) in added.iter().zip(job.added) {
                let mut pending = Pending::new(column.field.data_type());
                let arrays = group.batches().map(|rows| {
                    rows.for_each(|row| pending.push(added.cells.value(row)));
                    Ok(pending.take())
                });
                group.encode(column, arrays)?;
            }
            group.writer.close().map_err(failed)?;
        }
    }
    writer.close().map(drop).map_err(failed)
}

fn start<'a>(
    out: Out<'a>,
    columns: &[OutputColumn],
    first: &ArrowReaderMetadata,
) -> ParquetResult<SerializedFileWriter<Out<'a>>> {
    let stored = columns.iter().map(|column| column.stored.clone()).collect();
    let stored = Stored::group_type_builder("schema").with_fields(stored).build()?;
    let fields = columns.iter().map(|column| column.field.clone()).collect();
    let properties = properties().set_key_value_metadata(Some(metadata::carried(first, fields)));
    SerializedFileWriter::new(out, Arc::new(stored), Arc::new(properties.build()))
}

impl<'a> InputFile<'a> {
    fn open(part: &'a Part) -> Result<Self, Error> {
        let metadata =
            crate::parquet::metadata(&part.source).map_err(|problem| part.error(problem))?;
        Ok(Self { part, schema: metadata::declared_schema(&metadata), metadata })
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

impl OutputColumn {
    fn of(name: &str, index: usize, files: &[InputFile]) -> ParquetResult<Self> {
        let of = files.iter().map(|file| file.data_type(index)).fold(DataType::Null, common_type);
        if let Some((stored, field)) = files[0].stored(index)
            && files.iter().all(|file| file.stored(index).is_some_and(|other| other.0 == stored))
        {
            let field = field.clone().with_data_type(of);
            return Ok(Self { field, stored: stored.clone(), encoders: None });
        }
        Self::encoded(Field::new(name, of, true))
    }

    fn encoded(field: Field) -> ParquetResult<Self> {
        // The library makes encoders for a whole file, so it is asked about a file with just this column.
        let schema = Arc::new(Schema::new(vec![field.clone()]));
        let alone = ArrowWriter::try_new(io::sink(), schema, Some(properties().build()))?;
        let (alone, encoders) = alone.into_serialized_writer()?;
        let stored = alone.schema_descr().root_schema().get_fields()[0].clone();
        Ok(Self { field, stored, encoders: Some(encoders) })
    }
}

/// A row group that is being written, column by column.
struct Group<'a, 'b> {
    job: &'a Job<'a>,
    rows: Range<usize>,
    writer: SerializedRowGroupWriter<'a, Out<'b>>,
}

impl Group<'_, '_> {
    fn batches(&self) -> impl Iterator<Item = Range<usize>> + use<> {
        let end = self.rows.end;
        self.rows.clone().step_by(BATCH_ROWS).map(move |start| start..end.min(start + BATCH_ROWS))
    }

    /// Writes one of the table's own columns from row group `number` of a file.
    fn put_own(
        &mut self,
        column: &OutputColumn,
        file: &InputFile,
        number: usize,
        origin: Origin,
    ) -> Result<(), Error> {
        let unreadable = |problem| file.part.error(problem);
        let constant = match origin {
            Origin::Field(field) if column.encoders.is_none() => {
                return self.copy(file, number, field);
            }
            Origin::Field(field) => {
                let bytes = file.part.source.file().map_err(unreadable)?;
                let batches = Batches::new(bytes, &file.metadata, [field], Some(number))
                    .map_err(unreadable)?;
                let arrays = batches.map(|batch| Ok(batch.map_err(unreadable)?.column(0).clone()));
                return self.encode(column, arrays);
            }
            Origin::Key(key) => key.value.as_deref(),
            Origin::Absent => None,
        };
        let arrays = self.batches().map(|rows| match constant {
            Some(text) => {
                Ok(Arc::new(StringArray::from_iter_values(rows.map(|_| text))) as ArrayRef)
            }
            None => Ok(arrow_array::new_null_array(column.field.data_type(), rows.len())),
        });
        self.encode(column, arrays)
    }

    fn copy(&mut self, file: &InputFile, number: usize, field: usize) -> Result<(), Error> {
        let bytes = file.part.source.file().map_err(|problem| file.part.error(problem))?;
        let (schema, group) =
            (file.metadata.parquet_schema(), file.metadata.metadata().row_group(number));
        // A nested column is stored as several leaves.
        for leaf in
            (0..schema.num_columns()).filter(|&leaf| schema.get_column_root_idx(leaf) == field)
        {
            let chunk = ColumnCloseResult {
                bytes_written: group.column(leaf).compressed_size() as u64,
                rows_written: self.rows.len() as u64,
                metadata: group.column(leaf).clone(),
                bloom_filter: None,
                column_index: None,
                offset_index: None,
            };
            self.writer.append_column(&bytes, chunk).map_err(|error| failed(self.job, error))?;
        }
        Ok(())
    }

    fn encode(
        &mut self,
        column: &OutputColumn,
        arrays: impl Iterator<Item = Result<ArrayRef, Error>>,
    ) -> Result<(), Error> {
        let failed = |error| failed(self.job, error).in_column(column.field.name());
        let factory =
            column.encoders.as_ref().expect("only a column that every file stores is copied");
        let mut encoders = factory.create_column_writers(0).map_err(failed)?;
        // A value that does not convert is an error, not a missing value.
        let strict = CastOptions { safe: false, ..CastOptions::default() };
        for array in arrays {
            let array = cast_with_options(&array?, column.field.data_type(), &strict);
            let leaves =
                array.map_err(Into::into).and_then(|array| compute_leaves(&column.field, &array));
            for (encoder, leaf) in encoders.iter_mut().zip(leaves.map_err(failed)?) {
                encoder.write(&leaf).map_err(failed)?;
            }
        }
        encoders
            .into_iter()
            .try_for_each(|encoder| encoder.close()?.append_to_row_group(&mut self.writer))
            .map_err(failed)
    }
}
