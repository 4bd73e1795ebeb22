use std::sync::Arc;

use mt_core::hash::mix;
use ndarray::ArrayView2;

use crate::bag::{self, Normal, Null};
use crate::guarantee::Pool;
use crate::points::Points;
use crate::screen::{Misfit, Spectrum, dependence, misfit};
use crate::{
    ChiSquare, Covariance, Error, Estimate, Fit, Learner, LowRank, MAX_DIMENSION, MAX_VALUES,
    Random, Ranking, double,
};

/// The ranks that the default run chooses from, besides the chi-square score.
const RANKS: [usize; 5] = [1, 2, 3, 5, 10];
/// The learner ranks the hidden rows this many times, and each time all but a quarter are revealed.
const ROUNDS: usize = 4;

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
#[derive(Clone)]
pub struct Bonus {
    null: Null,
    learners: Option<Vec<Arc<dyn Learner>>>,
    estimate: Estimate,
    synthetic: Option<usize>,
    seed: u64,
    allow_null_mismatch: bool,
    assume_independent: bool,
}

impl Default for Bonus {
    fn default() -> Self {
        Self {
            null: Null::Normal(Normal::default()),
            learners: None,
            estimate: Estimate::default(),
            synthetic: None,
            seed: 0,
            allow_null_mismatch: false,
            assume_independent: false,
        }
    }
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
        let normal = Normal { covariance: Some(covariance), ..Normal::default() };
        Self { null: Null::Normal(normal), ..self }
    }

    /// Takes a null row to be what `sampler` writes, with all its randomness from the generator.
    /// It must be rounded as the real rows are, if a learner could tell. The default learners stay
    /// valid, but find most if null rows are roughly standard normal.
    #[must_use]
    pub fn sampler(
        self,
        sampler: impl Fn(&mut Random, &mut [f64]) + Send + Sync + 'static,
    ) -> Self {
        Self { null: Null::Sampled(Arc::new(sampler)), ..self }
    }

    /// Uses this one learner.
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
    /// If nothing is tested, a limit is passed, the covariance has another size, the rows contradict
    /// the normal null or seem correlated, or a user's sampler or learner gives NaN.
    pub fn run(&self, x: ArrayView2<f64>) -> Result<Fit, Error> {
        let dimension = self.check(x)?;
        let null = self.null.rounded_like(x);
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
        let warnings = normal.map_or(Ok(Vec::new()), |normal| self.screen(&real, normal))?;
        let chi_square =
            normal.map(|_| by_input_row(&mut real.squared_lengths().map(f64::from).enumerate()));

        let mut pool = Pool::new(&real, &self.bag(&real, &null)?, self.estimate);
        drop(real);
        let learners = self.learners.clone().unwrap_or_else(|| default_learners(dimension));
        let (chosen, trials) = match learners.len() {
            0 => return Err(Error::NoLearner),
            1 => (0, Vec::new()),
            _ => double::choose(&learners, pool.view(), &null, self.key(2))?,
        };
        let mut directions = reveal_all(&mut pool, learners[chosen].as_ref())?.directions;
        if let Some(covariance) = null.covariance() {
            directions.iter_mut().for_each(|d| covariance.unwhiten_weights(&mut d.weights));
        }

        let synthetic = pool.view().synthetic();
        let (q, path) = pool.finish();
        Ok(Fit {
            q: by_input_row(&mut q.into_iter()),
            path,
            dimension,
            synthetic,
            estimate: self.estimate,
            learner: learners[chosen].name(),
            trials,
            directions,
            chi_square,
            rounding: normal.map_or(vec![None; dimension], |n| n.rounding.steps().to_vec()),
            warnings,
        })
    }

    /// The dimension, if the input is within the limits.
    fn check(&self, x: ArrayView2<f64>) -> Result<usize, Error> {
        let (real, dimension) = x.dim();
        if !(1..=MAX_DIMENSION).contains(&dimension) {
            return Err(Error::Dimension(dimension));
        }
        self.null.covariance().map_or(Ok(()), |c| c.check_dimension(dimension))?;
        match self.synthetic.unwrap_or(bag::sizes(real, dimension)[1]) {
            0 => Err(Error::NoSynthetic),
            synthetic if real.saturating_add(synthetic) > MAX_VALUES / dimension => {
                Err(Error::TooLarge { real, synthetic, dimension })
            }
            _ => Ok(dimension),
        }
    }

    /// Refuses rows that contradict the assumptions, or says what is odd about them.
    fn screen(&self, real: &Points, null: &Normal) -> Result<Vec<String>, Error> {
        let spectrum = Spectrum::of(real);
        let mut warnings = Vec::new();
        if let Some(misfit) = misfit(real, spectrum.as_ref()) {
            warnings.push(self.tolerate(misfit, real)?);
        }
        if let Some(dependence) = dependence(real, spectrum.as_ref(), null) {
            if !self.assume_independent && !self.allow_null_mismatch {
                return Err(Error::Dependent(dependence));
            }
            let warning = format!(
                "FDR may not be controlled: {dependence}. The run took the rows for independent, as asked."
            );
            warnings.insert(0, warning);
        }
        Ok(warnings)
    }

    /// The warning for a misfit, unless it is one to refuse.
    fn tolerate(&self, misfit: Misfit, real: &Points) -> Result<String, Error> {
        match misfit {
            Misfit::NoNulls(inner) if !self.allow_null_mismatch => {
                Err(Error::NoNulls { inner, rows: real.len() })
            }
            Misfit::NoNulls(_) => {
                Ok("Hardly any row looks like a null. If the null is wrong, FDR is not controlled."
                    .into())
            }
            Misfit::Shape(narrow) if !self.allow_null_mismatch => {
                Err(Error::NullMismatch { narrow })
            }
            Misfit::Shape(narrow) | Misfit::Narrow(narrow) => Ok(format!(
                "One combination of the statistics has only {narrow:.2} times the null's variance, so the null is \
                 not exact. FDR is not controlled if the null is too narrow for another."
            )),
            Misfit::Wide(wide) => Ok(format!(
                "The median row lies {wide:.2} times as far out as a null would. Either signals are common, or the \
                 null is too narrow and FDR is not controlled."
            )),
        }
    }

    /// The key of a bag's streams, far from any that a user's own seeded data would come from.
    fn key(&self, bag: u64) -> u64 {
        mix(mix(u64::from_be_bytes(*b"bonus\0\0\0"), self.seed), bag)
    }

    fn bag(&self, real: &Points, null: &Null) -> Result<Points, Error> {
        let draw = |rows| null.draw(rows, real.dimension, self.key(1));
        let [usual, generous] = bag::sizes(real.len(), real.dimension);
        if self.synthetic.is_some() || usual == generous || null.normal().is_none() {
            return draw(self.synthetic.unwrap_or(usual));
        }
        let mut bag = draw(generous)?;
        let lengths = real.squared_lengths().chain(bag.squared_lengths()).collect();
        if !bag::has_few_strong_rows(lengths, real.dimension) {
            bag.values.truncate(usual * real.dimension);
        }
        Ok(bag)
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
            pool.shrink(&ranking.scores, if round < ROUNDS { hidden / 4 } else { 0 });
            previous = Some(ranking);
        }
    }
    Ok(previous.unwrap_or_default())
}
