/// Input that cannot be fitted. Positions count from 0.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A value is NaN or infinite, or negative where it may not be.
    #[error("{what} at index {index} is {value}: it must be {expected}")]
    Value {
        /// The input that holds it.
        what: &'static str,
        /// Its position there.
        index: usize,
        /// The value.
        value: f64,
        /// What is allowed.
        expected: &'static str,
    },
    /// An input differs from `y` in length.
    #[error("{what} has {found} values and y has {expected}: give one for each point")]
    Length {
        /// The input of the wrong length.
        what: &'static str,
        /// Its length.
        found: usize,
        /// The length of `y`.
        expected: usize,
    },
    /// No point has any weight.
    #[error("there is nothing to fit: give at least one point of positive weight")]
    NoWeight,
    /// The bounds are out of order or NaN.
    #[error("the bounds {0} and {1} enclose nothing: give the lower one first")]
    Bounds(f64, f64),
    /// A sum or a slope is beyond the range of `f64`.
    #[error("the values overflow when combined: rescale them")]
    Overflow,
}

pub(crate) fn check_length(what: &'static str, found: usize, expected: usize) -> Result<(), Error> {
    if found == expected { Ok(()) } else { Err(Error::Length { what, found, expected }) }
}

pub(crate) fn check_finite(what: &'static str, values: &[f64]) -> Result<(), Error> {
    check(what, values, f64::MIN, "finite")
}

pub(crate) fn check_not_negative(what: &'static str, values: &[f64]) -> Result<(), Error> {
    check(what, values, 0.0, "finite and not negative")
}

pub(crate) fn check_weights(weights: Option<&[f64]>, expected: usize) -> Result<(), Error> {
    let Some(weights) = weights else { return Ok(()) };
    check_length("the list of weights", weights.len(), expected)?;
    check_not_negative("the weight", weights)
}

fn check(
    what: &'static str,
    values: &[f64],
    least: f64,
    expected: &'static str,
) -> Result<(), Error> {
    let bad = |&value: &f64| !((value >= least) & (value <= f64::MAX));
    // A pass that cannot stop early is vectorised; the search runs only if it will find something.
    let any = values.iter().fold(false, |any, value| any | bad(value));
    match any.then(|| values.iter().position(bad)).flatten() {
        Some(index) => Err(Error::Value { what, index, value: values[index], expected }),
        None => Ok(()),
    }
}
