//! The rows that are tests: those that the known layout says are, and that meet the user's conditions.

use std::fmt;

use crate::error::{listed, shown};
use crate::known::position;
use crate::part::Part;
use crate::read::Fault;
use crate::text::unquote;
use crate::{Error, Problem, Table, cell, names};

/// The most different values that are kept as examples of what a filter left out.
const EXAMPLES: usize = 6;

/// How a cell must stand to a value.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Relation {
    Equal,
    Unequal,
    Below,
    AtMost,
    Above,
    AtLeast,
}

impl Relation {
    /// A sign stands before any that it starts with.
    const SIGNS: [(&str, Self); 7] = [
        ("!=", Self::Unequal),
        ("<=", Self::AtMost),
        (">=", Self::AtLeast),
        ("==", Self::Equal),
        ("=", Self::Equal),
        ("<", Self::Below),
        (">", Self::Above),
    ];

    fn needs_numbers(self) -> bool {
        !matches!(self, Self::Equal | Self::Unequal)
    }
}

/// What a cell is compared with.
#[derive(Debug, Clone, PartialEq)]
struct Value {
    text: String,
    /// NaN unless the text is a number.
    number: f64,
}

impl Value {
    fn new(text: &str) -> Self {
        let number = cell::number(text.as_bytes(), false).unwrap_or(f64::NAN);
        Self { text: text.into(), number }
    }

    /// Whether a cell has the same text, is the same number, or like this value is missing.
    #[inline]
    fn equals(&self, field: &[u8], decimal_comma: bool) -> bool {
        match self.text.as_bytes() {
            text if text == field => true,
            b"" | b"NA" => cell::is_missing(field),
            text if self.number.is_nan() => unquote(field).trim_ascii() == text,
            _ => cell::number(field, decimal_comma).is_ok_and(|number| number == self.number),
        }
    }
}

/// A condition on one column, from [`Table::condition`].
#[derive(Debug, Clone, PartialEq)]
pub struct Condition {
    column: usize,
    relation: Relation,
    value: Value,
}

impl Condition {
    /// The index of the column.
    pub fn column(&self) -> usize {
        self.column
    }

    /// Whether the column is compared with a number.
    pub fn is_numeric(&self) -> bool {
        !self.value.number.is_nan()
    }
}

/// What one column must hold for a row to be a test: it stands in the relation to one of the values.
#[derive(Debug)]
pub(crate) struct Filter {
    column: usize,
    relation: Relation,
    values: Vec<Value>,
    /// Whether it comes from the known layout, and not from the user.
    pub by_layout: bool,
}

impl Filter {
    pub fn of_layout(table: &Table) -> Option<Self> {
        let tests = table.known?.tests.as_ref()?;
        Some(Self {
            column: position(tests.column, table.names())?,
            relation: Relation::Equal,
            values: tests.values.iter().map(|value| Value::new(value)).collect(),
            by_layout: true,
        })
    }

    /// A missing number is neither below nor above any other.
    #[inline]
    fn passes(&self, field: &[u8], decimal_comma: bool) -> Result<bool, Problem> {
        // A layout's words are keywords, whose case a spreadsheet or a script may have changed.
        let is_keyword = |value: &Value| {
            self.by_layout
                && unquote(field).trim_ascii().eq_ignore_ascii_case(value.text.as_bytes())
        };
        let is_equal = |value: &Value| value.equals(field, decimal_comma) || is_keyword(value);
        let equals = || self.values.iter().any(is_equal);
        let (number, bound) = (|| cell::number(field, decimal_comma), self.values[0].number);
        Ok(match self.relation {
            Relation::Equal => equals(),
            Relation::Unequal => !equals(),
            Relation::Below => number()? < bound,
            Relation::AtMost => number()? <= bound,
            Relation::Above => number()? > bound,
            Relation::AtLeast => number()? >= bound,
        })
    }

    /// What holds of the column in a row that fails.
    fn failure(&self) -> String {
        let values: Vec<String> = self.values.iter().map(|value| shown(&value.text)).collect();
        let (any, bound) = (values.join(" or "), &self.values[0].text);
        match self.relation {
            Relation::Equal => format!("is not {any}"),
            Relation::Unequal => format!("is {any}"),
            Relation::Below => format!("is not below {bound}"),
            Relation::AtMost => format!("is not {bound} or less"),
            Relation::Above => format!("is not above {bound}"),
            Relation::AtLeast => format!("is not {bound} or more"),
        }
    }
}

/// The first filter that a row fails, and its field.
#[inline]
pub(crate) fn first_failed(
    filters: &[(&Filter, Option<usize>)],
    fields: &[&[u8]],
    decimal_comma: bool,
) -> Result<Option<(usize, usize)>, Fault> {
    for (at, &(filter, field)) in filters.iter().enumerate() {
        let Some(field) = field else { continue };
        let passes = filter.passes(fields[field], decimal_comma);
        if !passes.map_err(|problem| (problem, Some(field)))? {
            return Ok(Some((at, field)));
        }
    }
    Ok(None)
}

/// The rows that a filter left out, and the first different values that they hold.
#[derive(Debug, Clone, Default)]
pub(crate) struct Tally {
    rows: usize,
    /// One more than is shown, which tells that there are others.
    values: Vec<Vec<u8>>,
}

impl Tally {
    pub fn add(&mut self, field: &[u8]) {
        self.rows += 1;
        self.note(field);
    }

    pub fn merge(&mut self, other: &Self) {
        self.rows += other.rows;
        other.values.iter().for_each(|value| self.note(value));
    }

    fn note(&mut self, field: &[u8]) {
        if self.values.len() <= EXAMPLES && !self.values.iter().any(|value| value == field) {
            self.values.push(field.to_vec());
        }
    }
}

/// The rows that one rule left out. A row that fails several rules counts under the first.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct LeftOut {
    /// How many.
    pub rows: usize,
    /// The column that decided.
    pub column: String,
    /// What holds of the column in those rows, such as `is not 'OK'`.
    pub reason: String,
    /// Whether the rule is the known layout's, and not the user's.
    pub by_layout: bool,
    /// Where the rule asks for certain values, the first few that the rows hold instead.
    pub values: Vec<String>,
    /// Whether they hold further values.
    pub has_other_values: bool,
}

impl fmt::Display for LeftOut {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { rows, column, reason, values, .. } = self;
        write!(f, "{rows} {} whose {column} {reason}", if *rows == 1 { "row" } else { "rows" })?;
        if !values.is_empty() {
            let others = if self.has_other_values { " and others" } else { "" };
            write!(f, " (found: {}{others})", listed(values))?;
        }
        Ok(())
    }
}

impl Table {
    /// Reads a condition: `COL=VALUE` or `COL!=VALUE`, or a comparison with a number by `<`, `<=`, `>` or `>=`.
    /// Numbers are equal by their size, and `NA` stands for any missing value.
    ///
    /// # Errors
    /// If the text has another form, or there is no such column.
    pub fn condition(&self, text: &str) -> Result<Condition, Error> {
        let malformed = || Problem::Condition(text.into()).in_file(self.title());
        // A name may hold a sign, as `Pr(>|t|)` does, so each sign is tried in turn.
        let readings = text.char_indices().filter_map(|(at, _)| {
            let (name, rest) = text.split_at(at);
            let mut signs = Relation::SIGNS.into_iter();
            signs.find_map(|(sign, relation)| {
                Some((name.trim(), relation, rest.strip_prefix(sign)?))
            })
        });
        let mut first_error = None;
        for (name, relation, value) in readings {
            let value = Value::new(&cell::shown(value.as_bytes()));
            match self.column(name) {
                Ok(_) if relation.needs_numbers() && value.number.is_nan() => {
                    first_error.get_or_insert_with(malformed);
                }
                Ok(column) => return Ok(Condition { column, relation, value }),
                Err(error) => drop(first_error.get_or_insert(error)),
            }
        }
        Err(first_error.unwrap_or_else(malformed))
    }

    /// From now on, only the rows that meet all the conditions are tests. Several with `=` on one column
    /// are alternatives, and they replace the known layout's rule for that column.
    ///
    /// # Errors
    /// If the layout or the name of a column says that it depends on the outcome of the test.
    pub fn select(&mut self, conditions: &[Condition]) -> Result<(), Error> {
        if let Some(condition) = conditions.iter().find(|condition| self.is_on_test(condition)) {
            let name = self.names()[condition.column].clone();
            return Err(Problem::SelectsOnTest(name).in_file(self.title()));
        }
        for Condition { column, relation, value } in conditions.iter().cloned() {
            let is_alternative = |filter: &&mut Filter| {
                filter.column == column && [filter.relation, relation] == [Relation::Equal; 2]
            };
            let own = |values| Filter { column, relation, values, by_layout: false };
            match self.filters.iter_mut().find(is_alternative) {
                Some(filter) if filter.by_layout => *filter = own(vec![value]),
                Some(filter) => filter.values.push(value),
                None => self.filters.push(own(vec![value])),
            }
        }
        // Text where a number is needed is no error in a row that another filter leaves out.
        self.filters.sort_by_key(|filter| filter.relation.needs_numbers());
        Ok(())
    }

    /// What each rule left out when the rows were last read.
    pub fn left_out(&self) -> &[LeftOut] {
        &self.left_out
    }

    fn is_on_test(&self, condition: &Condition) -> bool {
        let name = &self.names()[condition.column];
        let is_on_numbers = condition.is_numeric() || self.starts_numeric(condition.column);
        self.comes_from_test(condition.column)
            || names::is_verdict(name)
            || (is_on_numbers && names::is_outcome(name))
    }

    /// The filters with their fields in one file. The layout's rule lapses in a file without its column.
    pub(crate) fn filters_in(&self, part: &Part) -> Result<Vec<(&Filter, Option<usize>)>, Error> {
        let field = |filter: &Filter| match filter.by_layout {
            true => Ok(part.fields[filter.column]),
            false => self.field(part, filter.column).map(Some),
        };
        self.filters.iter().map(|filter| Ok((filter, field(filter)?))).collect()
    }

    /// Keeps each filter's tally, and fails if they leave none of the rows.
    pub(crate) fn record_left_out(
        &mut self,
        tallies: Vec<Tally>,
        rows: usize,
    ) -> Result<(), Error> {
        let describe = |(filter, tally): (&Filter, Tally)| {
            let found = if filter.relation == Relation::Equal { &tally.values[..] } else { &[] };
            LeftOut {
                rows: tally.rows,
                column: self.names()[filter.column].clone(),
                reason: filter.failure(),
                by_layout: filter.by_layout,
                values: found.iter().take(EXAMPLES).map(|value| cell::shown(value)).collect(),
                has_other_values: found.len() > EXAMPLES,
            }
        };
        self.left_out = self.filters.iter().zip(tallies).map(describe).collect();
        let some = self.left_out.iter().filter(|left_out| left_out.rows > 0);
        if rows > 0 && some.clone().map(|left_out| left_out.rows).sum::<usize>() == rows {
            return Err(Problem::NothingSelected(some.cloned().collect()).in_file(self.title()));
        }
        Ok(())
    }
}
