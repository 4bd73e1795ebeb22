//! A family of tests, read from the user's files.

use std::borrow::Cow;

use adapt::Covariates;
use anyhow::{Error, Result, anyhow, bail};
use mt_core::PValues;
use mt_io::{Column, Kind, PColumn, Scale, Table, names};
use serde_json::json;

use crate::normal::Normal;
use crate::options::{CovariateColumns, Evidence, Files};
use crate::summary::Summary;

/// The columns that a command needs beside the p-values.
#[derive(Debug, Default, Clone, Copy)]
pub struct Wanted<'a> {
    pub covariates: Option<&'a CovariateColumns>,
    /// Other columns by name, such as weights or coordinates.
    pub others: &'a [(&'a str, Kind)],
}

#[derive(Debug)]
pub struct Family {
    pub table: Table,
    pub p: PValues<'static>,
    /// The index of the column that the p-values come from.
    pub source: usize,
    /// What the p-values come from, if the input gave z-values or estimates.
    pub normal: Option<Normal>,
    pub covariates: Vec<Column>,
    /// The columns of [`Wanted::others`], in order.
    pub others: Vec<Column>,
}

/// What the column behind the p-values holds.
#[derive(Debug, Clone, Copy)]
enum Holds {
    P(Scale),
    Z,
    T(f64),
    ChiSquare(f64),
    /// Estimates, with the index of their standard errors.
    Estimates(usize),
}

impl Family {
    /// Reads the tests, and tells the summary what was used.
    pub fn read(
        files: &Files,
        evidence: &Evidence,
        wanted: Wanted,
        summary: &mut Summary,
    ) -> Result<Self> {
        let mut table = Table::open_all(&files.paths, files.sheet.as_deref())?;
        let (source, holds) = evidence.resolve(&table)?;
        let covariates =
            wanted.covariates.map_or(Ok(Vec::new()), |columns| columns.resolve(&table))?;
        let (p_column, mut columns) = match holds {
            Holds::P(scale) => (Some(PColumn { index: source, scale }), Vec::new()),
            Holds::Estimates(errors) => {
                (None, vec![(source, Kind::Numbers), (errors, Kind::Numbers)])
            }
            _ => (None, vec![(source, Kind::Numbers)]),
        };
        let statistics = columns.len();
        columns.extend(&covariates);
        for &(name, kind) in wanted.others {
            columns.push((table.column(name)?, kind));
        }

        let mut data = table.read(p_column, &columns)?;
        let others = data.columns.split_off(statistics + covariates.len());
        let covariates = data.columns.split_off(statistics);
        let mut family = Self { table, p: data.p, source, normal: None, covariates, others };
        family.convert(holds, evidence, data.columns)?;
        if family.p.tested() == 0 {
            let cause =
                if data.rows == 0 { "the table has no rows" } else { "every value is missing" };
            let (file, column) = (family.table.title(), family.source_name());
            bail!(
                "{file}, column '{column}': there is nothing to test, as {cause}: check the step that wrote it"
            );
        }
        summary.warnings(data.notes);
        family.describe(holds, evidence, wanted.covariates.is_some(), summary);
        Ok(family)
    }

    /// Frees the columns that were read.
    pub fn into_table(self) -> Table {
        self.table
    }

    pub fn source_name(&self) -> &str {
        &self.table.names()[self.source]
    }

    /// The z-values, if the input gave them or estimates, and their null has a mean of 0.
    pub fn z(&self) -> Option<Cow<'_, [f64]>> {
        self.normal.as_ref().filter(|normal| normal.within.is_none()).map(Normal::z)
    }

    /// The covariates as the statistical crates take them.
    pub fn adapt_covariates(&self) -> Covariates<'_> {
        self.covariates.iter().fold(Covariates::new(), |all, column| match &column.levels {
            Some(_) => all.categorical(&column.name, labels(column)),
            None => all.numeric(&column.name, &column.values),
        })
    }

    /// An error about one cell, with its file and line.
    pub fn cell_error(
        &mut self,
        row: usize,
        column: usize,
        message: impl std::fmt::Display,
    ) -> Error {
        self.table
            .locate(row, column)
            .map_or_else(Error::from, |place| anyhow!("{place}: {message}"))
    }

    /// Names the input in an error of a statistical crate.
    pub fn refusal(&self, error: impl Into<Error>) -> Error {
        error.into().context(self.table.title())
    }

    /// Turns test statistics into p-values.
    fn convert(
        &mut self,
        holds: Holds,
        evidence: &Evidence,
        statistics: Vec<Column>,
    ) -> Result<()> {
        let mut columns = statistics.into_iter().map(|column| column.values);
        let (values, errors) = (columns.next().unwrap_or_default(), columns.next());
        let tail = evidence.tail.unwrap_or_default();
        if let (Holds::Estimates(column), Some(errors)) = (holds, &errors)
            && let Some(row) = values
                .iter()
                .zip(errors)
                .position(|(value, &se)| !value.is_nan() && (se <= 0.0 || se.is_infinite()))
        {
            let message = format!(
                "{} is not a standard error, which is positive: correct it, or write NA",
                errors[row]
            );
            return Err(self.cell_error(row, column, message));
        }
        match holds {
            Holds::P(_) => {}
            Holds::T(df) => self.p = PValues::from_t(&values, df, tail.into())?,
            Holds::ChiSquare(df) => {
                self.p = PValues::from_chi_square(&values, df).map_err(|error| match error {
                    mt_core::Error::Negative { index, value, .. } => {
                        let message = format!("{value} is not a chi-square statistic, which is never negative: for a signed one use --z or --t");
                        self.cell_error(index, self.source, message)
                    }
                    other => other.into(),
                })?;
            }
            Holds::Z | Holds::Estimates(_) => {
                let normal = Normal { values, errors, tail, within: evidence.within };
                (self.p, self.normal) = (normal.p_values()?, Some(normal));
            }
        }
        Ok(())
    }

    fn describe(
        &self,
        holds: Holds,
        evidence: &Evidence,
        takes_covariates: bool,
        summary: &mut Summary,
    ) {
        let name = self.source_name();
        summary.input(&self.table, self.p.tested(), self.p.len() - self.p.tested());
        let tail =
            ["two-sided", "upper tail", "lower tail"][evidence.tail.unwrap_or_default() as usize];
        let sides =
            evidence.within.map_or_else(|| tail.into(), |d| format!("null between -{d} and {d}"));
        let how = match holds {
            Holds::P(Scale::Plain) => String::new(),
            Holds::P(Scale::NegLog10) => " (as -log10 p)".into(),
            Holds::Z => format!(" (z-values, {sides})"),
            Holds::T(df) => format!(" (t with {df} degrees of freedom, {sides})"),
            Holds::ChiSquare(df) => format!(" (chi-square with {df} degrees of freedom)"),
            Holds::Estimates(errors) => {
                format!(" over {} (z-values, {sides})", self.table.names()[errors])
            }
        };
        summary.fact(
            "p-values",
            format!("{}{name}{how}", if self.table.has_header() { "" } else { "column " }),
        );
        summary.set("p_column", name);
        if matches!(holds, Holds::P(_)) && names::is_adjusted(name) {
            summary.warn(format!(
                "The column '{name}' is named like adjusted p-values. Every method here needs raw ones, and gives a wrong answer on others."
            ));
        }
        if takes_covariates {
            let shown = self.covariates.iter().map(|column| match &column.levels {
                Some(levels) => format!("{} (categorical, {} levels)", column.name, levels.len()),
                None => column.name.clone(),
            });
            let shown = shown.collect::<Vec<_>>().join(", ");
            summary.fact("covariates", if self.covariates.is_empty() { "none" } else { &shown });
            let named = |categorical: bool| {
                self.covariates.iter().filter(move |column| !categorical || column.levels.is_some())
            };
            summary.set(
                "covariates",
                json!(named(false).map(|column| &column.name).collect::<Vec<_>>()),
            );
            summary.set(
                "categorical",
                json!(named(true).map(|column| &column.name).collect::<Vec<_>>()),
            );
        }
    }
}

/// Each row's label in a column that was read as labels.
pub fn labels(column: &Column) -> impl Iterator<Item = Option<&String>> {
    column.codes().map(|code| column.levels.as_ref()?.get(code?))
}

impl Evidence {
    fn resolve(&self, table: &Table) -> Result<(usize, Holds)> {
        let df = self.df.unwrap_or(f64::NAN);
        let errors = self.se.as_deref().map(|name| table.column(name)).transpose()?;
        let choices = [
            (&self.p, Holds::P(Scale::Plain)),
            (&self.log10p, Holds::P(Scale::NegLog10)),
            (&self.z, Holds::Z),
            (&self.t, Holds::T(df)),
            (&self.chisq, Holds::ChiSquare(df)),
            (&self.estimate, errors.map_or(Holds::Z, Holds::Estimates)),
        ];
        match choices.into_iter().find_map(|(name, holds)| Some((name.as_ref()?, holds))) {
            Some((name, holds)) => Ok((table.column(name)?, holds)),
            None => Ok(table.find_p().map(|found| (found.index, Holds::P(found.scale)))?),
        }
    }
}

impl CovariateColumns {
    /// Each column once, in the order given.
    pub fn resolve(&self, table: &Table) -> Result<Vec<(usize, Kind)>> {
        let standard = table
            .standard_covariate()
            .filter(|_| self.numeric.is_empty() && !self.no_default_covariate);
        let mut columns = Vec::from_iter(standard.map(|index| (index, Kind::Numbers)));
        for (names, kind) in [(&self.numeric, Kind::Either), (&self.categorical, Kind::Labels)] {
            for name in names {
                // `-x a,b` means two columns, unless one has that name.
                let listed = |error| {
                    name.split(',')
                        .map(|name| table.column(name))
                        .collect::<Result<Vec<_>, _>>()
                        .map_err(|_| error)
                };
                for index in table.column(name).map(|index| vec![index]).or_else(listed)? {
                    match columns.iter_mut().find(|column| column.0 == index) {
                        Some(column) => column.1 = kind,
                        None => columns.push((index, kind)),
                    }
                }
            }
        }
        Ok(columns)
    }
}
