//! Reads the columns asked for in one parallel pass, and keeps none of the text.

use mt_core::PValues;
use rayon::prelude::*;

use crate::column::Gathered;
use crate::limits::MAX_ROWS;
use crate::part::Part;
use crate::source::Container;
use crate::text::Layout;
use crate::{Column, Error, Kind, PColumn, Problem, Scale, Table, cell, names};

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

/// The fields to parse in one file.
struct Plan<'a> {
    layout: &'a Layout,
    p: Option<(usize, Scale)>,
    columns: Vec<(usize, Kind)>,
}

/// The values of one chunk.
#[derive(Default)]
struct Parsed {
    p: PValues<'static>,
    columns: Vec<Gathered>,
    rows: usize,
    /// The lines that were read without fault.
    lines: u64,
    /// The p-values written as an upper bound.
    bounds: usize,
    /// Whether the last row has a p-value and is labelled like a row of totals.
    ends_in_total: bool,
}

/// A problem, with the field it lies in.
type Fault = (Problem, Option<usize>);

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
            let (j, kind) = match self.read_as_given(p, &tried) {
                Ok(mut data) => match guessed().find(|&j| data.columns[j].is_mostly_numbers()) {
                    Some(j) => (j, Kind::Numbers),
                    None => {
                        data.notes.extend(guessed().filter_map(|j| data.columns[j].mixture_note()));
                        self.rows = Some(data.rows);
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

    fn starts_numeric(&self, index: usize) -> bool {
        let numeric =
            |part: &Part| part.fields[index].is_some_and(|field| part.layout.numeric[field]);
        self.parts.iter().any(numeric)
    }

    /// An error comes with the index of its column.
    fn read_as_given(
        &self,
        p: Option<PColumn>,
        columns: &[(usize, Kind)],
    ) -> Result<Data, (Error, Option<usize>)> {
        let plans = self.parts.iter().map(|part| {
            let field = |index| self.field(part, index);
            let p = p.map(|p| field(p.index).map(|field| (field, p.scale))).transpose()?;
            let columns = columns.iter().map(|&(index, kind)| Ok((field(index)?, kind)));
            Ok(Plan { layout: &part.layout, p, columns: columns.collect::<Result<_, Error>>()? })
        });
        let plans: Vec<Plan> =
            plans.collect::<Result<_, Error>>().map_err(|error| (error, None))?;

        let (mut data, mut all) = (Data::default(), Parsed::default());
        all.columns.resize_with(columns.len(), Gathered::default);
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
            let mut p = std::mem::take(&mut all.p);
            if matches!(plan.p, Some((_, Scale::Plain))) {
                data.notes.extend(review(part, &mut p));
            }
            if data.p.is_empty() {
                data.p = p
            } else {
                data.p.try_append(&p).map_err(|_| (part.error(Problem::Memory), None))?
            }
        }
        if all.bounds > 0 {
            let bounds = all.bounds;
            data.notes.push(format!("P-values written as a bound, such as <0.001, are taken at that bound ({bounds} in all)."));
        }
        let finished = all.columns.into_iter().zip(columns);
        data.columns = finished
            .map(|(values, &(index, kind))| values.finish(&self.names()[index], kind))
            .collect();
        Ok(Data { rows: all.rows, ..data })
    }
}

/// Looks over the p-values of one file as a whole.
fn review(part: &Part, p: &mut PValues) -> Option<String> {
    let file = &part.name;
    if let Some(decimals) = mt_core::zeros::undo(p) {
        return Some(format!(
            "The p-values in {file} are rounded to {decimals} decimals and some to zero, so each is taken as the top of \
             its rounding interval. Save them unrounded for full power."
        ));
    }
    let starts_with_zero = p.iter().next().flatten().is_some_and(|p| p == mt_core::Prob::ZERO);
    (part.layout.header.is_none() && part.layout.width() == 1 && starts_with_zero).then(|| {
        format!("The list in {file} starts with 0, which is read as a p-value. If it is a column's name, change it to p.")
    })
}

impl Plan<'_> {
    fn fields(&self) -> impl Iterator<Item = usize> {
        self.p.iter().map(|p| p.0).chain(self.columns.iter().map(|column| column.0))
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
            p: PValues::with_capacity(parsed.rows + parsed.rows / 8),
            columns,
            ..Parsed::default()
        };

        let (layout, mut fields) = (self.layout, Vec::new());
        let wanted = self.fields().max().unwrap_or(0) + 1;
        for record in layout.records(chunk) {
            if layout.is_row(&record) {
                layout.split(&record, wanted, &mut fields).map_err(|problem| (problem, None))?;
                if let Some((field, scale)) = self.p {
                    let p = match scale {
                        Scale::Plain => cell::p_value(fields[field], &mut parsed.bounds),
                        Scale::NegLog10 => cell::neg_log10(fields[field], layout.decimal_comma),
                    };
                    parsed.p.push(p.map_err(|problem| (problem, Some(field)))?);
                }
                for (values, &(field, kind)) in parsed.columns.iter_mut().zip(&self.columns) {
                    values
                        .push(fields[field], kind, layout.decimal_comma)
                        .map_err(|problem| (problem, Some(field)))?;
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

    fn append(&self, all: &mut Parsed, parsed: &Parsed) -> Result<(), Fault> {
        all.rows += parsed.rows;
        all.bounds += parsed.bounds;
        all.ends_in_total = parsed.ends_in_total;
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
