use std::borrow::Cow;
use std::ops::RangeInclusive;

use crate::guarantee::Vault;
use crate::guard::Guard;
use crate::model::{self, Model};
use crate::{Error, Finding, Fit, PValues, Structure, View};

/// The values that `p*` may be given. Beyond them nearly every null has one colour.
pub(crate) const P_STAR: RangeInclusive<f64> = 0.01..=0.99;

/// How a run judges which candidates to give up. Either sees the masked values alone.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Score {
    /// The probability of signal under a mixture fitted to each row and its surroundings.
    #[default]
    ModelAssisted,
    /// A fixed, decreasing function of each row's own masked value.
    ModelFree,
}

/// The settings of a STAR run. The level is not among them: one run answers every level.
///
/// ```
/// use star::{Convex, Covariates, PValues, Star};
///
/// // A 30 x 30 grid with signal in a disc.
/// let (x, y): (Vec<f64>, Vec<f64>) = (0..900).map(|i| ((i % 30) as f64, (i / 30) as f64)).unzip();
/// let signal = |i: usize| (x[i] - 10.0).hypot(y[i] - 12.0) < 6.0;
/// let spread = |i: usize| ((i * i) as f64 * 0.618_034 + 0.5).fract();
/// let p: Vec<f64> = (0..900).map(|i| spread(i) * if signal(i) { 0.02 } else { 1.0 }).collect();
///
/// let region = Convex::new(Covariates::new().numeric("x", &x).numeric("y", &y))?;
/// let rejected = Star::new().run(&PValues::new(p)?, &region)?.rejected(0.1);
/// assert!((0..900).all(|i| rejected[i] || !signal(i)));
/// # Ok::<(), star::Error>(())
/// ```
#[derive(Debug, Clone, Copy, Default)]
pub struct Star {
    score: Option<Score>,
    p_star: Option<f64>,
    seed: u64,
    allow_revealing_coordinates: bool,
    assume_independent: bool,
}

/// A user's score.
type UserScore<'a> = &'a mut dyn FnMut(&View) -> Vec<f64>;

impl Star {
    /// The defaults: the model-assisted score, `p*` chosen from the masked values, and seed 0.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the score that [`run`](Self::run) uses.
    #[must_use]
    pub fn score(self, score: Score) -> Self {
        Self { score: Some(score), ..self }
    }

    /// Fixes `p*`, the p-value above which a candidate counts as a null. A small one allows small
    /// rejected sets, and a large one suits weak signals. Choose it before seeing any result.
    #[must_use]
    pub fn p_star(self, p_star: f64) -> Self {
        Self { p_star: Some(p_star), ..self }
    }

    /// Seeds the draws that stand in for tied p-values. Choose it before seeing any result.
    #[must_use]
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Runs, with a warning, even if a coordinate seems to give away the p-value. Such a coordinate
    /// also gathers large p-values in patches, so with one a [`Violation`](crate::Violation) only warns.
    #[must_use]
    pub fn allow_revealing_coordinates(self, allow: bool) -> Self {
        Self { allow_revealing_coordinates: allow, ..self }
    }

    /// Takes the [`ASSUMPTIONS`](crate::ASSUMPTIONS) on trust, as the paper does. A run that would be
    /// refused with [`Error::Assumption`] goes on, with a warning, and the estimate of FDP makes
    /// no allowance for shared noise.
    #[must_use]
    pub fn assume_independent(self, assume: bool) -> Self {
        Self { assume_independent: assume, ..self }
    }

    /// Runs the procedure. A row with a missing p-value is not tested, and is never rejected.
    ///
    /// # Errors
    /// If nothing is tested, the lengths differ, `p*` is out of range, the list was cut off at some
    /// p-value, a coordinate gives away the p-value, the p-values contradict the
    /// [`ASSUMPTIONS`](crate::ASSUMPTIONS), or a user's constraint names a wrong row.
    pub fn run(&self, p: &PValues, structure: &dyn Structure) -> Result<Fit, Error> {
        self.peel(p, structure, None)
    }

    /// Runs the procedure with your own score, which is asked afresh each time a good part of the
    /// set has gone. It scores each row of the view, and the parts of least mean score go first.
    ///
    /// Under the [`ASSUMPTIONS`](crate::ASSUMPTIONS) no score can break FDR control. With tied p-values it must not
    /// increase in a row's own masked value.
    ///
    /// # Errors
    /// Those of [`run`](Self::run), and unless the score gives one finite number for each row, or if
    /// a built-in [`score`](Self::score) was set too.
    pub fn run_with(
        &self,
        p: &PValues,
        structure: &dyn Structure,
        mut score: impl FnMut(&View) -> Vec<f64>,
    ) -> Result<Fit, Error> {
        if self.score.is_some() {
            return Err(Error::TwoScores);
        }
        self.peel(p, structure, Some(&mut score))
    }

    fn peel(
        &self,
        p: &PValues,
        structure: &dyn Structure,
        mut user_score: Option<UserScore>,
    ) -> Result<Fit, Error> {
        self.check(p, structure)?;
        let revealing = self.revealing(p, structure)?;
        let vault = self.hide(p, structure);
        let mut shape = structure.arrange(vault.source(), p.tested())?;
        let violation = vault.violation(&*shape);
        // A revealing coordinate that the user allows makes patches of large p-values by itself.
        if let Some(violation) = violation
            && !self.assume_independent
            && revealing.is_none()
        {
            return Err(Error::Assumption(violation));
        }
        let tied = vault.tied();

        // Choose `p*`. The model that was fitted last also gives the model-assisted score.
        let assisted =
            user_score.is_none() && self.score.unwrap_or_default() == Score::ModelAssisted;
        let guard = (!self.assume_independent).then(Guard::default);
        let mut model = None;
        let mut candidates = vault.start(guard, |masked, grid| {
            model = (assisted || grid.len() > 1).then(|| Model::fit(masked, grid[0], &*shape));
            model.as_ref().map_or(0, |model| model.advance(grid))
        });
        let p_star = candidates.view().p_star();
        let built_in = match model.filter(|_| assisted) {
            Some(model) => model.scores(),
            None => model::evidence(candidates.view().masked(), p_star).map(f64::from).collect(),
        };

        let excluded = shape.excluded();
        candidates.remove(excluded.iter().copied());
        while !candidates.is_settled() {
            let scores = match &mut user_score {
                Some(score) => Cow::Owned(checked(score(&candidates.view()), p.tested())?),
                None => Cow::Borrowed(&built_in),
            };
            shape.shrink(&scores, &mut candidates)?;
        }

        let raised = candidates.guard().and_then(Guard::largest_raise);
        let findings = [
            p.zeros().map(Finding::Zeros),
            Some(Finding::PStar { p_star, chosen: self.p_star.is_none() }),
            raised.map(|by| Finding::RaisedEstimate { by }),
            tied.then_some(Finding::Ties { seed: self.seed }),
            revealing.map(Finding::RevealingCoordinate),
            violation.map(Finding::Assumption),
            (!excluded.is_empty()).then_some(Finding::NoPosition { rows: excluded.len() }),
        ];
        let findings = findings.into_iter().flatten().collect();
        let (q, path) = candidates.finish(p.len());
        Ok(Fit { q, path, p_star, shape: structure.describe(), findings })
    }

    /// Refuses what cannot be run.
    fn check(&self, p: &PValues, structure: &dyn Structure) -> Result<(), Error> {
        if let Some(p_star) = self.p_star.filter(|p_star| !P_STAR.contains(p_star)) {
            return Err(Error::PStar(p_star));
        }
        Error::check_size(p.len())?;
        Error::check_length("the constraint", structure.rows(), p.len())?;
        if p.tested() == 0 {
            return Err(Error::Empty);
        }
        Ok(p.check_complete()?)
    }

    /// The name of a coordinate that gives away the p-value, which is an error unless it is allowed.
    fn revealing(&self, p: &PValues, structure: &dyn Structure) -> Result<Option<String>, Error> {
        match structure.coordinates().map_or(Ok(None), |x| x.revealing(p))? {
            Some(name) if !self.allow_revealing_coordinates => {
                Err(Error::RevealingCoordinate(name.into()))
            }
            name => Ok(name.map(String::from)),
        }
    }

    fn hide(&self, p: &PValues, structure: &dyn Structure) -> Vault {
        let values = p.values();
        let grid = match self.p_star {
            Some(p_star) => vec![p_star],
            None => model::grid(p.tested(), values.iter().filter(|&&p| p == 1.0).count()),
        };
        Vault::open(&values, |row| structure.identity(row), grid, self.seed)
    }
}

/// A user's scores, scaled down so that no sum of them overflows.
fn checked(mut scores: Vec<f64>, rows: usize) -> Result<Vec<f64>, Error> {
    Error::check_length("the score", scores.len(), rows)?;
    if let Some(row) = scores.iter().position(|score| !score.is_finite()) {
        return Err(Error::Score(row));
    }
    let largest = scores.iter().fold(1.0, |largest, score| score.abs().max(largest));
    scores.iter_mut().for_each(|score| *score /= largest);
    Ok(scores)
}
