//! Reads a sheet of a workbook as tab-separated text, one line a row.

use std::fs::File;
use std::io::{BufReader, Cursor};

use calamine::{DataRef, Reader, SheetType, SheetVisible, Xlsx};

use crate::part::{Opening, Part};
use crate::source::Source;
use crate::text::{Separator, push_field};
use crate::{Error, Problem, cell, limits, names};

type Workbook = Xlsx<BufReader<File>>;

pub(crate) fn open(file: &str, source: &Source, opening: Opening) -> Result<Part, Error> {
    let fail = |problem: Problem| problem.in_file(file);
    let limit = limits::expanded(source.size);
    let mut workbook = workbook(source, limit).map_err(fail)?;
    let sheets =
        workbook.sheets_metadata().iter().filter(|found| found.typ == SheetType::WorkSheet);
    let wanted = sheets.filter(|found| {
        opening.sheet.map_or(found.visible == SheetVisible::Visible, |name| found.name == name)
    });
    let wanted: Vec<String> = wanted.map(|found| found.name.clone()).collect();
    let several = workbook.sheet_names().len() > 1;

    let mut tables = Vec::new();
    for sheet in &wanted {
        let name = if several { format!("{file}, sheet '{sheet}'") } else { file.into() };
        let text =
            text(&mut workbook, sheet, limit).and_then(|text| Source::copy_of(Cursor::new(text)));
        match Part::of_text(name, text.map_err(fail)?, opening) {
            Err(Error { problem: Problem::Empty, .. }) if wanted.len() > 1 => {}
            table => tables.push(table?),
        }
    }
    if tables.len() > 1 {
        tables.retain(|table| table.layout.names.iter().any(|name| names::is_p_value(name)));
    }
    tables
        .pop()
        .filter(|_| tables.is_empty())
        .ok_or_else(|| fail(Problem::Sheet(workbook.sheet_names())))
}

fn workbook(source: &Source, limit: u64) -> Result<Workbook, Problem> {
    let archive = zip::ZipArchive::new(source.file()?).map_err(Problem::damaged)?;
    if archive.index_for_name("xl/workbook.xml").is_none() {
        return Err(Problem::Unsupported("a zip archive that is not an xlsx workbook"));
    } else if archive.decompressed_size() > Some(limit.into()) {
        return Err(Problem::Expansion(limit));
    }
    Xlsx::new(BufReader::new(source.file()?)).map_err(Problem::damaged)
}

fn text(workbook: &mut Workbook, sheet: &str, limit: u64) -> Result<Vec<u8>, Problem> {
    let mut cells = workbook.worksheet_cells_reader(sheet).map_err(Problem::damaged)?;
    // Each row's text, with the column that it has reached.
    let mut rows: Vec<(Vec<u8>, usize)> = Vec::new();
    let (mut last_column, mut held) = (0, 0);
    while let Some(cell) = cells.next_cell().map_err(Problem::damaged)? {
        if *cell.get_value() == DataRef::Empty {
            continue;
        }
        let (row, column) = (cell.get_position().0 as usize, cell.get_position().1 as usize);
        last_column = last_column.max(column);
        if held
            + (rows.len().max(row) as u64 + 1)
                * (last_column + size_of::<(Vec<u8>, usize)>()) as u64
            > limit
        {
            return Err(Problem::Expansion(limit));
        }
        rows.resize_with(rows.len().max(row + 1), Default::default);
        let (line, reached) = &mut rows[row];
        if column <= *reached && !line.is_empty() {
            return Err(Problem::damaged("its cells are out of order"));
        }
        line.resize(line.len() + column - std::mem::replace(reached, column), b'\t');
        let before = line.len();
        push_cell(line, cell.get_value());
        held += (line.len() - before) as u64;
    }
    let mut text = Vec::new();
    for (line, reached) in rows {
        text.extend(line);
        text.resize(text.len() + last_column - reached, b'\t');
        text.push(b'\n');
    }
    Ok(text)
}

fn push_cell(line: &mut Vec<u8>, value: &DataRef) {
    let text = match value {
        DataRef::Float(number) if number.fract() == 0.0 && number.abs() < 1e15 => {
            number.to_string()
        }
        DataRef::Float(number) => return cell::push_number(line, *number),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
            return push_text(line, text);
        }
        DataRef::SharedString(text) => return push_text(line, text),
        DataRef::Int(number) => number.to_string(),
        DataRef::Bool(truth) => cell::truth(*truth).into(),
        DataRef::Error(error) => error.to_string(),
        DataRef::DateTime(time) => match time.to_ymd_hms_milli() {
            (year, month, day, 0, 0, 0, 0) => format!("{year}-{month:02}-{day:02}"),
            (year, month, day, hour, minute, second, _) => {
                format!("{year}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}")
            }
        },
        DataRef::Empty => String::new(),
    };
    line.extend(text.as_bytes());
}

/// Quotes mark the text that looks like a number, so that it is written as text again.
fn push_text(line: &mut Vec<u8>, text: &str) {
    push_field(line, text.as_bytes(), Separator::Byte(b'\t'), cell::is_number(text.as_bytes()));
}
