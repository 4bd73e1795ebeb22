//! The settings of a run, and the ways to start one.

use crate::guarantee::RowOrder;
use crate::models::{Estimates, EstimatesError};
use crate::open::{Options, open};
use crate::{Covariates, Error, Fit, Learner, Mask, PValues, Rule, Session};

const SORTED: RowOrder = RowOrder::Sorted { positive: None };

/// The settings of an AdaPT run. The level is not among them: one run answers every level.
///
/// ```
/// use adapt::{Adapt, Covariates, Mask, PValues};
///
/// // Forty clear signals, all of one kind, among a thousand tests.
/// let p: Vec<f64> = (0..1000).map(|i| if i < 40 { 1e-6 } else { (i as f64 * 0.618_034).fract() }).collect();
/// let x = Covariates::new().categorical("kind", (0..1000).map(|i| Some(i / 100)));
/// let fit = Adapt::new().mask(Mask::Classic).run(&PValues::new(p)?, &x)?;
/// assert!(fit.rejected(0.1)[..40].iter().all(|&rejected| rejected));
/// # Ok::<(), adapt::Error>(())
/// ```
#[derive(Debug, Clone, Copy, Default)]
pub struct Adapt {
    /// `None` leaves it to the learner.
    mask: Option<Mask>,
    learner: Option<Learner>,
    seed: u64,
    allow_revealing_covariates: bool,
    assume_independent: bool,
}

impl Adapt {
    /// The defaults: the `auto` mask, the `auto` learner and seed 0.
    pub fn new() -> Self {
        Self::default()
    }

    /// The procedure of Lei and Fithian (2018): the classic mask and the
    /// [`Published`](crate::models::Published) rule.
    pub fn published() -> Self {
        Self::new().learner(Learner::Adapt2018)
    }

    /// Sets the mask. Otherwise it is the learner's [usual one](Learner::usual_mask).
    #[must_use]
    pub fn mask(self, mask: Mask) -> Self {
        Self { mask: Some(mask), ..self }
    }

    /// Sets the working model. The methods that take a rule of your own then refuse to run.
    #[must_use]
    pub fn learner(self, learner: Learner) -> Self {
        Self { learner: Some(learner), ..self }
    }

    /// Seeds the learners that need random numbers. The default learner needs none, and gives the
    /// same answer for every seed. Choose it before seeing any result.
    #[must_use]
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Runs, with a warning, even if a covariate seems to give away the p-value.
    #[must_use]
    pub fn allow_revealing_covariates(self, allow: bool) -> Self {
        Self { allow_revealing_covariates: allow, ..self }
    }

    /// Runs the textbook procedure, which finds more and holds its FDR only if the nulls are independent.
    ///
    /// By default a run allows for noise that all rows share, by believing that nulls are scarce
    /// only as far as strong signals vouch for it. It also looks for [correlated
    /// neighbours](crate::Dependence), and keeps them out of each other's thresholds.
    #[must_use]
    pub fn assume_independent(self, assume: bool) -> Self {
        Self { assume_independent: assume, ..self }
    }

    /// Runs the whole procedure with the learner set.
    ///
    /// # Errors
    /// If nothing is tested, lengths differ, a limit is passed, the list was cut off at some p-value,
    /// a covariate gives away the p-value, the `gmm` mask meets heavily tied p-values, or
    /// [blocks](Covariates::block) cannot be held out.
    pub fn run(&self, p: &PValues, x: &Covariates) -> Result<Fit, Error> {
        self.run_watching(p, x, |_| Ok(()))
    }

    /// Like [`run`](Self::run), and tells `watch` after each round how many rows are still hidden.
    ///
    /// # Errors
    /// Those of [`run`](Self::run), and the first that `watch` returns, which cancels the run.
    pub fn run_watching<E: From<Error>>(
        &self,
        p: &PValues,
        x: &Covariates,
        mut watch: impl FnMut(usize) -> Result<(), E>,
    ) -> Result<Fit, E> {
        let learner = self.learner.unwrap_or_default();
        let order = if learner == Learner::Auto { RowOrder::AsGiven } else { SORTED };
        let mut session = open(p, x, order, self.options())?;
        let mut rule = learner.rule();
        while session.step(rule.as_mut()) {
            watch(session.view().hidden().len())?;
        }
        Ok(session.finish(rule.as_mut()))
    }

    /// Runs the whole procedure with any update rule.
    ///
    /// # Errors
    /// Those of [`start`](Self::start).
    pub fn run_with(&self, p: &PValues, x: &Covariates, rule: &mut dyn Rule) -> Result<Fit, Error> {
        Ok(self.start(p, x)?.finish(rule))
    }

    /// Masks the p-values, to be revealed step by step with rules of your choice.
    ///
    /// # Errors
    /// Those of [`run`](Self::run), and [`Error::UnusedLearner`] if a learner was set.
    pub fn start<'a>(&self, p: &'a PValues, x: &'a Covariates) -> Result<Session<'a>, Error> {
        self.check_no_learner()?;
        open(p, x, SORTED, self.options())
    }

    /// Like [`start`](Self::start), and also gives the rule of the learner set.
    ///
    /// # Errors
    /// Those of [`run`](Self::run).
    pub fn start_with_learner<'a>(
        &self,
        p: &'a PValues,
        x: &'a Covariates,
    ) -> Result<(Session<'a>, Box<dyn Rule + Send>), Error> {
        Ok((open(p, x, SORTED, self.options())?, self.learner.unwrap_or_default().rule()))
    }

    /// Like [`start`](Self::start), and also shows whether each statistic is positive, flipped for blue rows.
    ///
    /// This is valid only for two-sided tests of a point null, whose sign is a fair coin whatever the
    /// p-value. For an interval null it gives away the side and FDR is not controlled.
    ///
    /// # Errors
    /// Those of [`start`](Self::start).
    pub fn start_signed<'a>(
        &self,
        p: &'a PValues,
        positive: &[bool],
        x: &'a Covariates,
    ) -> Result<Session<'a>, Error> {
        Error::check_length("the list of signs", positive.len(), p.len())?;
        self.check_no_learner()?;
        open(p, x, RowOrder::Sorted { positive: Some(positive) }, self.options())
    }

    /// Tests estimates with the [`GaussianMixture`](crate::models::GaussianMixture) model.
    ///
    /// Standard errors that vary join the covariates, as "standard error".
    ///
    /// ```
    /// use adapt::models::{Estimates, Null};
    /// use adapt::{Adapt, Covariates};
    ///
    /// // Every tenth effect is far outside [-1, 1], and the others are on its edge.
    /// let noise = |i: usize| mt_core::normal::upper_quantile((0.1 + i as f64 * 0.618_034).fract());
    /// let z: Vec<f64> = (0..1000).map(|i| noise(i) + if i % 10 == 0 { -7.0 } else { 1.0 }).collect();
    /// let fit = Adapt::new().run_estimates(Estimates::new(&z, Null::Interval(1.0)), &Covariates::new())?;
    /// assert!((100..115).contains(&fit.count(0.05)));
    /// # Ok::<(), adapt::models::EstimatesError>(())
    /// ```
    ///
    /// # Errors
    /// Those of [`Estimates::p_values`] and [`run`](Self::run), and [`Error::UnusedLearner`] if a
    /// learner other than `gmm` was set.
    pub fn run_estimates(
        &self,
        estimates: Estimates,
        x: &Covariates,
    ) -> Result<Fit, EstimatesError> {
        let learner = self.learner.filter(|&learner| learner != Learner::Gmm);
        estimates.run(Self { learner, ..*self }, x)
    }

    fn check_no_learner(&self) -> Result<(), Error> {
        self.learner.map_or(Ok(()), |learner| Err(Error::UnusedLearner { learner }))
    }

    fn options(&self) -> Options {
        let learner = self.learner.unwrap_or_default();
        let as_published = learner == Learner::Adapt2018;
        Options {
            mask: self.mask.unwrap_or(learner.usual_mask()),
            seed: self.seed,
            allow_revealing_covariates: self.allow_revealing_covariates,
            assume_independent: self.assume_independent || as_published,
            takes_blocks: !as_published,
        }
    }
}
