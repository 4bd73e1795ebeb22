//! Workbooks and Parquet files, made and read back with their own libraries.

use std::fs::{self, File};
use std::io::{Cursor, Read, Write};

use calamine::{Data, Reader, Xlsx};
use mt_io::{Problem, Table};
use parquet::file::reader::SerializedFileReader;
use parquet::record::Field;
use rust_xlsxwriter::{Formula, Workbook};

use crate::support::{Folder, p_values, read, save_with_copy};

const TABLE: &str =
    "id,code,n,kept,p\n=1+1,007,3,TRUE,0.25\nSEPT2,12,NA,FALSE,1e-400\n2310009E13,13,5,TRUE,NA\n";

fn workbook(sheets: &[(&str, &str)]) -> Vec<u8> {
    let mut workbook = Workbook::new();
    for &(name, column) in sheets {
        let sheet = workbook.add_worksheet().set_name(name).unwrap();
        sheet
            .write(0, 0, "Supplementary Table 2")
            .unwrap()
            .write_row(2, 1, ["gene", column, "note"])
            .unwrap();
        sheet.write_column(3, 1, ["0012", "two\tparts", "c"]).unwrap();
        sheet.write(3, 2, 0.01).unwrap().write(5, 2, "0.5").unwrap();
    }
    workbook.save_to_buffer().unwrap()
}

fn parquet_rows(folder: &Folder, name: &str) -> Vec<Vec<Field>> {
    let reader = SerializedFileReader::new(File::open(folder.path(name)).unwrap()).unwrap();
    reader
        .into_iter()
        .map(|row| row.unwrap().into_columns().into_iter().map(|cell| cell.1).collect())
        .collect()
}

#[test]
fn the_sheet_with_p_values_is_read_below_its_title() {
    let book = workbook(&[("counts", "reads"), ("tests", "P value")]);
    assert_eq!(p_values(&read(&book).unwrap()), [Some(0.01), None, Some(0.5)]);
    let folder = Folder::new();
    let mut table = folder.table(book);
    assert_eq!(table.text("gene").unwrap(), ["0012", "two\tparts", "c"]);
    assert!(
        table
            .locate(0, 2)
            .unwrap()
            .to_string()
            .ends_with("sheet 'tests', line 4, column 'P value'")
    );
}

#[test]
fn one_of_two_likely_sheets_must_be_named() {
    let book = workbook(&[("liver", "p"), ("brain", "pval")]);
    assert!(
        matches!(read(&book).unwrap_err().problem, Problem::Sheet(names) if names == ["liver", "brain"])
    );
    let folder = Folder::new();
    assert_eq!(
        Table::open_all(&[folder.file("b.xlsx", book)], Some("brain")).unwrap().names()[2],
        "pval"
    );
}

/// A workbook whose p-values are halves of its column `x`, as formulas with these results.
fn with_formulas(results: [&str; 2]) -> Vec<u8> {
    let mut workbook = Workbook::new();
    let sheet = workbook.add_worksheet();
    sheet.write_row(0, 0, ["x", "p"]).unwrap().write_column(1, 0, [0.5, 0.25]).unwrap();
    for (row, result) in (1..).zip(results) {
        sheet.write(row, 1, Formula::new(format!("A{}/2", row + 1)).set_result(result)).unwrap();
    }
    workbook.save_to_buffer().unwrap()
}

/// The workbook with some of its XML left out.
fn without(book: &[u8], xml: &str) -> Vec<u8> {
    let mut archive = zip::ZipArchive::new(Cursor::new(book)).unwrap();
    let mut edited = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for index in 0..archive.len() {
        let (mut entry, mut text) = (archive.by_index(index).unwrap(), String::new());
        entry.read_to_string(&mut text).unwrap();
        edited.start_file(entry.name().unwrap(), zip::write::SimpleFileOptions::default()).unwrap();
        edited.write_all(text.replace(xml, "").as_bytes()).unwrap();
    }
    edited.finish().unwrap().into_inner()
}

const CALCULATE_ON_OPENING: &str = r#"fullCalcOnLoad="1""#;

#[test]
fn formulas_that_were_never_calculated_are_refused() {
    let saved = |book: Vec<u8>| without(&book, CALCULATE_ON_OPENING);
    for (book, line) in [
        (with_formulas(["0", "0"]), 2),
        (with_formulas(["0.25", "0"]), 3),
        (saved(with_formulas(["0", "0"])), 2),
        (saved(without(&with_formulas(["0.25", "0"]), "<v>0</v>")), 3),
    ] {
        let error = read(book).unwrap_err();
        assert!(matches!(error.problem, Problem::Uncalculated), "{error}");
        assert_eq!((error.place.line, error.place.column.as_deref()), (Some(line), Some("p")));
    }
}

#[test]
fn calculated_formulas_are_read() {
    assert_eq!(
        p_values(&read(with_formulas(["0.25", "0.125"])).unwrap()),
        [Some(0.25), Some(0.125)]
    );
    let folder = Folder::new();
    let mut table = folder.table(without(&with_formulas(["0.25", "0"]), CALCULATE_ON_OPENING));
    assert_eq!(table.numbers("p").unwrap(), [0.25, 0.0]);
}

#[test]
fn an_uncalculated_column_that_is_not_used_keeps_its_formulas() {
    let folder = Folder::new();
    let mut table = folder.table(with_formulas(["0", "0"]));
    assert_eq!(table.numbers("x").unwrap(), [0.5, 0.25]);
    table.save(folder.path("o.csv"), &[]).unwrap();
    assert_eq!(fs::read_to_string(folder.path("o.csv")).unwrap(), "x,p\n0.5,=A2/2\n0.25,=A3/2\n");
}

#[test]
fn text_stays_text_in_a_workbook() {
    let folder = Folder::new();
    save_with_copy(&mut folder.table(TABLE), &folder.path("o.xlsx")).unwrap();
    let mut book: Xlsx<_> = calamine::open_workbook(folder.path("o.xlsx")).unwrap();
    let sheet = book.worksheet_range("Sheet1").unwrap();
    let text = |text: &str| Data::String(text.into());
    let expected = [
        [
            text("=1+1"),
            text("007"),
            Data::Float(3.0),
            Data::Bool(true),
            Data::Float(0.25),
            Data::Float(0.25),
        ],
        [text("SEPT2"), text("12"), text("NA"), Data::Bool(false), text("1e-400"), text("1e-400")],
        [
            text("2310009E13"),
            text("13"),
            Data::Float(5.0),
            Data::Bool(true),
            text("NA"),
            text("NA"),
        ],
    ];
    assert_eq!(Vec::from_iter(sheet.rows().skip(1)), expected);
    assert!(book.worksheet_formula("Sheet1").unwrap().is_empty());
}

#[test]
fn parquet_gets_types_and_keeps_them_on_a_second_run() {
    let folder = Folder::new();
    save_with_copy(&mut folder.table(TABLE), &folder.path("a.parquet")).unwrap();
    let mut table = Table::open(folder.path("a.parquet")).unwrap();
    save_with_copy(&mut table, &folder.path("b.parquet")).unwrap();
    let rows = parquet_rows(&folder, "b.parquet");
    let (text, quarter) = (|text: &str| Field::Str(text.into()), || Field::Double(0.25));
    assert_eq!(
        rows[0],
        [
            text("=1+1"),
            text("007"),
            Field::Long(3),
            Field::Bool(true),
            text("0.25"),
            quarter(),
            quarter()
        ]
    );
    assert_eq!(rows[1][2..5], [Field::Null, Field::Bool(false), text("1e-400")]);
    assert_eq!(rows[2][4..], [Field::Null, Field::Null, Field::Null]);

    table.save(folder.path("c.csv"), &[]).unwrap();
    let back = fs::read_to_string(folder.path("c.csv")).unwrap();
    assert_eq!(
        Vec::from_iter(back.lines().map(|line| line.rsplit_once(',').unwrap().0)),
        Vec::from_iter(TABLE.lines())
    );
}

#[test]
fn a_cut_workbook_or_parquet_file_is_refused() {
    let folder = Folder::new();
    for name in ["o.xlsx", "o.parquet"] {
        save_with_copy(&mut folder.table(TABLE), &folder.path(name)).unwrap();
        let whole = fs::read(folder.path(name)).unwrap();
        assert!(
            matches!(read(&whole[..whole.len() / 2]).unwrap_err().problem, Problem::Damaged(_)),
            "{name}"
        );
    }
}

#[test]
fn text_of_an_unknown_encoding_is_not_mangled() {
    let folder = Folder::new();
    let error =
        save_with_copy(&mut folder.table(b"id,p\n\xb5,0.5\n"), &folder.path("o.xlsx")).unwrap_err();
    assert!(matches!(error.problem, Problem::NotUtf8(_)) && error.place.line == Some(2));
    assert_eq!(folder.entries(), 1);
}
