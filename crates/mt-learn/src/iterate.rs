//! What the iterative solvers share: a point with the loss around it, and the line search.

use ndarray::{Array1, Array2};

use crate::Loss;
use crate::data::Data;
use crate::loss::Expansion;

/// Why an iterative fit stopped.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Stop {
    /// A further step would not lower the objective noticeably.
    Converged,
    /// The allowed iterations were used up. The result is the best point seen.
    IterationLimit,
    /// No step made progress, short of the optimum. The result is the best point seen.
    Stalled,
}

/// A model matrix `X` whose first column is constant.
pub(crate) trait Design {
    /// The number of columns.
    fn width(&self) -> usize;

    /// Writes `X beta`.
    fn apply(&self, beta: &[f64], eta: &mut [f64]);

    /// `X' gradient` and `X' diag(hessian) X`.
    fn project(&self, expansion: &Expansion) -> (Array1<f64>, Array2<f64>);
}

/// A step is tried at this many lengths. One that still overshoots at a billionth of its length
/// comes from a quadratic model that says nothing about the loss.
const MOST_HALVINGS: usize = 30;

/// How a line search ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Search {
    /// The whole step was taken.
    Whole,
    /// A part of it was.
    Halved,
    /// No part would do, so the caller's start was given up for the constant model.
    Restarted,
    /// No part would do, and the point is unchanged.
    Stalled,
}

/// Coefficients, with the linear predictor and the loss that they give.
pub(crate) struct Iterate<'a, 'x, D> {
    pub design: &'a D,
    pub data: &'a Data<'x>,
    pub loss: Loss,
    pub beta: Vec<f64>,
    pub eta: Vec<f64>,
    pub expansion: Expansion,
    /// Whether the point descends from a caller's start.
    warm: bool,
}

impl<'a, 'x, D: Design> Iterate<'a, 'x, D> {
    /// At `start`, or at the constant model if that is absent or has an infinite loss.
    pub fn new(design: &'a D, data: &'a Data<'x>, loss: Loss, start: Option<Vec<f64>>) -> Self {
        let mut point = Self {
            design,
            data,
            loss,
            beta: Vec::new(),
            eta: vec![0.0; data.y.len()],
            expansion: Expansion::default(),
            warm: true,
        };
        if !start.is_some_and(|beta| point.move_to(beta).is_finite()) {
            point.restart();
        }
        point
    }

    /// Returns the loss at `beta`.
    fn move_to(&mut self, beta: Vec<f64>) -> f64 {
        self.design.apply(&beta, &mut self.eta);
        self.expansion.update(self.loss, &self.data.y, &self.data.weights, &self.eta);
        self.beta = beta;
        self.expansion.value
    }

    fn restart(&mut self) {
        let mut constant = vec![0.0; self.design.width()];
        constant[0] = self.loss.link(self.data.mean());
        self.move_to(constant);
        self.warm = false;
    }

    /// Moves to `target`, or half as far again and again, until the loss plus the `penalty` has
    /// risen by no more than `tolerance`.
    ///
    /// A start far out in the flat tail of a loss gives steps that no halving brings back. It is
    /// given up, so that a warm start ends where a cold one does.
    pub fn search(
        &mut self,
        mut target: Vec<f64>,
        penalty: impl Fn(&[f64]) -> f64,
        tolerance: f64,
    ) -> Search {
        let start = self.beta.clone();
        let highest = self.expansion.value + penalty(&start) + tolerance;
        for halvings in 0..MOST_HALVINGS {
            if self.move_to(target.clone()) + penalty(&target) <= highest {
                return if halvings == 0 { Search::Whole } else { Search::Halved };
            }
            target.iter_mut().zip(&start).for_each(|(to, from)| *to = to.midpoint(*from));
        }
        if self.warm {
            self.restart();
            return Search::Restarted;
        }
        self.move_to(start);
        Search::Stalled
    }
}
