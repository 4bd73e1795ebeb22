use std::borrow::Cow;
use std::sync::Arc;

use mt_core::PValues;
use ndarray::{AsArray, Axis, Ix2};

use crate::{Bins, Column, Error, Kind, Screen};

/// The most covariates in one run.
pub const MAX_COVARIATES: usize = 10_000;
/// The most levels of a categorical covariate.
pub const MAX_LEVELS: usize = 65_000;

/// Side information: named columns with one value for each p-value.
///
/// ```
/// let x = mt_covariates::Covariates::new()
///     .numeric("mean count", vec![12.0, f64::NAN, 3e4])
///     .categorical("biotype", [Some("coding"), Some("lncRNA"), None]);
/// assert_eq!(x.len(), 2);
/// ```
#[derive(Debug, Clone, Default)]
pub struct Covariates<'a> {
    columns: Vec<Column<'a>>,
    blocks: Option<Column<'a>>,
}

impl<'a> Covariates<'a> {
    /// No covariates, with which AdaPT is close to adaptive BH.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a numeric column. NaN is missing. The default rule uses only the order of the values.
    #[must_use]
    pub fn numeric(mut self, name: impl Into<String>, values: impl Into<Cow<'a, [f64]>>) -> Self {
        let (name, values) = (name.into(), values.into());
        self.columns.push(Column { name, kind: Kind::Numeric, values, levels: Arc::default() });
        self
    }

    /// Adds each column of a matrix with a row for each p-value, named `name` and its number from 1.
    /// Columns that are contiguous in memory are borrowed, and others are copied.
    ///
    /// ```
    /// let position = ndarray::array![[0.1, 5.0], [0.2, 4.0], [0.3, f64::NAN]];
    /// let x = mt_covariates::Covariates::new().matrix("x", &position);
    /// assert_eq!(x.columns()[0].values[..], [0.1, 0.2, 0.3]);
    /// assert_eq!(x.columns()[1].name, "x2");
    /// ```
    #[must_use]
    pub fn matrix(self, name: &str, matrix: impl AsArray<'a, f64, Ix2>) -> Self {
        let matrix = matrix.into();
        (0..matrix.ncols()).fold(self, |all, j| {
            let column = matrix.index_axis_move(Axis(1), j);
            let values = column.to_slice().map_or_else(|| column.to_vec().into(), Cow::Borrowed);
            all.numeric(format!("{name}{}", j + 1), values)
        })
    }

    /// Adds a categorical column. `None` is missing. Level codes follow the order of the labels.
    #[must_use]
    pub fn categorical<L: Ord + ToString>(
        mut self,
        name: impl Into<String>,
        labels: impl IntoIterator<Item = Option<L>>,
    ) -> Self {
        self.columns.push(Column::categorical(name.into(), labels));
        self
    }

    /// Names sets of rows that may be correlated, such as a gene's variants or an LD block. AdaPT
    /// then learns no row's threshold from the row's own block.
    ///
    /// The blocks are no covariate, and may be any number. Rows labelled `None` form one block.
    #[must_use]
    pub fn block<L: Ord + ToString>(
        self,
        name: impl Into<String>,
        labels: impl IntoIterator<Item = Option<L>>,
    ) -> Self {
        Self { blocks: Some(Column::categorical(name.into(), labels)), ..self }
    }

    /// The columns, in the order they were added.
    pub fn columns(&self) -> &[Column<'a>] {
        &self.columns
    }

    /// The column of [blocks](Self::block), if there is one.
    pub fn blocks(&self) -> Option<&Column<'a>> {
        self.blocks.as_ref()
    }

    /// The number of columns.
    pub fn len(&self) -> usize {
        self.columns.len()
    }

    /// Whether there are no columns.
    pub fn is_empty(&self) -> bool {
        self.columns.is_empty()
    }

    /// The name of the first column that seems to [give away](Screen) the p-value.
    ///
    /// # Errors
    /// If lengths differ or a limit is passed.
    pub fn revealing(&self, p: &PValues) -> Result<Option<&str>, Error> {
        self.check(p.len())?;
        let p = p.values();
        let screen = Screen::new(&p);
        let reveals = |column: &&Column| screen.gives_away(column, &Bins::new(column, &p));
        Ok(self.columns.iter().find(reveals).map(|column| column.name.as_str()))
    }

    /// Checks that the columns suit a family of so many rows.
    ///
    /// # Errors
    /// If a length differs or a limit is passed.
    pub fn check(&self, rows: usize) -> Result<(), Error> {
        Error::check_limit("covariates", self.len(), MAX_COVARIATES)?;
        if let Some(Column { name, values, .. }) = &self.blocks {
            Error::check_length(format!("the block column '{name}'"), values.len(), rows)?;
        }
        self.columns.iter().try_for_each(|column| column.check(rows))
    }
}
