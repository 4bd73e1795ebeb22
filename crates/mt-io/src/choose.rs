//! Finds the p-values, the ids and the default covariate: by the table's known layout, else by the names.

use mt_core::Prob;

use crate::known::position;
use crate::names::{self, Likeness};
use crate::{Error, KnownLayout, PColumn, Problem, Scale, Table, cell};

/// Where the names leave a doubt, so many rows are looked at.
pub(crate) const HEAD_ROWS: usize = 50;
/// Two columns hold the same p-value if they agree as well as three decimals, or one decimal of the
/// logarithm, can.
const ROUNDED_P: f64 = 0.001;
const ROUNDED_LOG10: f64 = 0.1;

/// The first rows of the first file, each with its fields as written.
pub(crate) type Head = Vec<Vec<Vec<u8>>>;

impl Table {
    /// The layout of the tool that wrote the table, if its columns are those of a known one.
    pub fn known_layout(&self) -> Option<&'static KnownLayout> {
        self.known
    }

    /// The column of raw p-values: that of the known layout, else the only one named like them.
    /// An adjusted column is never picked.
    ///
    /// # Errors
    /// If there is none, or if there are several and the layout does not say which to test.
    pub fn find_p(&self) -> Result<PColumn, Error> {
        self.find_p_besides(&[])
    }

    /// [`find_p`](Self::find_p), where some columns have another use. A covariate may be another study's p-values.
    ///
    /// # Errors
    /// Those of [`find_p`](Self::find_p).
    pub fn find_p_besides(&self, used: &[usize]) -> Result<PColumn, Error> {
        let names = self.names();
        let mut found = self.known.map(|layout| layout.p_columns(names)).unwrap_or_default();
        let by_layout = !found.is_empty();
        if by_layout {
            // A column called `p` that the tool does not write was put there for a reason.
            let is_added = |j: &usize| !self.comes_from_test(*j) && !used.contains(j);
            let usual = (0..names.len()).filter(|&j| self.likeness(j) == Some(Likeness::Usual));
            found.extend(usual.filter(is_added));
        } else {
            found = self.named_like_p(used);
        }
        let mut found: Vec<PColumn> =
            found.into_iter().map(|index| self.p_column(index)).collect::<Result<_, _>>()?;
        if found.len() > 1 {
            self.drop_ruled_out(&mut found)?;
        }
        let is_sure = |p: &PColumn| by_layout || self.likeness(p.index) > Some(Likeness::Possible);
        let problem = match (&found[..], names::bare_list(names)) {
            (&[p], _) if is_sure(&p) => return Ok(p),
            (_, Some(index)) => return Ok(PColumn { index, scale: Scale::Plain }),
            ([] | [_], None) => Problem::NoPColumn(names.to_vec()),
            (_, None) => {
                Problem::SeveralPColumns(found.iter().map(|p| names[p.index].clone()).collect())
            }
        };
        Err(problem.in_file(self.title()))
    }

    /// A column as p-values, on the scale that the known layout or its name gives it.
    ///
    /// # Errors
    /// If the table can no longer be read.
    pub fn p_column(&self, index: usize) -> Result<PColumn, Error> {
        let name = &self.names()[index];
        let scale = match self.known.and_then(|layout| layout.scale(name)) {
            Some(scale) => scale,
            None if !names::is_log10(name) => Scale::Plain,
            // Some tools leave the minus sign out of the name, and others out of the values.
            None if self.starts_negative(index)? => Scale::Log10,
            None => Scale::NegLog10,
        };
        Ok(PColumn { index, scale })
    }

    /// The default covariate: that of the known layout, else `baseMean`, `AveExpr` or `logCPM`.
    pub fn standard_covariate(&self) -> Option<usize> {
        let known = self.known.and_then(|layout| position(layout.covariate?, self.names()));
        let is_usable = |&index: &usize| self.is_in_every_file(index) && self.starts_numeric(index);
        known.filter(is_usable).or_else(|| names::find_standard_covariate(self.names()))
    }

    /// Whether the known layout says that a column depends on the outcome of the test.
    pub fn comes_from_test(&self, index: usize) -> bool {
        self.known.is_some_and(|layout| layout.comes_from_test(&self.names()[index]))
    }

    /// The column that names the tests.
    pub(crate) fn find_id(&self) -> Option<usize> {
        let known = self.known.and_then(|layout| position(layout.id?, self.names()));
        known.or_else(|| names::find_id(self.names())).filter(|&index| self.is_in_every_file(index))
    }

    fn is_in_every_file(&self, index: usize) -> bool {
        self.parts.iter().all(|part| part.fields[index].is_some())
    }

    fn likeness(&self, index: usize) -> Option<Likeness> {
        names::likeness(&self.names()[index])
    }

    /// The columns whose names could be those of raw p-values.
    fn named_like_p(&self, used: &[usize]) -> Vec<usize> {
        let names = self.names();
        let is_decoy = |index: usize| self.known.is_some_and(|l| l.decoy(&names[index]).is_some());
        let all = (0..names.len()).filter(|&j| self.likeness(j).is_some() && !is_decoy(j));
        let free: Vec<usize> = all.clone().filter(|index| !used.contains(index)).collect();
        if free.iter().any(|&index| self.likeness(index) > Some(Likeness::Possible)) {
            free
        } else {
            all.collect()
        }
    }

    /// Drops the candidates that the first rows show to hold something else, or to be the logarithm of another.
    /// If that would leave none they all stay, as they are then equally bad.
    fn drop_ruled_out(&self, candidates: &mut Vec<PColumn>) -> Result<(), Error> {
        let head = self.head()?;
        let rows: Vec<Vec<&[u8]>> =
            head.iter().map(|row| row.iter().map(Vec::as_slice).collect()).collect();
        let mut left: Vec<(PColumn, Vec<Option<Prob>>)> = Vec::new();
        for &p in &*candidates {
            let Ok(field) = self.p_field(&self.parts[0], p) else {
                left.push((p, Vec::new()));
                continue;
            };
            let cells: Vec<_> = rows.iter().map(|row| field.read(row, &mut 0)).collect();
            let invalid = cells.iter().filter(|cell| cell.is_err()).count();
            let valid = cells.iter().filter(|cell| matches!(cell, Ok(Some(_)))).count();
            let holds_other = match self.likeness(p.index) {
                // A bad cell must come up as an error, and not hand the choice to another column.
                Some(Likeness::Usual) => false,
                Some(Likeness::Possible) if !self.comes_from_test(p.index) => invalid > 0,
                _ => invalid > valid,
            };
            // Any name will do for a VCF's sample, but not those of an earlier run's results.
            let name = &self.names()[p.index];
            let is_result = names::is_adjusted(name) || names::is_verdict(name);
            if !(holds_other || (p.scale == Scale::VcfField && is_result)) {
                left.push((p, cells.into_iter().map(|cell| cell.ok().flatten()).collect()));
            }
        }
        let repeats_another = |(p, values): &&(PColumn, Vec<Option<Prob>>)| {
            let mut plain = left.iter().filter(|(other, _)| other.scale == Scale::Plain);
            p.scale != Scale::Plain && plain.any(|(_, other)| agree(values, other))
        };
        if !left.is_empty() {
            *candidates = left.iter().filter(|p| !repeats_another(p)).map(|(p, _)| *p).collect();
        }
        Ok(())
    }

    fn starts_negative(&self, index: usize) -> Result<bool, Error> {
        let part = &self.parts[0];
        let Some(field) = part.fields[index] else { return Ok(false) };
        let head = self.head()?;
        let mut values =
            head.iter().filter_map(|row| cell::number(&row[field], part.layout.decimal_comma).ok());
        Ok(values.clone().any(|x| x < 0.0) && !values.any(|x| x > 0.0))
    }

    /// The first rows, as far as they are valid: a later pass reports the first that is not.
    pub(crate) fn head(&self) -> Result<Head, Error> {
        let (part, mut head) = (&self.parts[0], Head::new());
        part.check_unchanged()?;
        // An error is the one way to end a pass early.
        let _ = part.for_each_row(|_, fields| {
            head.push(fields.iter().map(|field| field.to_vec()).collect());
            if head.len() < HEAD_ROWS { Ok(()) } else { Err(part.error(Problem::Empty)) }
        });
        Ok(head)
    }
}

/// Whether `a`, from logarithms, and the plain `b` are the same p-values, but for rounding.
fn agree(a: &[Option<Prob>], b: &[Option<Prob>]) -> bool {
    let mut pairs = a.iter().zip(b).filter_map(|(a, b)| a.zip(*b)).peekable();
    let is_close = |(a, b): (Prob, Prob)| {
        let may_be_rounded = b == Prob::ZERO || b.value() >= ROUNDED_P;
        (a.ln() - b.ln()).abs() <= ROUNDED_LOG10 * std::f64::consts::LN_10
            || (may_be_rounded && (a.value() - b.value()).abs() <= ROUNDED_P)
    };
    pairs.peek().is_some() && pairs.all(is_close)
}
