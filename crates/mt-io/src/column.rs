//! Columns as they are asked for, and as they are gathered.

use std::collections::HashMap;

use crate::limits::MAX_LEVELS;
use crate::text::unquote;
use crate::{Problem, cell};

/// A column with text and up to this many different numbers is categorical, as one of chromosomes is.
const FEW_NUMBERS: usize = 40;

/// How p-values are written.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Scale {
    /// As themselves, with no floor on the exponent.
    Plain,
    /// As -log10 p.
    NegLog10,
}

/// The column that holds the p-values.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct PColumn {
    /// Its index among [`Table::names`](crate::Table::names).
    pub index: usize,
    /// How they are written.
    pub scale: Scale,
}

/// How to read a column.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// As numbers.
    Numbers,
    /// As the levels of a category.
    Labels,
    /// As numbers if every cell is one, else as labels. Stray text among many different numbers is an error.
    Either,
}

/// A column that was read, with one value a row and NaN where it is missing.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Column {
    /// Its name in the header.
    pub name: String,
    /// The numbers, or for labels each one's index in `levels`.
    pub values: Vec<f64>,
    /// The different labels in ascending order, or `None` for numbers.
    pub levels: Option<Vec<String>>,
}

impl Column {
    /// For a column of labels, each row's index in `levels`.
    pub fn codes(&self) -> impl ExactSizeIterator<Item = Option<usize>> {
        self.values.iter().map(|&code| (!code.is_nan()).then_some(code as usize))
    }

    /// The levels that are numbers, and the others.
    fn split_levels(&self) -> (Vec<&String>, Vec<&String>) {
        self.levels.iter().flatten().partition(|level| cell::is_number(level.as_bytes()))
    }

    /// Whether the labels are so largely numbers that any text among them is a mistake.
    pub(crate) fn is_mostly_numbers(&self) -> bool {
        let (numbers, texts) = self.split_levels();
        numbers.len() > FEW_NUMBERS.max(texts.len())
    }

    pub(crate) fn mixture_note(&self) -> Option<String> {
        let ((numbers, texts), name) = (self.split_levels(), &self.name);
        let text = numbers.first().and(texts.first())?;
        Some(format!(
            "The column '{name}' holds text ('{text}') among its numbers, so it is read as categories."
        ))
    }
}

/// The values of a column in some run of rows. Labels are numbered in order of appearance.
#[derive(Debug, Default)]
pub(crate) struct Gathered {
    values: Vec<f64>,
    codes: HashMap<Vec<u8>, usize>,
}

impl Gathered {
    pub fn clear(&mut self) {
        self.values.clear();
        self.codes.clear();
    }

    #[inline]
    pub fn push(&mut self, field: &[u8], kind: Kind, decimal_comma: bool) -> Result<(), Problem> {
        let value = match kind {
            // Only these two are missing: a dash or a point is a label, as of a strand.
            Kind::Labels => match unquote(field).trim_ascii() {
                b"" | b"NA" => f64::NAN,
                label => self.code(label)? as f64,
            },
            _ => cell::number(field, decimal_comma)?,
        };
        self.values.push(value);
        Ok(())
    }

    fn code(&mut self, label: &[u8]) -> Result<usize, Problem> {
        match (self.codes.get(label), self.codes.len()) {
            (Some(&code), _) => Ok(code),
            (None, MAX_LEVELS) => Err(Problem::TooManyLevels),
            (None, next) => Ok(*self.codes.entry(label.to_vec()).or_insert(next)),
        }
    }

    pub fn append(&mut self, other: &Self) -> Result<(), Problem> {
        self.values.try_reserve(other.values.len()).map_err(|_| Problem::Memory)?;
        let start = self.values.len();
        self.values.extend_from_slice(&other.values);
        let mut codes = vec![0; other.codes.len()];
        for (label, &theirs) in &other.codes {
            codes[theirs] = self.code(label)?;
        }
        recode(&mut self.values[start..], &codes);
        Ok(())
    }

    /// Puts the levels in order: numbers by size, then text by its bytes.
    pub fn finish(mut self, name: &str, kind: Kind) -> Column {
        let size = |label: &[u8]| {
            cell::number(label, false).ok().filter(|x| !x.is_nan()).unwrap_or(f64::INFINITY)
        };
        let mut levels: Vec<_> =
            self.codes.into_iter().map(|(label, code)| (size(&label), label, code)).collect();
        levels.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then_with(|| a.1.cmp(&b.1)));
        let mut codes = vec![0; levels.len()];
        levels.iter().enumerate().for_each(|(rank, level)| codes[level.2] = rank);
        recode(&mut self.values, &codes);
        self.values.shrink_to_fit();
        let labels = levels.iter().map(|level| String::from_utf8_lossy(&level.1).into_owned());
        Column {
            name: name.into(),
            values: self.values,
            levels: (kind == Kind::Labels).then(|| labels.collect()),
        }
    }
}

fn recode(values: &mut [f64], codes: &[usize]) {
    if !codes.is_empty() {
        values
            .iter_mut()
            .filter(|value| !value.is_nan())
            .for_each(|value| *value = codes[*value as usize] as f64);
    }
}
