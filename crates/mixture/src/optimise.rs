//! argmin's solvers behind closures.

use std::cell::Cell;

use argmin::core::{CostFunction, Error, Executor, Gradient, State};
use argmin::solver::brent::{BrentOpt, BrentRoot};
use argmin::solver::linesearch::MoreThuenteLineSearch;
use argmin::solver::quasinewton::BFGS;
use ndarray::{Array1, Array2, array};

use crate::Stop;

/// The most requests for a value or a gradient, two to a point. It only bounds the time.
const MOST_REQUESTS: u32 = 800;
/// The gradient's length at which the search ends.
const FLAT: f64 = 1e-9;
/// The length at which a search that ended for lack of precision has still found the minimum.
/// It grows with the root of the value, whose rounding hides small gains.
const NEARLY_FLAT: f64 = 1e-6;

/// The Wolfe conditions of the line search. The second is stricter than the customary 0.9, which
/// gives BFGS better curvature for a few more of these cheap evaluations.
const SUFFICIENT_DECREASE: f64 = 1e-4;
const CURVATURE: f64 = 0.5;
/// Limits on the length of a step, there only to end a line search that is getting nowhere.
const SHORTEST_STEP: f64 = 1e-12;
const LONGEST_STEP: f64 = 1e6;
/// Where a maximum lies is found to this share of its bracket, and so its value to the square of that.
const BRACKET_SHARE: f64 = 1e-4;
/// The square root of the machine's precision, the best that the place of a maximum can be known.
const RELATIVE_PRECISION: f64 = 1e-8;
/// About twice the steps that golden sections alone would need for a maximum, or bisection for a root.
const MOST_MAXIMUM_STEPS: u64 = 40;
const MOST_ROOT_STEPS: u64 = 100;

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
    requests: Cell<u32>,
}

impl<F: Fn([f64; 2]) -> (f64, [f64; 2])> Objective<F> {
    fn at(&self, at: &Array1<f64>) -> Result<Point, Error> {
        let at = [at[0], at[1]];
        self.requests.set(self.requests.get() + 1);
        if at != self.last.get().at {
            let (value, gradient) = (self.f)(at);
            self.last.set(Point { at, value, gradient });
        }
        let point = self.last.get();
        let finite = (point.value + point.gradient[0] + point.gradient[1]).is_finite();
        if !finite || self.requests.get() > MOST_REQUESTS {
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
    let objective = Objective { f, last: first.clone(), best: first, requests: Cell::new(0) };
    let search = || {
        let line = MoreThuenteLineSearch::new()
            .with_c(SUFFICIENT_DECREASE, CURVATURE)?
            .with_bounds(SHORTEST_STEP, LONGEST_STEP)?;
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
    let slope = best.gradient[0].hypot(best.gradient[1]);
    let stop = if slope <= NEARLY_FLAT * best.value.abs().max(1.0).sqrt() {
        Stop::Converged
    } else if objective.requests.get() > MOST_REQUESTS {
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
    let solver =
        BrentOpt::new(low, high).set_tolerance(RELATIVE_PRECISION, BRACKET_SHARE * (high - low));
    let search = Executor::new(Scalar(|x| -f(x)), solver)
        .configure(|state| state.max_iters(MOST_MAXIMUM_STEPS));
    search.run().map_or(f64::NEG_INFINITY, |result| -result.state().get_best_cost())
}

/// A root of `f` by Brent's method, or `None` if `f` has one sign at both ends.
pub(crate) fn root(f: impl Fn(f64) -> f64, a: f64, b: f64, tolerance: f64) -> Option<f64> {
    let search = Executor::new(Scalar(f), BrentRoot::new(a, b, tolerance));
    search
        .configure(|state| state.max_iters(MOST_ROOT_STEPS))
        .run()
        .ok()?
        .state()
        .get_param()
        .copied()
}
