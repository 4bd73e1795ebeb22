use crate::Error;

/// A set of rejections scored against the truth.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Outcome {
    /// Rejected nulls, V.
    pub false_discoveries: usize,
    /// Rejected non-nulls.
    pub true_discoveries: usize,
    /// Non-nulls, rejected or not.
    pub non_nulls: usize,
}

impl Outcome {
    /// Scores `rejected` against `non_null`.
    ///
    /// # Errors
    /// [`Error::Length`] if the two differ in length.
    pub fn new(rejected: &[bool], non_null: &[bool]) -> Result<Self, Error> {
        if rejected.len() != non_null.len() {
            return Err(Error::Length {
                what: "the truth",
                found: non_null.len(),
                expected: rejected.len(),
            });
        }
        let mut outcome = Self::default();
        for (&rejected, &non_null) in rejected.iter().zip(non_null) {
            outcome.false_discoveries += usize::from(rejected & !non_null);
            outcome.true_discoveries += usize::from(rejected & non_null);
            outcome.non_nulls += usize::from(non_null);
        }
        Ok(outcome)
    }

    /// The false discovery proportion, `V / max(R, 1)`.
    pub fn fdp(&self) -> f64 {
        self.false_discoveries as f64
            / (self.false_discoveries + self.true_discoveries).max(1) as f64
    }

    /// The share of non-nulls rejected, 0 if there are none.
    pub fn power(&self) -> f64 {
        self.true_discoveries as f64 / self.non_nulls.max(1) as f64
    }
}
