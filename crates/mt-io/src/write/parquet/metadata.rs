//! What a file says beyond Parquet's own types: categories, time zones, durations and pandas' index.

use std::collections::HashMap;

use arrow_cast::base64::{BASE64_STANDARD, Engine};
use arrow_schema::{Field, Schema};
use parquet::arrow::arrow_reader::ArrowReaderMetadata;
use parquet::arrow::{ARROW_SCHEMA_META_KEY, encode_arrow_schema};
use parquet::file::metadata::KeyValue;
use serde_json::Value;

/// Entries that list the columns for one reader, which would then overlook the added ones.
const COLUMN_LISTS: [&str; 4] = [
    ARROW_SCHEMA_META_KEY,
    "org.apache.spark.sql.parquet.row.metadata",
    "parquet.avro.schema",
    "avro.schema",
];

fn entries(file: &ArrowReaderMetadata) -> impl Iterator<Item = &KeyValue> {
    file.metadata().file_metadata().key_value_metadata().into_iter().flatten()
}

/// The Arrow schema that the file was written from. The one it is read with can lack a time zone or a category.
pub(super) fn declared_schema(file: &ArrowReaderMetadata) -> Schema {
    let declared = || {
        let entry = entries(file).find(|entry| entry.key == ARROW_SCHEMA_META_KEY)?;
        let bytes = BASE64_STANDARD.decode(entry.value.as_ref()?).ok()?;
        arrow_ipc::convert::try_schema_from_ipc_buffer(&bytes).ok()
    };
    declared()
        .filter(|schema| schema.fields().len() == file.schema().fields().len())
        .unwrap_or_else(|| Schema::clone(file.schema()))
}

/// The metadata of `file`, for a table with these columns.
pub(super) fn carried(file: &ArrowReaderMetadata, fields: Vec<Field>) -> Vec<KeyValue> {
    let mut kept: Vec<KeyValue> =
        entries(file).filter(|entry| !COLUMN_LISTS.contains(&&*entry.key)).cloned().collect();
    for entry in kept.iter_mut().filter(|entry| entry.key == "pandas") {
        if let Some(mended) = entry.value.as_deref().and_then(with_names_as_text) {
            entry.value = Some(mended);
        }
    }
    let pairs = kept.iter().filter_map(|entry| Some((entry.key.clone(), entry.value.clone()?)));
    let schema = Schema::new_with_metadata(fields, pairs.collect::<HashMap<_, _>>());
    kept.push(KeyValue::new(ARROW_SCHEMA_META_KEY.into(), encode_arrow_schema(&schema)));
    kept
}

/// pandas notes if the names of the columns were numbers, dates or tuples, and fails on an added name that is none.
/// Returns its entry without that note, if it has one.
fn with_names_as_text(entry: &str) -> Option<String> {
    let mut entry: Value = serde_json::from_str(entry).ok()?;
    let levels = entry.get_mut("column_indexes")?.as_array_mut()?;
    if let [level] = &levels[..]
        && matches!(level["numpy_type"].as_str(), Some("object" | "str" | "string"))
        && matches!(level["pandas_type"].as_str(), Some("unicode" | "object" | "string"))
    {
        return None;
    }
    levels.clear();
    Some(entry.to_string())
}
