//! A matrix of p-values, unfolded into a table with a row for each test.

use std::collections::{HashMap, HashSet};
use std::fmt;
use std::io::{self, BufWriter, Seek, Write};

use mt_core::{MatrixCells, Square};

use crate::choose::{HEAD_ROWS, Head};
use crate::part::{Opening, Part};
use crate::source::Source;
use crate::text::{Separator, push_field, unquote};
use crate::{Error, PColumn, Problem, Scale, Table, cell, names};

/// With fewer columns than this, numbers between 0 and 1 may well be a p-value beside a frequency or a score.
const PLAINLY_WIDE: usize = 10;
/// The columns that the unfolded table has beside the matrix's other labels.
const ROW: &str = "row";
const COLUMN: &str = "column";
const P: &str = "p";

/// The matrix that a table was [unfolded](Table::unfold) from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Matrix {
    /// The number of rows.
    pub rows: usize,
    /// The number of columns of p-values.
    pub columns: usize,
    /// The cells that are tests.
    pub cells: MatrixCells,
}

impl fmt::Display for Matrix {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let cells = match self.cells {
            MatrixCells::All => "every cell",
            MatrixCells::OffDiagonal => "every cell off the diagonal",
            MatrixCells::Pairs => "each distinct pair",
            MatrixCells::Lower => "the lower triangle",
            MatrixCells::Upper => "the upper triangle",
        };
        let Self { rows, columns, .. } = self;
        let kind = if self.cells == MatrixCells::Pairs { "symmetric " } else { "" };
        write!(f, "{cells} of a {kind}{rows} by {columns} matrix")?;
        match self.cells {
            MatrixCells::Lower | MatrixCells::Upper => {
                f.write_str(" (the other holds a filler or adjusted values)")
            }
            _ => Ok(()),
        }
    }
}

/// The parts that a table's columns play in a matrix.
struct Roles {
    /// The column that names the rows.
    label: Option<usize>,
    values: Vec<usize>,
    /// The rest, which describe the rows.
    others: Vec<usize>,
}

impl Table {
    /// The matrix that this table was [unfolded](Self::unfold) from.
    pub fn matrix(&self) -> Option<Matrix> {
        self.matrix
    }

    /// Whether the table is plainly a matrix of p-values: its rows are named as its columns are, or it is
    /// symmetric, or it is wide and all between 0 and 1 with no name that says what a column is.
    ///
    /// # Errors
    /// If the table can no longer be read.
    pub fn is_matrix(&self) -> Result<bool, Error> {
        let names = self.names();
        let is_all_numbers = (1..names.len()).all(|index| self.starts_numeric(index));
        if self.parts.len() > 1 || self.known.is_some() || names.len() < 3 || !is_all_numbers {
            return Ok(false);
        }
        let (label, head) = (self.label_column(), self.head()?);
        if label.is_some() && self.has_header() && repeats_names(&head, &names[1..]) {
            return Ok(true);
        }
        let first = usize::from(label.is_some());
        let read = |row: &Vec<Vec<u8>>| -> Result<Vec<_>, _> {
            row[first..].iter().map(|field| cell::p_value(field, &mut 0)).collect()
        };
        let Ok(rows) = head.iter().map(read).collect::<Result<Vec<_>, _>>() else {
            return Ok(false);
        };
        let is_described = |name: &String| names::is_p_value(name) || names::denies_p(name);
        let width = names.len() - first;
        if width >= PLAINLY_WIDE && !names[first..].iter().any(is_described) {
            return Ok(true);
        }
        // Of a matrix with more rows than the head, the top left corner is judged.
        let side = rows.len();
        if side != width.min(HEAD_ROWS) {
            return Ok(false);
        }
        let corner = rows.iter().flat_map(|row| &row[..side]).copied().collect();
        Ok(Square::new(corner, (0..side).collect()).is_plainly_symmetric())
    }

    /// Reads the table as a matrix of p-values, and returns a table with a row for each test and its column of
    /// p-values. Its columns are `row`, `column` and `p`, and then any that describe the rows.
    ///
    /// The p-values are the columns named like them if there are several, else all columns of numbers.
    ///
    /// # Errors
    /// If there are several files or no such columns, or a row or cell is invalid.
    pub fn unfold(self) -> Result<(Self, PColumn), Error> {
        let refuse = |reason| Err(Problem::NotAMatrix(reason).in_file(self.title()));
        let [part] = &self.parts[..] else { return refuse("give one file at a time") };
        let roles = self.roles()?;
        if roles.values.is_empty() {
            return refuse("it has no column of numbers");
        }
        let (rows, square) = self.read_square(part, &roles)?;
        let cells = square.as_ref().map_or(MatrixCells::All, Square::cells);
        let is_test = |row, column| square.as_ref().is_none_or(|s| s.is_test(cells, row, column));
        let source = self.write_tests(part, &roles, is_test)?;

        let mut table =
            Self::of_parts(vec![Part::of_text(self.title(), source, Opening::default())?]);
        table.matrix = Some(Matrix { rows, columns: roles.values.len(), cells });
        Ok((table, PColumn { index: 2, scale: Scale::Plain }))
    }

    /// For an unfolded matrix, each test's row and column.
    pub(crate) fn cell_names(&self) -> Result<Vec<String>, Error> {
        let pairs = self.text_at(0)?.into_iter().zip(self.text_at(1)?);
        Ok(pairs.map(|(row, column)| format!("{row}, {column}")).collect())
    }

    /// The first column, if it names the rows.
    fn label_column(&self) -> Option<usize> {
        (!self.starts_numeric(0) || names::is_id(&self.names()[0])).then_some(0)
    }

    fn roles(&self) -> Result<Roles, Error> {
        let (names, label) = (self.names(), self.label_column());
        let rest = usize::from(label.is_some())..names.len();
        let is_named = |&index: &usize| names::likeness(&names[index]).is_some();
        // In a plain matrix a name such as `P1` is that of a variable.
        let by_name = rest.clone().filter(is_named).count() > 1 && !self.is_matrix()?;
        let (values, others) = rest.partition(|index| match by_name {
            true => is_named(index) && !names::is_log10(&names[*index]),
            false => self.starts_numeric(*index),
        });
        Ok(Roles { label, values, others })
    }

    /// Checks every cell and counts the rows. The values are kept only if the matrix is square.
    fn read_square(&self, part: &Part, roles: &Roles) -> Result<(usize, Option<Square>), Error> {
        let size = roles.values.len();
        let (mut rows, mut p, mut labels) = (0, Vec::new(), Vec::new());
        part.for_each_row(|line, fields| {
            rows += 1;
            if rows > size {
                p.clear();
            } else {
                labels.extend(roles.label.map(|label| cell::shown(fields[label])));
            }
            p.try_reserve(size).map_err(|_| part.error(Problem::Memory))?;
            for &index in &roles.values {
                let place =
                    |problem| part.error(problem).on_line(line).in_column(&self.names()[index]);
                p.push(cell::p_value(fields[index], &mut 0).map_err(place)?);
            }
            Ok(())
        })?;
        if rows != size || size < 2 {
            return Ok((rows, None));
        }
        // The rows may come in another order than the columns.
        let row_named: HashMap<&String, usize> = labels.iter().zip(0..).collect();
        let by_name =
            roles.values.iter().map(|&index| row_named.get(&self.names()[index]).copied());
        let by_name: Option<Vec<usize>> = by_name.collect();
        let is_permutation = |rows: &Vec<usize>| rows.iter().collect::<HashSet<_>>().len() == size;
        let row_of = by_name.filter(is_permutation).unwrap_or_else(|| (0..size).collect());
        Ok((rows, Some(Square::new(p, row_of))))
    }

    /// Writes a line for each cell that is a test to a temporary file. Each p-value keeps its text.
    fn write_tests(
        &self,
        part: &Part,
        roles: &Roles,
        is_test: impl Fn(usize, usize) -> bool,
    ) -> Result<Source, Error> {
        const TAB: Separator = Separator::Byte(b'\t');
        let failed =
            |error: io::Error| Problem::Write(error).in_file("a temporary file under TMPDIR");
        let mut out = BufWriter::new(tempfile::tempfile().map_err(failed)?);
        let mut line = Vec::new();
        let mut write = |fields: &mut dyn Iterator<Item = &[u8]>| {
            line.clear();
            for field in fields {
                push_field(&mut line, field, TAB, field.starts_with(b"#"));
                line.push(b'\t');
            }
            line.pop();
            line.push(b'\n');
            out.write_all(&line).map_err(failed)
        };

        let names = self.names();
        let others = roles.others.iter().map(|&index| names[index].as_str());
        write(&mut [ROW, COLUMN, P].into_iter().chain(others).map(str::as_bytes))?;
        let mut row = 0;
        part.for_each_row(|_, fields| {
            let number = || (row + 1).to_string().into_bytes().into();
            let label = roles.label.map_or_else(number, |label| unquote(fields[label]));
            let others: Vec<_> = roles.others.iter().map(|&index| unquote(fields[index])).collect();
            for (column, &index) in roles.values.iter().enumerate() {
                if is_test(row, column) {
                    let own = [&label, names[index].as_bytes(), &unquote(fields[index])];
                    write(&mut own.into_iter().chain(others.iter().map(|other| &other[..])))?;
                }
            }
            row += 1;
            Ok(())
        })?;
        let mut file = out.into_inner().map_err(|error| failed(error.into_error()))?;
        file.rewind().map_err(failed)?;
        Source::copy_of(file).map_err(|problem| part.error(problem))
    }
}

/// Whether most of the first rows are named as columns are.
fn repeats_names(head: &Head, columns: &[String]) -> bool {
    let columns: HashSet<String> = columns.iter().map(|name| names::key(name)).collect();
    let labels: HashSet<String> =
        head.iter().map(|row| names::key(&cell::shown(&row[0]))).collect();
    let shared = labels.intersection(&columns).count();
    shared >= 2 && 2 * shared > head.len()
}
