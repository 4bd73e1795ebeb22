//! Markdown tables, padded so that they also read well in a terminal.

use std::fmt;

/// Columns of text on the left, then columns of figures.
pub struct Table {
    labels: usize,
    rows: Vec<Vec<String>>,
}

impl Table {
    /// The first `labels` columns are aligned left and the others right.
    pub fn new(labels: usize, header: impl IntoIterator<Item = impl ToString>) -> Self {
        let mut table = Self { labels, rows: Vec::new() };
        table.row(header);
        table
    }

    /// Adds a row with a cell for each column.
    pub fn row(&mut self, cells: impl IntoIterator<Item = impl ToString>) {
        let text = cells.into_iter().map(|cell| cell.to_string().replace('|', "\\|"));
        self.rows.push(text.collect());
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width = |column: usize| {
            self.rows.iter().map(|row| row[column].chars().count()).fold(3, usize::max)
        };
        let widths: Vec<usize> = (0..self.rows[0].len()).map(width).collect();
        let rule = |(column, width): (usize, &usize)| {
            "-".repeat(width - 1) + if column < self.labels { "-" } else { ":" }
        };
        let rule: Vec<String> = widths.iter().enumerate().map(rule).collect();
        for row in [&self.rows[0], &rule].into_iter().chain(&self.rows[1..]) {
            for (column, (cell, &width)) in row.iter().zip(&widths).enumerate() {
                if column < self.labels {
                    write!(f, "| {cell:width$} ")?;
                } else {
                    write!(f, "| {cell:>width$} ")?;
                }
            }
            writeln!(f, "|")?;
        }
        Ok(())
    }
}

/// A number to so many decimals, or a dash if there is none.
pub fn decimals(x: f64, places: usize) -> String {
    if x.is_finite() { format!("{x:.places$}") } else { "–".into() }
}
