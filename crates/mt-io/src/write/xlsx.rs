//! Writes one sheet. Text goes in as text, so nothing becomes a formula, a link or a date.

use std::io::{self, Write};

use rust_xlsxwriter::{Workbook, XlsxError};

use super::Job;
use super::typed::Value;
use crate::{Error, Problem};

/// What a sheet holds below its header.
const MOST_ROWS: usize = 1_048_575;
const MOST_COLUMNS: usize = 16_384;
/// A spreadsheet keeps fifteen digits.
const LONGEST_INTEGER: u64 = 999_999_999_999_999;

pub(super) fn write(job: &Job, out: &mut (dyn Write + Send)) -> Result<(), Error> {
    let names = [job.table.output_names(), job.names.clone()].concat();
    let check = |what, found: usize, limit| match found <= limit {
        true => Ok(()),
        false => Err(Problem::TooMany {
            what,
            limit,
            remedy: "write CSV, TSV or Parquet instead of xlsx",
        }
        .in_file(job.target)),
    };
    check("columns", names.len(), MOST_COLUMNS)?;
    check("rows", job.table.rows.unwrap_or(0), MOST_ROWS)?;
    let failed = |error| match error {
        XlsxError::IoError(error) => job.failed(error),
        other => job.failed(io::Error::other(other)),
    };

    let mut workbook = Workbook::new();
    let sheet = workbook.add_worksheet();
    sheet.write_row(0, 0, &names).and_then(|sheet| sheet.set_freeze_panes(1, 0)).map_err(failed)?;
    job.for_each_value(&job.types()?, |row, column, value| {
        check("rows", row + 1, MOST_ROWS)?;
        let (row, at) = (row as u32 + 1, column as u16);
        let written = match value {
            Value::Flag(truth) => sheet.write_boolean(row, at, truth),
            Value::Integer(number) if number.unsigned_abs() <= LONGEST_INTEGER => {
                sheet.write_number(row, at, number as f64)
            }
            Value::Number(number) if number.is_finite() => sheet.write_number(row, at, number),
            Value::Integer(number) => sheet.write_string(row, at, number.to_string()),
            Value::Number(number) => {
                sheet.write_string(row, at, if number < 0.0 { "-Inf" } else { "Inf" })
            }
            Value::Tiny(text) => sheet.write_string(row, at, text),
            Value::Missing(text) | Value::Text(text) => sheet.write_string(row, at, text),
        };
        written
            .map(drop)
            .map_err(|error| failed(error).on_line(u64::from(row) + 1).in_column(&names[column]))
    })?;
    // The library panics if its writer fails, so it gets one that cannot.
    out.write_all(&workbook.save_to_buffer().map_err(failed)?).map_err(|error| job.failed(error))
}
