use crate::Error;

/// Where the statistics are in a covariance matrix whose rows or columns may have labels.
///
/// A matrix that names the statistics may hold others too, in any order. One that names none must
/// have just their rows and columns, in their order.
///
/// ```
/// let found = bonus::Selection::new((3, 3), &[], &["skin", "lung", "liver"], &["liver", "lung"])?;
/// assert_eq!((found.rows, found.columns), (vec![2, 1], vec![2, 1]));
/// # Ok::<(), bonus::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Selection {
    /// The row of each statistic.
    pub rows: Vec<usize>,
    /// The column of each statistic.
    pub columns: Vec<usize>,
    /// Whether labels decided, or the order.
    pub by_name: bool,
}

impl Selection {
    /// Finds the `statistics` in a matrix of this `shape`. A list of labels is empty if there are
    /// none, and labels on one side of a square matrix serve for both.
    ///
    /// # Errors
    /// If the labels name some of the statistics and not others, or the shape does not suit.
    pub fn new<S: AsRef<str>>(
        shape: (usize, usize),
        row_labels: &[S],
        column_labels: &[S],
        statistics: &[impl AsRef<str>],
    ) -> Result<Self, Error> {
        let (height, width) = shape;
        let expected = statistics.len();
        let columns = positions(&column_labels[..column_labels.len().min(width)], statistics)?;
        let rows = positions(&row_labels[..row_labels.len().min(height)], statistics)?;
        let both_sides = |at: Vec<usize>, by_name| Self { rows: at.clone(), columns: at, by_name };
        match (rows, columns) {
            (Some(rows), Some(columns)) => Ok(Self { rows, columns, by_name: true }),
            (Some(at), None) | (None, Some(at)) if height == width => Ok(both_sides(at, true)),
            (None, None) if shape == (expected, expected) => {
                Ok(both_sides((0..expected).collect(), false))
            }
            _ => Err(Error::CovarianceShape { rows: height, columns: width, expected }),
        }
    }
}

/// Where each statistic is among the labels, or `None` if they do not name the statistics.
fn positions(
    labels: &[impl AsRef<str>],
    statistics: &[impl AsRef<str>],
) -> Result<Option<Vec<usize>>, Error> {
    let labels = || labels.iter().map(AsRef::as_ref);
    let find = |statistic: &str| {
        let exact = labels().position(|label| label == statistic);
        exact.or_else(|| labels().position(|label| label.eq_ignore_ascii_case(statistic)))
    };
    // Numbers are positions, which R counts from 1 and pandas from 0.
    let numbered = labels().all(|label| label.parse::<usize>().is_ok());
    let found: Vec<Option<usize>> = statistics.iter().map(|name| find(name.as_ref())).collect();
    match found.iter().position(Option::is_none) {
        None => Ok(found.into_iter().collect()),
        Some(_) if numbered || found.iter().all(Option::is_none) => Ok(None),
        Some(absent) => Err(Error::NotInCovariance(statistics[absent].as_ref().into())),
    }
}
