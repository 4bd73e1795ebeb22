//! Newton's method for a loss plus a quadratic penalty: the solver of the GLM and the GAM.

use ndarray::{Array2, aview1};

use crate::data::Data;
use crate::iterate::{Design, Iterate, Search};
use crate::linalg::Cholesky;
use crate::{Error, Loss, Stop};

/// A fit has converged once the Newton decrement is this share of the data's
/// [scale](Data::scale). The step that shows it is still taken, and about doubles the digits.
const TOLERANCE: f64 = 1e-10;

/// The state of the minimisation of `loss + beta' penalty beta / 2`.
pub(crate) struct Newton<'a, 'x, D> {
    pub point: Iterate<'a, 'x, D>,
    tolerance: f64,
}

/// What one step found. The Hessians are those of the point that it left.
pub(crate) struct Step {
    /// Why no further step is wanted, if none is.
    pub stop: Option<Stop>,
    /// Whether the step gave up a warm start, so that its Hessians say nothing of the new point.
    pub restarted: bool,
    /// The Hessian of the loss alone.
    pub hessian: Array2<f64>,
    /// The factor of the Hessian with the penalty.
    pub factor: Cholesky,
}

impl<'a, 'x, D: Design> Newton<'a, 'x, D> {
    pub fn new(design: &'a D, data: &'a Data<'x>, loss: Loss, start: Option<Vec<f64>>) -> Self {
        let point = Iterate::new(design, data, loss, start);
        Self { point, tolerance: TOLERANCE * data.scale(loss) }
    }

    /// Takes one step, halved until the objective falls.
    pub fn step(&mut self, penalty: &Array2<f64>) -> Result<Step, Error> {
        let beta = aview1(&self.point.beta);
        let (gradient, hessian) = self.point.design.project(&self.point.expansion);
        let gradient = gradient + penalty.dot(&beta);
        let factor = Cholesky::new(&hessian + penalty)?;
        let step = factor.solve(gradient.clone())?;
        let decrement = step.dot(&gradient);
        let target = (&beta - &step).to_vec();

        let quadratic = |beta: &[f64]| 0.5 * penalty.dot(&aview1(beta)).dot(&aview1(beta));
        let search = self.point.search(target, quadratic, self.tolerance);
        let stop = match search {
            Search::Whole | Search::Halved if decrement <= self.tolerance => Some(Stop::Converged),
            Search::Whole | Search::Halved | Search::Restarted => None,
            Search::Stalled if decrement.is_finite() => Some(Stop::Stalled),
            Search::Stalled => return Err(Error::Numerical("the Newton step overflowed".into())),
        };
        Ok(Step { stop, restarted: search == Search::Restarted, hessian, factor })
    }
}
