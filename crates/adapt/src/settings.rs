use rayon::prelude::*;

use crate::Bins;
use crate::auto::choose_stretch;
use crate::dependence::{Allowance, Blocks};
use crate::guarantee::{BH_SHARE, Input, Rows, Vault};
use crate::{Covariates, Error, Fit, Learner, MAX_ROWS, Mask, PValues, Rule, Session};
use mt_core::parallel::GRAIN;
use mt_covariates::Screen;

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
    mask: Mask,
    learner: Learner,
    seed: u64,
    allow_revealing_covariates: bool,
    assume_independent: bool,
}

impl Adapt {
    /// The defaults: the `auto` mask, the `auto` learner and seed 0.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the mask.
    #[must_use]
    pub fn mask(self, mask: Mask) -> Self {
        Self { mask, ..self }
    }

    /// Sets the working model that [`run`](Self::run) uses.
    #[must_use]
    pub fn learner(self, learner: Learner) -> Self {
        Self { learner, ..self }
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
    /// Those of [`start`](Self::start).
    pub fn run(&self, p: &PValues, x: &Covariates) -> Result<Fit, Error> {
        self.run_watching(p, x, |_| Ok(()))
    }

    /// Like [`run`](Self::run), and tells `watch` after each round how many rows are still hidden.
    ///
    /// # Errors
    /// Those of [`start`](Self::start), and the first that `watch` returns, which cancels the run.
    pub fn run_watching<E: From<Error>>(
        &self,
        p: &PValues,
        x: &Covariates,
        mut watch: impl FnMut(usize) -> Result<(), E>,
    ) -> Result<Fit, E> {
        let rows = if self.learner == Learner::Auto { Rows::AsGiven } else { Rows::Sorted(None) };
        let (mut session, mut rule) = (self.open(p, rows, x)?, self.learner.rule());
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

    /// Masks the p-values, to be revealed step by step.
    ///
    /// # Errors
    /// If nothing is tested, lengths differ, a limit is passed, the list was cut off at some p-value,
    /// a covariate gives away the p-value, the `gmm` mask meets heavily tied p-values, or
    /// [blocks](Covariates::block) cannot be held out.
    pub fn start<'a>(&self, p: &'a PValues, x: &'a Covariates) -> Result<Session<'a>, Error> {
        self.open(p, Rows::Sorted(None), x)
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
        self.open(p, Rows::Sorted(Some(positive)), x)
    }

    fn open<'a>(
        &self,
        p: &'a PValues,
        rows: Rows,
        x: &'a Covariates,
    ) -> Result<Session<'a>, Error> {
        Error::check_limit("rows", p.len(), MAX_ROWS)?;
        x.check(p.len())?;
        if p.tested() == 0 {
            return Err(Error::Empty);
        }
        p.check_complete()?;
        let (tested, p) = (p.tested(), p.values());

        let published = self.learner == Learner::Adapt2018;
        let blocks = match x.blocks() {
            Some(_) if published => return Err(Error::BlocksForPublished),
            Some(column) => Some(Blocks::new(column, &p)?),
            None => None,
        };

        let screen = Screen::new(&p);
        // Long columns are binned in parallel inside, one at a time to bound the memory.
        let together = if p.len() > 16 * GRAIN { usize::MAX } else { GRAIN.div_ceil(p.len()) };
        let binned = x.columns().par_iter().with_min_len(together).map(|column| {
            let bins = Bins::new(column, &p);
            (column, screen.gives_away(column, &bins), bins)
        });
        let (mut columns, mut kept, mut warnings) = (Vec::new(), Vec::new(), Vec::new());
        for (column, revealing, bins) in binned.collect::<Vec<_>>() {
            let name = &column.name;
            if bins.len() == 1 {
                warnings
                    .push(format!("The covariate '{name}' has one value only, and is not used."));
                continue;
            }
            if revealing && !self.allow_revealing_covariates {
                return Err(Error::RevealingCovariate { name: name.clone() });
            } else if revealing {
                warnings.push(format!("The covariate '{name}' seems to give away the p-value. If it does, FDR is not controlled."));
            }
            columns.push(column.borrowed());
            kept.push(bins);
        }
        drop(screen);
        let (blocks, folds) = blocks.unzip();
        let assume_independent = self.assume_independent || published;
        let mask = self.learner.mask(self.mask);
        // The published masks, under independence, give exactly the published procedures.
        let bh_share = if assume_independent && mask != Mask::Auto { 0.0 } else { BH_SHARE };
        let input = Input {
            p,
            tested,
            columns,
            bins: kept,
            folds,
            mask,
            seed: self.seed,
            assume_independent,
            bh_share,
        };
        let mut allowance = Allowance::new(blocks, assume_independent);
        let (vault, reasons) =
            Vault::open(input, rows, choose_stretch, |view| allowance.start(view))?;
        Ok(Session::new(vault, allowance, reasons, warnings))
    }
}
