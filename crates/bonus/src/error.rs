use crate::{MAX_DIMENSION, MAX_VALUES};

/// Why BONuS cannot run on an input.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// No row is complete.
    #[error("there is nothing to test: the input is empty, or every row has a missing value")]
    Empty,
    /// The rows have no statistic, or more than [`MAX_DIMENSION`].
    #[error("each row has {0} statistics, and BONuS takes from 1 to {MAX_DIMENSION}")]
    Dimension(usize),
    /// The pool would be past [`MAX_VALUES`].
    #[error(
        "{real} real and {synthetic} synthetic rows of {dimension} statistics are more than the {MAX_VALUES} numbers \
         that BONuS takes: use fewer synthetic rows"
    )]
    TooLarge {
        /// The rows given.
        real: usize,
        /// The rows to draw.
        synthetic: usize,
        /// The statistics in each.
        dimension: usize,
    },
    /// No synthetic row was asked for.
    #[error("BONuS needs at least one synthetic row: ask for about as many as there are real ones")]
    NoSynthetic,
    /// More directions were asked for than there are statistics.
    #[error(
        "the rank is {rank}, and a row has only {dimension} statistics: give a rank of at most that"
    )]
    Rank {
        /// The directions asked for.
        rank: usize,
        /// The statistics in a row.
        dimension: usize,
    },
    /// Both a covariance and a sampler were given.
    #[error("a covariance and a sampler each give the null: set only one of them")]
    TwoNulls,
    /// The labels of the covariance name some statistics and not this one.
    #[error(
        "the covariance has no row and column for '{0}': add them, or leave that statistic out"
    )]
    NotInCovariance(String),
    /// The covariance has the wrong shape.
    #[error(
        "the covariance is {rows} by {columns} for {expected} statistics: give a row and a column for each"
    )]
    CovarianceShape {
        /// Its rows.
        rows: usize,
        /// Its columns.
        columns: usize,
        /// The number of statistics.
        expected: usize,
    },
    /// An entry of the covariance is missing or infinite.
    #[error("the covariance of {} and {} is {value}: give a finite number", between[0], between[1])]
    CovarianceValue {
        /// The two statistics.
        between: [String; 2],
        /// The entry.
        value: f64,
    },
    /// The covariance differs from its transpose.
    #[error(
        "the covariance is not symmetric: it is {} for {} with {}, and {} the other way round; give the full matrix",
        values[0], between[0], between[1], values[1]
    )]
    NotSymmetric {
        /// The two statistics.
        between: [String; 2],
        /// The two entries.
        values: [f64; 2],
    },
    /// The covariance is singular, or no covariance at all.
    #[error(
        "the covariance is not positive definite: it leaves {statistic} a variance of {variance:.3e} given the \
         statistics before it; correct the matrix, or drop a statistic that the others determine"
    )]
    NotPositiveDefinite {
        /// The first statistic at which it fails.
        statistic: String,
        /// Its conditional variance.
        variance: f64,
    },
    /// The bulk of the rows cannot have come from the stated normal null.
    #[error(
        "the statistics do not fit the null: one combination of them has {narrow:.2} times the null's variance, which \
         no signal can cause, and most rows are too far out in another; they are correlated or are not z-scores, so \
         give their covariance under the null"
    )]
    NullMismatch {
        /// The least variance of any combination, relative to the null's.
        narrow: f64,
    },
    /// Next to no row can have come from the stated normal null.
    #[error(
        "only {inner} of the {rows} rows lie where half of the nulls would: the statistics are not z-scores, or the \
         rows were selected for being large; give every test, and the statistics' covariance under the null"
    )]
    NoNulls {
        /// The rows that are shorter than the median null.
        inner: usize,
        /// The rows tested.
        rows: usize,
    },
    /// The rows seem to be correlated with each other.
    #[error(
        "{0}, so BONuS cannot control FDR: keep one row of each correlated group, or give each row a p-value and use \
         AdaPT (fdr adapt) or BH"
    )]
    Dependent(crate::Dependence),
    /// A user's sampler wrote NaN.
    #[error("the null sampler gave a missing value: it must fill the whole row with numbers")]
    Sampler,
    /// The list of learners is empty.
    #[error("there is no learner: give at least one")]
    NoLearner,
    /// A user's learner did not score the hidden rows.
    #[error("the learner '{0}' must give one score, not NaN, for each hidden row")]
    Scores(String),
    /// A user's learner gave a direction of the wrong length.
    #[error("the learner '{0}' must give each direction one weight for each statistic")]
    Weights(String),
}
