mod basis;

use ndarray::{Array1, Array2, ArrayView2, s};

pub use self::basis::Term;
use self::basis::{Basis, Rows};
use super::data::Data;
use super::linalg::Cholesky;
use super::newton::{Design, Newton};
use super::{Error, Loss, Stop};

/// A generalised additive model of penalised splines, tensor smooths and factors.
///
/// It minimises `sum w loss + sum lambda_j beta' S_j beta / 2`. Unless they are fixed, the
/// `lambda_j` maximise the Laplace evidence (REML), by the Fellner-Schall update of Wood and
/// Fasiolo (2017), and a further ridge on each term lets a useless one vanish.
///
/// ```
/// use mt_learn::{Gam, Loss};
/// use linfa::prelude::*;
/// use ndarray::{Array, array};
///
/// let x = Array::linspace(0.0, 3.0, 200);
/// let data = Dataset::new(x.to_shape((200, 1))?.to_owned(), x.mapv(f64::sin));
/// let model = Gam::new(Loss::Squared).fit(&data)?;
/// assert!((model.predict(&array![[1.0]])[0] - 1f64.sin()).abs() < 1e-3);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone)]
pub struct Gam {
    loss: Loss,
    terms: Option<Vec<Term>>,
    penalties: Option<Vec<f64>>,
    dispersion: Option<f64>,
    observed: Option<f64>,
    max_iterations: usize,
}

impl Gam {
    /// A model with a smooth of ten B-splines for each column, and automatic smoothness.
    pub fn new(loss: Loss) -> Self {
        Self {
            loss,
            terms: None,
            penalties: None,
            dispersion: None,
            observed: None,
            max_iterations: 200,
        }
    }

    /// Replaces the terms.
    pub fn terms(self, terms: impl IntoIterator<Item = Term>) -> Self {
        Self { terms: Some(terms.into_iter().collect()), ..self }
    }

    /// Fixes the penalties in the order of the terms: two for a tensor and one for any other.
    pub fn penalties(self, penalties: impl IntoIterator<Item = f64>) -> Self {
        Self { penalties: Some(penalties.into_iter().collect()), ..self }
    }

    /// Fixes the dispersion that automatic smoothness assumes. It is otherwise 1 for the logistic
    /// and Poisson losses, and Pearson's estimate for the others.
    pub fn dispersion(self, dispersion: f64) -> Self {
        Self { dispersion: Some(dispersion), ..self }
    }

    /// For an M-step: sets the share of the rows' information that was observed and not imputed,
    /// which is all that automatic smoothness may count on. The penalties then move once in a step.
    pub fn observed(self, observed: f64) -> Self {
        Self { observed: Some(observed), ..self }
    }

    /// Sets the limit on Newton steps (200).
    pub fn max_iterations(self, max_iterations: usize) -> Self {
        Self { max_iterations, ..self }
    }

    fn start(&self, data: &Data) -> Result<FittedGam, Error> {
        let smooths =
            || (0..data.x.ncols()).map(|column| Term::Smooth { column, size: 10 }).collect();
        let (mut bases, mut width) = (Vec::new(), 1);
        for term in self.terms.clone().unwrap_or_else(smooths) {
            let basis = Basis::new(term, data, width)?;
            width = basis.range.end;
            bases.push(basis);
        }
        let mut beta = Array1::zeros(width);
        beta[0] = self.loss.link(data.mean());
        let unit = self.loss.derivatives(data.mean(), beta[0]).1;
        Ok(FittedGam {
            loss: self.loss,
            columns: data.x.ncols(),
            lambdas: bases.iter().map(|basis| vec![unit; basis.penalties.len()]).collect(),
            bases,
            beta,
            freedom: f64::NAN,
            stop: Stop::IterationLimit,
        })
    }

    /// A warm start keeps the terms and knots of `start`.
    pub fn train(&self, data: &Data, start: Option<FittedGam>) -> Result<FittedGam, Error> {
        data.check_targets(self.loss)?;
        let dispersion = self.dispersion.unwrap_or(1.0);
        Error::unless(dispersion > 0.0, "the dispersion", dispersion, "positive")?;
        let mut model = start.map_or_else(|| self.start(data), Ok)?;
        if model.loss != self.loss || model.columns != data.x.ncols() {
            return Err(Error::Start);
        }
        if let Some(penalties) = &self.penalties {
            model.fix(penalties)?;
        }
        let design = Rows::new(&model.bases, data.x.view());
        let mut newton =
            Newton::new(&design, data, self.loss, design.width(), Some(model.beta.clone()));
        model.stop = Stop::IterationLimit;
        for _ in 0..self.max_iterations {
            let (converged, hessian) = newton.step(&model.penalty())?;
            model.beta.assign(&newton.beta);
            let moving =
                self.penalties.is_none() && self.tune(&mut model, &newton, hessian, data)?;
            if converged && !moving {
                model.stop = Stop::Converged;
                break;
            }
        }
        Ok(model)
    }

    /// Tunes the penalties on the last step's quadratic model of the loss, which costs no pass over
    /// the rows. Returns whether they moved.
    fn tune(
        &self,
        model: &mut FittedGam,
        newton: &Newton<Rows>,
        mut factor: Cholesky,
        data: &Data,
    ) -> Result<bool, Error> {
        let known = self.dispersion.or(self.loss.has_unit_dispersion().then_some(1.0));
        let pearson =
            if known.is_none() { data.pearson(self.loss, newton.eta.iter().copied()) } else { 0.0 };
        let information =
            data.total * self.loss.derivatives(data.mean(), self.loss.link(data.mean())).1;
        let mut penalty = model.penalty();
        let pull = (&newton.hessian + &penalty).dot(&newton.beta);
        let (mut beta, mut moved) = (newton.beta.clone(), false);
        if let Some(share) = self.observed.filter(|&share| share < 1.0) {
            factor = Cholesky::new(share * &newton.hessian + &penalty)?;
        }
        for _ in 0..10 {
            let covariance = factor.inverse()?;
            model.freedom = beta.len() as f64 - (&covariance * &penalty).sum();
            let dispersion =
                known.unwrap_or(pearson / (data.total - model.freedom).max(0.1 * data.total));
            let moving = model.fellner_schall(&beta, &covariance, dispersion, information);
            moved |= moving;
            if !moving || self.observed.is_some() {
                break;
            }
            penalty = model.penalty();
            factor = Cholesky::new(&newton.hessian + &penalty)?;
            beta = factor.solve(pull.clone())?;
        }
        Ok(moved)
    }
}

linfa_fit!(Gam => FittedGam);
linfa_predict!(FittedGam);

/// A fitted [`Gam`].
#[derive(Debug, Clone)]
pub struct FittedGam {
    loss: Loss,
    columns: usize,
    bases: Vec<Basis>,
    /// For each term, the multiplier of each of its penalties.
    lambdas: Vec<Vec<f64>>,
    beta: Array1<f64>,
    freedom: f64,
    stop: Stop,
}

/// Penalties have settled once none could raise the log evidence by more than about this.
const SETTLED: f64 = 2e-3;

impl FittedGam {
    /// The terms of the model.
    pub fn terms(&self) -> impl Iterator<Item = Term> {
        self.bases.iter().map(|basis| basis.term)
    }

    /// The effective degrees of freedom, if smoothness was automatic.
    pub fn degrees_of_freedom(&self) -> Option<f64> {
        Some(self.freedom).filter(|freedom| !freedom.is_nan())
    }

    /// For each column, the variance of its terms' coefficients. A tensor's is split evenly.
    pub fn importance(&self) -> Vec<f64> {
        let mut importance = vec![0.0; self.columns];
        for basis in &self.bases {
            let columns = basis.term.columns();
            let variance = self.beta.slice(s![basis.range.clone()]).var(0.0);
            columns.iter().for_each(|&j| importance[j] += variance / columns.len() as f64);
        }
        importance
    }

    /// Why the fit stopped.
    pub fn stop(&self) -> Stop {
        self.stop
    }

    /// The fitted mean of the response at each row of `x`.
    pub fn means(&self, x: ArrayView2<f64>) -> Array1<f64> {
        let (mut eta, beta) = (vec![0.0; x.nrows()], self.beta.to_vec());
        for (x, eta) in x.axis_chunks_iter(ndarray::Axis(0), 1024).zip(eta.chunks_mut(1024)) {
            Rows::new(&self.bases, x).apply(&beta, eta);
        }
        eta.into_iter().map(|eta| self.loss.mean(eta)).collect()
    }

    fn fix(&mut self, penalties: &[f64]) -> Result<(), Error> {
        let wanted: usize = self.terms().map(|term| term.columns().len()).sum();
        let needs = "two for each tensor and one for each other term";
        Error::unless(
            penalties.len() == wanted,
            "the penalty count",
            penalties.len() as f64,
            needs,
        )?;
        let mut given = penalties.iter();
        for (basis, lambdas) in self.bases.iter().zip(&mut self.lambdas) {
            lambdas.fill(0.0);
            for (lambda, &value) in lambdas[..basis.term.columns().len()].iter_mut().zip(&mut given)
            {
                Error::unless_non_negative("a penalty", value)?;
                *lambda = value;
            }
        }
        self.freedom = f64::NAN;
        Ok(())
    }

    fn penalty(&self) -> Array2<f64> {
        let mut total = Array2::zeros((self.beta.len(), self.beta.len()));
        for (basis, lambdas) in self.bases.iter().zip(&self.lambdas) {
            let mut block = total.slice_mut(s![basis.range.clone(), basis.range.clone()]);
            lambdas
                .iter()
                .zip(&basis.penalties)
                .for_each(|(&l, matrix)| block.scaled_add(l, matrix));
        }
        total
    }

    /// One Fellner-Schall update, with each penalty kept within a wide range around the
    /// `information` in the data. Returns whether that moved them, as it does unless they have settled.
    fn fellner_schall(
        &mut self,
        beta: &Array1<f64>,
        covariance: &Array2<f64>,
        dispersion: f64,
        information: f64,
    ) -> bool {
        let (mut moving, mut updated) = (false, self.lambdas.clone());
        for (basis, lambdas) in self.bases.iter().zip(&mut updated) {
            let covariance = covariance.slice(s![basis.range.clone(), basis.range.clone()]);
            let prior = basis.spectra.t().dot(&ndarray::aview1(lambdas));
            let beta = beta.slice(s![basis.range.clone()]);
            let penalties = basis.penalties.iter().zip(basis.spectra.rows());
            for (lambda, (matrix, spectrum)) in lambdas.iter_mut().zip(penalties) {
                let learnt = (&spectrum / &prior).sum() - (&covariance * matrix).sum();
                let freedom = (*lambda * learnt).max(1e-12);
                let roughness = (*lambda * matrix.dot(&beta).dot(&beta) / dispersion).max(1e-12);
                let moved = *lambda * (freedom / roughness).clamp(0.05, 20.0);
                let moved = moved.clamp(1e-8 * information, 1e3 * information);
                moving |= (freedom - roughness).abs() * (moved / *lambda).ln().abs() > SETTLED;
                *lambda = moved;
            }
        }
        if moving {
            self.lambdas = updated;
        }
        moving
    }
}
