//! argmin's solvers behind closures.

use std::cell::Cell;

use argmin::core::{CostFunction, Error, Executor, Gradient, State};
use argmin::solver::brent::{BrentOpt, BrentRoot};
use argmin::solver::linesearch::MoreThuenteLineSearch;
use argmin::solver::quasinewton::BFGS;
use ndarray::{Array1, Array2, array};

const MOST_EVALUATIONS: u32 = 400;
/// The gradient's length at which the search ends.
const FLAT: f64 = 1e-9;
/// The length at which a search that ended for lack of precision has still found the minimum.
/// It grows with the root of the value, whose rounding hides small gains.
const NEARLY_FLAT: f64 = 1e-6;

/// Why an iterative fit ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Stop {
    /// It reached the optimum.
    Converged,
    /// It ran out of iterations. The result is the best point seen.
    IterationLimit,
    /// No step made progress, short of the optimum. The result is the best point seen.
    Stalled,
}

#[derive(Clone, Copy)]
struct Point {
    at: [f64; 2],
    value: f64,
    gradient: [f64; 2],
}

/// Remembers the last point, since argmin asks for value and gradient apart, and the best one,
/// which outlives a failed line search.
struct Objective<F> {
    f: F,
    last: Cell<Point>,
    best: Cell<Point>,
    evaluations: Cell<u32>,
}

impl<F: Fn([f64; 2]) -> (f64, [f64; 2])> Objective<F> {
    fn at(&self, at: &Array1<f64>) -> Result<Point, Error> {
        let at = [at[0], at[1]];
        self.evaluations.set(self.evaluations.get() + 1);
        if at != self.last.get().at {
            let (value, gradient) = (self.f)(at);
            self.last.set(Point { at, value, gradient });
        }
        let point = self.last.get();
        let finite = (point.value + point.gradient[0] + point.gradient[1]).is_finite();
        if !finite || self.evaluations.get() > 2 * MOST_EVALUATIONS {
            return Err(Error::msg("the search cannot go on"));
        }
        if point.value <= self.best.get().value {
            self.best.set(point);
        }
        Ok(point)
    }
}

impl<F: Fn([f64; 2]) -> (f64, [f64; 2])> CostFunction for &Objective<F> {
    type Param = Array1<f64>;
    type Output = f64;

    fn cost(&self, at: &Array1<f64>) -> Result<f64, Error> {
        Ok(self.at(at)?.value)
    }
}

impl<F: Fn([f64; 2]) -> (f64, [f64; 2])> Gradient for &Objective<F> {
    type Param = Array1<f64>;
    type Gradient = Array1<f64>;

    fn gradient(&self, at: &Array1<f64>) -> Result<Array1<f64>, Error> {
        Ok(Array1::from_iter(self.at(at)?.gradient))
    }
}

/// Minimises by BFGS a function of two variables that returns its value and gradient.
pub(crate) fn quasi_newton(
    f: impl Fn([f64; 2]) -> (f64, [f64; 2]),
    start: [f64; 2],
) -> ([f64; 2], Stop) {
    let (value, gradient) = f(start);
    let first = Cell::new(Point { at: start, value, gradient });
    let objective = Objective { f, last: first.clone(), best: first, evaluations: Cell::new(0) };
    let search = || {
        let line = MoreThuenteLineSearch::new().with_c(1e-4, 0.5)?.with_bounds(1e-12, 1e6)?;
        let solver = BFGS::new(line).with_tolerance_grad(FLAT)?;
        Executor::new(&objective, solver)
            .configure(|state| {
                state.param(array![start[0], start[1]]).inv_hessian(Array2::<f64>::eye(2))
            })
            .run()
    };
    // However the search ended, the gradient at the best point says whether it succeeded.
    drop(search());
    let best = objective.best.get();
    let stop = if best.gradient[0].hypot(best.gradient[1])
        <= NEARLY_FLAT * best.value.abs().max(1.0).sqrt()
    {
        Stop::Converged
    } else if objective.evaluations.get() > 2 * MOST_EVALUATIONS {
        Stop::IterationLimit
    } else {
        Stop::Stalled
    };
    (best.at, stop)
}

struct Scalar<F>(F);

impl<F: Fn(f64) -> f64> CostFunction for Scalar<F> {
    type Param = f64;
    type Output = f64;

    fn cost(&self, &x: &f64) -> Result<f64, Error> {
        Ok(self.0(x))
    }
}

/// The value at a local maximum of `f` between `low` and `high`, by Brent's method.
pub(crate) fn maximum(f: impl Fn(f64) -> f64, low: f64, high: f64) -> f64 {
    let solver = BrentOpt::new(low, high).set_tolerance(1e-8, 1e-4 * (high - low));
    let search = Executor::new(Scalar(|x| -f(x)), solver).configure(|state| state.max_iters(40));
    search.run().map_or(f64::NEG_INFINITY, |result| -result.state().get_best_cost())
}

/// A root of `f` by Brent's method, or `None` if `f` has one sign at both ends.
pub(crate) fn root(f: impl Fn(f64) -> f64, a: f64, b: f64, tolerance: f64) -> Option<f64> {
    let search = Executor::new(Scalar(f), BrentRoot::new(a, b, tolerance));
    search.configure(|state| state.max_iters(100)).run().ok()?.state().get_param().copied()
}
