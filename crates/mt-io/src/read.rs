//! Reads the columns asked for in one parallel pass, and keeps none of the text.

use mt_core::{PValues, PValuesBuilder};
use rayon::prelude::*;

use crate::column::Gathered;
use crate::limits::MAX_ROWS;
use crate::part::Part;
use crate::scale::PField;
use crate::select::{self, Filter, Tally};
use crate::source::Container;
use crate::text::Layout;
use crate::{Column, Error, Kind, PColumn, Problem, Scale, Table, names};

/// What was read from a table.
#[derive(Debug, Clone, Default)]
pub struct Data {
    /// The number of rows.
    pub rows: usize,
    /// The p-values, or none if no column of them was asked for.
    pub p: PValues<'static>,
    /// The other columns, in the order asked for.
    pub columns: Vec<Column>,
    /// Where values were not taken as written, a sentence each.
    pub notes: Vec<String>,
}

/// The rows of a table as they were before any [condition](Table::select) applied.
#[derive(Debug, Clone)]
pub struct Unselected {
    /// Their values. An invalid cell is missing.
    pub data: Data,
    /// Whether each row meets the conditions.
    pub selected: Vec<bool>,
}

/// What becomes of a row that fails one of the user's conditions.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Failing {
    LeaveOut,
    /// It is read as far as it can be, and marked.
    Mark,
}

/// The fields to parse in one file.
struct Plan<'a> {
    layout: &'a Layout,
    p: Option<PField>,
    columns: Vec<(usize, Kind)>,
    /// The table's filters, each with its field if the file has it.
    filters: Vec<(&'a Filter, Option<usize>)>,
    failing: Failing,
}

/// The values of one chunk.
#[derive(Default)]
struct Parsed {
    p: PValuesBuilder,
    columns: Vec<Gathered>,
    rows: usize,
    /// The lines that were read without fault.
    lines: u64,
    /// The p-values written as an upper bound.
    bounds: usize,
    /// Whether the last row has a p-value and is labelled like a row of totals.
    ends_in_total: bool,
    /// What each filter left out.
    left_out: Vec<Tally>,
    /// Whether each row passes the filters, where failing rows are marked.
    selected: Vec<bool>,
}

/// A problem, with the field it lies in.
pub(crate) type Fault = (Problem, Option<usize>);

impl Table {
    /// Reads the p-values and any other columns, given by index, in one pass.
    ///
    /// # Errors
    /// At the first invalid row or cell, if a file lacks a column, or past a [limit](crate::limits).
    pub fn read(&mut self, p: Option<PColumn>, columns: &[(usize, Kind)]) -> Result<Data, Error> {
        // Where either kind will do, the first rows give a guess, which the others may overturn.
        let guess = |&(index, kind): &(usize, Kind)| {
            (
                index,
                if kind == Kind::Either && !self.starts_numeric(index) {
                    Kind::Labels
                } else {
                    kind
                },
            )
        };
        let mut tried: Vec<_> = columns.iter().map(guess).collect();
        let guessed = || (0..columns.len()).filter(|&j| columns[j].1 == Kind::Either);
        loop {
            let (j, kind) = match self.read_as_given(p, &tried, Failing::LeaveOut) {
                Ok((mut data, all)) => match guessed()
                    .find(|&j| data.columns[j].is_mostly_numbers())
                {
                    Some(j) => (j, Kind::Numbers),
                    None => {
                        guessed().for_each(|j| data.columns[j].read_dates());
                        data.notes.extend(guessed().filter_map(|j| data.columns[j].mixture_note()));
                        self.rows = Some(data.rows);
                        self.record_left_out(all.left_out, data.rows)?;
                        return Ok(data);
                    }
                },
                Err((error, index)) => {
                    let Some(j) = guessed().find(|&j| Some(columns[j].0) == index) else {
                        return Err(error);
                    };
                    match (tried[j].1, &error.problem) {
                        (Kind::Either, Problem::NotANumber(_)) => (j, Kind::Labels),
                        (Kind::Labels, Problem::TooManyLevels)
                            if self.starts_numeric(columns[j].0) =>
                        {
                            (j, Kind::Numbers)
                        }
                        _ => return Err(error),
                    }
                }
            };
            tried[j].1 = kind;
        }
    }

    /// Reads p-values and columns of numbers in the rows that conditions leave out as well. This lets a caller
    /// check that the selection does not depend on the p-values.
    ///
    /// # Errors
    /// Those of [`read`](Self::read), except for invalid cells.
    pub fn read_unselected(
        &self,
        p: Option<PColumn>,
        columns: &[usize],
    ) -> Result<Unselected, Error> {
        let columns: Vec<_> = columns.iter().map(|&index| (index, Kind::Numbers)).collect();
        let (data, all) =
            self.read_as_given(p, &columns, Failing::Mark).map_err(|(error, _)| error)?;
        Ok(Unselected { data, selected: all.selected })
    }

    pub(crate) fn starts_numeric(&self, index: usize) -> bool {
        let numeric =
            |part: &Part| part.fields[index].is_some_and(|field| part.layout.numeric[field]);
        self.parts.iter().any(numeric)
    }

    /// The data come with what else was gathered, and an error with the index of its column.
    fn read_as_given(
        &self,
        p: Option<PColumn>,
        columns: &[(usize, Kind)],
        failing: Failing,
    ) -> Result<(Data, Parsed), (Error, Option<usize>)> {
        let plans = self.parts.iter().map(|part| {
            let field = |index| self.field(part, index);
            let p = p.map(|p| self.p_field(part, p)).transpose()?;
            let columns = columns.iter().map(|&(index, kind)| Ok((field(index)?, kind)));
            let columns = columns.collect::<Result<_, Error>>()?;
            Ok(Plan { layout: &part.layout, p, columns, filters: self.filters_in(part)?, failing })
        });
        let plans: Vec<Plan> =
            plans.collect::<Result<_, Error>>().map_err(|error| (error, None))?;

        let (mut data, mut all) = (Data::default(), Parsed::default());
        all.columns.resize_with(columns.len(), Gathered::default);
        all.left_out.resize_with(self.filters.len(), Tally::default);
        for (part, plan) in self.parts.iter().zip(&plans) {
            plan.read(part, &mut all).map_err(|(error, field)| match field {
                Some(field) => {
                    let index = part.fields.iter().position(|&own| own == Some(field));
                    (error.in_column(&part.layout.names[field]), index)
                }
                None => (error, None),
            })?;
            if std::mem::take(&mut all.ends_in_total) {
                data.notes.push(format!("The last row of {} looks like a total or a mean, and is counted as a test. Remove it if it is not one.", part.name));
            }
            let p = std::mem::take(&mut all.p);
            if plan.p.is_some_and(|p| p.scale == Scale::Plain) {
                data.notes.extend(review(part, &p));
            }
            let p = p.finish();
            if data.p.is_empty() {
                data.p = p
            } else {
                data.p.try_append(&p).map_err(|_| (part.error(Problem::Memory), None))?
            }
        }
        data.notes.extend(data.p.zeros().map(|zeros| zeros.to_string()));
        data.notes.extend(bounds_note(all.bounds));
        let finished = all.columns.drain(..).zip(columns);
        data.columns = finished
            .map(|(values, &(index, kind))| values.finish(&self.names()[index], kind))
            .collect();
        Ok((Data { rows: all.rows, ..data }, all))
    }
}

/// The note on so many p-values that were written as an upper bound.
pub(crate) fn bounds_note(bounds: usize) -> Option<String> {
    (bounds > 0).then(|| {
        format!("P-values written as a bound, such as <0.001, are taken at that bound ({bounds} in all).")
    })
}

/// Looks over the p-values of one file as a whole.
fn review(part: &Part, p: &PValuesBuilder) -> Option<String> {
    let file = &part.name;
    let starts_with_zero = !p.is_empty() && p.get(0) == Some(mt_core::Prob::ZERO);
    (part.layout.header.is_none() && part.layout.width() == 1 && starts_with_zero).then(|| {
        format!("The list in {file} starts with 0, which is read as a p-value. If it is a column's name, change it to p.")
    })
}

impl Plan<'_> {
    fn fields(&self) -> impl Iterator<Item = usize> {
        let p = self.p.iter().flat_map(|p| [Some(p.field), p.format]);
        let filters = self.filters.iter().map(|filter| filter.1);
        p.chain(filters).flatten().chain(self.columns.iter().map(|column| column.0))
    }

    /// Appends the rows of a file to `all`.
    fn read(&self, part: &Part, all: &mut Parsed) -> Result<(), (Error, Option<usize>)> {
        let chunks =
            part.chunks(Some(&self.fields().collect::<Vec<_>>())).map_err(|error| (error, None))?;
        let (mut parsed, mut line) = (Vec::new(), self.layout.skip.1 + 1);
        let mut chunk_rows = Vec::new();
        let outcome = chunks.for_each_batch(|batch| {
            parsed.resize_with(batch.len(), Parsed::default);
            let outcomes: Vec<_> = batch
                .par_iter()
                .zip(&mut parsed)
                .map(|(chunk, parsed)| self.parse(chunk, parsed))
                .collect();
            for (outcome, parsed) in outcomes.into_iter().zip(&parsed) {
                line += parsed.lines;
                chunk_rows.push(parsed.rows);
                outcome.map_err(|(problem, field)| (part.error(problem).on_line(line), field))?;
                self.append(all, parsed)
                    .map_err(|(problem, field)| (part.error(problem), field))?;
            }
            Ok(())
        });
        outcome.map_err(|problem| (part.error(problem), None))??;
        // The text of a Parquet file depends on the columns that are decoded.
        if part.source.container != Container::Parquet {
            part.chunk_rows.get_or_init(|| chunk_rows);
        }
        Ok(())
    }

    fn parse(&self, chunk: &[u8], parsed: &mut Parsed) -> Result<(), Fault> {
        let mut columns = std::mem::take(&mut parsed.columns);
        columns.resize_with(self.columns.len(), Gathered::default);
        columns.iter_mut().for_each(Gathered::clear);
        *parsed = Parsed {
            p: PValuesBuilder::with_capacity(parsed.rows + parsed.rows / 8),
            columns,
            left_out: vec![Tally::default(); self.filters.len()],
            ..Parsed::default()
        };

        let (layout, mut fields) = (self.layout, Vec::new());
        let wanted = self.fields().max().unwrap_or(0) + 1;
        for record in layout.records(chunk) {
            if layout.is_row(&record) {
                layout.split(&record, wanted, &mut fields).map_err(|problem| (problem, None))?;
                if self.filters.is_empty() {
                    self.push_row(&fields, parsed)?;
                } else {
                    self.filter_row(&fields, parsed)?;
                }
                parsed.rows += 1;
            }
            parsed.lines += record.lines();
        }
        let is_tested = parsed.rows == parsed.p.len()
            && parsed.rows > 0
            && parsed.p.get(parsed.rows - 1).is_some();
        parsed.ends_in_total = is_tested && names::is_total(&String::from_utf8_lossy(fields[0]));
        Ok(())
    }

    #[inline(always)]
    fn push_row(&self, fields: &[&[u8]], parsed: &mut Parsed) -> Result<(), Fault> {
        if let Some(p) = &self.p {
            let value = p.read(fields, &mut parsed.bounds);
            parsed.p.push(value.map_err(|problem| (problem, Some(p.field)))?);
        }
        for (values, &(field, kind)) in parsed.columns.iter_mut().zip(&self.columns) {
            values
                .push(fields[field], kind, self.layout.decimal_comma)
                .map_err(|problem| (problem, Some(field)))?;
        }
        Ok(())
    }

    fn filter_row(&self, fields: &[&[u8]], parsed: &mut Parsed) -> Result<(), Fault> {
        let failed = select::first_failed(&self.filters, fields, self.layout.decimal_comma)?;
        if self.failing == Failing::Mark {
            parsed.selected.push(failed.is_none());
        }
        match (failed, self.failing) {
            (None, Failing::LeaveOut) => return self.push_row(fields, parsed),
            (Some((at, field)), _)
                if self.failing == Failing::LeaveOut || self.filters[at].0.by_layout =>
            {
                parsed.left_out[at].add(fields[field]);
                self.p.iter().for_each(|_| parsed.p.push(None));
                parsed.columns.iter_mut().for_each(Gathered::push_missing);
            }
            _ => {
                self.p.iter().for_each(|p| parsed.p.push(p.read(fields, &mut 0).ok().flatten()));
                for (values, &(field, kind)) in parsed.columns.iter_mut().zip(&self.columns) {
                    if values.push(fields[field], kind, self.layout.decimal_comma).is_err() {
                        values.push_missing();
                    }
                }
            }
        }
        Ok(())
    }

    fn append(&self, all: &mut Parsed, parsed: &Parsed) -> Result<(), Fault> {
        all.rows += parsed.rows;
        all.bounds += parsed.bounds;
        all.ends_in_total = parsed.ends_in_total;
        all.selected.extend(&parsed.selected);
        all.left_out.iter_mut().zip(&parsed.left_out).for_each(|(all, tally)| all.merge(tally));
        if all.rows > MAX_ROWS {
            return Err((Problem::too_many_rows(), None));
        }
        all.p.try_append(&parsed.p).map_err(|_| (Problem::Memory, None))?;
        let mut columns = all.columns.iter_mut().zip(&parsed.columns).zip(&self.columns);
        columns.try_for_each(|((all, values), &(field, _))| {
            all.append(values).map_err(|problem| (problem, Some(field)))
        })
    }
}
