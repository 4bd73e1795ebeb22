use rayon::prelude::*;

use crate::guarantee::points::dot;
use crate::{Error, GRAIN, View};

/// Decides which rows leave the region next. No learner can break FDR control.
///
/// ```
/// use bonus::{Learner, Ranking, View};
///
/// /// Scores a row along the pool's mean, for signals that share a sign.
/// struct Shift;
///
/// impl Learner for Shift {
///     fn name(&self) -> String {
///         "shift".into()
///     }
///
///     fn rank(&self, view: &View, _previous: Option<&Ranking>) -> Ranking {
///         let total = |j| (0..view.rows()).map(|row| f64::from(view.point(row)[j])).sum();
///         let mean: Vec<f64> = (0..view.dimension()).map(total).collect();
///         Ranking::by(view, |point| point.iter().zip(&mean).map(|(&x, m)| f64::from(x) * m).sum())
///     }
/// }
///
/// # use rand::{Rng, SeedableRng};
/// # let mut random = bonus::Random::seed_from_u64(1);
/// # let mut noise = || random.sample::<f64, _>(rand_distr::StandardNormal);
/// let z = ndarray::Array2::from_shape_fn((1000, 4), |(row, _)| noise() + if row < 100 { 2.0 } else { 0.0 });
/// assert!(bonus::Bonus::new().learner(Shift).run(z.view())?.count(0.1) > 85);
/// # Ok::<(), bonus::Error>(())
/// ```
pub trait Learner: Send + Sync {
    /// The learner's name in summaries.
    fn name(&self) -> String;

    /// The directions that it was asked to find. A run refuses rows with fewer statistics.
    fn directions(&self) -> usize {
        0
    }

    /// Scores the hidden rows. It is asked again, with its `previous` answer, each time three
    /// quarters of them have been revealed, and four times at most.
    fn rank(&self, view: &View, previous: Option<&Ranking>) -> Ranking;
}

/// An order of the hidden rows.
#[derive(Debug, Clone, Default)]
pub struct Ranking {
    /// One score for each of [`View::hidden`]. The lowest leave the region first, and equal ones together.
    pub scores: Vec<f64>,
    /// The directions that the scores rest on, if there are any, the strongest first.
    pub directions: Vec<Direction>,
}

/// A combination of the statistics in which signals vary more than nulls.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Direction {
    /// The weight of each statistic. The combination has variance 1 under the null.
    pub weights: Vec<f64>,
    /// `psi`, the variance that a signal adds. Huge rows are capped, so a large one is understated.
    pub strength: f64,
}

impl Ranking {
    /// Scores each hidden row by a function of its statistics.
    pub fn by(view: &View, score: impl Fn(&[f32]) -> f64 + Sync) -> Self {
        let rows = view.hidden().par_iter().with_min_len(GRAIN);
        let scores = rows.map(|&row| score(view.point(row as usize))).collect();
        Self { scores, directions: Vec::new() }
    }

    /// A learner's answer, once checked.
    pub(crate) fn ask(
        learner: &dyn Learner,
        view: &View,
        previous: Option<&Self>,
    ) -> Result<Self, Error> {
        let ranking = learner.rank(view, previous);
        if ranking.directions.iter().any(|direction| direction.weights.len() != view.dimension()) {
            return Err(Error::Weights(learner.name()));
        }
        let complete = ranking.scores.len() == view.hidden().len();
        match complete && !ranking.scores.iter().any(|score| score.is_nan()) {
            true => Ok(ranking),
            false => Err(Error::Scores(learner.name())),
        }
    }
}

/// The squared length, which learns nothing: the best score if signals favour no direction.
#[derive(Debug, Clone, Copy)]
pub struct ChiSquare;

impl Learner for ChiSquare {
    fn name(&self) -> String {
        "chi-square".into()
    }

    fn rank(&self, view: &View, _: Option<&Ranking>) -> Ranking {
        Ranking::by(view, |point| dot(point, point).into())
    }
}

/// A score of your own that learns nothing, with its name. Larger is more like a signal.
#[derive(Debug, Clone, Copy)]
pub struct Fixed<F>(pub &'static str, pub F);

impl<F: Fn(&[f32]) -> f64 + Send + Sync> Learner for Fixed<F> {
    fn name(&self) -> String {
        self.0.into()
    }

    fn rank(&self, view: &View, _: Option<&Ranking>) -> Ranking {
        Ranking::by(view, &self.1)
    }
}
