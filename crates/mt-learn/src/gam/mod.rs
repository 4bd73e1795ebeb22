mod basis;
mod rows;

use ndarray::{Array1, Array2, ArrayView2, Axis, aview1, s};

use self::basis::Basis;
pub use self::basis::Term;
use self::rows::Rows;
use crate::data::Data;
use crate::estimator::{linfa_fit, linfa_predict};
use crate::iterate::{Design, Iterate};
use crate::linalg::Cholesky;
use crate::newton::{Newton, Step};
use crate::{Error, Loss, Stop};

/// The B-splines of a smooth that is not given a size, as many as mgcv takes.
const DEFAULT_SIZE: usize = 10;
/// The most updates of the penalties on one quadratic model of the loss, which goes stale as they move.
const MOST_UPDATES: usize = 10;
/// Pearson's statistic is divided by at least this share of the total weight, so that the
/// dispersion stays finite when the fit nearly interpolates.
const LEAST_RESIDUAL_SHARE: f64 = 0.1;
/// Penalties have settled once none could raise the log evidence by more than about this.
const SETTLED: f64 = 2e-3;
/// One update multiplies or divides a penalty by at most this, since it comes from a local model.
const LARGEST_FACTOR: f64 = 20.0;
/// A penalty stays between these multiples of the information in the data. Beyond them a term is
/// all but free or all but gone, and going on would only spoil the conditioning.
const LEAST_PENALTY: f64 = 1e-8;
const MOST_PENALTY: f64 = 1e3;
/// Keeps both sides of the update's ratio positive despite rounding.
const TINY: f64 = 1e-12;
/// Rows whose model matrix is held at once in a prediction.
const BLOCK: usize = 1024;

/// A generalised additive model of penalised splines, tensor smooths and factors.
///
/// It minimises `sum w loss + sum lambda_j beta' S_j beta / 2`. Unless they are fixed, the
/// `lambda_j` maximise the Laplace evidence (REML), by the Fellner-Schall update of Wood and
/// Fasiolo (2017), and a further ridge on each term lets a useless one vanish. A warm start keeps
/// its own terms and knots.
///
/// ```
/// use mt_learn::ndarray::{Array, array};
/// use mt_learn::prelude::*;
/// use mt_learn::{Gam, Loss};
///
/// let x = Array::linspace(0.0, 3.0, 200);
/// let data = Dataset::new(x.to_shape((200, 1))?.to_owned(), x.mapv(f64::sin));
/// let model = Gam::new(Loss::Squared).fit(&data)?;
/// assert!((model.predict(&array![[1.0]])[0] - 1f64.sin()).abs() < 1e-3);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone)]
#[must_use]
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
        let smooths = || {
            (0..data.x.ncols()).map(|column| Term::Smooth { column, size: DEFAULT_SIZE }).collect()
        };
        let (mut bases, mut width) = (Vec::new(), 1);
        for term in self.terms.clone().unwrap_or_else(smooths) {
            let basis = Basis::new(term, data, width)?;
            width = basis.range.end;
            bases.push(basis);
        }
        let mut beta = Array1::zeros(width);
        beta[0] = self.loss.link(data.mean());
        // Each penalty starts out worth one row.
        let unit = self.loss.information(data.mean());
        Ok(FittedGam {
            loss: self.loss,
            columns: data.x.ncols(),
            lambdas: bases.iter().map(|basis| vec![unit; basis.penalties.len()]).collect(),
            bases,
            beta,
            freedom: None,
            stop: Stop::IterationLimit,
        })
    }

    fn train(&self, data: &Data, start: Option<FittedGam>) -> Result<FittedGam, Error> {
        data.check_targets(self.loss)?;
        let dispersion = self.dispersion.unwrap_or(1.0);
        Error::unless(dispersion > 0.0, "the dispersion", dispersion, "positive")?;
        let observed = self.observed.unwrap_or(1.0);
        let is_share = observed > 0.0 && observed <= 1.0;
        Error::unless(is_share, "the observed share", observed, "above 0 and at most 1")?;
        let mut model = start.map_or_else(|| self.start(data), Ok)?;
        if model.loss != self.loss || model.columns != data.x.ncols() {
            return Err(Error::Start);
        }
        if let Some(penalties) = &self.penalties {
            model.fix(penalties)?;
        }
        let design = Rows::new(&model.bases, data.x.view());
        let mut newton = Newton::new(&design, data, self.loss, Some(model.beta.to_vec()));
        model.stop = Stop::IterationLimit;
        for _ in 0..self.max_iterations {
            let step = newton.step(&model.penalty())?;
            model.beta.assign(&aview1(&newton.point.beta));
            let stop = step.stop;
            let tunes = self.penalties.is_none() && !step.restarted;
            let penalties_moved = tunes && self.tune(&mut model, &newton.point, step)?;
            if let Some(stop) = stop.filter(|_| !penalties_moved) {
                model.stop = stop;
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
        point: &Iterate<Rows>,
        step: Step,
    ) -> Result<bool, Error> {
        let Step { hessian, mut factor, .. } = step;
        let data = point.data;
        let known = self.dispersion.or(self.loss.has_unit_dispersion().then_some(1.0));
        let pearson = match known {
            Some(_) => 0.0,
            None => data.pearson(self.loss, point.eta.iter().copied()),
        };
        let information = data.total * self.loss.information(data.mean());
        let mut penalty = model.penalty();
        let mut beta = model.beta.clone();
        // The right side of the normal equations, `X' W z`, is the same under every penalty.
        let right_side = (&hessian + &penalty).dot(&beta);
        if let Some(share) = self.observed.filter(|&share| share < 1.0) {
            factor = Cholesky::new(share * &hessian + &penalty)?;
        }
        let mut moved = false;
        for _ in 0..MOST_UPDATES {
            let covariance = factor.inverse()?;
            let freedom = beta.len() as f64 - (&covariance * &penalty).sum();
            model.freedom = Some(freedom);
            let residual_freedom = (data.total - freedom).max(LEAST_RESIDUAL_SHARE * data.total);
            let dispersion = known.unwrap_or(pearson / residual_freedom);
            let moving = model.fellner_schall(&beta, &covariance, dispersion, information);
            moved |= moving;
            if !moving || self.observed.is_some() {
                break;
            }
            penalty = model.penalty();
            factor = Cholesky::new(&hessian + &penalty)?;
            beta = factor.solve(right_side.clone())?;
        }
        Ok(moved)
    }
}

linfa_fit!(Gam => FittedGam);
linfa_predict!(FittedGam);

/// A fitted [`Gam`].
#[derive(Debug, Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct FittedGam {
    loss: Loss,
    columns: usize,
    bases: Vec<Basis>,
    /// For each term, the multiplier of each of its penalties.
    lambdas: Vec<Vec<f64>>,
    beta: Array1<f64>,
    freedom: Option<f64>,
    stop: Stop,
}

impl FittedGam {
    /// The terms of the model.
    pub fn terms(&self) -> impl Iterator<Item = Term> {
        self.bases.iter().map(|basis| basis.term)
    }

    /// The effective degrees of freedom, if smoothness was automatic.
    pub fn degrees_of_freedom(&self) -> Option<f64> {
        self.freedom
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

    fn columns(&self) -> usize {
        self.columns
    }

    fn means(&self, x: ArrayView2<f64>) -> Array1<f64> {
        let (mut eta, beta) = (vec![0.0; x.nrows()], self.beta.to_vec());
        for (x, eta) in x.axis_chunks_iter(Axis(0), BLOCK).zip(eta.chunks_mut(BLOCK)) {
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
        self.freedom = None;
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

    /// One Fellner-Schall update, with `S` the sum of the penalties and `V` the `covariance`:
    ///
    /// `lambda_j <- lambda_j dispersion (tr(S^-1 S_j) - tr(V S_j)) / (beta' S_j beta)`.
    ///
    /// Returns whether that moved the penalties, as it does unless they have settled.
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
            let total_spectrum = basis.spectra.t().dot(&aview1(lambdas));
            let beta = beta.slice(s![basis.range.clone()]);
            let penalties = basis.penalties.iter().zip(basis.spectra.rows());
            for (lambda, (matrix, spectrum)) in lambdas.iter_mut().zip(penalties) {
                let traces = (&spectrum / &total_spectrum).sum() - (&covariance * matrix).sum();
                let freedom = (*lambda * traces).max(TINY);
                let roughness = (*lambda * matrix.dot(&beta).dot(&beta) / dispersion).max(TINY);
                let factor = (freedom / roughness).clamp(LARGEST_FACTOR.recip(), LARGEST_FACTOR);
                let moved = (*lambda * factor)
                    .clamp(LEAST_PENALTY * information, MOST_PENALTY * information);
                // The slope of the log evidence in `ln lambda`, times the length of the move.
                let gain = (freedom - roughness).abs() * (moved / *lambda).ln().abs();
                moving |= gain > SETTLED;
                *lambda = moved;
            }
        }
        if moving {
            self.lambdas = updated;
        }
        moving
    }
}
