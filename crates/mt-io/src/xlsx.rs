//! Reads a sheet of a workbook as tab-separated text, one line a row.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{BufReader, Read};

use calamine::{DataRef, Reader, SheetType, SheetVisible, Xlsx};

use crate::source::Source;
use crate::text::{Layout, Separator, push_text};
use crate::{Problem, cell, limits};

pub(crate) struct Workbook {
    xlsx: Xlsx<BufReader<File>>,
    /// The most bytes of text that a sheet may hold.
    limit: u64,
    /// Whether it asks to be calculated when it is opened. Libraries that write formulas say so, and store 0 for each.
    awaits_calculation: bool,
}

pub(crate) struct Sheet {
    pub text: Vec<u8>,
    /// The formulas of each column, from the top.
    formulas: BTreeMap<usize, Vec<Formula>>,
}

struct Formula {
    line: u64,
    stored: Stored,
}

/// The result that is stored with a formula.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Stored {
    Nothing,
    Zero,
    Other,
}

impl Workbook {
    pub fn open(source: &Source) -> Result<Self, Problem> {
        let limit = limits::expanded(source.size);
        let mut archive = zip::ZipArchive::new(source.file()?).map_err(Problem::damaged)?;
        let index = archive
            .index_for_name("xl/workbook.xml")
            .ok_or(Problem::Unsupported("a zip archive that is not an xlsx workbook"))?;
        if archive.decompressed_size() > Some(limit.into()) {
            return Err(Problem::Expansion(limit));
        }
        let mut settings = Vec::new();
        let entry = archive.by_index(index).map_err(Problem::damaged)?;
        entry.take(limit).read_to_end(&mut settings).map_err(Problem::reading)?;
        let awaits_calculation = [r#"fullCalcOnLoad="1""#, r#"fullCalcOnLoad="true""#]
            .iter()
            .any(|flag| memchr::memmem::find(&settings, flag.as_bytes()).is_some());
        let xlsx = Xlsx::new(BufReader::new(source.file()?)).map_err(Problem::damaged)?;
        Ok(Self { xlsx, limit, awaits_calculation })
    }

    pub fn sheet_names(&self) -> Vec<String> {
        self.xlsx.sheet_names()
    }

    /// The worksheet of this name, or without a name all that are visible.
    pub fn candidates(&self, name: Option<&str>) -> Vec<String> {
        let sheets = self.xlsx.sheets_metadata().iter();
        sheets
            .filter(|sheet| sheet.typ == SheetType::WorkSheet)
            .filter(|sheet| {
                name.map_or(sheet.visible == SheetVisible::Visible, |name| sheet.name == name)
            })
            .map(|sheet| sheet.name.clone())
            .collect()
    }

    /// A formula with no result is given as its own text.
    pub fn read(&mut self, name: &str) -> Result<Sheet, Problem> {
        let mut cells = self.xlsx.worksheet_cells_reader(name).map_err(Problem::damaged)?;
        let mut grid = Grid { rows: Vec::new(), last_column: 0, held: 0, limit: self.limit };
        let mut formulas = BTreeMap::<usize, Vec<Formula>>::new();
        while let Some(cell) = cells.next_cell_with_formula().map_err(Problem::damaged)? {
            let (row, column) = (cell.pos.0 as usize, cell.pos.1 as usize);
            let mut value = cell.value;
            if let Some(formula) = cell.formula {
                let stored = match value {
                    DataRef::Empty => Stored::Nothing,
                    DataRef::Float(0.0) if self.awaits_calculation => Stored::Nothing,
                    DataRef::Float(0.0) => Stored::Zero,
                    _ => Stored::Other,
                };
                if stored == Stored::Nothing {
                    value = DataRef::String(format!("={formula}"));
                }
                formulas.entry(column).or_default().push(Formula { line: row as u64 + 1, stored });
            }
            if value != DataRef::Empty {
                grid.put(row, column, &value)?;
            }
        }
        Ok(Sheet { text: grid.into_text(), formulas })
    }
}

impl Sheet {
    /// The fields of the table that hold formulas with no result, each with the line of its first.
    pub fn uncalculated(&self, layout: &Layout) -> BTreeMap<usize, u64> {
        let mut lines = self.formulas.iter().filter_map(|(&column, formulas)| {
            let in_rows =
                &formulas[formulas.partition_point(|formula| formula.line <= layout.skip.1)..];
            // A program that saves such a workbook without calculating it passes the zeros off as results.
            let all_zero =
                in_rows.len() > 1 && in_rows.iter().all(|formula| formula.stored == Stored::Zero);
            let first =
                in_rows.iter().find(|formula| all_zero || formula.stored == Stored::Nothing)?;
            Some((column, first.line))
        });
        if layout.separator() == Separator::TAB {
            return lines.collect();
        }
        // The sheet's one column was split into several fields.
        let first = lines.next();
        (0..layout.width()).filter_map(|field| Some((field, first?.1))).collect()
    }
}

/// The text of a sheet while its cells arrive.
struct Grid {
    rows: Vec<Row>,
    last_column: usize,
    /// The bytes in all cells so far.
    held: u64,
    limit: u64,
}

#[derive(Default)]
struct Row {
    text: Vec<u8>,
    last_column: usize,
}

impl Grid {
    fn put(&mut self, row: usize, column: usize, value: &DataRef) -> Result<(), Problem> {
        self.last_column = self.last_column.max(column);
        let height = self.rows.len().max(row + 1);
        let frame = height as u64 * (self.last_column + size_of::<Row>()) as u64;
        if self.held + frame > self.limit {
            return Err(Problem::Expansion(self.limit));
        }
        self.rows.resize_with(height, Row::default);
        let row = &mut self.rows[row];
        if column < row.last_column || (column == row.last_column && !row.text.is_empty()) {
            return Err(Problem::damaged("its cells are out of order"));
        }
        let start = row.text.len() + column - row.last_column;
        row.text.resize(start, b'\t');
        row.last_column = column;
        push_cell(&mut row.text, value);
        self.held += (row.text.len() - start) as u64;
        Ok(())
    }

    fn into_text(self) -> Vec<u8> {
        let mut text = Vec::new();
        for row in self.rows {
            text.extend(row.text);
            text.resize(text.len() + self.last_column - row.last_column, b'\t');
            text.push(b'\n');
        }
        text
    }
}

fn push_cell(line: &mut Vec<u8>, value: &DataRef) {
    let text = match value {
        DataRef::Float(number) if number.fract() == 0.0 && number.abs() < 1e15 => {
            number.to_string()
        }
        DataRef::Float(number) => return cell::push_number(line, *number),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
            return push_text(line, text.as_bytes());
        }
        DataRef::SharedString(text) => return push_text(line, text.as_bytes()),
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
