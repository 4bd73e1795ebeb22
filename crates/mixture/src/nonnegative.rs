//! A quadratic programme over the non-negative orthant.

use linfa_linalg::cholesky::SolveCInplace;
use ndarray::{Array1, Array2, Axis};

/// A ridge, as a share of the diagonal and outright, just above rounding error. It lets a singular
/// system be solved, as one is when a sample has fewer distinct values than components.
const RELATIVE_RIDGE: f64 = 1e-11;
const ABSOLUTE_RIDGE: f64 = 1e-14;
/// A variable seldom enters or leaves more than twice, so this many changes of each mean a cycle.
const MOST_CHANGES: usize = 4;

/// Minimises `x' H x / 2 - b' x` over `x >= 0`, from a feasible `x` (Lawson and Hanson 1974).
/// A variable leaves zero only if the objective falls along it faster than `least_slope`.
pub(crate) fn minimise(
    hessian: &Array2<f64>,
    b: &Array1<f64>,
    mut x: Array1<f64>,
    least_slope: f64,
) -> Array1<f64> {
    let mut active: Vec<usize> = (0..x.len()).filter(|&k| x[k] > 0.0).collect();
    for _ in 0..MOST_CHANGES * x.len() {
        let mut system = hessian.select(Axis(0), &active).select(Axis(1), &active);
        system.diag_mut().mapv_inplace(|h| h * (1.0 + RELATIVE_RIDGE) + ABSOLUTE_RIDGE);
        let right = b.select(Axis(0), &active).insert_axis(Axis(1));
        let Ok(solution) = system.solvec_into(right) else { break };

        // Go toward the solution until a variable reaches zero, and then drop that one.
        let crossing = active.iter().zip(&solution).filter(|&(_, &to)| to <= 0.0);
        let crossings = crossing.map(|(&k, to)| (x[k] / (x[k] - to), k));
        let first = crossings.min_by(|a, b| a.0.total_cmp(&b.0));
        let share = first.map_or(1.0, |(share, _)| share.max(0.0));
        for (&k, to) in active.iter().zip(&solution) {
            x[k] = (x[k] + share * (to - x[k])).max(0.0);
        }
        if let Some((_, k)) = first {
            x[k] = 0.0;
            active.retain(|&other| other != k);
            continue;
        }

        // Otherwise admit the variable of steepest descent.
        let mut descent = b.clone();
        active.iter().for_each(|&k| descent.scaled_add(-x[k], &hessian.row(k)));
        let idle = (0..x.len()).filter(|&k| x[k] == 0.0);
        match idle.max_by(|&j, &k| descent[j].total_cmp(&descent[k])) {
            Some(k) if descent[k] > least_slope => active.push(k),
            _ => break,
        }
    }
    x
}
