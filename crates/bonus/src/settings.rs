use std::sync::Arc;

use mt_core::hash::mix;
use ndarray::ArrayView2;

use crate::bag_size::Sizes;
use crate::guarantee::points::Points;
use crate::guarantee::{Normal, Null, Pool, Sampler, View, bag};
use crate::rounding::Rounding;
use crate::{
    ChiSquare, Covariance, Error, Estimate, Finding, Fit, Learner, LowRank, MAX_DIMENSION,
    MAX_VALUES, Random, Ranking, Trial, double, screen,
};

/// The ranks that the default run chooses from, besides the chi-square score. They are spaced ever
/// wider, since one direction more or less matters ever less.
const RANKS: [usize; 5] = [1, 2, 3, 5, 10];
/// The learner ranks the hidden rows this many times. Each time it has more labels to learn from,
/// and each costs a fit.
const ROUNDS: usize = 4;
/// A round leaves one in this many of its rows hidden, so the last starts from 1/64 of the pool.
const SHRINKAGE: usize = 4;

/// The bags of a run, each with streams of its own.
#[derive(Clone, Copy)]
enum Bag {
    /// The one that counts the nulls.
    First = 1,
    /// The one that Double BONuS tries the learners against.
    Second = 2,
}

/// The settings of a BONuS run. The level is not among them: one run answers every level.
///
/// ```
/// use bonus::{Bonus, Fixed};
/// use rand::Rng;
///
/// // Each null row is three uniforms. In the first 40 rows all three are small.
/// let p = ndarray::Array2::from_shape_fn((1000, 3), |(i, j)| {
///     ((i + 1) as f64 * [0.819_173, 0.671_044, 0.549_700][j]).fract() * if i < 40 { 0.01 } else { 1.0 }
/// });
/// let fit = Bonus::new()
///     .sampler(|random, row| row.fill_with(|| random.r#gen()))
///     .learner(Fixed("Fisher", |row: &[f32]| row.iter().map(|&p| -f64::from(p).ln()).sum()))
///     .run(p.view())?;
/// assert!(fit.rejected(0.1)[..40].iter().all(|&rejected| rejected));
/// # Ok::<(), bonus::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct Bonus {
    covariance: Option<Covariance>,
    sampler: Option<Arc<Sampler>>,
    learners: Option<Vec<Arc<dyn Learner>>>,
    estimate: Estimate,
    synthetic: Option<usize>,
    seed: u64,
    allow_null_mismatch: bool,
    assume_independent: bool,
}

impl Bonus {
    /// The defaults: a standard normal null, Double BONuS over several ranks, the Storey estimate,
    /// a bag sized to the input, and seed 0.
    pub fn new() -> Self {
        Self::default()
    }

    /// Takes a null row to be normal with mean zero and this covariance. Learners see whitened rows.
    #[must_use]
    pub fn covariance(self, covariance: Covariance) -> Self {
        Self { covariance: Some(covariance), ..self }
    }

    /// Takes a null row to be what `sampler` writes, with all its randomness from the generator.
    /// It must be rounded as the real rows are, if a learner could tell. The default learners stay
    /// valid, but find most if null rows are roughly standard normal. It excludes a
    /// [`covariance`](Self::covariance), and the rows are not checked against it.
    #[must_use]
    pub fn sampler(
        self,
        sampler: impl Fn(&mut Random, &mut [f64]) + Send + Sync + 'static,
    ) -> Self {
        Self { sampler: Some(Arc::new(sampler)), ..self }
    }

    /// Uses the [`LowRank`] learner with so many directions, or [`ChiSquare`] for 0.
    #[must_use]
    pub fn rank(self, rank: usize) -> Self {
        if rank == 0 { self.learner(ChiSquare) } else { self.learner(LowRank(rank)) }
    }

    /// Uses this one learner, in place of any set before.
    #[must_use]
    pub fn learner(self, learner: impl Learner + 'static) -> Self {
        self.learners(vec![Arc::new(learner)])
    }

    /// Chooses among these learners by Double BONuS. Of two that do about as well, the first is taken.
    #[must_use]
    pub fn learners(self, learners: Vec<Arc<dyn Learner>>) -> Self {
        Self { learners: Some(learners), ..self }
    }

    /// Sets the estimate of FDP.
    #[must_use]
    pub fn estimate(self, estimate: Estimate) -> Self {
        Self { estimate, ..self }
    }

    /// Fixes the number of synthetic rows. More allow smaller answers and vary less with the seed,
    /// but make weak signals harder to learn.
    #[must_use]
    pub fn synthetic(self, rows: usize) -> Self {
        Self { synthetic: Some(rows), ..self }
    }

    /// Seeds the synthetic rows. Choose it before seeing any result.
    #[must_use]
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Runs, with a warning, even if the rows contradict the normal null. That includes rows that
    /// seem correlated, which can look the same.
    #[must_use]
    pub fn allow_null_mismatch(self, allow: bool) -> Self {
        Self { allow_null_mismatch: allow, ..self }
    }

    /// Takes the independence of the rows on trust, as the paper does. A run that would be refused
    /// with [`Error::Dependent`] goes on, with a warning.
    #[must_use]
    pub fn assume_independent(self, assume: bool) -> Self {
        Self { assume_independent: assume, ..self }
    }

    /// Runs the procedure on one row of statistics for each hypothesis. A row with a NaN is not tested.
    ///
    /// # Errors
    /// If nothing is tested, a limit is passed, the covariance or the rank does not suit the rows, two
    /// nulls are given, the rows contradict the normal null or seem correlated, or a user's sampler or
    /// learner gives NaN.
    pub fn run(&self, x: ArrayView2<f64>) -> Result<Fit, Error> {
        self.check(x)?;
        let dimension = x.ncols();
        let null = self.null(x)?;
        let normal = null.normal();
        let (real, rows) =
            Points::complete(x, |row| normal.into_iter().for_each(|n| n.standardise(row)));
        if rows.is_empty() {
            return Err(Error::Empty);
        }
        let by_input_row = |values: &mut dyn Iterator<Item = (usize, f64)>| {
            let mut column = vec![f64::NAN; x.nrows()];
            values.for_each(|(at, value)| column[rows[at] as usize] = value);
            column
        };
        let threats = normal.map_or_default(|normal| screen::threats(&real, normal));
        // A wrong null also looks like dependence, so its error, which is last, takes precedence.
        if let Some(error) = threats.iter().rev().find_map(|threat| self.refusal(threat)) {
            return Err(error);
        }
        let chi_square = normal.map_or_default(|_| {
            by_input_row(&mut real.squared_lengths().map(f64::from).enumerate())
        });

        let bag = bag::draw(&real, &null, self.sizes(&real, &null), self.key(Bag::First))?;
        let synthetic = bag.len();
        let mut pool = Pool::new(&real, &bag, self.estimate);
        drop((real, bag));
        let (learner, trials) = self.choose_learner(pool.view(), &null)?;
        let mut directions = reveal_all(&mut pool, learner.as_ref())?.directions;
        if let Some(covariance) = null.covariance() {
            directions.iter_mut().for_each(|d| covariance.unwhiten_weights(&mut d.weights));
        }

        let mut findings = vec![
            Finding::Learner { name: learner.name(), among: trials.len().max(1) },
            Finding::Bag { synthetic, estimate: self.estimate },
        ];
        findings.extend(normal.and_then(|normal| normal.rounding.finding()));
        findings.extend(threats);
        let (q, path) = pool.finish();
        Ok(Fit {
            q: by_input_row(&mut q.into_iter()),
            path,
            dimension,
            synthetic,
            estimate: self.estimate,
            learner: learner.name(),
            trials,
            directions,
            chi_square,
            rounding: normal.map_or(vec![None; dimension], |n| n.rounding.steps().to_vec()),
            findings,
        })
    }

    /// Refuses an input that is past a limit, or does not suit the settings.
    fn check(&self, x: ArrayView2<f64>) -> Result<(), Error> {
        let (real, dimension) = x.dim();
        if !(1..=MAX_DIMENSION).contains(&dimension) {
            return Err(Error::Dimension(dimension));
        }
        if let Some(covariance) = &self.covariance {
            covariance.check_dimension(dimension)?;
        }
        let ranks = self.learners.iter().flatten().map(|learner| learner.directions());
        if let Some(rank) = ranks.max().filter(|&rank| rank > dimension) {
            return Err(Error::Rank { rank, dimension });
        }
        match self.synthetic.unwrap_or(Sizes::new(real, dimension).generous) {
            0 => Err(Error::NoSynthetic),
            synthetic if real.saturating_add(synthetic) > MAX_VALUES / dimension => {
                Err(Error::TooLarge { real, synthetic, dimension })
            }
            _ => Ok(()),
        }
    }

    /// A normal null is rounded as the columns of `x` are. A user's sampler does its own rounding.
    fn null(&self, x: ArrayView2<f64>) -> Result<Null, Error> {
        match (self.sampler.clone(), self.covariance.clone()) {
            (Some(_), Some(_)) => Err(Error::TwoNulls),
            (Some(sampler), None) => Ok(Null::Sampled(sampler)),
            (None, covariance) => {
                let rounding = Rounding::of(x, covariance.as_ref());
                Ok(Null::Normal(Normal { covariance, rounding }))
            }
        }
    }

    /// The error for a threat that these settings do not let a run go on with.
    fn refusal(&self, threat: &Finding) -> Option<Error> {
        match *threat {
            _ if self.allow_null_mismatch => None,
            Finding::NoNulls { inner, rows } => Some(Error::NoNulls { inner, rows }),
            Finding::NullMismatch { narrow } => Some(Error::NullMismatch { narrow }),
            Finding::Dependent(dependence) if !self.assume_independent => {
                Some(Error::Dependent(dependence))
            }
            _ => None,
        }
    }

    /// The key of a bag's streams, far from any that a user's own seeded data would come from.
    fn key(&self, bag: Bag) -> u64 {
        mix(mix(u64::from_be_bytes(*b"bonus\0\0\0"), self.seed), bag as u64)
    }

    /// Only under a normal null can a strong row be told by its length, and the size be chosen.
    fn sizes(&self, real: &Points, null: &Null) -> Sizes {
        let sizes = Sizes::new(real.len(), real.dimension);
        match (self.synthetic, null) {
            (Some(rows), _) => Sizes::fixed(rows),
            (None, Null::Sampled(_)) => Sizes::fixed(sizes.usual),
            (None, Null::Normal(_)) => sizes,
        }
    }

    /// The learner, and how each did in Double BONuS if there were several.
    fn choose_learner(
        &self,
        view: &View,
        null: &Null,
    ) -> Result<(Arc<dyn Learner>, Vec<Trial>), Error> {
        let mut learners =
            self.learners.clone().unwrap_or_else(|| default_learners(view.dimension()));
        let (chosen, trials) = match learners.len() {
            0 => return Err(Error::NoLearner),
            1 => (0, Vec::new()),
            _ => double::choose(&learners, view, null, self.key(Bag::Second))?,
        };
        Ok((learners.swap_remove(chosen), trials))
    }
}

fn default_learners(dimension: usize) -> Vec<Arc<dyn Learner>> {
    let ranks = RANKS.into_iter().filter(|&rank| rank < dimension);
    let low_rank = ranks.map(|rank| Arc::new(LowRank(rank)) as Arc<dyn Learner>);
    low_rank.chain([Arc::new(ChiSquare) as _]).collect()
}

/// Shrinks the region to nothing, and returns the last ranking.
fn reveal_all(pool: &mut Pool, learner: &dyn Learner) -> Result<Ranking, Error> {
    let mut previous = None;
    for round in 1..=ROUNDS {
        let hidden = pool.view().hidden().len();
        if hidden > 0 {
            let ranking = Ranking::ask(learner, pool.view(), previous.as_ref())?;
            pool.shrink(&ranking.scores, if round < ROUNDS { hidden / SHRINKAGE } else { 0 });
            previous = Some(ranking);
        }
    }
    Ok(previous.unwrap_or_default())
}
