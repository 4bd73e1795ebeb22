//! The file that holds the null's covariance.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use bonus::{Covariance, Selection};
use mt_io::{Kind, Table};
use ndarray::Array2;

/// Reads the covariance of the `statistics`, and says how its rows and columns were matched to them.
pub fn read(path: &Path, statistics: &[&str]) -> Result<(Covariance, &'static str)> {
    let mut table = Table::open(path)?;
    if table.names().len() == 1 && !table.has_header() {
        // In a matrix `1,0` is two entries, though in a list it would be one with a decimal comma.
        table = Table::open_bare(path)?;
    }
    let (title, width) = (table.title(), table.names().len());
    let first = table.text(&table.names()[0].clone())?;
    let size = first.len();
    ensure!(
        width == size || width == size + 1,
        "{title}: the covariance has {size} rows and {width} columns: give a square matrix, with or without names"
    );
    // A further column in front holds the names of the rows.
    let skipped = width - size;
    let header = if table.has_header() { &table.names()[skipped..] } else { &[] };
    let labels = if skipped == 1 { &first[..] } else { &[] };
    let Selection { rows, columns, by_name } =
        Selection::new((size, size), labels, header, statistics).context(title.clone())?;

    let how = if by_name { "by name" } else { "in order" };
    let wanted = Vec::from_iter(columns.iter().map(|column| (skipped + column, Kind::Numbers)));
    let values = table.read(None, &wanted)?.columns;
    let matrix =
        Array2::from_shape_fn((rows.len(), rows.len()), |(i, j)| values[j].values[rows[i]]);
    Ok((Covariance::named(matrix.view(), statistics).context(title)?, how))
}
