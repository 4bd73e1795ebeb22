//! The [learners](crate::learners) as M-steps, each tuned from the noise in its problem.
//!
//! EM needs each M-step only to improve the fit, and the next one goes on from it. So a warm fit
//! takes a Newton step or two, and only a cold one takes more.

use mt_learn::prelude::*;
use mt_learn::{Boost, ElasticNet, FittedBoost, FittedGam, Gam, Glm, LinearModel, Loss, weighted};
use ndarray::{Array2, ArrayView2, Axis};

use super::regression::fitted;
use super::{Features, Problem, Regression, Regressor, terms};
use crate::RuleError;

/// A built-in regression is cheap enough for more rows and EM steps than a user's own. It tunes
/// its own complexity, so it needs no cross-fitting.
const ROWS: usize = 50_000;
const EM_STEPS: usize = 4;

impl Regression {
    /// A regressor that depends on the rows only through a loss that is linear in the target.
    pub(super) fn merging<R: Regressor + 'static>(name: &str, make: fn() -> R) -> Self {
        Self { merges: true, rows: ROWS, em_steps: EM_STEPS, folds: 1, ..Self::new(name, make) }
    }

    /// An additive GLM on natural splines, with a light ridge. It takes up to 500 columns.
    pub fn glm() -> Self {
        Self::merging("glm", RidgeGlm::default).features(Features::Splines)
    }

    /// A GAM with automatic smoothness. Score tests choose its covariates and tensor interactions.
    pub fn gam() -> Self {
        Self::merging("gam", RemlGam::default).features(Features::Codes)
    }

    /// The relaxed lasso: it picks the columns that stand out from the noise, and refits those.
    pub fn lasso() -> Self {
        Self::merging("lasso", || RelaxedLasso::new(1.0)).features(Features::Splines)
    }

    /// Like [`lasso`](Self::lasso) with half the penalty a ridge, which keeps correlated columns together.
    pub fn elastic_net() -> Self {
        Self::merging("elastic-net", || RelaxedLasso::new(0.5)).features(Features::Splines)
    }

    /// Boosted trees, added in each EM step for as long as a split gains more than noise would.
    pub fn boost() -> Self {
        Self::merging("boost", Trees::default).features(Features::Codes)
    }

    /// smartcore's random forest, with leaves that grow with the number of rows.
    #[cfg(feature = "forest")]
    pub fn forest() -> Self {
        Self::new("forest", forest::Bagged::default).max_rows(forest::Bagged::ROWS)
    }
}

/// Refuses a dense fit whose time would grow with the square of too many columns.
pub(super) fn check_width(problem: &Problem) -> Result<(), RuleError> {
    const MOST: usize = 500;
    match problem.x.ncols() {
        ..=MOST => Ok(()),
        width => Err(format!("{width} columns are more than a GLM's {MOST}; use the lasso").into()),
    }
}

#[derive(Default)]
struct RidgeGlm(Option<LinearModel>);

impl RidgeGlm {
    /// The ridge is a normal prior with this precision for what all the columns add to the linear
    /// predictor. They may move the log odds of a signal by about 2,
    const SHARE_PRECISION: f64 = 0.2;
    /// and its strength, which only the signals speak of, by about a quarter.
    const STRENGTH_PRECISION: f64 = 16.0;
    const NEWTON_STEPS: usize = 2;

    fn settings(loss: Loss, columns: usize) -> Glm {
        let precision = match loss {
            Loss::Logistic => Self::SHARE_PRECISION,
            _ => Self::STRENGTH_PRECISION,
        };
        Glm::new(loss).ridge(precision * columns as f64).max_iterations(Self::NEWTON_STEPS)
    }
}

impl Regressor for RidgeGlm {
    fn fit(&mut self, problem: &Problem) -> Result<(), RuleError> {
        check_width(problem)?;
        let glm = Self::settings(problem.loss, problem.x.ncols());
        self.0 = Some(glm.fit_with(self.0.take(), &problem.dataset())?);
        Ok(())
    }

    fn predict(&self, x: ArrayView2<f64>) -> Result<Vec<f64>, RuleError> {
        Ok(fitted(&self.0)?.predict(&x).to_vec())
    }
}

#[derive(Default)]
struct RemlGam(Option<FittedGam>);

impl RemlGam {
    /// With sparse signals the posteriors hardly vary at first. Taken at its word, so small a share
    /// of information would have REML flatten every term before EM had found any.
    const LEAST_OBSERVED: f64 = 0.05;
    const COLD_NEWTON_STEPS: usize = 5;
}

impl Regressor for RemlGam {
    fn fit(&mut self, problem: &Problem) -> Result<(), RuleError> {
        // The GAM allows for the unobserved information itself, which leaves the noise of sampling.
        let gam = Gam::new(problem.loss)
            .observed(problem.observed.clamp(Self::LEAST_OBSERVED, 1.0))
            .dispersion(problem.dispersion / problem.observed.min(1.0));
        let gam = match self.0 {
            Some(_) => gam.max_iterations(1),
            None => gam.terms(terms::choose(problem)).max_iterations(Self::COLD_NEWTON_STEPS),
        };
        self.0 = Some(gam.fit_with(self.0.take(), &problem.dataset())?);
        Ok(())
    }

    fn predict(&self, x: ArrayView2<f64>) -> Result<Vec<f64>, RuleError> {
        Ok(fitted(&self.0)?.predict(&x).to_vec())
    }
}

/// An elastic net selects the columns, and a [`RidgeGlm`] fits them free of its shrinkage.
struct RelaxedLasso {
    l1_ratio: f64,
    selector: Option<LinearModel>,
    selected: Vec<usize>,
    refit: Option<LinearModel>,
}

impl RelaxedLasso {
    /// The selector only has to say which coefficients are not zero, so it is solved roughly.
    const SELECTOR_TOLERANCE: f64 = 1e-5;
    const SELECTOR_NEWTON_STEPS: usize = 4;
    const COLD_NEWTON_STEPS: usize = 8;

    fn new(l1_ratio: f64) -> Self {
        Self { l1_ratio, selector: None, selected: Vec::new(), refit: None }
    }

    fn selected_of(&self, x: ArrayView2<f64>) -> Array2<f64> {
        x.select(Axis(1), &self.selected)
    }

    /// The columns that pass the universal threshold, which is about the largest score that a
    /// useless one would have.
    fn select(&mut self, problem: &Problem) -> Result<Vec<usize>, RuleError> {
        let columns = problem.x.ncols();
        let information = problem.loss.information(problem.mean());
        let standard_error = (problem.dispersion * information / problem.total()).sqrt();
        let threshold = standard_error * (2.0 * (1.0 + columns as f64).ln()).sqrt();
        let net = ElasticNet::lasso(problem.loss)
            .l1_ratio(self.l1_ratio)
            .penalty(threshold / self.l1_ratio)
            .tolerance(Self::SELECTOR_TOLERANCE)
            .max_iterations(Self::SELECTOR_NEWTON_STEPS);
        let selector = net.fit_with(self.selector.take(), &problem.dataset())?;
        let selected = (0..columns).filter(|&j| selector.coefficients()[j] != 0.0).collect();
        self.selector = Some(selector);
        Ok(selected)
    }
}

impl Regressor for RelaxedLasso {
    fn fit(&mut self, problem: &Problem) -> Result<(), RuleError> {
        let selected = self.select(problem)?;
        let start = self.refit.take().filter(|_| selected == self.selected);
        self.selected = selected;
        let data =
            weighted(self.selected_of(problem.x), problem.y.to_vec(), problem.weights.to_vec());
        let glm = RidgeGlm::settings(problem.loss, self.selected.len());
        let glm = if start.is_some() { glm } else { glm.max_iterations(Self::COLD_NEWTON_STEPS) };
        self.refit = Some(glm.fit_with(start, &data)?);
        Ok(())
    }

    fn predict(&self, x: ArrayView2<f64>) -> Result<Vec<f64>, RuleError> {
        Ok(fitted(&self.refit)?.predict(&self.selected_of(x)).to_vec())
    }
}

#[derive(Default)]
struct Trees(Option<FittedBoost>);

impl Trees {
    /// Trees pile up over the EM steps and each must be run on every row, so a step adds only a
    /// few, at a rate that covers three quarters of the way to its targets.
    const TREES: usize = 4;
    const LEARNING_RATE: f64 = 0.3;
    /// Enough to cut out a box in two covariates.
    const LEAVES: usize = 6;
    /// Finer cuts than this would mostly give noise more splits to choose from.
    const BINS: usize = 64;
    /// A leaf needs the information of about one signal, and is shrunk by half if it has three.
    const LEAST_LEAF_WEIGHT: f64 = 1.0;
    const RIDGE: f64 = 3.0;
}

impl Regressor for Trees {
    fn fit(&mut self, problem: &Problem) -> Result<(), RuleError> {
        // The best of many useless splits gains about the logarithm of their number.
        let null_gain = problem.dispersion * (2.0 + problem.x.ncols() as f64).ln();
        let boost = Boost::new(problem.loss)
            .categorical(problem.categorical.iter().copied())
            .bins(Self::BINS)
            .trees(Self::TREES)
            .max_leaves(Self::LEAVES)
            .learning_rate(Self::LEARNING_RATE)
            .min_gain(null_gain)
            .min_leaf_weight(Self::LEAST_LEAF_WEIGHT)
            .ridge(Self::RIDGE);
        self.0 = Some(boost.fit_with(self.0.take(), &problem.dataset())?);
        Ok(())
    }

    fn predict(&self, x: ArrayView2<f64>) -> Result<Vec<f64>, RuleError> {
        Ok(fitted(&self.0)?.predict(&x).to_vec())
    }
}

#[cfg(feature = "forest")]
mod forest {
    use mt_learn::prelude::*;
    use mt_learn::{FittedForest, Forest};

    use super::{ArrayView2, Problem, Regressor, RuleError, fitted};

    #[derive(Default)]
    pub struct Bagged {
        model: Option<FittedForest>,
        fits: u64,
    }

    impl Bagged {
        /// A forest is grown anew for each fold of each EM step, so it gets few rows and few trees.
        pub const ROWS: usize = 8000;
        const TREES: usize = 8;
        /// The seeds of successive forests are this far apart, so that no two trees share one.
        const SEED_STRIDE: u64 = 1 << 16;
    }

    impl Regressor for Bagged {
        fn fit(&mut self, problem: &Problem) -> Result<(), RuleError> {
            // Leaves must grow in both size and number for a tree to be consistent.
            let leaf_rows = problem.y.len().isqrt() / 2 + 1;
            let forest = Forest::default()
                .trees(Self::TREES)
                .min_leaf_rows(leaf_rows)
                .seed(self.fits * Self::SEED_STRIDE);
            self.model = Some(forest.fit(&problem.dataset())?);
            self.fits += 1;
            Ok(())
        }

        fn predict(&self, x: ArrayView2<f64>) -> Result<Vec<f64>, RuleError> {
            Ok(fitted(&self.model)?.predict(&x).to_vec())
        }
    }
}
