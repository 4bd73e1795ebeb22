/// Why AdaPT cannot run on an input.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The p-values are invalid.
    #[error(transparent)]
    Input(#[from] mt_core::Error),
    /// The list was filtered on its p-values.
    #[error("{0}: give AdaPT every test, or adjust the list by BH with the total number of tests")]
    CutOff(#[from] mt_core::CutOff),
    /// There is no p-value at all.
    #[error("there are no p-values to test: the input is empty, or every value is missing")]
    Empty,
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
    #[error("{found} {what} are more than the {limit} that AdaPT takes: use fewer")]
    TooMany {
        /// What was counted.
        what: String,
        /// The count.
        found: usize,
        /// The limit.
        limit: usize,
    },
    /// A covariate is a function of the test statistic, or close to one.
    #[error(
        "the covariate '{name}' gives away the p-value: it tells middling p-values from large ones, as a test \
         statistic or an effect size does, which voids FDR control; use one that is unrelated to the p-value of \
         a null, such as a mean count or a sample size"
    )]
    RevealingCovariate {
        /// The covariate's name.
        name: String,
    },
    /// The `gmm` mask does not control FDR on discrete p-values.
    #[error(
        "{tied} of {tested} p-values are large and tied, as from a discrete test, and the gmm mask does not \
         control FDR on those: use the auto mask"
    )]
    TiedForGmm {
        /// Large p-values that share their value with another.
        tied: usize,
        /// All p-values.
        tested: usize,
    },
    /// Every tested row is in one block, which leaves nothing to learn its threshold from.
    #[error(
        "every test is in the same block of '{name}', so there is no other block to learn from: name a column \
         whose values tell sets of correlated rows apart"
    )]
    OneBlock {
        /// The name of the blocks' column.
        name: String,
    },
    /// The procedure of 2018 has no blocks.
    #[error(
        "the adapt2018 learner runs as published, without blocks: leave the blocks out, or use another learner"
    )]
    BlocksForPublished,
    /// A learner was set for a run that brings its own rule.
    #[error(
        "the {learner} learner was set, but this run ranks the rows by another rule: leave the learner out, or \
         call run or start_with_learner"
    )]
    UnusedLearner {
        /// The learner that would have been ignored.
        learner: crate::Learner,
    },
    /// A row number is not in the view.
    #[error("row {row} is not in the view, which has {rows} rows")]
    NoSuchRow {
        /// The row asked for.
        row: usize,
        /// The view's length.
        rows: usize,
    },
    /// A threshold is NaN or negative.
    #[error("the threshold {value} of row {row} must be a number of at least 0")]
    Threshold {
        /// The row of the view.
        row: usize,
        /// Its threshold.
        value: f64,
    },
    /// A name is not one of the choices.
    #[error(transparent)]
    UnknownName(#[from] mt_core::UnknownName),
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

impl From<mt_covariates::Error> for Error {
    fn from(error: mt_covariates::Error) -> Self {
        match error {
            mt_covariates::Error::Length { what, found, expected } => {
                Self::Length { what, found, expected }
            }
            mt_covariates::Error::TooMany { what, found, limit } => {
                Self::TooMany { what, found, limit }
            }
        }
    }
}
