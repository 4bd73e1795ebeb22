use super::Candidates;

/// Everything a score may know.
///
/// Its rows are the tested hypotheses, in an order that carries nothing of the input's. They keep
/// their numbers throughout a run.
#[derive(Clone, Copy)]
pub struct View<'a>(pub(super) &'a Candidates);

impl<'a> View<'a> {
    /// The masked value of every row, in `(0, p*]`: its p-value if that is so small, and a
    /// stand-in otherwise.
    pub fn masked(&self) -> &'a [f32] {
        &self.0.masked
    }

    /// The p-value of a row that has left the set, and `None` for a candidate.
    pub fn revealed(&self, row: usize) -> Option<f64> {
        (!self.0.inside[row]).then(|| self.0.p[row])
    }

    /// The p-value above which a row is blue.
    pub fn p_star(&self) -> f64 {
        self.0.p_star
    }

    /// The number of candidates.
    pub fn size(&self) -> usize {
        self.0.size
    }

    /// The estimated false discovery proportion, `(1 + blue) / ((1 - p*) (1 + size))`. It is
    /// raised if too few of the revealed rows are blue, unless the run assumes independence.
    pub fn fdp(&self) -> f64 {
        self.0.estimate()
    }

    /// Puts side information, given in the input's order, into the view's.
    ///
    /// # Panics
    /// If the column is shorter than the input.
    pub fn arrange<T: Clone>(&self, column: &[T]) -> Vec<T> {
        self.0.source.iter().map(|&row| column[row as usize].clone()).collect()
    }
}
