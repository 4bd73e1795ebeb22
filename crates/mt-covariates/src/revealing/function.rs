//! Covariates that are exact functions of the p-value. Each test ends at the first row that does
//! not fit, so a fair covariate costs a few rows.

use mt_core::normal::upper_quantile;
use mt_core::sort::value_key;

use super::Test;
use crate::{Column, Kind};

/// A fair covariate puts this many distinct values in order once in 7! / 2 = 2,520 times.
const LEAST_STEPS: usize = 7;
/// The scales on which tables give a p-value, up to the sign.
const USUAL_FORMS: [fn(f64) -> f64; 7] = [
    |p| p,
    |p| 1.0 - p,
    f64::ln,
    f64::log10,
    upper_quantile,
    |p| upper_quantile(0.5 * p),
    |p| upper_quantile(0.5 * p).powi(2),
];
/// The relative error of a number that was printed with three digits.
const ROUNDING: f64 = 0.005;
/// No one marks tests as significant at a level above this.
const HIGHEST_LEVEL: f64 = 0.2;
/// A label is taken for a function of p if a fair one would split the tests so cleanly less often than this.
const CHANCE: f64 = 1e-4;

/// Whether the column is a function of p. The tests are in ascending order of p.
pub(super) fn is_function(tests: &[Test], column: &Column) -> bool {
    let x = |test: &Test| column.values[test.row as usize];
    // Tools give a p-value of 1 to what they could not test, whatever its statistic, and a fair
    // covariate may well mark those rows.
    let below_one = &tests[..tests.partition_point(|test| test.p < 1.0)];
    // The size of a signed statistic is what a two-sided p-value keeps of it.
    let views: [fn(f64) -> f64; 4] = [|x| x, |x| -x, f64::abs, |x| -x.abs()];
    let is_monotone = || views.iter().any(|view| rises_with_p(below_one, |test| view(x(test))));
    let is_usual = || USUAL_FORMS.iter().any(|&form| has_form(tests, x, form));
    marks_large_p(below_one, x) || (column.kind == Kind::Numeric && (is_monotone() || is_usual()))
}

/// Whether `x` never falls as p rises, and takes too many steps for that to be chance. Tied
/// p-values may have been rounded, so their rows can be in any order. Missing values are skipped.
fn rises_with_p(tests: &[Test], x: impl Fn(&Test) -> f64) -> bool {
    let mut highest: Option<f64> = None;
    let mut steps = 0;
    for tied in tests.chunk_by(|a, b| a.p == b.p) {
        let present = tied.iter().map(&x).filter(|x| !x.is_nan());
        let Some(least) = present.clone().reduce(f64::min) else { continue };
        if highest.is_some_and(|highest| least < highest) {
            return false;
        }
        steps += usize::from(highest.is_none_or(|highest| least > highest));
        highest = present.reduce(f64::max);
    }
    steps >= LEAST_STEPS
}

/// Whether `x` is `form` of p in size wherever it is present, which is in two rows at least.
fn has_form(tests: &[Test], x: impl Fn(&Test) -> f64, form: fn(f64) -> f64) -> bool {
    let agrees = |test: &Test| {
        let (found, expected) = (x(test).abs(), form(test.p).abs());
        found == expected || (found / expected - 1.0).abs() <= ROUNDING
    };
    let mut present = tests.iter().filter(|test| !x(test).is_nan());
    present.clone().nth(1).is_some() && present.all(agrees)
}

/// Whether one value of `x`, or its absence, marks exactly the p-values above some level.
///
/// A fair covariate that knows the signals marks the nulls, but those reach down to about `1 / n`.
fn marks_large_p(tests: &[Test], x: impl Fn(&Test) -> f64) -> bool {
    let Some(mark) = tests.last().map(|last| value_key(x(last))) else { return false };
    let is_marked = |test: &Test| value_key(x(test)) == mark;
    let Some(last_unmarked) = tests.iter().rposition(|test| !is_marked(test)) else { return false };
    let (below, marked) = tests.split_at(last_unmarked + 1);
    let level = below[last_unmarked].p;
    let chance_that_no_null_is_below = (1.0 - level).powf(marked.len() as f64);
    level <= HIGHEST_LEVEL
        && level < marked[0].p
        && chance_that_no_null_is_below < CHANCE
        && !below.iter().any(is_marked)
}
