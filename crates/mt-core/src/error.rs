/// Input that cannot be tested. Positions count from 0.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A p-value lies outside [0, 1].
    #[error(
        "the value {value} at index {index} is not a p-value: it must lie in [0, 1], or be NaN if missing"
    )]
    NotAProbability {
        /// Its position in the input.
        index: usize,
        /// The value found there.
        value: f64,
    },
    /// Two inputs that describe the same hypotheses differ in length.
    #[error("{what} has {found} values for {expected} hypotheses: give one value for each")]
    Length {
        /// The input of the wrong length.
        what: &'static str,
        /// Its length.
        found: usize,
        /// The number of hypotheses.
        expected: usize,
    },
}
