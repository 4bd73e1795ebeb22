use crate::{PValues, Prob};

/// Adjusted p-values in the input's order: each is the least level that rejects its hypothesis.
#[derive(Debug, Clone)]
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

    /// The rows rejected at level `alpha`, in ascending order.
    pub fn discoveries(&self, alpha: f64) -> Vec<usize> {
        (0..self.0.len()).filter(|&row| self.get(row).is_some_and(|q| q.value() <= alpha)).collect()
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

    /// Whether each row is rejected at level `alpha`.
    pub fn rejected(&self, alpha: f64) -> Vec<bool> {
        self.0.iter().map(|q| q.is_some_and(|q| q.value() <= alpha)).collect()
    }

    /// The number of rejections at level `alpha`.
    pub fn count(&self, alpha: f64) -> usize {
        self.0.present().filter(|q| q.value() <= alpha).count()
    }
}
