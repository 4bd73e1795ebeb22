use adapt::{Column, Covariates, Kind};
use mt_core::{PValues, Prob};

use crate::Table;
use crate::plot::{count, number};

/// The most rows of a table of tests.
const LISTED: usize = 10;

/// The data that a report is about. Its methods build the reports.
#[derive(Clone, Copy)]
#[must_use]
pub struct Study<'a> {
    pub(crate) p: &'a PValues<'a>,
    pub(crate) alpha: f64,
    pub(crate) columns: &'a [Column<'a>],
    pub(crate) total: Option<u64>,
    names: Option<&'a dyn Fn(usize) -> String>,
}

/// A column of a table of tests: its name, and its cell for each row.
pub(crate) type Cells<'a> = (&'a str, &'a dyn Fn(usize) -> String);

impl<'a> Study<'a> {
    /// The p-values, and the level at which discoveries are shown.
    pub fn new(p: &'a PValues<'a>, alpha: f64) -> Self {
        Self { p, alpha, columns: &[], total: None, names: None }
    }

    /// Sets the covariates.
    ///
    /// # Panics
    /// Unless each has a value for each p-value.
    pub fn covariates(self, x: &'a Covariates<'a>) -> Self {
        let fits = |column: &Column| column.values.len() == self.p.len();
        assert!(x.columns().iter().all(fits), "each covariate needs a value for each p-value");
        Self { columns: x.columns(), ..self }
    }

    /// Names the rows in tables, which otherwise number them from 1. Only the few rows listed are asked for.
    pub fn names(self, name: &'a dyn Fn(usize) -> String) -> Self {
        Self { names: Some(name), ..self }
    }

    /// Sets the number of tests that were run, if the list keeps only the smallest p-values.
    pub fn total(self, total: Option<u64>) -> Self {
        Self { total: total.filter(|&total| total > self.p.tested() as u64), ..self }
    }

    /// The number of tests that were run.
    pub(crate) fn family(&self) -> f64 {
        self.total.map_or(self.p.tested() as f64, |total| total as f64)
    }

    /// The tested rows with their p-values.
    pub(crate) fn tests(&self) -> impl Iterator<Item = (usize, Prob)> + Clone {
        self.p.iter().enumerate().filter_map(|(row, p)| Some((row, p?)))
    }

    /// The label of the headline count of tests.
    pub(crate) fn tests_label(&self) -> String {
        let listed = self
            .total
            .map_or(String::new(), |total| format!(" listed, of {}", count(total as usize)));
        match self.p.len() - self.p.tested() {
            0 => format!("tests{listed}"),
            skipped => format!("tests{listed} ({} without a p-value skipped)", count(skipped)),
        }
    }

    /// The few of `rows` with the smallest p-values, with the covariates `shown`.
    pub(crate) fn table(
        &self,
        caption: &str,
        rows: impl Iterator<Item = usize>,
        shown: &[&Column],
        more: &[Cells],
    ) -> Table {
        let mut rows: Vec<usize> = rows.collect();
        let total = rows.len();
        let key = |&row: &usize| (self.p.get(row).map(Prob::key), row);
        let mut caption = caption.to_owned();
        if total > LISTED {
            rows.select_nth_unstable_by_key(LISTED, key);
            rows.truncate(LISTED);
            caption += &format!(" (the {LISTED} smallest p-values of {})", count(total));
        }
        rows.sort_unstable_by_key(key);
        let header = [if self.names.is_some() { "test" } else { "row" }]
            .into_iter()
            .chain(shown.iter().map(|column| column.name.as_str()))
            .chain(["p-value"])
            .chain(more.iter().map(|cells| cells.0));
        let cells = |row: usize| {
            let mut cells =
                vec![self.names.map_or_else(|| (row + 1).to_string(), |name| name(row))];
            cells.extend(shown.iter().map(|column| value(column, row)));
            cells.push(probability(self.p.get(row)));
            cells.extend(more.iter().map(|cells| cells.1(row)));
            cells
        };
        Table::new(caption, header, rows.into_iter().map(cells))
    }
}

fn value(column: &Column, row: usize) -> String {
    match (column.kind, column.values[row]) {
        (Kind::Categorical, code) if !code.is_nan() => column.levels[code as usize].clone(),
        (_, value) => crate::plot::digits(value, 4),
    }
}

/// A clause as a sentence.
pub(crate) fn sentence(clause: impl ToString) -> String {
    let mut text = clause.to_string() + ".";

    if !text.starts_with("pi0")
        && let Some(first) = text.get_mut(..1)
    {
        first.make_ascii_uppercase();
    }
    text
}

/// A probability to three digits, however small.
pub(crate) fn probability(p: Option<Prob>) -> String {
    match p {
        Some(p) if p.value() < f64::MIN_POSITIVE && p.ln().is_finite() => format!("{p:.2e}"),
        _ => number(p.map_or(f64::NAN, Prob::value)),
    }
}
