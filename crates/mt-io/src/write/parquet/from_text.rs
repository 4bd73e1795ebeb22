//! Parquet from text or a workbook, with the types that the cells suggest.

use std::sync::Arc;

use arrow_array::builder::{
    ArrayBuilder, BooleanBuilder, Float64Builder, Int64Builder, StringBuilder,
};
use arrow_array::{ArrayRef, RecordBatch};
use arrow_schema::{DataType, Field, Schema};
use parquet::arrow::ArrowWriter;

use super::{Out, added_fields, distinct_names, failed, properties};
use crate::Error;
use crate::limits::MAX_LINE;
use crate::write::Job;
use crate::write::typed::{Type, Value};

/// The cells in a row group, which is held in memory.
const GROUP_CELLS: usize = 4 << 20;
/// The rows that are encoded at a time. So few cannot overflow a column of text, which holds 2 GiB.
const BATCH_ROWS: usize = i32::MAX as usize / MAX_LINE;

pub(super) fn write(job: &Job, out: Out) -> Result<(), Error> {
    // A column with p-values such as 1e-400 stays text, as a double would make them 0.
    let mut types = job.types()?;
    types.iter_mut().filter(|found| **found == Type::Tiny).for_each(|found| *found = Type::Text);
    let names = distinct_names(job.table.output_names());
    let own = names.iter().zip(&types).map(|(name, found)| {
        let of = match found {
            Type::Flag => DataType::Boolean,
            Type::Integer => DataType::Int64,
            Type::Number => DataType::Float64,
            _ => DataType::Utf8,
        };
        Field::new(name, of, true)
    });
    let schema = Arc::new(Schema::new(Vec::from_iter(own.chain(added_fields(job)))));
    let mut columns: Vec<_> =
        schema.fields().iter().map(|field| Pending::new(field.data_type())).collect();

    let group_rows = GROUP_CELLS.div_ceil(columns.len());
    let properties = properties().set_max_row_group_row_count(Some(group_rows)).build();
    let mut writer = ArrowWriter::try_new(out, schema.clone(), Some(properties))
        .map_err(|error| failed(job, error))?;
    let mut flush = |columns: &mut [Pending]| {
        let arrays = columns.iter_mut().map(Pending::take).collect();
        let batch =
            RecordBatch::try_new(schema.clone(), arrays).map_err(|error| failed(job, error))?;
        writer.write(&batch).map_err(|error| failed(job, error))
    };
    job.for_each_value(&types, |row, column, value| {
        if column == 0 && row % BATCH_ROWS == 0 {
            flush(&mut columns)?;
        }
        columns[column].push(value);
        Ok(())
    })?;
    flush(&mut columns)?;
    writer.close().map(drop).map_err(|error| failed(job, error))
}

/// The values of a column that wait to be encoded.
pub(super) enum Pending {
    Flags(BooleanBuilder),
    Integers(Int64Builder),
    Numbers(Float64Builder),
    Texts(StringBuilder),
}

impl Pending {
    pub fn new(of: &DataType) -> Self {
        match of {
            DataType::Boolean => Self::Flags(BooleanBuilder::new()),
            DataType::Int64 => Self::Integers(Int64Builder::new()),
            DataType::Float64 => Self::Numbers(Float64Builder::new()),
            _ => Self::Texts(StringBuilder::new()),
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
