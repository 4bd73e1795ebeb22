//! For `#[serde(with = "mt_core::missing_as_null")]` on a column whose NaNs mark untested rows.
//! JSON has no NaN, so a result with such a row could otherwise be written and not read back.

use serde::{Deserialize, Deserializer, Serializer};

/// Writes each NaN as the format's null.
///
/// # Errors
/// Those of the serializer.
pub fn serialize<S: Serializer>(column: &[f64], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(column.iter().map(|value| (!value.is_nan()).then_some(value)))
}

/// Reads each null as NaN.
///
/// # Errors
/// Those of the deserializer.
pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<f64>, D::Error> {
    let column = Vec::<Option<f64>>::deserialize(deserializer)?;
    Ok(column.into_iter().map(|value| value.unwrap_or(f64::NAN)).collect())
}
