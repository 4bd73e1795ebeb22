use std::borrow::Cow;

use crate::{Discoveries, PValues, Prob, Zeros};

/// Adjusted p-values in the input's order: each is the least level that rejects its hypothesis.
///
/// Its one possible finding is that of the p-values' [`Zeros`].
#[derive(Debug, Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Adjusted(PValues<'static>);

impl Adjusted {
    pub(crate) fn new(codes: Vec<f64>, of: &PValues) -> Self {
        Self(of.with_codes(codes))
    }

    /// The values as a family of probabilities.
    pub fn values(&self) -> &PValues<'static> {
        &self.0
    }

    /// Every row in order, `None` if not tested.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Option<Prob>> + Clone {
        self.0.iter()
    }

    /// The adjusted value of a row, or `None` if it was not tested.
    pub fn get(&self, row: usize) -> Option<Prob> {
        self.0.get(row)
    }

    /// Every row as a plain number, NaN if not tested.
    pub fn to_vec(&self) -> Vec<f64> {
        self.0.values().into_owned()
    }

    /// [`to_vec`](Self::to_vec) without a copy.
    pub fn into_vec(self) -> Vec<f64> {
        self.0.into_values()
    }

    crate::discovery_methods!();
}

impl Discoveries for Adjusted {
    type Finding = Zeros;

    fn q_values(&self) -> Cow<'_, [f64]> {
        self.0.values()
    }

    fn findings(&self) -> &[Zeros] {
        self.0.findings()
    }
}
