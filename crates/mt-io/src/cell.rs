//! What the text of a cell means.

use mt_core::{ParseProbError, Prob};

use crate::Problem;
use crate::quotes::unquote;

/// Letter case is ignored.
const MISSING: [&str; 24] = [
    "", "NA", "N/A", "N.A.", "<NA>", "#NA", "#N/A", "NaN", "-NaN", "NULL", "None", "nil",
    "missing", "\\N", ".", "-", "--", "?", "#DIV/0!", "#VALUE!", "#NUM!", "#REF!", "#NAME?",
    "#NULL!",
];

/// What may stand before an upper bound.
const AT_MOST: [char; 4] = ['<', '\u{2264}', '=', ' '];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Mark {
    Point,
    Comma,
}

pub(crate) fn is_missing(field: &[u8]) -> bool {
    let text = unquote(field);
    MISSING.iter().any(|spelling| spelling.as_bytes().eq_ignore_ascii_case(text.trim_ascii()))
}

/// Whether a field is a number, or a bound on one.
pub(crate) fn is_number(field: &[u8]) -> bool {
    let text = shown(field);
    let number = text.trim_start_matches(AT_MOST);
    plain_number(standard(number)).or_else(|| grouped_number(number)).is_some()
}

/// The decimal mark of a number, if it cannot be a thousands separator.
pub(crate) fn decimal_mark(field: &[u8]) -> Option<Mark> {
    let last = *field.iter().rfind(|byte| matches!(byte, b',' | b'.'))?;
    let once = memchr::memchr_iter(last, field).count() == 1;
    let mark = if last == b',' { Mark::Comma } else { Mark::Point };
    (once && is_number(field) && !may_group(shown(field).as_bytes(), last)).then_some(mark)
}

/// Whether `text` has the form of `1,234`.
fn may_group(text: &[u8], mark: u8) -> bool {
    let digits = text.strip_prefix(b"-").unwrap_or(text);
    matches!(digits, [b'1'..=b'9', .., at, a, b, c] if *at == mark && digits.len() <= 7 && [a, b, c].iter().all(|digit| digit.is_ascii_digit()))
}

/// The text of a field, without quotes and padding.
pub(crate) fn shown(field: &[u8]) -> String {
    String::from_utf8_lossy(&unquote(field)).trim().into()
}

/// A number in the spelling that Rust reads.
fn standard(text: &str) -> String {
    /// How far the full-width forms of East Asian text lie above their ASCII characters.
    const FULL_WIDTH: u32 = 0xfee0;
    let ascii = |c| match c {
        '\u{2212}' => '-',
        // The full-width comma is left out, as it may group thousands.
        '\u{ff0d}'..='\u{ff5e}' | '\u{ff0b}' => char::from((u32::from(c) - FULL_WIDTH) as u8),
        ',' => '.',
        _ => c,
    };
    text.chars().map(ascii).collect()
}

fn plain_number(text: impl AsRef<[u8]>) -> Option<f64> {
    fast_float2::parse(text).ok().filter(|value: &f64| !value.is_nan())
}

/// A number, or NaN if missing. `decimal_comma` says which mark the file's other numbers have.
#[inline]
pub(crate) fn number(field: &[u8], decimal_comma: bool) -> Result<f64, Problem> {
    match plain_number(field) {
        Some(value) if !(decimal_comma && may_group(field, b'.')) => Ok(value),
        _ if field == b"NA" || field.is_empty() => Ok(f64::NAN),
        _ => unusual_number(field, decimal_comma),
    }
}

fn unusual_number(field: &[u8], decimal_comma: bool) -> Result<f64, Problem> {
    let text = shown(field);
    match plain_number(standard(&text)) {
        Some(_) if may_group(text.as_bytes(), if decimal_comma { b'.' } else { b',' }) => {
            Err(Problem::AmbiguousNumber(text))
        }
        Some(value) => Ok(value),
        None if is_missing(field) => Ok(f64::NAN),
        None => grouped_number(&text).ok_or(Problem::NotANumber(text)),
    }
}

/// A number whose thousands are plainly grouped, as in `1,234.5`, `1.234,5` or `12 345`.
fn grouped_number(text: &str) -> Option<f64> {
    let group =
        text.chars().find(|&c| matches!(c, ',' | '.' | ' ' | '\'' | '\u{a0}' | '\u{202f}'))?;
    let digits = |part: &str| part.bytes().take_while(u8::is_ascii_digit).count();
    let in_threes = text.split(group).skip(1).all(|part| digits(part) == 3);
    plain_number(standard(&text.replace(group, "")))
        .filter(|value| in_threes && value.abs() >= 1000.0)
}

/// A p-value, or `None` if missing. One written as `<0.001` is taken at that bound, and counted in `bounds`.
#[inline]
pub(crate) fn p_value(field: &[u8], bounds: &mut usize) -> Result<Option<Prob>, Problem> {
    match plain_number(field) {
        Some(p) if (f64::MIN_POSITIVE..=1.0).contains(&p) => Ok(Prob::new(p)),
        _ if field == b"NA" || field.is_empty() => Ok(None),
        _ => unusual_p_value(field, bounds),
    }
}

fn unusual_p_value(field: &[u8], bounds: &mut usize) -> Result<Option<Prob>, Problem> {
    let text = shown(field);
    let number = text.trim_start_matches(AT_MOST);
    match standard(number).parse() {
        Ok(p) => {
            *bounds += usize::from(number.len() < text.len());
            Ok(Some(p))
        }
        Err(ParseProbError::OutOfRange(_)) => Err(Problem::NotAProbability(text)),
        Err(ParseProbError::NotANumber) if is_missing(field) => Ok(None),
        Err(ParseProbError::NotANumber) => Err(Problem::NotANumber(text)),
    }
}

/// The p-value of a cell that holds -log10 p, or `None` if missing.
pub(crate) fn neg_log10(field: &[u8], decimal_comma: bool) -> Result<Option<Prob>, Problem> {
    match number(field, decimal_comma)? {
        x if x.is_nan() => Ok(None),
        x => Prob::from_neg_log10(x).map(Some).ok_or_else(|| Problem::NegativeLog(shown(field))),
    }
}

/// Appends the shortest text that reads back as `value`, and NA for NaN.
/// A whole number keeps its `.0`, or a reader that guesses types from the first rows would expect integers.
#[inline]
pub(crate) fn push_number(out: &mut Vec<u8>, value: f64) {
    let mut buffer = zmij::Buffer::new();
    let text = match value {
        _ if value.is_finite() => buffer.format_finite(value).as_bytes(),
        f64::INFINITY => b"Inf",
        f64::NEG_INFINITY => b"-Inf",
        _ => b"NA",
    };
    out.extend_from_slice(text);
}

/// The spelling that R, pandas, polars and spreadsheets all read as a truth value.
pub(crate) fn truth(value: bool) -> &'static str {
    if value { "TRUE" } else { "FALSE" }
}

/// Whether a probability is too small for `f64` to hold in full.
#[inline]
pub(crate) fn underflows(p: Prob) -> bool {
    p.value() < f64::MIN_POSITIVE && p != Prob::ZERO
}
