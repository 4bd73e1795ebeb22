use linfa::DatasetBase;
use ndarray::{Array2, ArrayBase, Ix2, s};

use super::data::Data;
use super::glm::Standardised;
use super::linalg::{add_scaled, dot};
use super::loss::Expansion;
use super::newton::{Design, HALVINGS};
use super::{Error, LinearModel, Loss, Stop, Targets};

/// The lasso and the elastic net (Zou and Hastie 2005), with glmnet's objective:
///
/// `sum w loss / sum w + penalty (l1_ratio |beta|_1 + (1 - l1_ratio) |beta|^2 / 2)`,
///
/// with `beta` on the scale of standardised columns and a free intercept.
#[derive(Debug, Clone)]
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

    /// Stops once no coefficient would lower the objective by this share of the null deviance (1e-7).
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
        let design = Standardised::new(&data, self.loss)?;
        let mut solver = Solver::new(self, &design, &data, None)?;
        penalties.iter().map(|&penalty| solver.solve(penalty)).collect()
    }

    /// Fits to checked data, from `start` where the learner can use a warm start.
    pub fn train(&self, data: &Data, start: Option<LinearModel>) -> Result<LinearModel, Error> {
        let design = Standardised::new(data, self.loss)?;
        let start = start.map(|model| design.standardise(&model)).transpose()?;
        match self.penalty {
            Some(penalty) => Solver::new(self, &design, data, start)?.solve(penalty),
            None => Solver::new(self, &design, data, None)?.least_bic(),
        }
    }
}

linfa_fit!(ElasticNet => LinearModel);

/// Proximal Newton steps on a growing set of active columns. Each step is solved by coordinate
/// descent on the set's Gram matrix, which is kept for as long as it gives fast progress.
struct Solver<'a, 'x> {
    settings: &'a ElasticNet,
    design: &'a Standardised,
    data: &'a Data<'x>,
    tolerance: f64,
    beta: Vec<f64>,
    eta: Vec<f64>,
    expansion: Expansion,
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
    ) -> Result<Self, Error> {
        let ratio = settings.l1_ratio;
        Error::unless((0.0..=1.0).contains(&ratio), "the L1 ratio", ratio, "from 0 to 1")?;
        Error::unless_non_negative("the tolerance", settings.tolerance)?;
        let mut solver = Self {
            settings,
            design,
            data,
            tolerance: settings.tolerance * data.null_deviance(settings.loss),
            beta: vec![0.0; design.width()],
            eta: vec![0.0; data.y.len()],
            expansion: Expansion::default(),
            gradient: Vec::new(),
            active: Vec::new(),
            gram: Array2::zeros((0, 0)),
            curvature: Vec::new(),
        };
        if !start.is_some_and(|beta| solver.move_to(beta).is_finite()) {
            let mut constant = vec![0.0; design.width()];
            constant[0] = settings.loss.link(data.mean());
            solver.move_to(constant);
        }
        solver.differentiate();
        solver.restart_gram();
        Ok(solver)
    }

    fn move_to(&mut self, beta: Vec<f64>) -> f64 {
        self.design.apply(&beta, &mut self.eta);
        self.expansion.update(self.settings.loss, &self.data.y, &self.data.weights, &self.eta);
        self.beta = beta;
        self.expansion.value
    }

    fn differentiate(&mut self) {
        let slope = |j| dot(self.design.column(j), &self.expansion.gradient);
        self.gradient = (0..self.design.width()).map(slope).collect();
    }

    fn restart_gram(&mut self) {
        self.active = (0..self.beta.len()).filter(|&j| j == 0 || self.beta[j] != 0.0).collect();
        self.gram = Array2::zeros((0, 0));
        self.curvature.clone_from(&self.expansion.hessian);
    }

    /// Activates the columns that most violate the optimality conditions. Returns whether that
    /// was all of them.
    fn activate(&mut self, l1: f64) -> bool {
        let mut violation: Vec<f64> = self.gradient.iter().map(|g| g.abs() - l1).collect();
        self.active.iter().for_each(|&j| violation[j] = 0.0);
        let mut entering: Vec<usize> =
            (0..violation.len()).filter(|&j| violation[j] > 0.0).collect();
        entering.sort_by(|&a, &b| violation[b].total_cmp(&violation[a]));
        let room = self.active.len().max(32);
        self.active.extend(entering.iter().take(room));
        let (known, size) = (self.gram.nrows(), self.active.len());
        if known < size {
            let mut gram = Array2::zeros((size, size));
            gram.slice_mut(s![..known, ..known]).assign(&self.gram);
            self.design.gram(&self.active, known, &self.curvature, &mut gram);
            self.gram = gram;
        }
        entering.len() <= room
    }

    /// The minimiser of the penalised quadratic model, and the largest change on the way there.
    fn descend(&self, l1: f64, l2: f64) -> (Vec<f64>, f64) {
        let mut beta = self.beta.clone();
        let mut slope: Vec<f64> = self.active.iter().map(|&j| self.gradient[j]).collect();
        let gram = self.gram.as_slice().expect("the Gram matrix is built in standard layout");
        for _ in 0..10_000 {
            let mut largest = 0.0_f64;
            for (a, (&j, row)) in self.active.iter().zip(gram.chunks(slope.len())).enumerate() {
                let (l1, l2) = if j == 0 { (0.0, 0.0) } else { (l1, l2) };
                let free = row[a] * beta[j] - slope[a];
                let change = (free - free.clamp(-l1, l1)) / (row[a] + l2) - beta[j];
                if change != 0.0 && change.is_finite() {
                    beta[j] += change;
                    add_scaled(&mut slope, change, row);
                    largest = largest.max(row[a] * change * change);
                }
            }
            if largest <= 0.01 * self.tolerance {
                break;
            }
        }
        let moves = self.active.iter().zip(self.gram.diag());
        let largest = moves.map(|(&j, h)| h * (beta[j] - self.beta[j]).powi(2)).fold(0.0, f64::max);
        (beta, largest)
    }

    fn solve(&mut self, penalty: f64) -> Result<LinearModel, Error> {
        Error::unless_non_negative("the penalty", penalty)?;
        let l1 = penalty * self.data.total * self.settings.l1_ratio;
        let l2 = penalty * self.data.total - l1;
        let cost =
            |beta: &[f64]| beta[1..].iter().map(|b| l1 * b.abs() + 0.5 * l2 * b * b).sum::<f64>();
        let mut last = f64::INFINITY;
        for _ in 0..self.settings.max_iterations {
            let complete = self.activate(l1);
            let (mut beta, size) = self.descend(l1, l2);
            if complete && size <= self.tolerance {
                return Ok(self.design.model(&beta, penalty, Stop::Converged));
            }
            let start = self.beta.clone();
            let before = self.expansion.value + cost(&start);
            let mut halvings = 0;
            while !(self.move_to(beta.clone()) + cost(&beta)).le(&(before + self.tolerance)) {
                halvings += 1;
                if halvings == HALVINGS {
                    return Err(Error::Numerical("no step lowers the objective".into()));
                }
                beta.iter_mut().zip(&start).for_each(|(b, start)| *b = 0.5 * (*b + start));
            }
            self.differentiate();
            if self.settings.loss != Loss::Squared && (halvings > 0 || size > 0.2 * last) {
                self.restart_gram();
                last = f64::INFINITY;
            } else {
                last = size;
            }
        }
        Ok(self.design.model(&self.beta, penalty, Stop::IterationLimit))
    }

    /// Walks down from the least penalty that keeps every coefficient at zero.
    fn least_bic(mut self) -> Result<LinearModel, Error> {
        let (loss, total) = (self.settings.loss, self.data.total);
        let steepest = self.gradient[1..].iter().fold(0.0, |most, g| g.abs().max(most));
        let top = steepest / total / self.settings.l1_ratio.max(1e-3);
        let mut best = (f64::INFINITY, 0, self.solve(top)?);
        for step in 0..60 {
            let model = self.solve(top * 0.85_f64.powi(step))?;
            let size = model.coefficients().iter().filter(|&&b| b != 0.0).count() as f64;
            let misfit = if loss.has_unit_dispersion() {
                2.0 * self.expansion.value
            } else {
                total * self.data.pearson(loss, self.eta.iter().copied()).ln()
            };
            let bic = misfit + size * total.ln();
            if size > 0.5 * total || step > best.1 + 15 {
                break;
            } else if bic < best.0 {
                best = (bic, step, model);
            }
        }
        Ok(best.2)
    }
}
