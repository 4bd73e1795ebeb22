//! The beta-uniform mixture.

mod likelihood;
mod uncertainty;

use mt_core::{PValues, Prob, assert_level};

use crate::optimise::quasi_newton;
use crate::{Error, Stop};
use likelihood::{Components, Derivatives, Likelihood};
pub use uncertainty::StandardErrors;

/// The shapes tried for a start. The likelihood can have several modes.
const SHAPES: [f64; 7] = [0.97, 0.85, 0.65, 0.45, 0.28, 0.15, 0.06];
/// Steeper shapes go on from this one, each this share of the one before, for as long as the least
/// p-value could call for them.
const FIRST_STEEP_SHAPE: f64 = 0.02;
const STEEP_RATIO: f64 = 0.25;
/// EM crawls along the ridge between `w` and `a`, so a step says little of the distance left.
/// It ends only at this relative change, or after this many steps on a few hundred nodes.
const EM_TOLERANCE: f64 = 1e-10;
const MOST_EM_STEPS: usize = 200_000;

/// The beta-uniform mixture `f(p) = w + (1 - w) a p^(a - 1)` of Pounds and Morris (2003), and the
/// way to maximise its likelihood. Both ways start from the best of a fixed set of shapes.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Bum {
    /// BFGS on the logits of `w` and `a`.
    #[default]
    QuasiNewton,
    /// The EM algorithm, which is slower.
    Em,
}

/// An edge of the parameter space, where the usual standard errors do not apply.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Boundary {
    /// The uniform alone fits best. pi0 is 1; `w` and `a` are not identified and are given as 1.
    Uniform,
    /// The beta alone fits best, so `w` is 0 and pi0 is `a`.
    Beta,
}

impl Bum {
    /// Fits the mixture. A p-value of 0 counts as half the least of `1 / n` and the other values.
    ///
    /// # Errors
    /// [`Error::TooFew`] if there is no p-value.
    pub fn fit(self, p: &PValues) -> Result<BumFit, Error> {
        if p.tested() == 0 {
            return Err(Error::TooFew { found: 0, needed: 1 });
        }
        let likelihood = Likelihood::new(p);
        let (w, a) = start(&likelihood);
        let (w, a, stop) = match self {
            _ if w == 0.0 || w == 1.0 => (w, a, Stop::Converged),
            Self::QuasiNewton => by_quasi_newton(&likelihood, w, a),
            Self::Em => by_em(&likelihood, w, a),
        };
        Ok(BumFit { w, a, stop, likelihood })
    }
}

/// The best `(w, a)` over a set of shapes. If it lies on a boundary it is the optimum.
fn start(likelihood: &Likelihood) -> (f64, f64) {
    // The largest `x` alone would have the shape `1 / x`.
    let steepest = 0.5 / likelihood.largest();
    let steep = std::iter::successors(Some(FIRST_STEEP_SHAPE), |a| Some(a * STEEP_RATIO));
    let steep = steep.take_while(|&a| a > steepest);
    let shapes = SHAPES.into_iter().chain(steep).chain([likelihood.pure_beta()]);
    // The uniform is the one to beat.
    let mut best = (1.0, 1.0);
    let mut highest = 0.0;
    for a in shapes.filter(|&a| a < 1.0) {
        let w = likelihood.best_weight(a);
        let ln = likelihood.ln(w, a);
        if ln > highest {
            best = (w, a);
            highest = ln;
        }
    }
    best
}

fn by_quasi_newton(likelihood: &Likelihood, w: f64, a: f64) -> (f64, f64, Stop) {
    let logit = |x: f64| (x / (1.0 - x)).ln();
    let logistic = |x: f64| 1.0 / (1.0 + (-x).exp());
    // The unit of the loss is one signal, so that its curvature is near 1 however sparse they are.
    let unit = -1.0 / (likelihood.n * (1.0 - w) * (1.0 - a)).max(1.0);
    let loss = |logits: [f64; 2]| {
        let [w, a] = logits.map(logistic);
        let Derivatives { score_w, score_a, .. } = likelihood.derivatives(w, a);
        let gradient = [unit * score_w * w * (1.0 - w), unit * score_a * a * (1.0 - a)];
        (unit * likelihood.ln(w, a), gradient)
    };
    let ([w, a], stop) = quasi_newton(loss, [w, a].map(logit));
    (logistic(w), logistic(a), stop)
}

fn by_em(likelihood: &Likelihood, mut w: f64, mut a: f64) -> (f64, f64, Stop) {
    for _ in 0..MOST_EM_STEPS {
        let (last_w, last_a) = (w, a);
        (w, a) = likelihood.em_step(w, a);
        let w_settled = (w - last_w).abs() <= EM_TOLERANCE * (1.0 - w);
        let a_settled = (a - last_a).abs() <= EM_TOLERANCE * a;
        if w_settled && a_settled {
            return (w, a, Stop::Converged);
        }
    }
    (w, a, Stop::IterationLimit)
}

/// A fitted beta-uniform mixture.
#[derive(Debug, Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct BumFit {
    w: f64,
    a: f64,
    stop: Stop,
    likelihood: Likelihood,
}

impl BumFit {
    /// The weight `w` of the uniform component. This is not pi0.
    pub fn weight(&self) -> f64 {
        self.w
    }

    /// The shape `a` of the beta component.
    pub fn shape(&self) -> f64 {
        self.a
    }

    /// `w + (1 - w) a`, the density at 1: the beta component hides a further uniform.
    pub fn pi0(&self) -> f64 {
        self.w + (1.0 - self.w) * self.a
    }

    /// The edge of the parameter space that the fit lies on, if any.
    pub fn boundary(&self) -> Option<Boundary> {
        match self.w {
            1.0 => Some(Boundary::Uniform),
            0.0 => Some(Boundary::Beta),
            _ => None,
        }
    }

    /// Why the fit ended.
    pub fn stop(&self) -> Stop {
        self.stop
    }

    /// The number of p-values that were exactly 0.
    pub fn zeros(&self) -> usize {
        self.likelihood.zeros
    }

    /// The log-likelihood. That of the uniform is 0.
    pub fn log_likelihood(&self) -> f64 {
        self.likelihood.ln(self.w, self.a)
    }

    /// The density at `p`.
    pub fn density(&self, p: f64) -> f64 {
        self.w + (1.0 - self.w) * self.a * p.powf(self.a - 1.0)
    }

    /// The distribution function at `p`.
    pub fn cdf(&self, p: f64) -> f64 {
        self.w * p + (1.0 - self.w) * p.powf(self.a)
    }

    /// The local false discovery rate, `pi0 / f(p)`.
    pub fn lfdr(&self, p: Prob) -> f64 {
        let at = Components::at((-p.ln()).min(f64::MAX), self.a);
        (self.pi0() * at.uniform / at.mixed(self.w)).min(1.0)
    }

    /// The p-value below which the model's Fdr, `pi0 p / F(p)`, is `alpha`. It is 1 if
    /// `alpha >= pi0`, and 0 if the fit found no signal.
    ///
    /// # Panics
    /// Unless `alpha` is in (0, 1].
    #[track_caller]
    pub fn cutoff(&self, alpha: f64) -> f64 {
        assert_level(alpha);
        if alpha >= self.pi0() {
            1.0
        } else if self.w == 1.0 {
            0.0
        } else {
            ((self.pi0() - alpha * self.w) / (alpha * (1.0 - self.w))).powf(1.0 / (self.a - 1.0))
        }
    }
}
