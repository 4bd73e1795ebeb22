use std::collections::{HashMap, HashSet};
use std::path::Path;

use mt_core::PValues;

use crate::input::{self, Input};
use crate::part::{Opening, Part};
use crate::scale::PField;
use crate::select::Filter;
use crate::{
    Column, Error, Kind, KnownLayout, LeftOut, Matrix, PColumn, Place, Problem, Scale, cell, known,
    names,
};

/// One or more files as one table. Opening reads only the start of a text file; each later call passes over it once.
///
/// A column is found by its exact name, else by its name without regard to case and punctuation, else by its number from 1.
///
/// A row that is not a test, by the [known layout](Self::known_layout) or by a [condition](Self::select), keeps its
/// place. Its p-value, numbers and labels are read as missing.
#[derive(Debug, Default)]
pub struct Table {
    pub(crate) parts: Vec<Part>,
    names: Vec<String>,
    /// The number of rows, once they have been read.
    pub(crate) rows: Option<usize>,
    pub(crate) known: Option<&'static KnownLayout>,
    /// What a row must meet to be a test.
    pub(crate) filters: Vec<Filter>,
    /// What each filter left out, once the rows have been read.
    pub(crate) left_out: Vec<LeftOut>,
    /// The matrix whose cells the rows are.
    pub(crate) matrix: Option<Matrix>,
}

impl Table {
    /// Opens a file, a folder of Parquet parts, or standard input for `-`. The format is told by the content, not by the name.
    ///
    /// # Errors
    /// If the file cannot be read or holds no table.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::open_all(&[path], None)
    }

    /// Opens several files as the rows of one table, matching their columns by name.
    /// Without a `sheet`, a workbook must have just one that holds a table, or just one that holds p-values.
    ///
    /// # Errors
    /// If a file cannot be read, holds no table or is given twice.
    pub fn open_all(paths: &[impl AsRef<Path>], sheet: Option<&str>) -> Result<Self, Error> {
        Self::open_as(paths, Opening { sheet, bare: false })
    }

    /// Opens a file without looking for a header or a title: every line but a comment is a row.
    /// This suits a list of ids, whose first line cannot be told from a header.
    ///
    /// # Errors
    /// Those of [`open`](Self::open).
    pub fn open_bare(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::open_as(&[path], Opening { sheet: None, bare: true })
    }

    fn open_as(paths: &[impl AsRef<Path>], opening: Opening) -> Result<Self, Error> {
        let (mut opened, mut parts) = (HashSet::new(), Vec::new());
        for Input { path, keys } in input::list(paths)? {
            if !opened.insert(path.canonicalize().unwrap_or_else(|_| path.clone())) {
                return Err(Problem::Repeated.in_file(path.display()));
            }
            parts.push(Part::open(&path, keys, opening)?);
        }
        if parts.is_empty() {
            return Err(Problem::Empty.in_file("no file"));
        }
        let mut table = Self::of_parts(parts);
        table.known = KnownLayout::of(&table.names);
        table.filters.extend(Filter::of_layout(&table));
        Ok(table)
    }

    pub(crate) fn of_parts(parts: Vec<Part>) -> Self {
        let (mut table, mut columns) = (Self::default(), HashMap::new());
        for mut part in parts {
            // Columns of the same name are matched in their order.
            let mut copies = HashMap::new();
            for (field, name) in part.layout.names.iter().enumerate() {
                let copy =
                    *copies.entry(name.to_lowercase()).and_modify(|copy| *copy += 1).or_insert(0);
                let index = *columns.entry((name.to_lowercase(), copy)).or_insert_with(|| {
                    table.names.push(name.clone());
                    table.names.len() - 1
                });
                part.fields.resize(table.names.len(), None);
                part.fields[index] = Some(field);
            }
            table.parts.push(part);
        }
        table.parts.iter_mut().for_each(|part| part.fields.resize(table.names.len(), None));
        table
    }

    /// The names of the columns. Without a header they are 1, 2, and so on; R's row names have an empty name.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// Whether the first file has a header.
    pub fn has_header(&self) -> bool {
        self.parts[0].layout.header.is_some()
    }

    /// The input as messages name it: the file, or the first file and how many more there are.
    pub fn title(&self) -> String {
        match self.parts.len() - 1 {
            0 => self.parts[0].name.clone(),
            more => format!("{} and {more} more", self.parts[0].name),
        }
    }

    /// The index of a column.
    ///
    /// # Errors
    /// Unless exactly one column fits the name.
    pub fn column(&self, name: &str) -> Result<usize, Error> {
        names::find(&self.names, name).map_err(|problem| problem.in_file(self.title()))
    }

    /// Reads a column of p-values. [`read`](Self::read) takes several columns in one pass, and returns notes.
    ///
    /// # Errors
    /// If there is no such column, or a row or cell is invalid.
    pub fn p_values(&mut self, name: &str) -> Result<PValues<'static>, Error> {
        Ok(self.read(Some(self.p_column(self.column(name)?)?), &[])?.p)
    }

    /// Reads a column of numbers, with NaN where one is missing.
    ///
    /// # Errors
    /// If there is no such column, or a row or cell is invalid.
    pub fn numbers(&mut self, name: &str) -> Result<Vec<f64>, Error> {
        Ok(self.read_one(name, Kind::Numbers)?.values)
    }

    /// Reads a categorical column.
    ///
    /// # Errors
    /// If there is no such column, a row is invalid, or there are too many levels.
    pub fn labels(&mut self, name: &str) -> Result<Column, Error> {
        self.read_one(name, Kind::Labels)
    }

    /// Reads a column as text, without quotes and padding.
    ///
    /// # Errors
    /// If there is no such column, or a row is invalid.
    pub fn text(&mut self, name: &str) -> Result<Vec<String>, Error> {
        self.text_at(self.column(name)?)
    }

    /// Reads the column that names the tests, if one is known by its name: a gene, a variant or R's row names.
    ///
    /// # Errors
    /// If a row is invalid.
    pub fn ids(&mut self) -> Result<Option<Vec<String>>, Error> {
        if self.matrix.is_some() {
            return self.cell_names().map(Some);
        }
        self.find_id().map(|index| self.text_at(index)).transpose()
    }

    /// The text of each cell in the first row, or nothing if there are no rows.
    ///
    /// # Errors
    /// If a row of the first file is invalid.
    pub fn first_row(&mut self) -> Result<Vec<String>, Error> {
        let mut first = None;
        self.parts[0].for_each_row(|_, fields| {
            first.get_or_insert_with(|| fields.iter().map(|field| cell::shown(field)).collect());
            Ok(())
        })?;
        Ok(first.unwrap_or_default())
    }

    pub(crate) fn text_at(&self, index: usize) -> Result<Vec<String>, Error> {
        let mut texts = Vec::new();
        for part in &self.parts {
            let field = self.field(part, index)?;
            part.for_each_row(|_, fields| {
                texts.push(cell::shown(fields[field]));
                Ok(())
            })?;
        }
        Ok(texts)
    }

    /// The file and line of a cell, for a message about its value. Rows count from 0.
    ///
    /// # Errors
    /// If the table can no longer be read.
    pub fn locate(&mut self, row: usize, column: usize) -> Result<Place, Error> {
        let mut place =
            Place { file: self.title(), line: None, column: self.names.get(column).cloned() };
        let mut rows = 0..;
        for part in &self.parts {
            part.for_each_row(|line, _| {
                if rows.next() == Some(row) {
                    (place.file, place.line) = (part.name.clone(), Some(line));
                }
                Ok(())
            })?;
        }
        Ok(place)
    }

    fn read_one(&mut self, name: &str, kind: Kind) -> Result<Column, Error> {
        Ok(self.read(None, &[(self.column(name)?, kind)])?.columns.remove(0))
    }

    /// The names to write. Columns that had none get the names that R gives them.
    pub(crate) fn output_names(&self) -> Vec<String> {
        let prefix = if self.has_header() { "" } else { "V" };
        self.names.iter().map(|name| format!("{prefix}{name}")).collect()
    }

    /// Checks that a row met in a later pass was there when the table was read.
    pub(crate) fn check_row(&self, row: usize, part: &Part) -> Result<(), Error> {
        if self.rows.is_some_and(|rows| row >= rows.max(1)) {
            Err(part.error(Problem::Changed))
        } else {
            Ok(())
        }
    }

    /// The field of `part` that holds the p-values.
    pub(crate) fn p_field(&self, part: &Part, p: PColumn) -> Result<PField, Error> {
        let format = match p.scale {
            Scale::VcfField => known::position("FORMAT", &part.layout.names),
            _ => None,
        };
        let (field, decimal_comma) = (self.field(part, p.index)?, part.layout.decimal_comma);
        Ok(PField { field, scale: p.scale, format, decimal_comma })
    }

    /// The field of `part` that holds a column.
    pub(crate) fn field(&self, part: &Part, index: usize) -> Result<usize, Error> {
        let absent = || Problem::NoColumn {
            name: self.names[index].clone(),
            columns: part.layout.names.clone(),
        };
        part.fields[index].ok_or_else(|| part.error(absent()))
    }
}
