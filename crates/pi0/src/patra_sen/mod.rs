//! The estimator of Patra and Sen (2016), which assumes nothing about the signal.

mod criterion;
mod cross_validation;

use isotonic::Majorant;
use mt_core::{PValues, Prob};

use crate::{Confidence, Error, Estimate, Estimator, Method, Note, Sample};
use criterion::Criterion;

/// Steps of the grid on which the criterion is drawn and its elbow found.
const GRID: usize = 200;
/// Curves of longer samples are computed on this many quantiles.
const CURVE_POINTS: usize = 1 << 15;
/// For each level, the root of the Cramér-von Mises quantile, and a `k` that widens its square by
/// `k / n` to keep the level on short samples.
const BOUNDS: [(f64, f64); 4] = [(0.5893, 0.55), (0.6792, 0.7), (0.7620, 0.85), (0.8622, 1.1)];
/// From this many values up the limiting quantile is used as it is.
const ASYMPTOTIC: usize = 200;

/// How to choose the signal share `g = 1 - pi0` from the criterion `D(g)`, which is the distance
/// from the data to the nearest mixture of the null and a share `g` of anything else.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum PatraSen {
    /// The least `g` with `D(g) <= c / sqrt(n)`, for `c = 0.1 ln ln max(n, 3)`.
    #[default]
    Threshold,
    /// The same, with `c` chosen by tenfold cross-validation.
    CrossValidated {
        /// Sets the folds.
        seed: u64,
    },
    /// The `g` at which `D` bends most. This is a heuristic.
    Elbow,
}

impl Estimator for PatraSen {
    fn estimate_from(&self, sample: &Sample) -> Result<Estimate, Error> {
        Ok(PatraSenFit::new(sample.p)?.estimate_for(sample, *self))
    }
}

/// The distribution function of the signal, F1, that goes with one value of pi0.
#[derive(Debug, Clone, PartialEq)]
pub struct SignalCdf {
    /// The distinct values, mapped through the null, in ascending order.
    pub u: Vec<f64>,
    /// `(F - pi0 u) / (1 - pi0)`, which need not rise nor stay within [0, 1].
    pub raw: Vec<f64>,
    /// The distribution function nearest to `raw`.
    pub projected: Vec<f64>,
    pi0: f64,
    majorant: Majorant,
}

impl SignalCdf {
    /// The signal's decreasing density: the slope of the least concave majorant of `projected`.
    pub fn density(&self, u: f64) -> f64 {
        self.majorant.slope(u)
    }

    /// The local fdr, `pi0 / (pi0 + (1 - pi0) f1(u))`.
    pub fn lfdr(&self, u: f64) -> f64 {
        if self.pi0 == 0.0 {
            0.0
        } else {
            self.pi0 / (self.pi0 + (1.0 - self.pi0) * self.density(u))
        }
    }
}

/// A sample, mapped through its null distribution and sorted.
///
/// Estimates by a threshold and the confidence bound are exact at any length. Curves and the elbow
/// of more than 32,768 values are computed on that many quantiles.
///
/// ```
/// use pi0::{Confidence, PatraSen, PatraSenFit};
///
/// // An exponential null, and a quarter of the values far out.
/// let null = (0..300).map(|i| -((f64::from(i) + 0.5) / 300.0).ln());
/// let x: Vec<f64> = null.chain((0..100).map(|i| f64::from(20 + i))).collect();
/// let fit = PatraSenFit::with_null(&x, |x| (-x).exp())?;
/// assert!((fit.estimate(PatraSen::Threshold, Confidence::P95).pi0 - 0.75).abs() < 0.03);
/// # Ok::<(), pi0::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct PatraSenFit {
    sorted: Vec<f64>,
}

impl PatraSenFit {
    /// For p-values, whose null is uniform.
    ///
    /// # Errors
    /// [`Error::Empty`].
    pub fn new(p: &PValues) -> Result<Self, Error> {
        let sorted: Vec<f64> = p.sorted().into_iter().map(Prob::value).collect();
        if sorted.is_empty() { Err(Error::Empty) } else { Ok(Self { sorted }) }
    }

    /// For any statistic with a known continuous null. NaN is a missing value.
    ///
    /// `null` is the distribution function, or the upper tail if large values are the signal: the
    /// density of [`SignalCdf`] takes the signal to lie near 0.
    ///
    /// # Errors
    /// [`Error::Empty`], or [`Error::Input`] if `null` leaves [0, 1].
    pub fn with_null(x: &[f64], null: impl Fn(f64) -> f64) -> Result<Self, Error> {
        let u: Vec<f64> = x.iter().map(|&x| if x.is_nan() { x } else { null(x) }).collect();
        Self::new(&PValues::exact(u)?)
    }

    /// The estimate by `rule`, with the one-sided confidence bound as its upper limit.
    pub fn estimate(&self, rule: PatraSen, confidence: Confidence) -> Estimate {
        let n = self.sorted.len();
        let (method, c) = match rule {
            PatraSen::Threshold => (Method::PatraSen, Some(0.1 * log_log(n))),
            PatraSen::CrossValidated { .. } if n == 1 => {
                (Method::PatraSenCv, Some(0.1 * log_log(n)))
            }
            PatraSen::CrossValidated { seed } => {
                (Method::PatraSenCv, Some(cross_validation::best_constant(&self.sorted, seed)))
            }
            PatraSen::Elbow => (Method::PatraSenElbow, None),
        };
        let (limit, k) = BOUNDS[confidence as usize];
        let limit = if n < ASYMPTOTIC { (limit * limit + k / n as f64).sqrt() } else { limit };
        let target = |c: f64| c / (n as f64).sqrt();
        let (mut criterion, guess) =
            Criterion::exact_to(&self.sorted, target(c.unwrap_or(limit).min(limit)));
        let g = c.map_or_else(|| self.elbow(), |c| criterion.root(target(c), guess));
        let least = criterion.root(target(limit), guess);
        let mut estimate =
            Estimate::new(method, 1.0 - g, None, 1.0 - least).with_details(c.map(|c| ("c", c)));
        estimate.notes.extend((g == 0.0).then_some(Note::Uniform));
        estimate.of_tests(n)
    }

    /// [`estimate`](Self::estimate), with a warning where the histogram calls for one.
    pub(crate) fn estimate_for(&self, sample: &Sample, rule: PatraSen) -> Estimate {
        let mut estimate = self.estimate(rule, sample.confidence);
        let uneven = !sample.uneven_nulls().is_empty();
        estimate.notes.extend(uneven.then_some(Note::LargeValuesAsSignal));
        estimate
    }

    /// `(g, D(g))` for g = 0, 0.005, ..., 1.
    pub fn criterion_curve(&self) -> Vec<(f64, f64)> {
        let mut criterion = Criterion::thinned(&self.sorted, CURVE_POINTS);
        (0..=GRID).map(|k| k as f64 / GRID as f64).map(|g| (g, criterion.distance(g))).collect()
    }

    /// F1 at any `pi0`.
    ///
    /// # Errors
    /// [`Error::Setting`] unless `0 <= pi0 < 1`.
    pub fn signal_cdf(&self, pi0: f64) -> Result<SignalCdf, Error> {
        if !(0.0..1.0).contains(&pi0) {
            let expected = "at least 0 and below 1, for there to be a signal";
            return Err(Error::Setting { what: "pi0", value: pi0, expected });
        }
        let (mut criterion, g) = (Criterion::thinned(&self.sorted, CURVE_POINTS), 1.0 - pi0);
        let fit = criterion.projection(g);
        let point = |((&u, y), fit): ((&f64, f64), f64)| (u, y / g, fit / g);
        let mut points: Vec<_> =
            criterion.u.iter().zip(criterion.excess(g)).zip(fit).map(point).collect();
        points.dedup_by_key(|point| point.0);
        let (u, raw, projected): (Vec<_>, Vec<_>, Vec<_>) = points.into_iter().collect();
        let from_origin = |values: &[f64]| [&[0.0], values].concat();
        let majorant = Majorant::new(&from_origin(&u), &from_origin(&projected));
        Ok(SignalCdf { u, raw, projected, pi0, majorant: majorant.expect("the points are finite") })
    }

    /// The `g` with the largest centred second difference of `D`.
    fn elbow(&self) -> f64 {
        let curve = self.criterion_curve();
        let bends = curve.windows(3).map(|at| (at[1].0, at[0].1 - 2.0 * at[1].1 + at[2].1));
        // A criterion that runs straight to 0 at g = 1 has its only corner there.
        bends.fold((1.0, 1e-12), |best, next| if next.1 > best.1 { next } else { best }).0
    }
}

fn log_log(n: usize) -> f64 {
    (n.max(3) as f64).ln().ln()
}
