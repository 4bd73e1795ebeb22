//! A family of tests, read from the user's files.

use std::borrow::Cow;
use std::collections::HashSet;

use adapt::Covariates;
use anyhow::{Error, Result, anyhow, bail};
use mt_core::PValues;
use mt_io::{Column, Kind, Problem, Table, names};
use serde_json::json;

use crate::evidence::{Holds, Source};
use crate::normal::Normal;
use crate::options::{CovariateColumns, Evidence, Files};
use crate::selection::Tests;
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

/// A covariate that is known to depend on the outcome of the test.
#[derive(Debug, thiserror::Error)]
#[error(
    "the covariate '{name}' gives away the p-value: in this layout ({tool}) it depends on the outcome of the test, \
     which voids FDR control; use one that is unrelated to the p-value of a null, such as a mean count over all samples"
)]
pub struct FromTest {
    name: String,
    tool: &'static str,
    /// The option that lets it pass.
    pub option: &'static str,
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
        let mut source = evidence.named(&table)?;
        if source.is_none() && (evidence.matrix || table.is_matrix()?) {
            let (unfolded, p) = table.unfold()?;
            (table, source) = (unfolded, Some(p.into()));
        }
        let covariates =
            wanted.covariates.map_or(Ok(Vec::new()), |columns| columns.resolve(&table))?;
        let mut beside = covariates.clone();
        for &(name, kind) in wanted.others {
            beside.push((table.column(name)?, kind));
        }
        let source: Source = match source {
            Some(source) => source,
            None => table.find_p_besides(&Vec::from_iter(beside.iter().map(|used| used.0)))?.into(),
        };
        files.select(&mut table, Tests::Of(source, evidence.tail.unwrap_or_default().into()))?;

        let statistics = source.statistics();
        let mut data = table.read(source.p_column(), &[&statistics[..], &beside].concat())?;
        let (Source { index: source, holds }, statistics) = (source, statistics.len());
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

    /// Whether the known layout says that a column depends on the test. The library judges columns by
    /// their values, which a weak link does not allow.
    pub fn comes_from_test(&self, name: &str) -> bool {
        self.table.known_layout().is_some_and(|layout| layout.comes_from_test(name))
    }

    /// The name of the first covariate that [comes from the test](Self::comes_from_test).
    pub fn covariate_from_test(&self) -> Option<&str> {
        self.covariates.iter().map(|column| &*column.name).find(|name| self.comes_from_test(name))
    }

    /// Refuses a covariate that [comes from the test](Self::comes_from_test). `option` lets it pass.
    pub fn check_covariates(&self, option: &'static str) -> Result<(), FromTest> {
        match self.covariate_from_test().zip(self.table.known_layout()) {
            Some((name, layout)) => Err(FromTest { name: name.into(), tool: layout.tool, option }),
            None => Ok(()),
        }
    }

    /// Renames the rows that were left out and have no id of their own, so that each id leads to the row that
    /// is tested. Returns their number.
    pub fn set_aside_copies(&self, ids: &mut [String]) -> usize {
        if self.table.left_out().iter().all(|rule| rule.rows == 0) {
            return 0;
        }
        let (tested, untested): (Vec<usize>, Vec<usize>) =
            (0..ids.len()).partition(|&row| self.p.get(row).is_some());
        let mut taken: HashSet<&str> = tested.iter().map(|&row| &*ids[row]).chain([""]).collect();
        let copies = Vec::from_iter(untested.into_iter().filter(|&row| !taken.insert(&ids[row])));
        copies.iter().for_each(|&row| ids[row] = format!("(row {}, left out)", row + 1));
        copies.len()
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
        match self.table.matrix() {
            Some(matrix) => {
                summary.fact("p-values", matrix);
                let (rows, columns, cells) = (matrix.rows, matrix.columns, matrix.cells.name());
                summary.set("matrix", json!({"rows": rows, "columns": columns, "cells": cells}));
            }
            None => {
                let numbered = if self.table.has_header() { "" } else { "column " };
                let how = evidence.describe(holds, &self.table);
                summary.fact("p-values", format!("{numbered}{name}{how}"));
            }
        }
        summary.set("p_column", name);
        let known = self.table.known_layout();
        let is_raw = known.is_some_and(|layout| layout.scale(name).is_some());
        if matches!(holds, Holds::P(_)) && names::is_adjusted(name) && !is_raw {
            summary.warn(format!(
                "The column '{name}' is named like adjusted p-values. Every method here needs raw ones, and gives a wrong answer on others."
            ));
        }
        if let Some(layout) = known
            && let Some(reason) = layout.decoy(name)
        {
            let right = layout.p[0].0;
            summary.warn(format!(
                "The column '{name}' {reason}, and FDR is not controlled. Test {right}."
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
                let listed = |error: mt_io::Error| match error.problem {
                    Problem::NoColumn { .. } => {
                        name.split(',').map(|name| table.column(name)).collect()
                    }
                    _ => Err(error),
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
