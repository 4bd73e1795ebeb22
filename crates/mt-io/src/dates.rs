//! Dates and times, which have an order that labels would lose.

use chrono::{DateTime, FixedOffset, NaiveDate, NaiveDateTime, NaiveTime};

use crate::{Column, cell};

impl Column {
    /// If every label is a date or an instant in ISO 8601, turns the labels into seconds since 1970.
    pub(crate) fn read_dates(&mut self) {
        let read = |label: &String| {
            seconds(label).or_else(|| cell::is_missing(label.as_bytes()).then_some(f64::NAN))
        };
        let Some(levels) = &self.levels else { return };
        let Some(seconds) = levels.iter().map(read).collect::<Option<Vec<f64>>>() else { return };
        for value in self.values.iter_mut().filter(|value| !value.is_nan()) {
            *value = seconds[*value as usize];
        }
        self.levels = None;
    }
}

/// A time without a zone is taken as UTC.
fn seconds(text: &str) -> Option<f64> {
    // pandas and R write a space where the standard has a T.
    let text = text.replacen(' ', "T", 1);
    let instant = (text.parse::<DateTime<FixedOffset>>().map(|zoned| zoned.naive_utc()))
        .or_else(|_| text.parse::<NaiveDateTime>())
        .or_else(|_| NaiveDate::parse_from_str(&text, "%F").map(|day| day.and_time(NaiveTime::MIN)))
        .ok()?
        .and_utc();
    // A shorter year may be a day, as in 03-11-24.
    let has_year = text.find('-') == Some(4);
    has_year.then(|| instant.timestamp() as f64 + f64::from(instant.timestamp_subsec_nanos()) / 1e9)
}
