use std::borrow::Cow;

use crate::guarantee::Vault;
use crate::model::{self, Model};
use crate::{Error, Fit, PValues, Structure, View};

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
    score: Score,
    p_star: Option<f64>,
    seed: u64,
    allow_revealing_coordinates: bool,
    assume_independent: bool,
}

/// A user's score.
type Judge<'a> = &'a mut dyn FnMut(&View) -> Vec<f64>;

impl Star {
    /// The defaults: the model-assisted score, `p*` chosen from the masked values, and seed 0.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the score that [`run`](Self::run) uses.
    #[must_use]
    pub fn score(self, score: Score) -> Self {
        Self { score, ..self }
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

    /// Runs, with a warning, even if a coordinate seems to give away the p-value.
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
    /// set has gone. It gives each row of the view a worth, and the parts of least mean worth go first.
    ///
    /// Under the [`ASSUMPTIONS`](crate::ASSUMPTIONS) no score can break FDR control. With tied p-values it must not
    /// increase in a row's own masked value.
    ///
    /// # Errors
    /// Those of [`run`](Self::run), and unless the score gives one finite number for each row.
    pub fn run_with(
        &self,
        p: &PValues,
        structure: &dyn Structure,
        mut score: impl FnMut(&View) -> Vec<f64>,
    ) -> Result<Fit, Error> {
        self.peel(p, structure, Some(&mut score))
    }

    fn peel(
        &self,
        p: &PValues,
        structure: &dyn Structure,
        mut judge: Option<Judge>,
    ) -> Result<Fit, Error> {
        let revealing = self.check(p, structure)?;
        // A revealing coordinate that the user allows makes patches of large p-values by itself.
        let must_hold = !self.assume_independent && revealing.is_none();
        let mut warnings = Vec::from_iter(revealing);
        let vault = Vault::open(&p.values(), |row| structure.identity(row), self.p_star, self.seed);
        let tied = vault.tied();
        let mut shape = structure.arrange(vault.source(), p.tested())?;
        if let Some(violation) = vault.violation(&*shape) {
            if must_hold {
                return Err(Error::Assumption(violation));
            }
            warnings.push(format!(
                "FDR may not be controlled: {violation}. The run went on, as asked."
            ));
        }
        let excluded = shape.excluded();
        if !excluded.is_empty() {
            warnings.push(format!(
                "{} of the tests have a missing or infinite coordinate, so no region holds them.",
                excluded.len()
            ));
        }

        let assisted = self.score == Score::ModelAssisted && judge.is_none();
        let mut fitted = None;
        let mut candidates = vault.start(&excluded, !self.assume_independent, |masked, rungs| {
            fitted = (assisted || rungs.len() > 1).then(|| Model::fit(masked, rungs[0], &*shape));
            fitted.as_ref().map_or(0, |model| model.climb(rungs))
        });
        let p_star = candidates.view().p_star();
        let built_in = match fitted.filter(|_| assisted) {
            Some(model) => model.worth(),
            None => model::evidence(candidates.view().masked(), p_star).map(f64::from).collect(),
        };
        while !candidates.is_settled() {
            let worth = match &mut judge {
                Some(judge) => Cow::Owned(checked(judge(&candidates.view()), p.tested())?),
                None => Cow::Borrowed(&built_in),
            };
            shape.shrink(&worth, &mut candidates)?;
        }

        let choices = self.explain(p_star, tied, candidates.raised());
        let (q, path) = candidates.finish(p.len());
        Ok(Fit { q, path, p_star, shape: structure.describe(), choices, warnings })
    }

    /// Refuses what cannot be run, and returns a warning for what is run only on request.
    fn check(&self, p: &PValues, structure: &dyn Structure) -> Result<Option<String>, Error> {
        if let Some(p_star) = self.p_star.filter(|p_star| !(0.01..=0.99).contains(p_star)) {
            return Err(Error::PStar(p_star));
        }
        Error::check_size(p.len())?;
        Error::check_length("the constraint", structure.rows(), p.len())?;
        if p.tested() == 0 {
            return Err(Error::Empty);
        }
        p.check_complete()?;
        let revealing = structure.coordinates().map_or(Ok(None), |x| x.revealing(p))?;
        match revealing {
            Some(name) if !self.allow_revealing_coordinates => {
                Err(Error::RevealingCoordinate(name.into()))
            }
            name => Ok(name.map(|name| {
                format!("The coordinate '{name}' seems to give away the p-value. If it does, FDR is not controlled.")
            })),
        }
    }

    fn explain(&self, p_star: f64, tied: bool, raised: f64) -> Vec<String> {
        let how = if self.p_star.is_some() { "as asked" } else { "chosen from the masked values" };
        let mut choices =
            vec![format!("Nulls are counted by the p-values above p* = {p_star:.2}, {how}.")];
        if raised > 0.0 {
            choices.push(format!(
                "Too few of the tests left out lie above p*, as when they share noise or hold weak signals, so the \
                 estimate of FDP was raised by up to {:.0}%.",
                (100.0 * raised).ceil()
            ));
        }
        if tied {
            choices.push(format!(
                "The p-values are tied, as from a discrete test or rounding, so those above p* are masked by \
                 uniform draws (seed {}).",
                self.seed
            ));
        }
        choices
    }
}

/// A user's scores, scaled down so that no sum of them overflows.
fn checked(mut worth: Vec<f64>, rows: usize) -> Result<Vec<f64>, Error> {
    Error::check_length("the score", worth.len(), rows)?;
    if let Some(row) = worth.iter().position(|worth| !worth.is_finite()) {
        return Err(Error::Score(row));
    }
    let largest = worth.iter().fold(1.0, |largest, worth| worth.abs().max(largest));
    worth.iter_mut().for_each(|worth| *worth /= largest);
    Ok(worth)
}
