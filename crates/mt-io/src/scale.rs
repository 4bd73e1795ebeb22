//! The scales on which tools write p-values.

use std::fmt;

use mt_core::Prob;

use crate::text::unquote;
use crate::{Problem, cell};

/// How p-values are written.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Scale {
    /// As themselves, with no floor on the exponent.
    Plain,
    /// As -log10 p.
    NegLog10,
    /// As log10 p, which is never positive.
    Log10,
    /// As -10 log10 p.
    Phred,
    /// As -log10 p, in the `LP` field of a VCF's sample column. Each row's `FORMAT` says where that is.
    VcfField,
}

/// The column that holds the p-values.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct PColumn {
    /// Its index among [`Table::names`](crate::Table::names).
    pub index: usize,
    /// How they are written.
    pub scale: Scale,
}

impl fmt::Display for Scale {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Plain => "p",
            Self::NegLog10 => "-log10 p",
            Self::Log10 => "log10 p",
            Self::Phred => "-10 log10 p",
            Self::VcfField => "-log10 p in the LP field",
        })
    }
}

/// Where in a file's rows the p-value is, and how it is written.
#[derive(Debug, Clone, Copy)]
pub(crate) struct PField {
    pub field: usize,
    pub scale: Scale,
    /// The field that names the parts of a VCF's sample column.
    pub format: Option<usize>,
    pub decimal_comma: bool,
}

impl PField {
    /// A row's p-value, or `None` if it is missing. One written as `<0.001` is counted in `bounds`.
    #[inline]
    pub fn read(&self, fields: &[&[u8]], bounds: &mut usize) -> Result<Option<Prob>, Problem> {
        match self.scale {
            Scale::Plain => cell::p_value(fields[self.field], bounds),
            _ => self.read_any(fields, bounds),
        }
    }

    /// Kept out of line, so that the loop over plain p-values stays small.
    #[inline(never)]
    fn read_any(&self, fields: &[&[u8]], bounds: &mut usize) -> Result<Option<Prob>, Problem> {
        let text = fields[self.field];
        match self.scale {
            Scale::Plain => cell::p_value(text, bounds),
            Scale::NegLog10 => cell::neg_log10(text, self.decimal_comma),
            Scale::Log10 => match cell::number(text, self.decimal_comma)? {
                x if x.is_nan() => Ok(None),
                x => Prob::from_neg_log10(-x)
                    .map(Some)
                    .ok_or_else(|| Problem::PositiveLog(cell::shown(text))),
            },
            Scale::Phred => match cell::number(text, self.decimal_comma)? {
                x if x.is_nan() => Ok(None),
                x => Prob::from_neg_log10(x / 10.0)
                    .map(Some)
                    .ok_or_else(|| Problem::NegativeLog(cell::shown(text))),
            },
            Scale::VcfField => {
                let keys = unquote(self.format.map_or(b"LP", |format| fields[format]));
                let values = unquote(text);
                let is_colon = |&byte: &u8| byte == b':';
                // A VCF may drop the last parts of a sample, which are then missing.
                let mut parts = keys.split(is_colon).zip(values.split(is_colon));
                let lp = parts.find(|(key, _)| *key == b"LP");
                lp.map_or(Ok(None), |(_, value)| cell::neg_log10(value, false))
            }
        }
    }
}
