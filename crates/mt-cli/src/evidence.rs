//! The column that the p-values come from, and what it holds.

use anyhow::Result;
use mt_io::{Kind, PColumn, Scale, Table};

use crate::options::Evidence;

/// What the column behind the p-values holds.
#[derive(Debug, Clone, Copy)]
pub enum Holds {
    P(Scale),
    Z,
    T(f64),
    ChiSquare(f64),
    /// Estimates, with the index of their standard errors.
    Estimates(usize),
}

#[derive(Debug, Clone, Copy)]
pub struct Source {
    pub index: usize,
    pub holds: Holds,
}

impl Source {
    /// The column to read as p-values, if it holds them.
    pub fn p_column(self) -> Option<PColumn> {
        let Holds::P(scale) = self.holds else { return None };
        Some(PColumn { index: self.index, scale })
    }

    /// The columns of numbers that the p-values are computed from.
    pub fn statistics(self) -> Vec<(usize, Kind)> {
        match self.holds {
            Holds::P(_) => Vec::new(),
            Holds::Estimates(errors) => vec![(self.index, Kind::Numbers), (errors, Kind::Numbers)],
            _ => vec![(self.index, Kind::Numbers)],
        }
    }
}

impl From<PColumn> for Source {
    fn from(PColumn { index, scale }: PColumn) -> Self {
        Self { index, holds: Holds::P(scale) }
    }
}

impl Evidence {
    /// The column that an option names, if any does.
    pub fn named(&self, table: &Table) -> Result<Option<Source>> {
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
        let chosen = choices.into_iter().find_map(|(name, holds)| Some((name.as_ref()?, holds)));
        let Some((name, holds)) = chosen else { return Ok(None) };
        let index = table.column(name)?;
        if let Holds::P(_) = holds {
            // Where the layout or the name tells of a logarithm, it also tells which.
            let own = table.p_column(index)?;
            if own.scale != Scale::Plain {
                return Ok(Some(own.into()));
            }
        }
        Ok(Some(Source { index, holds }))
    }

    /// What a source holds, as words to follow its name.
    pub fn describe(&self, holds: Holds, table: &Table) -> String {
        let tail =
            ["two-sided", "upper tail", "lower tail"][self.tail.unwrap_or_default() as usize];
        let sides =
            self.within.map_or_else(|| tail.into(), |d| format!("null between -{d} and {d}"));
        match holds {
            Holds::P(Scale::Plain) => String::new(),
            Holds::P(scale) => format!(" (as {scale})"),
            Holds::Z => format!(" (z-values, {sides})"),
            Holds::T(df) => format!(" (t with {df} degrees of freedom, {sides})"),
            Holds::ChiSquare(df) => format!(" (chi-square with {df} degrees of freedom)"),
            Holds::Estimates(errors) => {
                format!(" over {} (z-values, {sides})", table.names()[errors])
            }
        }
    }
}
