//! What the procedure needs from a constraint.

use crate::guarantee::Candidates;
use crate::{Covariates, Error};

/// A shape that the rejected set must keep: [`Convex`](crate::Convex), [`Boxed`](crate::Boxed),
/// [`Hierarchy`](crate::Hierarchy), or any type that implements [`Constraint`](crate::Constraint).
pub trait Structure: Layout {}

impl<T: Layout> Structure for T {}

/// A constraint in the input's row order.
pub trait Layout {
    /// The number of rows.
    fn rows(&self) -> usize;

    /// The shape in words, such as "convex region".
    fn describe(&self) -> String;

    /// A number that stays with a row however the input is sorted.
    fn identity(&self, row: usize) -> u64;

    /// The columns that place the rows, if any do.
    fn coordinates(&self) -> Option<&Covariates<'_>> {
        None
    }

    /// The same constraint in a view's numbering. `source` has the input row of each row of the
    /// view, which are the first `tested`, and then those of the untested rows.
    fn arrange(&self, source: &[u32], tested: usize) -> Result<Box<dyn Shape + '_>, Error>;
}

/// What each row's masked value says by itself, on two scales.
pub struct Evidence {
    /// The model-free score less its mean, which suits averages.
    pub centred: Vec<f32>,
    /// The likelihood ratio of a typical signal to a null.
    pub ratio: Vec<f32>,
}

/// A constraint in a view's numbering, which knows nothing of any p-value.
pub trait Shape {
    /// The rows that no admissible set can hold.
    fn excluded(&self) -> Vec<u32> {
        Vec::new()
    }

    /// Columns that summarise the evidence around each row, leaving out the row's own.
    fn surroundings(&self, evidence: &Evidence) -> Vec<Vec<f32>>;

    /// For each kind of neighbourhood, the nearest first, a weighted sum of the `values` of each row's
    /// neighbours. A row is not its own neighbour.
    fn neighbour_sums(&self, values: &[f32]) -> Vec<Vec<f32>>;

    /// Removes a good part of the candidates, those of least score as far as the constraint
    /// allows. The set must be admissible after every step.
    fn shrink(&mut self, scores: &[f64], candidates: &mut Candidates) -> Result<(), Error>;
}
