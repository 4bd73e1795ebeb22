//! Encodes one column at a time, as an encoder for each column of a wide table would fill the memory.

use std::io;
use std::sync::Arc;

use arrow_array::ArrayRef;
use arrow_array::builder::{
    ArrayBuilder, BooleanBuilder, Float64Builder, Int64Builder, LargeStringBuilder,
};
use arrow_cast::{CastOptions, cast_with_options};
use arrow_schema::{DataType, Field, Schema};
use parquet::arrow::ArrowWriter;
use parquet::arrow::arrow_writer::{ArrowRowGroupWriterFactory, compute_leaves};
use parquet::errors::Result as ParquetResult;
use parquet::file::writer::SerializedRowGroupWriter;
use parquet::schema::types::TypePtr;

use super::{Out, failed, properties};
use crate::Error;
use crate::write::Job;
use crate::write::typed::Value;

pub(super) struct Encoder {
    pub field: Field,
    /// The column in Parquet's own types.
    pub stored: TypePtr,
    factory: ArrowRowGroupWriterFactory,
}

impl Encoder {
    pub fn new(field: Field) -> ParquetResult<Self> {
        // The library makes encoders for a whole file, so it is asked about a file with just this column.
        let schema = Arc::new(Schema::new(vec![field.clone()]));
        let alone = ArrowWriter::try_new(io::sink(), schema, Some(properties().build()))?;
        let (alone, factory) = alone.into_serialized_writer()?;
        let stored = alone.schema_descr().root_schema().get_fields()[0].clone();
        Ok(Self { field, stored, factory })
    }

    /// Writes the values in `arrays` as the next column of a row group.
    pub fn write(
        &self,
        job: &Job,
        group: &mut SerializedRowGroupWriter<Out>,
        arrays: impl IntoIterator<Item = Result<ArrayRef, Error>>,
    ) -> Result<(), Error> {
        let failed = |error| failed(job, error);
        let mut writers = self.factory.create_column_writers(0).map_err(failed)?;
        // A value that does not convert is an error, not a missing value.
        let strict = CastOptions { safe: false, ..CastOptions::default() };
        for array in arrays {
            let array = cast_with_options(&array?, self.field.data_type(), &strict)
                .map_err(|error| failed(error.into()).in_column(self.field.name()))?;
            let leaves = compute_leaves(&self.field, &array).map_err(failed)?;
            for (writer, leaf) in writers.iter_mut().zip(leaves) {
                writer.write(&leaf).map_err(failed)?;
            }
        }
        writers
            .into_iter()
            .try_for_each(|writer| writer.close()?.append_to_row_group(group))
            .map_err(failed)
    }
}

/// The values of a column that wait to be encoded.
pub(super) enum Pending {
    Flags(BooleanBuilder),
    Integers(Int64Builder),
    Numbers(Float64Builder),
    Texts(LargeStringBuilder),
}

impl Pending {
    pub fn new(of: &DataType) -> Self {
        match of {
            DataType::Boolean => Self::Flags(BooleanBuilder::with_capacity(0)),
            DataType::Int64 => Self::Integers(Int64Builder::with_capacity(0)),
            DataType::Float64 => Self::Numbers(Float64Builder::with_capacity(0)),
            _ => Self::Texts(LargeStringBuilder::with_capacity(0, 0)),
        }
    }

    pub fn push(&mut self, value: Value) {
        match (self, value) {
            (Self::Flags(column), Value::Flag(truth)) => column.append_value(truth),
            (Self::Flags(column), _) => column.append_null(),
            (Self::Integers(column), Value::Integer(number)) => column.append_value(number),
            (Self::Integers(column), _) => column.append_null(),
            (Self::Numbers(column), Value::Integer(number)) => column.append_value(number as f64),
            (Self::Numbers(column), Value::Number(number)) => column.append_value(number),
            (Self::Numbers(column), Value::Tiny(text)) => {
                column.append_value(text.parse().unwrap_or(0.0))
            }
            (Self::Numbers(column), _) => column.append_null(),
            (Self::Texts(column), Value::Text(text)) => column.append_value(text),
            (Self::Texts(column), _) => column.append_null(),
        }
    }

    pub fn take(&mut self) -> ArrayRef {
        match self {
            Self::Flags(column) => ArrayBuilder::finish(column),
            Self::Integers(column) => ArrayBuilder::finish(column),
            Self::Numbers(column) => ArrayBuilder::finish(column),
            Self::Texts(column) => ArrayBuilder::finish(column),
        }
    }
}
