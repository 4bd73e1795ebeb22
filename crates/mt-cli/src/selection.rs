//! `--where`. The rows that it keeps are a valid family only if the choice ignores the outcome of their tests.

use adapt::Covariates;
use anyhow::{Result, bail};
use mt_core::{PValues, Tail};
use mt_io::{Column, Condition, Problem, Table, Unselected};

use crate::evidence::{Holds, Source};
use crate::options::Files;

/// What the tests of a table are computed from.
#[derive(Debug, Clone, Copy)]
pub enum Tests<'a> {
    Of(Source, Tail),
    /// Several columns of z-scores.
    Vectors(&'a [usize]),
}

impl Files {
    /// Leaves out the rows that fail a condition of `--where`, unless a condition depends on the tests.
    pub fn select(&self, table: &mut Table, tests: Tests) -> Result<()> {
        if self.conditions.is_empty() {
            return Ok(());
        }
        let conditions: Vec<Condition> =
            self.conditions.iter().map(|text| table.condition(text)).collect::<Result<_, _>>()?;
        if let Some(own) = conditions.iter().find(|condition| tests.is_given_by(condition.column()))
        {
            return Err(refusal(table, &table.names()[own.column()]));
        }
        table.select(&conditions)?;
        self.check_values(table, &conditions, tests)
    }

    /// Judges the conditions by the values of all rows, for the columns that no name or layout betrays.
    fn check_values(&self, table: &Table, conditions: &[Condition], tests: Tests) -> Result<()> {
        let mut columns = tests.statistics();
        let statistics = columns.len();
        columns.extend(conditions.iter().filter(|c| c.is_numeric()).map(Condition::column));
        let p_column = match tests {
            Tests::Of(source, _) => source.p_column(),
            Tests::Vectors(_) => None,
        };
        let Unselected { mut data, selected } = table.read_unselected(p_column, &columns)?;
        let compared = data.columns.split_off(statistics);
        let p = tests.p_values(data.p, &data.columns)?;

        let numbers = compared.iter().fold(Covariates::new(), |x, c| x.numeric(&c.name, &c.values));
        if let Some(name) = numbers.revealing(&p)? {
            return Err(refusal(table, name));
        }
        let choice = Covariates::new().categorical("selected", selected.iter().map(Some));
        let kept: PValues = p.iter().zip(&selected).map(|(p, &kept)| p.filter(|_| kept)).collect();
        let cuts_off = kept.check_complete().is_err() && p.check_complete().is_ok();
        if cuts_off || choice.revealing(&p)?.is_some() {
            let kept = if cuts_off { "only small p-values" } else { "a range of the p-values" };
            bail!(
                "{}: --where '{}' keeps {kept}, so it seems to depend on the outcome of the test, which voids FDR \
                 control. Test all rows, and filter the results",
                table.title(),
                self.conditions.join("' --where '")
            );
        }
        Ok(())
    }
}

fn refusal(table: &Table, column: &str) -> anyhow::Error {
    anyhow::Error::from(Problem::SelectsOnTest(column.into())).context(table.title())
}

impl Tests<'_> {
    /// Whether a column is the p-value or its statistic. A standard error alone is neither.
    fn is_given_by(self, column: usize) -> bool {
        match self {
            Self::Of(source, _) => source.index == column,
            Self::Vectors(columns) => columns.contains(&column),
        }
    }

    fn statistics(self) -> Vec<usize> {
        match self {
            Self::Of(source, _) => source.statistics().iter().map(|column| column.0).collect(),
            Self::Vectors(columns) => columns.to_vec(),
        }
    }

    /// The p-values against a point null. An invalid statistic, which may be in a row that is left out, is missing.
    fn p_values(self, read: PValues<'static>, statistics: &[Column]) -> Result<PValues<'static>> {
        let Some(Column { values, .. }) = statistics.first() else { return Ok(read) };
        Ok(match self {
            Self::Vectors(columns) => {
                let squares = |row: usize| statistics.iter().map(|z| z.values[row].powi(2)).sum();
                let squares: Vec<f64> = (0..values.len()).map(squares).collect();
                PValues::from_chi_square(&squares, columns.len() as f64)?
            }
            Self::Of(source, tail) => match source.holds {
                Holds::P(_) => read,
                Holds::Z => PValues::from_z(values, tail),
                Holds::T(df) => PValues::from_t(values, df, tail)?,
                Holds::ChiSquare(df) => {
                    let valid = values.iter().map(|&x| if x < 0.0 { f64::NAN } else { x });
                    PValues::from_chi_square(&Vec::from_iter(valid), df)?
                }
                Holds::Estimates(_) => {
                    let z = values.iter().zip(&statistics[1].values).map(|(value, se)| value / se);
                    PValues::from_z(&Vec::from_iter(z), tail)
                }
            },
        })
    }
}
