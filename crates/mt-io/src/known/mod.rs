//! The tables that known tools write: how to recognise one, and what its columns and rows are.

mod catalogue;

use crate::Scale;

/// What is known of one tool's table.
///
/// Each name is a pattern. `*` stands for any text, and ` or ` separates alternatives. Letter case
/// and spaces are ignored, and `_`, `-` and `.` are the same, as R turns one into another.
#[derive(Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct KnownLayout {
    /// The tool, and the kind of output if it has several.
    pub tool: &'static str,
    /// A table has this layout if it has all of these columns.
    pub marks: &'static [&'static str],
    /// The columns of raw p-values, the preferred first. Between columns that fit one entry the user must choose.
    pub p: &'static [(&'static str, Scale)],
    /// The column that names the tests.
    pub id: Option<&'static str>,
    /// The covariate to use if the user names none.
    pub covariate: Option<&'static str>,
    /// The rows that are tests, if not all are.
    pub tests: Option<TestRows>,
    /// The other columns that depend on the outcome of the test, so that they may neither be covariates nor select rows.
    pub from_test: &'static [&'static str],
    /// Columns that look like a test of the row, and are none.
    pub decoys: Option<Decoys>,
    /// What limits trust in any result from such a table, as a sentence.
    pub caveat: Option<&'static str>,
}

/// The rows of a [`KnownLayout`] that are tests.
#[derive(Debug, PartialEq, Eq)]
pub struct TestRows {
    /// The column that tells them from the others.
    pub column: &'static str,
    /// What it holds for a test.
    pub values: &'static [&'static str],
}

/// Columns of a [`KnownLayout`] that look like a test of the row, and are none.
#[derive(Debug, PartialEq, Eq)]
pub struct Decoys {
    /// Their names.
    pub columns: &'static str,
    /// Why not, as what follows a column's name in a sentence.
    pub reason: &'static str,
}

impl KnownLayout {
    /// Every layout, in the order in which they are tried.
    pub const ALL: &[Self] = catalogue::LAYOUTS;

    /// The first layout that fits a table with these columns.
    pub fn of(names: &[String]) -> Option<&'static Self> {
        let names: Vec<String> = names.iter().map(|name| fold(name)).collect();
        let is_there = |mark: &&str| {
            let mark = Pattern::new(mark);
            names.iter().any(|name| mark.fits_folded(name))
        };
        Self::ALL.iter().find(|layout| layout.marks.iter().all(is_there))
    }

    /// The scale of a column, if it is one of the layout's raw p-values.
    pub fn scale(&self, name: &str) -> Option<Scale> {
        self.p.iter().find(|(pattern, _)| self.is_p(pattern, name)).map(|&(_, scale)| scale)
    }

    /// Why a column is no test of its row, if it is a decoy.
    pub fn decoy(&self, name: &str) -> Option<&'static str> {
        self.decoys.as_ref().filter(|decoys| fits(decoys.columns, name)).map(|decoys| decoys.reason)
    }

    /// Whether a column depends on the outcome of the test.
    pub fn comes_from_test(&self, name: &str) -> bool {
        self.scale(name).is_some()
            || self.decoy(name).is_some()
            || self.from_test.iter().any(|pattern| fits(pattern, name))
    }

    /// The columns that fit the most preferred entry of [`p`](Self::p) that any fits.
    pub(crate) fn p_columns(&self, names: &[String]) -> Vec<usize> {
        let fitting = |(pattern, _): &(&str, Scale)| -> Vec<usize> {
            (0..names.len()).filter(|&index| self.is_p(pattern, &names[index])).collect()
        };
        self.p.iter().map(fitting).find(|columns| !columns.is_empty()).unwrap_or_default()
    }

    fn is_p(&self, pattern: &str, name: &str) -> bool {
        match pattern {
            catalogue::ANY_OTHER => !self.marks.iter().any(|mark| fits(mark, name)),
            _ => fits(pattern, name),
        }
    }
}

/// The first column that fits a pattern.
pub(crate) fn position(pattern: &str, names: &[String]) -> Option<usize> {
    let pattern = Pattern::new(pattern);
    names.iter().position(|name| pattern.fits_folded(&fold(name)))
}

fn fits(pattern: &str, name: &str) -> bool {
    Pattern::new(pattern).fits_folded(&fold(name))
}

/// A name without the differences that do not matter.
fn fold(name: &str) -> String {
    let letters = name.trim_start_matches('#').chars().filter(|c| !c.is_whitespace());
    letters.map(|c| if matches!(c, '_' | '-') { '.' } else { c.to_ascii_lowercase() }).collect()
}

/// The alternatives of a pattern, folded.
struct Pattern(Vec<String>);

impl Pattern {
    fn new(pattern: &str) -> Self {
        Self(pattern.split(" or ").map(fold).collect())
    }

    fn fits_folded(&self, name: &str) -> bool {
        self.0.iter().any(|alternative| fits_wildcards(alternative, name))
    }
}

fn fits_wildcards(pattern: &str, name: &str) -> bool {
    let Some((start, rest)) = pattern.split_once('*') else { return pattern == name };
    let (middle, end) = rest.rsplit_once('*').unwrap_or(("", rest));
    let between = name.strip_prefix(start).and_then(|name| name.strip_suffix(end));
    let after = |text, part| Some(str::split_once(text, part)?.1);
    between.and_then(|between| middle.split('*').try_fold(between, after)).is_some()
}
