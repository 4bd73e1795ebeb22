//! Parquet from text or a workbook, with the types that the cells suggest.

use arrow_schema::{DataType, Field};

use super::encoder::{Encoder, Pending};
use super::{Out, added_fields, distinct_names, failed, start};
use crate::Error;
use crate::write::Job;
use crate::write::typed::Type;

/// The cells in a row group, which is held in memory.
const GROUP_CELLS: usize = 4 << 20;

pub(super) fn write(job: &Job, out: Out) -> Result<(), Error> {
    let failed = |error| failed(job, error);
    // A column with p-values such as 1e-400 stays text, as a double would make them 0.
    let mut types = job.types()?;
    types.iter_mut().filter(|found| **found == Type::Tiny).for_each(|found| *found = Type::Text);
    let names = distinct_names(job.table.output_names());
    let own = names.iter().zip(&types).map(|(name, found)| {
        let of = match found {
            Type::Flag => DataType::Boolean,
            Type::Integer => DataType::Int64,
            Type::Number => DataType::Float64,
            _ => DataType::LargeUtf8,
        };
        Field::new(name, of, true)
    });
    let encoders = own.chain(added_fields(job)).map(Encoder::new);
    let encoders = encoders.collect::<Result<Vec<_>, _>>().map_err(failed)?;
    let stored = encoders.iter().map(|encoder| encoder.stored.clone()).collect();
    let mut writer = start(out, stored, None).map_err(failed)?;

    let mut columns: Vec<_> =
        encoders.iter().map(|encoder| Pending::new(encoder.field.data_type())).collect();
    let group_rows = GROUP_CELLS.div_ceil(columns.len());
    let mut flush = |columns: &mut [Pending]| {
        let mut group = writer.next_row_group().map_err(failed)?;
        for (encoder, column) in encoders.iter().zip(columns) {
            encoder.write(job, &mut group, [Ok(column.take())])?;
        }
        group.close().map(drop).map_err(failed)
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
