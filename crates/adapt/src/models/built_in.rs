//! The [learners](crate::learners) as M-steps, each tuned from the noise in its problem.

use ndarray::{Array2, ArrayView2, Axis};

use super::{Features, Problem, Regression, Regressor, terms};
use crate::RuleError;
use mt_learn::Data;
use mt_learn::{Boost, ElasticNet, FittedBoost, FittedGam, Gam, Glm, LinearModel, Loss};

impl Regression {
    /// A regressor that depends on the rows only through a loss that is linear in the target.
    pub(super) fn merging<R: Regressor + 'static>(name: &str, make: fn() -> R) -> Self {
        Self { merges: true, rows: 50_000, em_steps: 4, folds: 1, ..Self::new(name, make) }
    }

    /// An additive GLM on natural splines, with a light ridge. It takes up to 500 columns.
    pub fn glm() -> Self {
        Self::merging("glm", RidgeGlm::default).features(Features::Splines)
    }

    /// A GAM with automatic smoothness. Score tests choose its covariates and tensor interactions.
    pub fn gam() -> Self {
        Self::merging("gam", Smooth::default).features(Features::Codes)
    }

    /// The relaxed lasso: it picks the columns that stand out from the noise, and refits those.
    pub fn lasso() -> Self {
        Self::merging("lasso", || Sparse::new(1.0)).features(Features::Splines)
    }

    /// Like [`lasso`](Self::lasso) with half the penalty a ridge, which keeps correlated columns together.
    pub fn elastic_net() -> Self {
        Self::merging("elastic-net", || Sparse::new(0.5)).features(Features::Splines)
    }

    /// Boosted trees, added in each EM step for as long as a split gains more than noise would.
    pub fn boost() -> Self {
        Self::merging("boost", Trees::default).features(Features::Codes)
    }

    /// smartcore's random forest, with leaves that grow with the number of rows.
    #[cfg(feature = "forest")]
    pub fn forest() -> Self {
        Self::new("forest", forest::Bagged::default).max_rows(8000)
    }
}

pub(super) fn data<'a>(problem: &Problem<'a>) -> Result<Data<'a>, RuleError> {
    Ok(Data::new(problem.x, problem.y.to_vec(), problem.weights.to_vec())?)
}

pub(super) fn fitted<M>(model: &Option<M>) -> Result<&M, RuleError> {
    Ok(model.as_ref().ok_or("it has not been fitted")?)
}

/// Refuses a dense fit whose time would grow with the square of too many columns.
pub(super) fn check_width(problem: &Problem) -> Result<(), RuleError> {
    match problem.x.ncols() {
        ..=500 => Ok(()),
        width => Err(format!("{width} columns are more than a GLM's 500; use the lasso").into()),
    }
}

/// The ridge is a prior under which all columns together move a logit by about 2, and
/// the strength of signals by much less.
fn ridge_glm(loss: Loss, columns: usize) -> Glm {
    let spread = if loss == Loss::Logistic { 0.2 } else { 16.0 };
    Glm::new(loss).ridge(spread * columns as f64).max_iterations(2)
}

#[derive(Default)]
struct RidgeGlm(Option<LinearModel>);

impl Regressor for RidgeGlm {
    fn fit(&mut self, problem: &Problem) -> Result<(), RuleError> {
        check_width(problem)?;
        let glm = ridge_glm(problem.loss, problem.x.ncols());
        self.0 = Some(glm.train(&data(problem)?, self.0.take())?);
        Ok(())
    }

    fn predict(&self, x: ArrayView2<f64>) -> Result<Vec<f64>, RuleError> {
        Ok(fitted(&self.0)?.means(x).to_vec())
    }
}

#[derive(Default)]
struct Smooth(Option<FittedGam>);

impl Regressor for Smooth {
    fn fit(&mut self, problem: &Problem) -> Result<(), RuleError> {
        let observed = problem.observed.clamp(0.05, 1.0);
        let gam = Gam::new(problem.loss)
            .observed(observed)
            .dispersion(problem.dispersion / problem.observed.min(1.0));
        let gam = match self.0 {
            Some(_) => gam.max_iterations(1),
            None => gam.terms(terms::choose(problem)).max_iterations(5),
        };
        self.0 = Some(gam.train(&data(problem)?, self.0.take())?);
        Ok(())
    }

    fn predict(&self, x: ArrayView2<f64>) -> Result<Vec<f64>, RuleError> {
        Ok(fitted(&self.0)?.means(x).to_vec())
    }
}

struct Sparse {
    l1_ratio: f64,
    selector: Option<LinearModel>,
    kept: Vec<usize>,
    refit: Option<LinearModel>,
}

impl Sparse {
    fn new(l1_ratio: f64) -> Self {
        Self { l1_ratio, selector: None, kept: Vec::new(), refit: None }
    }

    fn select(&self, x: ArrayView2<f64>) -> Array2<f64> {
        x.select(Axis(1), &self.kept)
    }
}

impl Regressor for Sparse {
    fn fit(&mut self, problem: &Problem) -> Result<(), RuleError> {
        // The universal threshold: about the largest gradient that a useless column would have.
        let noise = (problem.dispersion * problem.curvature() / problem.total()).sqrt();
        let threshold = noise * (2.0 * (1.0 + problem.x.ncols() as f64).ln()).sqrt();
        let net = ElasticNet::lasso(problem.loss).l1_ratio(self.l1_ratio).tolerance(1e-5);
        let net = net.penalty(threshold / self.l1_ratio).max_iterations(4);
        let selector = self.selector.insert(net.train(&data(problem)?, self.selector.clone())?);
        let kept: Vec<usize> =
            (0..problem.x.ncols()).filter(|&j| selector.coefficients()[j] != 0.0).collect();
        let start = self.refit.take().filter(|_| kept == self.kept);
        self.kept = kept;
        let x = self.select(problem.x);
        let data = Data::new(x.view(), problem.y.to_vec(), problem.weights.to_vec())?;
        let glm = ridge_glm(problem.loss, x.ncols());
        let glm = if start.is_some() { glm } else { glm.max_iterations(8) };
        self.refit = Some(glm.train(&data, start)?);
        Ok(())
    }

    fn predict(&self, x: ArrayView2<f64>) -> Result<Vec<f64>, RuleError> {
        Ok(fitted(&self.refit)?.means(self.select(x).view()).to_vec())
    }
}

#[derive(Default)]
struct Trees(Option<FittedBoost>);

impl Regressor for Trees {
    fn fit(&mut self, problem: &Problem) -> Result<(), RuleError> {
        // The best of many useless splits gains about the logarithm of their number.
        let chance = problem.dispersion * (2.0 + problem.x.ncols() as f64).ln();
        let boost = Boost::new(problem.loss)
            .categorical(problem.categorical.iter().copied())
            .bins(64)
            .trees(4)
            .max_leaves(6)
            .learning_rate(0.3)
            .min_gain(chance)
            .min_leaf_weight(1.0)
            .ridge(3.0);
        self.0 = Some(boost.train(&data(problem)?, self.0.take())?);
        Ok(())
    }

    fn predict(&self, x: ArrayView2<f64>) -> Result<Vec<f64>, RuleError> {
        Ok(fitted(&self.0)?.means(x).to_vec())
    }
}

#[cfg(feature = "forest")]
mod forest {
    use super::{ArrayView2, Problem, Regressor, RuleError, data, fitted};
    use mt_learn::{FittedForest, Forest};

    #[derive(Default)]
    pub struct Bagged {
        model: Option<FittedForest>,
        fits: u64,
    }

    impl Regressor for Bagged {
        fn fit(&mut self, problem: &Problem) -> Result<(), RuleError> {
            let leaf = problem.y.len().isqrt() / 2 + 1;
            let forest = Forest::default().trees(8).min_leaf_rows(leaf).seed(self.fits << 16);
            self.model = Some(forest.train(&data(problem)?, None)?);
            self.fits += 1;
            Ok(())
        }

        fn predict(&self, x: ArrayView2<f64>) -> Result<Vec<f64>, RuleError> {
            Ok(fitted(&self.model)?.means(x).to_vec())
        }
    }
}
