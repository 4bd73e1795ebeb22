//! Columns whose cells a program holds as text, read as they would be from a file.

use mt_core::Prob;

use crate::cell::{self, Mark};
use crate::column::Gathered;
use crate::{Column, Kind, Problem};

/// A cell that cannot be read.
#[derive(Debug, thiserror::Error)]
#[error("index {index}: {problem}")]
pub struct BadCell {
    /// Its position among the cells.
    pub index: usize,
    /// What is wrong with it.
    pub problem: Problem,
}

/// The cells of one column, as text.
///
/// ```
/// use mt_io::{Cells, Kind};
///
/// let (column, _) = Cells(&["12.5", "n/a", "1e3"]).column("depth", Kind::Either)?;
/// assert!(column.levels.is_none() && column.values[1].is_nan());
/// # Ok::<(), mt_io::BadCell>(())
/// ```
#[derive(Debug, Clone, Copy)]
pub struct Cells<'a, S>(pub &'a [S]);

impl<S: AsRef<str>> Cells<'_, S> {
    /// The p-values, `None` where missing, with a note if any was not taken as written.
    ///
    /// # Errors
    /// At the first cell that is not a p-value.
    pub fn p_values(&self) -> Result<(Vec<Option<Prob>>, Option<String>), BadCell> {
        let (mut p, mut bounds) = (Vec::with_capacity(self.0.len()), 0);
        self.try_for_each(|field| cell::p_value(field, &mut bounds).map(|value| p.push(value)))?;
        Ok((p, crate::read::bounds_note(bounds)))
    }

    /// The numbers or labels, with a note if text among numbers made them labels.
    ///
    /// # Errors
    /// At the first cell that is not of that kind.
    pub fn column(&self, name: &str, kind: Kind) -> Result<(Column, Option<String>), BadCell> {
        match self.read_as(name, kind) {
            Err(stray)
                if kind == Kind::Either && matches!(stray.problem, Problem::NotANumber(_)) =>
            {
                match self.read_as(name, Kind::Labels) {
                    Ok(mut labels) if !labels.is_mostly_numbers() => {
                        labels.read_dates();
                        let note = labels.mixture_note();
                        Ok((labels, note))
                    }
                    Err(too_many) if stray.index == 0 => Err(too_many),
                    _ => Err(stray),
                }
            }
            read => Ok((read?, None)),
        }
    }

    fn read_as(&self, name: &str, kind: Kind) -> Result<Column, BadCell> {
        let marks =
            |mark| self.fields().filter(move |field| cell::decimal_mark(field) == Some(mark));
        let commas = marks(Mark::Comma).count();
        let decimal_comma = commas > 0 && commas > marks(Mark::Point).count();
        let mut values = Gathered::default();
        self.try_for_each(|field| values.push(field, kind, decimal_comma))?;
        Ok(values.finish(name, kind))
    }

    fn fields(&self) -> impl Iterator<Item = &[u8]> {
        self.0.iter().map(|text| text.as_ref().as_bytes())
    }

    fn try_for_each(
        &self,
        mut read: impl FnMut(&[u8]) -> Result<(), Problem>,
    ) -> Result<(), BadCell> {
        let mut fields = self.fields().enumerate();
        fields.try_for_each(|(index, field)| {
            read(field).map_err(|problem| BadCell { index, problem })
        })
    }
}
