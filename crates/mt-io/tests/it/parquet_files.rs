//! Parquet files and folders, made and read back with Arrow.

use std::collections::HashMap;
use std::fs::{self, File};
use std::path::Path;
use std::sync::Arc;

use arrow_array::types::{Int8Type, Int32Type};
use arrow_array::{
    ArrayRef, BooleanArray, Date32Array, DictionaryArray, DurationNanosecondArray, Float64Array,
    Int32Array, Int64Array, ListArray, NullArray, RecordBatch, StringArray, Time64NanosecondArray,
    TimestampNanosecondArray,
};
use mt_io::{Problem, Table};
use parquet::arrow::ArrowWriter;
use parquet::arrow::arrow_reader::ParquetRecordBatchReaderBuilder;
use parquet::data_type::Int96Type;
use parquet::file::writer::SerializedFileWriter;

use crate::support::{Folder, save_with_copy};

fn array(values: impl arrow_array::Array + 'static) -> ArrayRef {
    Arc::new(values)
}

fn numbers(values: &[f64]) -> ArrayRef {
    array(Float64Array::from(values.to_vec()))
}

fn store(path: &Path, columns: &[(&str, ArrayRef)], metadata: &[(&str, &str)]) {
    let columns = columns.iter().map(|(name, values)| (name, values.clone(), true));
    let batch = RecordBatch::try_from_iter_with_nullable(columns).unwrap();
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    let mut writer =
        ArrowWriter::try_new(File::create(path).unwrap(), batch.schema(), None).unwrap();
    for &(key, value) in metadata {
        writer.append_key_value_metadata(parquet::file::metadata::KeyValue::new(
            key.into(),
            value.to_owned(),
        ));
    }
    writer.write(&batch).unwrap();
    writer.close().unwrap();
}

/// The rows and the metadata that a table has once it is saved as Parquet.
fn saved(folder: &Folder, input: &str) -> (RecordBatch, HashMap<String, String>) {
    save_with_copy(&mut Table::open(folder.path(input)).unwrap(), &folder.path("o.parquet"))
        .unwrap();
    let reader =
        ParquetRecordBatchReaderBuilder::try_new(File::open(folder.path("o.parquet")).unwrap())
            .unwrap();
    let metadata = reader
        .schema()
        .metadata()
        .iter()
        .map(|(key, value)| (key.clone(), value.clone()))
        .collect();
    (reader.build().unwrap().next().unwrap().unwrap(), metadata)
}

/// 2021-01-01 00:00:00 UTC, which is 18,628 days after the epoch.
const NEW_YEAR: i64 = 18_628 * 86_400;
const NANO: i64 = 1_000_000_000;

fn typed_columns() -> Vec<(&'static str, ArrayRef)> {
    let instants = TimestampNanosecondArray::from(vec![Some(NEW_YEAR * NANO + 5), None]);
    vec![
        ("p", numbers(&[0.25, 0.5])),
        ("tissue", array(DictionaryArray::<Int8Type>::from_iter([Some("liver"), None]))),
        ("n", array(Int32Array::from(vec![None, Some(7)]))),
        ("kept", array(BooleanArray::from(vec![true, false]))),
        ("naive", array(instants.clone())),
        ("zoned", array(instants.with_timezone("Asia/Tokyo"))),
        ("day", array(Date32Array::from(vec![18_628, 0]))),
        ("clock", array(Time64NanosecondArray::from(vec![3_661 * NANO, 0]))),
        ("wait", array(DurationNanosecondArray::from(vec![90 * NANO, NANO / 2]))),
        (
            "list",
            array(ListArray::from_iter_primitive::<Int32Type, _, _>([
                Some([Some(1), Some(2)]),
                None,
            ])),
        ),
    ]
}

#[test]
fn types_and_metadata_are_kept() {
    let (folder, columns) = (Folder::new(), typed_columns());
    let pandas = r#"{"index_columns": ["tissue"], "column_indexes": [{"pandas_type": "unicode", "numpy_type": "object"}]}"#;
    let spark = "org.apache.spark.sql.parquet.row.metadata";
    store(&folder.path("in"), &columns, &[("pandas", pandas), ("study", "pilot"), (spark, "{}")]);
    let (rows, metadata) = saved(&folder, "in");
    for (name, values) in &columns {
        assert_eq!(&rows[*name], values, "{name}");
    }
    assert_eq!(&rows["q"], &columns[0].1);
    assert_eq!((&*metadata["pandas"], &*metadata["study"]), (pandas, "pilot"));
    assert!(!metadata.contains_key(spark));
}

#[test]
fn pandas_is_not_told_that_the_added_names_are_numbers() {
    let folder = Folder::new();
    let pandas = r#"{"column_indexes":[{"pandas_type":"int64","numpy_type":"int64"}]}"#;
    store(&folder.path("in"), &[("0", numbers(&[0.5]))], &[("pandas", pandas)]);
    assert_eq!(saved(&folder, "in").1["pandas"], r#"{"column_indexes":[]}"#);
}

#[test]
fn times_are_written_as_times_and_read_as_seconds() {
    let folder = Folder::new();
    store(&folder.path("in"), &typed_columns(), &[]);
    let mut table = Table::open(folder.path("in")).unwrap();
    table.save(folder.path("o.csv"), &[]).unwrap();
    let expected = "\
        p,tissue,n,kept,naive,zoned,day,clock,wait,list\n\
        0.25,liver,NA,TRUE,2021-01-01T00:00:00.000000005,2021-01-01T09:00:00.000000005+09:00,2021-01-01,01:01:01,PT90S,\"[1, 2]\"\n\
        0.5,NA,7,FALSE,NA,NA,1970-01-01,00:00:00,PT0.5S,NA\n";
    assert_eq!(fs::read_to_string(folder.path("o.csv")).unwrap(), expected);
    assert_eq!(table.numbers("wait").unwrap(), [90.0, 0.5]);
    assert_eq!(table.numbers("zoned").unwrap()[0], NEW_YEAR as f64);
}

#[test]
fn a_distant_date_from_spark_does_not_wrap_around() {
    let folder = Folder::new();
    let schema =
        parquet::schema::parser::parse_message_type("message m { required int96 end; }").unwrap();
    let file = File::create(folder.path("in")).unwrap();
    let mut writer = SerializedFileWriter::new(file, Arc::new(schema), Default::default()).unwrap();
    let mut group = writer.next_row_group().unwrap();
    let mut column = group.next_column().unwrap().unwrap();
    // Midnight of Julian day 5,373,484, the last of the year 9999.
    column.typed::<Int96Type>().write_batch(&[vec![0, 0, 5_373_484].into()], None, None).unwrap();
    column.close().unwrap();
    group.close().unwrap();
    writer.close().unwrap();
    assert_eq!(
        Table::open(folder.path("in")).unwrap().text("end").unwrap(),
        ["9999-12-31T00:00:00"]
    );
}

#[test]
fn a_folder_is_one_table_with_a_column_for_each_key() {
    let folder = Folder::new();
    for (name, p) in [
        ("chr=10/set=a%2Fb/part.0.parquet", 0.3),
        ("chr=2/set=__HIVE_DEFAULT_PARTITION__/part.10.parquet", 0.2),
        ("chr=2/set=__HIVE_DEFAULT_PARTITION__/part.9.parquet", 0.1),
    ] {
        store(&folder.path(&format!("in/{name}")), &[("p", numbers(&[p]))], &[]);
    }
    folder.file("in/_SUCCESS", "");
    folder.file("in/chr=2/.part.crc", "x");
    let mut table = Table::open(folder.path("in")).unwrap();
    assert_eq!(table.numbers("chr").unwrap(), [2.0, 2.0, 10.0]);
    table.save(folder.path("o.csv"), &[]).unwrap();
    assert_eq!(
        fs::read_to_string(folder.path("o.csv")).unwrap(),
        "p,chr,set\n0.1,2,NA\n0.2,2,NA\n0.3,10,a/b\n"
    );
    let rows = saved(&folder, "in").0;
    assert_eq!(&rows["q"], &numbers(&[0.1, 0.2, 0.3]));
    assert_eq!(&rows["chr"], &array(Int64Array::from(vec![2, 2, 10])));
    assert_eq!(&rows["set"], &array(StringArray::from(vec![None, None, Some("a/b")])));
}

#[test]
fn parts_that_differ_get_the_type_that_holds_them_all() {
    let folder = Folder::new();
    let wait = |nanoseconds| array(DurationNanosecondArray::from(nanoseconds));
    let first = [
        ("p", numbers(&[0.1])),
        ("x", array(Int32Array::from(vec![3]))),
        ("wait", array(NullArray::new(1))),
    ];
    let second = [
        ("wait", wait(vec![Some(5)])),
        ("x", numbers(&[1.5])),
        ("p", numbers(&[0.2])),
        ("y", numbers(&[4.0])),
    ];
    store(&folder.path("in/a"), &first, &[]);
    store(&folder.path("in/b"), &second, &[]);
    let rows = saved(&folder, "in").0;
    let y = array(Float64Array::from(vec![None, Some(4.0)]));
    assert_eq!(
        rows.columns()[..4],
        [numbers(&[0.1, 0.2]), numbers(&[3.0, 1.5]), wait(vec![None, Some(5)]), y]
    );
}

#[test]
fn a_folder_with_anything_else_in_it_is_refused() {
    let folder = Folder::new();
    let problem = || Table::open(folder.path("in")).unwrap_err().problem;
    fs::create_dir(folder.path("in")).unwrap();
    assert!(matches!(problem(), Problem::NotParquetParts));
    store(&folder.path("in/a.parquet"), &[("p", numbers(&[0.1]))], &[]);
    folder.file("in/b.csv", "p\n0.5\n");
    assert!(matches!(problem(), Problem::NotParquetParts));
    fs::create_dir(folder.path("in/_delta_log")).unwrap();
    assert!(matches!(problem(), Problem::Unsupported(_)));
}
