//! The file that holds the null's covariance.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use bonus::Covariance;
use mt_io::{Kind, Table};
use ndarray::Array2;

/// Reads the covariance of the `statistics`, and says how its rows and columns were matched to them.
///
/// A matrix that names them may hold others too, in any order. One that names none must have just
/// their rows and columns, in their order.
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
    let header = table.has_header().then(|| table.names()[skipped..].to_vec());
    let labels = (skipped == 1).then_some(first);
    let find = |names: Option<Vec<String>>| positions(&names.unwrap_or_default(), statistics);
    let (columns, rows) =
        (find(header).context(title.clone())?, find(labels).context(title.clone())?);

    let how = if columns.is_some() || rows.is_some() { "by name" } else { "in order" };
    let columns = columns.or(rows.clone()).unwrap_or_else(|| (0..size).collect());
    let rows = rows.unwrap_or_else(|| columns.clone());
    if columns.len() != statistics.len() {
        let error =
            bonus::Error::CovarianceShape { rows: size, columns: size, expected: statistics.len() };
        return Err(error).context(title);
    }
    let wanted = Vec::from_iter(columns.iter().map(|column| (skipped + column, Kind::Numbers)));
    let values = table.read(None, &wanted)?.columns;
    let matrix =
        Array2::from_shape_fn((rows.len(), rows.len()), |(i, j)| values[j].values[rows[i]]);
    Ok((Covariance::named(matrix.view(), statistics).context(title)?, how))
}

/// Where each statistic is among the names, or `None` if none of them is.
fn positions(names: &[String], statistics: &[&str]) -> Result<Option<Vec<usize>>> {
    let find = |statistic: &&str| {
        let exact = names.iter().position(|name| name == statistic);
        exact.or_else(|| names.iter().position(|name| name.eq_ignore_ascii_case(statistic)))
    };
    // Numbers are positions, which R counts from 1 and pandas from 0.
    let numbered = names.iter().all(|name| name.parse::<usize>().is_ok());
    let found: Vec<Option<usize>> = statistics.iter().map(find).collect();
    match found.iter().position(Option::is_none) {
        None => Ok(found.into_iter().collect()),
        Some(_) if numbered || found.iter().all(Option::is_none) => Ok(None),
        Some(absent) => bail!(
            "the covariance has no row and column for '{}': add them, or leave that statistic out",
            statistics[absent]
        ),
    }
}
