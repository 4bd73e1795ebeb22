/// Why covariates do not suit a family of tests.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum Error {
    /// An input that needs one value for each row has another length.
    #[error("{what} has {found} values for {expected} rows: give one value for each")]
    Length {
        /// The input of the wrong length.
        what: String,
        /// Its length.
        found: usize,
        /// The number of rows.
        expected: usize,
    },
    /// The input is past a stated limit.
    #[error("{found} {what} are more than the {limit} that one run takes: use fewer")]
    TooMany {
        /// What was counted.
        what: String,
        /// The count.
        found: usize,
        /// The limit.
        limit: usize,
    },
}

impl Error {
    pub(crate) fn check_length(
        what: impl Into<String>,
        found: usize,
        expected: usize,
    ) -> Result<(), Self> {
        if found == expected {
            Ok(())
        } else {
            Err(Self::Length { what: what.into(), found, expected })
        }
    }

    pub(crate) fn check_limit(
        what: impl Into<String>,
        found: usize,
        limit: usize,
    ) -> Result<(), Self> {
        if found <= limit { Ok(()) } else { Err(Self::TooMany { what: what.into(), found, limit }) }
    }
}
