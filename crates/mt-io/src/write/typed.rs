//! Cells as typed values, for the formats that have types. A column is text unless nothing is lost by another type.

use std::borrow::Cow;

use super::{Cells, Job};
use crate::quotes::{is_quoted, unquote};
use crate::{Error, Problem, cell};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Type {
    /// No value so far.
    Unknown,
    Flag,
    Integer,
    Number,
    /// Numbers, some of them too small for `f64`.
    Tiny,
    Text,
}

pub(super) enum Value<'a> {
    /// With its spelling.
    Missing(&'a str),
    Flag(bool),
    Integer(i64),
    Number(f64),
    /// A number too small for `f64`, as text.
    Tiny(Cow<'a, str>),
    Text(&'a str),
}

/// What a cell's text would be on its own.
fn value(text: &str, decimal_comma: bool) -> Value<'_> {
    let trimmed = text.trim();
    let digits = trimmed.strip_prefix('-').unwrap_or(trimmed).as_bytes();
    // A leading zero or plus marks an id, and so do more digits than a number keeps.
    let is_id = matches!(digits, [b'0', b'0'..=b'9', ..] | [b'+', ..]);
    match (trimmed, cell::number(trimmed.as_bytes(), decimal_comma)) {
        ("TRUE" | "True" | "true", _) => Value::Flag(true),
        ("FALSE" | "False" | "false", _) => Value::Flag(false),
        (_, Ok(number)) if number.is_nan() => Value::Missing(text),
        (_, Err(_)) => Value::Text(text),
        _ if is_id => Value::Text(text),
        _ if digits.iter().all(u8::is_ascii_digit) => {
            trimmed.parse().map_or(Value::Text(text), Value::Integer)
        }
        (_, Ok(number)) if number.abs() < f64::MIN_POSITIVE && is_tiny(trimmed) => {
            Value::Tiny(text.into())
        }
        // Lists such as 1,2 are not numbers where the decimal mark is a point.
        _ if trimmed.contains(',') && !decimal_comma => Value::Text(text),
        (_, Ok(number)) => Value::Number(number),
    }
}

fn is_tiny(text: &str) -> bool {
    matches!(cell::p_value(text.as_bytes(), &mut 0), Ok(Some(p)) if cell::underflows(p))
}

impl Type {
    fn of(value: &Value) -> Self {
        match value {
            Value::Missing(_) => Self::Unknown,
            Value::Flag(_) => Self::Flag,
            Value::Integer(_) => Self::Integer,
            Value::Number(_) => Self::Number,
            Value::Tiny(_) => Self::Tiny,
            Value::Text(_) => Self::Text,
        }
    }

    fn join(self, other: Self) -> Self {
        match (self.min(other), self.max(other)) {
            (Self::Flag, wider) if wider != Self::Flag => Self::Text,
            (_, wider) => wider,
        }
    }
}

impl Cells<'_> {
    pub(super) fn value(&self, row: usize) -> Value<'static> {
        let value = match self {
            Self::Numbers(values) => {
                Some(values[row]).filter(|value| !value.is_nan()).map(Value::Number)
            }
            Self::Flags(value) => value(row).map(Value::Flag),
            Self::Probabilities(value) => value(row).map(|p| match cell::underflows(p) {
                true => Value::Tiny(p.to_string().into()),
                false => Value::Number(p.value()),
            }),
        };
        value.unwrap_or(Value::Missing("NA"))
    }
}

/// A cell of the table.
struct Cell<'a> {
    row: usize,
    column: usize,
    text: &'a str,
    quoted: bool,
    decimal_comma: bool,
}

impl Job<'_> {
    /// Visits the table's cells row by row, and returns the number of rows.
    fn for_each_cell(
        &self,
        mut visit: impl FnMut(Cell) -> Result<(), Error>,
    ) -> Result<usize, Error> {
        let mut row = 0;
        for part in &self.table.parts {
            let decimal_comma = part.layout.decimal_comma;
            part.for_each_row(|line, fields| {
                self.table.check_row(row, part)?;
                for (column, field) in part.fields.iter().enumerate() {
                    let field = field.map_or(&b"NA"[..], |field| fields[field]);
                    let text = unquote(field);
                    let text = str::from_utf8(&text).map_err(|_| {
                        let problem = Problem::NotUtf8(String::from_utf8_lossy(&text).into());
                        part.error(problem).on_line(line).in_column(&self.table.names()[column])
                    })?;
                    visit(Cell { row, column, text, quoted: is_quoted(field), decimal_comma })?;
                }
                row += 1;
                Ok(())
            })?;
        }
        Ok(row)
    }

    /// The type of each column of the table. Quotes mark text, unless every number has them.
    pub(super) fn types(&self) -> Result<Vec<Type>, Error> {
        let mut columns = vec![(Type::Unknown, false); self.table.names().len()];
        let mut bare_numbers = false;
        self.for_each_cell(|cell| {
            let (so_far, quoted) = &mut columns[cell.column];
            if *so_far != Type::Text {
                let own = Type::of(&value(cell.text, cell.decimal_comma));
                *so_far = so_far.join(own);
                *quoted |= cell.quoted && own != Type::Unknown && !cell.text.contains(',');
                bare_numbers |= !cell.quoted && matches!(own, Type::Integer | Type::Number);
            }
            Ok(())
        })?;
        let is_text = |found, quoted| found == Type::Unknown || (quoted && bare_numbers);
        Ok(columns
            .into_iter()
            .map(|(found, quoted)| if is_text(found, quoted) { Type::Text } else { found })
            .collect())
    }

    /// Visits every row, column and value, the added ones included, in the order of reading.
    pub(super) fn for_each_value(
        &self,
        types: &[Type],
        mut visit: impl FnMut(usize, usize, Value) -> Result<(), Error>,
    ) -> Result<usize, Error> {
        self.for_each_cell(|cell| {
            let value = match (types[cell.column], cell.text) {
                (Type::Text, "" | "NA") if !cell.quoted => Value::Missing(cell.text),
                (Type::Text, text) => Value::Text(text),
                (_, text) => value(text, cell.decimal_comma),
            };
            visit(cell.row, cell.column, value)?;
            if cell.column + 1 == types.len() {
                for (added, column) in self.added.iter().zip(types.len()..) {
                    visit(cell.row, column, added.cells.value(cell.row))?;
                }
            }
            Ok(())
        })
    }
}
