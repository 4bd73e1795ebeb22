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
    /// A value that cannot be negative is.
    #[error("the {what} at index {index} is {value}: it cannot be negative")]
    Negative {
        /// What the value stands for.
        what: &'static str,
        /// Its position in the input.
        index: usize,
        /// The value found there.
        value: f64,
    },
    /// A list holds more p-values than the stated number of tests.
    #[error(
        "a total of {total} tests is less than the {tested} p-values given: count every test that was run"
    )]
    Total {
        /// The stated number of tests.
        total: u64,
        /// The p-values in the list.
        tested: usize,
    },
    /// A weight is negative, infinite or missing.
    #[error(
        "the weight at index {index} is {value}: each p-value needs a finite weight of 0 or more"
    )]
    Weight {
        /// Its position in the input.
        index: usize,
        /// The value found there.
        value: f64,
    },
    /// A level lies outside (0, 1].
    #[error("the level {0} is not in (0, 1]: give it as a share, such as 0.05 for 5%")]
    Level(f64),
    /// Every weight is 0.
    #[error("every weight is 0: give at least one p-value a positive weight")]
    NoWeight,
    /// The degrees of freedom are not a positive number.
    #[error("{0} degrees of freedom: give a positive number")]
    DegreesOfFreedom(f64),
}

impl Error {
    /// A value within `slack` of 0 passes.
    pub(crate) fn check_not_negative(
        what: &'static str,
        values: &[f64],
        slack: f64,
    ) -> Result<(), Self> {
        match values.iter().position(|&value| value < -slack) {
            Some(index) => Err(Self::Negative { what, index, value: values[index] }),
            None => Ok(()),
        }
    }
}
