//! Newton's method for a loss plus a quadratic penalty: the solver of the GLM and the GAM.

use ndarray::{Array1, Array2};

use super::data::Data;
use super::linalg::Cholesky;
use super::loss::Expansion;
use super::{Error, Loss};

/// Why an iterative fit stopped.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Stop {
    /// A further step would not lower the objective noticeably.
    Converged,
    /// The allowed iterations were used up.
    IterationLimit,
}

/// A model matrix `X` whose first column is constant.
pub(super) trait Design {
    /// Writes `X beta`.
    fn apply(&self, beta: &[f64], eta: &mut [f64]);

    /// `X' gradient` and `X' diag(hessian) X`.
    fn project(&self, expansion: &Expansion) -> (Array1<f64>, Array2<f64>);
}

/// A step is halved at most this often before the fit counts as converged.
pub(super) const HALVINGS: usize = 30;

/// The state of the minimisation of `loss + beta' penalty beta / 2`.
pub(super) struct Newton<'a, 'x, D> {
    design: &'a D,
    data: &'a Data<'x>,
    loss: Loss,
    tolerance: f64,
    expansion: Expansion,
    pub beta: Array1<f64>,
    pub eta: Vec<f64>,
    /// The Hessian of the loss alone, before the last step.
    pub hessian: Array2<f64>,
}

impl<'a, 'x, D: Design> Newton<'a, 'x, D> {
    /// Starts at `beta`, or at the constant model if `beta` is absent or has an infinite loss.
    pub fn new(
        design: &'a D,
        data: &'a Data<'x>,
        loss: Loss,
        width: usize,
        beta: Option<Array1<f64>>,
    ) -> Self {
        let mut state = Self {
            design,
            data,
            loss,
            tolerance: 1e-10 * data.null_deviance(loss),
            expansion: Expansion::default(),
            beta: Array1::zeros(width),
            eta: vec![0.0; data.y.len()],
            hessian: Array2::zeros((0, 0)),
        };
        if !beta.is_some_and(|beta| state.move_to(beta).is_finite()) {
            let mut constant = Array1::zeros(width);
            constant[0] = loss.link(data.mean());
            state.move_to(constant);
        }
        state
    }

    fn move_to(&mut self, beta: Array1<f64>) -> f64 {
        self.design.apply(&beta.to_vec(), &mut self.eta);
        self.expansion.update(self.loss, &self.data.y, &self.data.weights, &self.eta);
        self.beta = beta;
        self.expansion.value
    }

    /// Takes one step, halved until the objective falls. Returns whether the fit has converged,
    /// and the penalised Hessian before the step.
    pub fn step(&mut self, penalty: &Array2<f64>) -> Result<(bool, Cholesky), Error> {
        let gradient;
        (gradient, self.hessian) = self.design.project(&self.expansion);
        let pull = penalty.dot(&self.beta);
        let before = self.expansion.value + 0.5 * pull.dot(&self.beta);
        let (gradient, hessian) = (gradient + pull, Cholesky::new(&self.hessian + penalty)?);
        let mut step = hessian.solve(gradient.clone())?;
        let decrement = step.dot(&gradient);
        if !decrement.is_finite() {
            return Err(Error::Numerical("the Newton step overflowed".into()));
        }
        let start = self.beta.clone();
        for _ in 0..HALVINGS {
            let after =
                self.move_to(&start - &step) + 0.5 * penalty.dot(&self.beta).dot(&self.beta);
            if after <= before + self.tolerance {
                return Ok((decrement <= self.tolerance, hessian));
            }
            step *= 0.5;
        }
        self.move_to(start);
        Ok((true, hessian))
    }
}
