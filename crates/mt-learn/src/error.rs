use super::Loss;

/// Why a learner could not be fitted. Rows and columns count from 0.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The targets or weights do not have one value per row.
    #[error("there are {rows} rows but {found} {what}; give one for each row")]
    Length {
        /// "targets" or "weights".
        what: &'static str,
        /// The number of rows.
        rows: usize,
        /// The number of values.
        found: usize,
    },
    /// A weight is negative or not finite.
    #[error("the weight of row {row} is {value}; weights must be finite and not negative")]
    Weight {
        /// Where it is.
        row: usize,
        /// The weight.
        value: f64,
    },
    /// There is nothing to fit.
    #[error("no row has a positive weight")]
    Empty,
    /// A target lies outside the range of the loss.
    #[error("the target of row {row} is {value}, but the {loss:?} loss needs {}", loss.range())]
    Target {
        /// Where it is.
        row: usize,
        /// The target.
        value: f64,
        /// The loss that refuses it.
        loss: Loss,
    },
    /// A feature has a value that the learner cannot use.
    #[error("row {row}, column {column} is {value}, but this learner needs {needs}")]
    Feature {
        /// Its row.
        row: usize,
        /// Its column.
        column: usize,
        /// The value.
        value: f64,
        /// What would do.
        needs: &'static str,
    },
    /// A setting is out of range.
    #[error("{name} is {value}, but must be {needs}")]
    Setting {
        /// The setting.
        name: &'static str,
        /// Its value.
        value: f64,
        /// What would do.
        needs: &'static str,
    },
    /// The learner does not take this loss.
    #[error("trees cannot keep within the range of the {0:?} loss; use the Gamma loss")]
    Loss(Loss),
    /// The model given as a warm start belongs to another problem.
    #[error("the starting model has another loss or other columns; fit without it")]
    Start,
    /// The arithmetic broke down.
    #[error("the fit broke down ({0}); rescale the data or raise the penalty")]
    Numerical(String),
    /// An error from linfa.
    #[error(transparent)]
    Linfa(#[from] linfa::Error),
}

impl Error {
    pub(super) fn unless(
        holds: bool,
        name: &'static str,
        value: f64,
        needs: &'static str,
    ) -> Result<(), Self> {
        if holds { Ok(()) } else { Err(Self::Setting { name, value, needs }) }
    }

    pub(super) fn unless_non_negative(name: &'static str, value: f64) -> Result<(), Self> {
        Self::unless(value >= 0.0 && value.is_finite(), name, value, "finite and not negative")
    }

    pub(super) fn unless_column(column: usize, columns: usize) -> Result<(), Self> {
        Self::unless(column < columns, "a column index", column as f64, "below the column count")
    }
}
