//! Writes Parquet.

mod encoder;
mod from_parquet;
mod from_text;
mod metadata;

use std::collections::HashSet;
use std::io::{self, Write};
use std::sync::Arc;

use arrow_schema::{DataType, Field};
use parquet::basic::Compression;
use parquet::errors::{ParquetError, Result as ParquetResult};
use parquet::file::metadata::KeyValue;
use parquet::file::properties::{WriterProperties, WriterPropertiesBuilder};
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::types::{Type as Stored, TypePtr};

use super::{Cells, Job};
use crate::Error;
use crate::source::Container;

type Out<'a> = &'a mut (dyn Write + Send);

pub(super) fn write(job: &Job, out: Out) -> Result<(), Error> {
    if job.table.parts.iter().all(|part| part.source.container == Container::Parquet) {
        from_parquet::write(job, out)
    } else {
        from_text::write(job, out)
    }
}

fn properties() -> WriterPropertiesBuilder {
    WriterProperties::builder().set_compression(Compression::SNAPPY)
}

fn start(
    out: Out,
    columns: Vec<TypePtr>,
    metadata: Option<Vec<KeyValue>>,
) -> ParquetResult<SerializedFileWriter<Out>> {
    let schema = Stored::group_type_builder("schema").with_fields(columns).build()?;
    let properties = properties().set_key_value_metadata(metadata).build();
    SerializedFileWriter::new(out, Arc::new(schema), Arc::new(properties))
}

fn failed(job: &Job, error: ParquetError) -> Error {
    job.failed(match error {
        ParquetError::External(cause) => {
            cause.downcast().map_or_else(io::Error::other, |cause| *cause)
        }
        other => io::Error::other(other),
    })
}

fn added_fields(job: &Job) -> impl Iterator<Item = Field> {
    job.added.iter().zip(&job.names).map(|(column, name)| match column.cells {
        Cells::Flags(_) => Field::new(name, DataType::Boolean, true),
        _ => Field::new(name, DataType::Float64, true),
    })
}

/// Readers need every column to have a name of its own.
fn distinct_names(names: Vec<String>) -> Vec<String> {
    let mut taken = HashSet::new();
    let distinct = |(name, number): (String, usize)| {
        if name.is_empty() || !taken.insert(name.clone()) {
            format!("{name}_{number}")
        } else {
            name
        }
    };
    names.into_iter().zip(1..).map(distinct).collect()
}
