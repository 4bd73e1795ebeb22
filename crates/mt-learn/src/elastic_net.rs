use linfa::DatasetBase;
use ndarray::{Array2, ArrayBase, Ix2, s};

use crate::data::Data;
use crate::estimator::linfa_fit;
use crate::iterate::{Design, Iterate, Search};
use crate::linalg::{add_scaled, dot};
use crate::standardised::Standardised;
use crate::{Error, LinearModel, Loss, Stop, Targets};

/// The lasso and the elastic net (Zou and Hastie 2005), with glmnet's objective:
///
/// `sum w loss / sum w + penalty (l1_ratio |beta|_1 + (1 - l1_ratio) |beta|^2 / 2)`,
///
/// with `beta` on the scale of standardised columns and a free intercept. A warm start helps only
/// a fixed penalty, since the search by BIC begins at the constant model.
///
/// ```
/// use mt_learn::ndarray::array;
/// use mt_learn::prelude::*;
/// use mt_learn::{ElasticNet, Loss};
///
/// // On orthonormal columns the lasso moves each slope, here 2 and 0.25, toward zero by the penalty.
/// let x = array![[1.0, 1.0], [1.0, -1.0], [-1.0, 1.0], [-1.0, -1.0]];
/// let data = Dataset::new(x, array![2.25, 1.75, -1.75, -2.25]);
/// let model = ElasticNet::lasso(Loss::Squared).penalty(0.5).fit(&data)?;
/// assert!((model.coefficients()[0] - 1.5).abs() < 1e-9 && model.coefficients()[1] == 0.0);
/// # Ok::<(), mt_learn::Error>(())
/// ```
#[derive(Debug, Clone)]
#[must_use]
pub struct ElasticNet {
    loss: Loss,
    penalty: Option<f64>,
    l1_ratio: f64,
    tolerance: f64,
    max_iterations: usize,
}

impl ElasticNet {
    /// The lasso, with the penalty chosen by BIC.
    pub fn lasso(loss: Loss) -> Self {
        Self { loss, penalty: None, l1_ratio: 1.0, tolerance: 1e-7, max_iterations: 200 }
    }

    /// Sets the share of the penalty that is L1: 1 is the lasso and 0 is ridge regression.
    pub fn l1_ratio(self, l1_ratio: f64) -> Self {
        Self { l1_ratio, ..self }
    }

    /// Fixes the penalty, glmnet's `lambda`.
    pub fn penalty(self, penalty: f64) -> Self {
        Self { penalty: Some(penalty), ..self }
    }

    /// Stops once no coefficient would lower the objective by this share of the constant model's
    /// Pearson statistic (1e-7).
    pub fn tolerance(self, tolerance: f64) -> Self {
        Self { tolerance, ..self }
    }

    /// Sets the limit on Newton steps for each penalty (200).
    pub fn max_iterations(self, max_iterations: usize) -> Self {
        Self { max_iterations, ..self }
    }

    /// Fits each penalty from the solution of the one before. Decreasing penalties are fastest.
    ///
    /// # Errors
    /// As for `fit`: a setting out of range, or data that the loss cannot take.
    pub fn path<S: ndarray::Data<Elem = f64>, T: Targets>(
        &self,
        data: &DatasetBase<ArrayBase<S, Ix2>, T>,
        penalties: &[f64],
    ) -> Result<Vec<LinearModel>, Error> {
        let data = Data::from_dataset(data)?;
        let design = self.design(&data)?;
        let mut solver = Solver::new(self, &design, &data, None);
        penalties.iter().map(|&penalty| solver.solve(penalty)).collect()
    }

    /// Checks the settings and the data.
    fn design(&self, data: &Data) -> Result<Standardised, Error> {
        let ratio = self.l1_ratio;
        Error::unless((0.0..=1.0).contains(&ratio), "the L1 ratio", ratio, "from 0 to 1")?;
        Error::unless_non_negative("the tolerance", self.tolerance)?;
        data.check_targets(self.loss)?;
        Standardised::new(data)
    }

    fn train(&self, data: &Data, start: Option<LinearModel>) -> Result<LinearModel, Error> {
        let design = self.design(data)?;
        let start = start.map(|model| model.standardised(self.loss, &design)).transpose()?;
        match self.penalty {
            Some(penalty) => Solver::new(self, &design, data, start).solve(penalty),
            None => Solver::new(self, &design, data, None).least_bic(),
        }
    }
}

linfa_fit!(ElasticNet => LinearModel);

/// The active set may double in a step, or grow by this many columns if that is more. Admitting
/// every violator at once would build the Gram matrix of many columns that never move.
const LEAST_ROOM: usize = 32;
/// Coordinate descent needs no pass over the rows, so it is run to this share of the tolerance,
const SWEEP_TOLERANCE: f64 = 0.01;
/// or for this many sweeps, which only nearly aliased columns use up.
const MOST_SWEEPS: usize = 10_000;
/// The Gram matrix is built anew once a step is more than this share of the one before.
const SLOW_PROGRESS: f64 = 0.2;

/// Each penalty on the path of the BIC is this share of the one before,
const PATH_RATIO: f64 = 0.85;
/// so this many of them span about four decades, as glmnet's path does.
const PATH_LENGTH: i32 = 60;
/// The path ends this many penalties after the best one, about a decade below it,
const PATH_PATIENCE: i32 = 15;
/// or at this many coefficients for each row, since the BIC falls again as a fit nears saturation.
const MOST_COEFFICIENTS_PER_ROW: f64 = 0.5;
/// No ridge penalty zeroes a coefficient, so its path starts where that of this L1 ratio would.
const LEAST_L1_RATIO: f64 = 1e-3;

/// `l1 |beta|_1 + l2 |beta|^2 / 2`, on the scale of the summed loss.
#[derive(Clone, Copy, Default)]
struct Penalty {
    l1: f64,
    l2: f64,
}

impl Penalty {
    fn of(self, beta: &[f64]) -> f64 {
        beta[1..].iter().map(|b| self.l1 * b.abs() + 0.5 * self.l2 * b * b).sum()
    }
}

/// Proximal Newton steps on a growing set of active columns. Each step is solved by coordinate
/// descent on the set's Gram matrix, which is kept for as long as it gives fast progress.
struct Solver<'a, 'x> {
    settings: &'a ElasticNet,
    point: Iterate<'a, 'x, Standardised>,
    tolerance: f64,
    /// The gradient of the loss in the coefficients.
    gradient: Vec<f64>,
    /// The intercept, then every column that has been allowed to move.
    active: Vec<usize>,
    gram: Array2<f64>,
    /// The rows' second derivatives when `gram` was started.
    curvature: Vec<f64>,
}

impl<'a, 'x> Solver<'a, 'x> {
    fn new(
        settings: &'a ElasticNet,
        design: &'a Standardised,
        data: &'a Data<'x>,
        start: Option<Vec<f64>>,
    ) -> Self {
        let mut solver = Self {
            settings,
            point: Iterate::new(design, data, settings.loss, start),
            tolerance: settings.tolerance * data.scale(settings.loss),
            gradient: Vec::new(),
            active: Vec::new(),
            gram: Array2::zeros((0, 0)),
            curvature: Vec::new(),
        };
        solver.differentiate();
        solver.restart_gram();
        solver
    }

    fn differentiate(&mut self) {
        let Iterate { design, expansion, .. } = &self.point;
        let slope = |j| dot(design.column(j), &expansion.gradient);
        self.gradient = (0..design.width()).map(slope).collect();
    }

    fn restart_gram(&mut self) {
        let beta = &self.point.beta;
        self.active = (0..beta.len()).filter(|&j| j == 0 || beta[j] != 0.0).collect();
        self.gram = Array2::zeros((0, 0));
        self.curvature.clone_from(&self.point.expansion.hessian);
    }

    /// Activates the columns that most violate the optimality conditions. Returns whether that
    /// was all of them.
    fn activate(&mut self, penalty: Penalty) -> bool {
        let mut violation: Vec<f64> = self.gradient.iter().map(|g| g.abs() - penalty.l1).collect();
        self.active.iter().for_each(|&j| violation[j] = 0.0);
        let mut entering: Vec<usize> =
            (0..violation.len()).filter(|&j| violation[j] > 0.0).collect();
        entering.sort_by(|&a, &b| violation[b].total_cmp(&violation[a]));
        let room = self.active.len().max(LEAST_ROOM);
        self.active.extend(entering.iter().take(room));
        let (known, size) = (self.gram.nrows(), self.active.len());
        if known < size {
            let mut gram = Array2::zeros((size, size));
            gram.slice_mut(s![..known, ..known]).assign(&self.gram);
            self.point.design.gram(&self.active, known, &self.curvature, &mut gram);
            self.gram = gram;
        }
        entering.len() <= room
    }

    /// The minimiser of the penalised quadratic model.
    fn descend(&self, penalty: Penalty) -> Vec<f64> {
        let mut beta = self.point.beta.clone();
        let mut slope: Vec<f64> = self.active.iter().map(|&j| self.gradient[j]).collect();
        let gram = self.gram.as_slice().expect("the Gram matrix is built in standard layout");
        for _ in 0..MOST_SWEEPS {
            let mut largest = 0.0_f64;
            for (a, (&j, row)) in self.active.iter().zip(gram.chunks(slope.len())).enumerate() {
                let Penalty { l1, l2 } = if j == 0 { Penalty::default() } else { penalty };
                let unpenalised = row[a] * beta[j] - slope[a];
                let thresholded = unpenalised - unpenalised.clamp(-l1, l1);
                let change = thresholded / (row[a] + l2) - beta[j];
                if change != 0.0 && change.is_finite() {
                    beta[j] += change;
                    add_scaled(&mut slope, change, row);
                    largest = largest.max(row[a] * change * change);
                }
            }
            if largest <= SWEEP_TOLERANCE * self.tolerance {
                break;
            }
        }
        beta
    }

    /// The largest squared change of a coefficient on the way to `target`, times its curvature.
    fn step_size(&self, target: &[f64]) -> f64 {
        let columns = self.active.iter().zip(self.gram.diag());
        columns.map(|(&j, h)| h * (target[j] - self.point.beta[j]).powi(2)).fold(0.0, f64::max)
    }

    fn solve(&mut self, lambda: f64) -> Result<LinearModel, Error> {
        Error::unless_non_negative("the penalty", lambda)?;
        let Iterate { design, data, loss, .. } = self.point;
        let model = |beta: &[f64], stop| LinearModel::new(loss, design, beta, lambda, stop);
        let l1 = lambda * data.total * self.settings.l1_ratio;
        let penalty = Penalty { l1, l2: lambda * data.total - l1 };
        let mut last_size = f64::INFINITY;
        for _ in 0..self.settings.max_iterations {
            let complete = self.activate(penalty);
            let target = self.descend(penalty);
            let size = self.step_size(&target);
            if complete && size <= self.tolerance {
                return Ok(model(&target, Stop::Converged));
            }
            let search = self.point.search(target, |beta| penalty.of(beta), self.tolerance);
            if search == Search::Stalled {
                return Ok(model(&self.point.beta, Stop::Stalled));
            }
            self.differentiate();
            let slow = search != Search::Whole || size > SLOW_PROGRESS * last_size;
            // The curvature of the squared loss never changes.
            if slow && loss != Loss::Squared {
                self.restart_gram();
                last_size = f64::INFINITY;
            } else {
                last_size = size;
            }
        }
        Ok(model(&self.point.beta, Stop::IterationLimit))
    }

    /// The BIC of the current point, up to a constant, if it has this many coefficients.
    fn bic(&self, coefficients: f64) -> f64 {
        let Iterate { data, loss, eta, expansion, .. } = &self.point;
        let misfit = match loss.has_unit_dispersion() {
            true => 2.0 * expansion.value,
            false => data.total * data.pearson(*loss, eta.iter().copied()).ln(),
        };
        misfit + coefficients * data.total.ln()
    }

    /// Walks down from the least penalty that keeps every coefficient at zero.
    fn least_bic(mut self) -> Result<LinearModel, Error> {
        let total = self.point.data.total;
        let steepest = self.gradient[1..].iter().fold(0.0, |most, g| g.abs().max(most));
        let top = steepest / total / self.settings.l1_ratio.max(LEAST_L1_RATIO);
        let mut best = self.solve(top)?;
        let mut best_bic = f64::INFINITY;
        let mut best_step = 0;
        for step in 0..PATH_LENGTH {
            let model = self.solve(top * PATH_RATIO.powi(step))?;
            let size = model.coefficients().iter().filter(|&&b| b != 0.0).count() as f64;
            if size > MOST_COEFFICIENTS_PER_ROW * total || step > best_step + PATH_PATIENCE {
                break;
            }
            let bic = self.bic(size);
            if bic < best_bic {
                best = model;
                best_bic = bic;
                best_step = step;
            }
        }
        Ok(best)
    }
}
