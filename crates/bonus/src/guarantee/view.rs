use super::points::Points;

/// What is known of where a row of the pool came from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Label {
    /// It is still in the region, and may be either.
    Hidden,
    /// It has left the region, and is a row of the input.
    Real,
    /// It has left the region, and was drawn from the null.
    Synthetic,
}

/// Everything a learner may know: the pool of real and synthetic rows, and the labels revealed.
///
/// The rows are in an order that depends on their values alone, and keep their numbers throughout a
/// run. Under a normal null they are whitened, so that a null row is standard normal.
#[derive(Debug)]
pub struct View {
    pub(crate) points: Points,
    pub(super) labels: Vec<Label>,
    pub(super) hidden: Vec<u32>,
    pub(super) real: usize,
}

impl View {
    /// The number of rows in the pool.
    pub fn rows(&self) -> usize {
        self.labels.len()
    }

    /// The number of statistics in a row.
    pub fn dimension(&self) -> usize {
        self.points.dimension
    }

    /// `n`, the number of real rows in the pool.
    pub fn real(&self) -> usize {
        self.real
    }

    /// `k`, the number of synthetic rows in the pool.
    pub fn synthetic(&self) -> usize {
        self.rows() - self.real
    }

    /// A row's statistics.
    #[inline]
    pub fn point(&self, row: usize) -> &[f32] {
        self.points.row(row)
    }

    /// A row's label.
    #[inline]
    pub fn label(&self, row: usize) -> Label {
        self.labels[row]
    }

    /// The rows still in the region, in ascending order.
    pub fn hidden(&self) -> &[u32] {
        &self.hidden
    }
}
