//! A [`Prob`] as text, with no floor on the exponent.

use std::f64::consts::LN_10;
use std::fmt;
use std::str::FromStr;

use crate::Prob;

/// Text that is not a probability.
#[derive(Debug, Clone, Copy, PartialEq, thiserror::Error)]
pub enum ParseProbError {
    /// The text is not a number. `NaN` is not one.
    #[error("not a number")]
    NotANumber,
    /// The number, given here, lies outside [0, 1].
    #[error("{0} is not a probability: it must lie in [0, 1]")]
    OutOfRange(f64),
}

impl FromStr for Prob {
    type Err = ParseProbError;

    /// Reads whatever `f64` reads, and keeps the size of numbers such as `1e-400`.
    #[inline]
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.parse::<f64>() {
            Ok(p) if (f64::MIN_POSITIVE..=1.0).contains(&p) => Ok(Self(p)),
            Ok(p) if p.abs() < f64::MIN_POSITIVE => parse_tiny(text, p),
            Ok(p) if !p.is_nan() => Self::new(p).ok_or(ParseProbError::OutOfRange(p)),
            _ => Err(ParseProbError::NotANumber),
        }
    }
}

/// Reads a well-formed number that `f64` rounded to zero or a subnormal.
#[cold]
fn parse_tiny(text: &str, rounded: f64) -> Result<Prob, ParseProbError> {
    let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let Some(first) = mantissa.find(|c| matches!(c, '1'..='9')) else { return Ok(Prob::ZERO) };
    if rounded.is_sign_negative() {
        return Err(ParseProbError::OutOfRange(rounded));
    }
    let point = mantissa.find('.').unwrap_or(mantissa.len());
    let shift = point as f64 - first as f64 + f64::from(first > point);
    let number = |text: &str| text.parse::<f64>().map_err(|_| ParseProbError::NotANumber);
    let fraction = number(&format!("0.{}", mantissa[first..].replace('.', "")))?;
    Prob::from_ln((number(exponent)? + shift).mul_add(LN_10, fraction.ln()))
        .ok_or(ParseProbError::NotANumber)
}

impl fmt::LowerExp for Prob {
    /// Scientific notation. Below 2.2e-308 it shows only the digits that the logarithm holds.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.0 >= 0.0 {
            return fmt::LowerExp::fmt(&self.0.abs(), f);
        }
        let held = (13.0 - (-self.0).log10().ceil()).max(0.0) as usize;
        let places = f.precision().unwrap_or(held);
        let mut exponent = (self.0 / LN_10).floor();
        let scale = 10f64.powi(places.min(held) as i32);
        let exact = exponent.mul_add(-LN_10, self.0).exp().clamp(1.0, 10.0);
        let mut mantissa = (exact * scale).round() / scale;
        if mantissa >= 10.0 {
            (mantissa, exponent) = (1.0, exponent + 1.0);
        }
        let text = match f.precision() {
            Some(places) => format!("{mantissa:.places$}e{exponent}"),
            None => format!("{mantissa}e{exponent}"),
        };
        f.pad_integral(true, "", &text)
    }
}

impl fmt::Display for Prob {
    /// Plain decimals down to 0.0001, and scientific notation below.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.0 >= 1e-4 || self.0 == 0.0 {
            fmt::Display::fmt(&self.0.abs(), f)
        } else {
            fmt::LowerExp::fmt(self, f)
        }
    }
}
