//! Statistics that were rounded, as to whole numbers or one decimal.
//!
//! A rounded null is not a draw from the normal: it has more variance, and lies on a grid. Synthetic
//! rows are exchangeable with the real nulls only if they are rounded to the same grid.

use ndarray::{ArrayView1, ArrayView2};

use crate::{Covariance, Finding};

/// The steps that count as rounding, in standard deviations of the null. A finer one changes
/// nothing that matters, and values on a coarser grid are not z-scores.
const STEPS: std::ops::RangeInclusive<f64> = 0.02..=2.5;
/// A value is on the grid if within this share of a step, which allows for single precision.
const TOLERANCE: f64 = 1e-3;
/// Fewer values than this could lie on a grid by chance.
const LEAST_VALUES: usize = 5;
/// Values beyond this many steps are passed over: no null gets there, and precision runs out.
const MOST_STEPS: f64 = 1000.0;

/// For each statistic, the step to which it was rounded, if it was.
pub(crate) struct Rounding(Vec<Option<f64>>);

impl Rounding {
    /// Finds the columns whose values are all multiples of one step.
    pub fn of(x: ArrayView2<f64>, covariance: Option<&Covariance>) -> Self {
        let deviation = |j: usize| covariance.map_or(1.0, |covariance| covariance.deviation(j));
        Self((0..x.ncols()).map(|j| step(x.column(j), deviation(j))).collect())
    }

    pub fn steps(&self) -> &[Option<f64>] {
        &self.0
    }

    /// Whether any statistic was rounded.
    pub fn any(&self) -> bool {
        self.0.iter().any(Option::is_some)
    }

    /// What to tell the user, if any statistic was rounded.
    pub fn finding(&self) -> Option<Finding> {
        let steps = self.0.iter().flatten().copied();
        let coarsest = steps.clone().reduce(f64::max)?;
        Some(Finding::Rounded { statistics: steps.count(), dimension: self.0.len(), coarsest })
    }

    /// Rounds a row. Real rows pass through it too, so that both kinds spell a grid point alike.
    pub fn apply(&self, row: &mut [f64]) {
        for (value, step) in row.iter_mut().zip(&self.0) {
            if let Some(step) = step {
                *value = (*value / step).round() * step;
            }
        }
    }
}

/// The least size of a value other than zero, if every value is a multiple of it.
fn step(column: ArrayView1<f64>, deviation: f64) -> Option<f64> {
    let (finest, coarsest) = (STEPS.start() * deviation, STEPS.end() * deviation);
    let sizes = column.iter().map(|value| value.abs()).filter(|&size| size > TOLERANCE * finest);
    let step = sizes.clone().try_fold(f64::INFINITY, |least, size| {
        // Most columns are not rounded, and soon show a value below the finest step.
        (size >= finest).then(|| least.min(size))
    })?;
    let mut multiples = sizes.map(|size| size / step).filter(|&multiple| multiple < MOST_STEPS);
    let enough = multiples.clone().count() >= LEAST_VALUES;
    let on_grid = multiples.all(|multiple| (multiple - multiple.round()).abs() < TOLERANCE);
    (step <= coarsest && enough && on_grid).then_some(step)
}
