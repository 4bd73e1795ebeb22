//! The beta-uniform mixture.

mod likelihood;
mod uncertainty;

use mt_core::{PValues, Prob};

use crate::optimise::quasi_newton;
use crate::{Error, Stop};
use likelihood::{Components, Likelihood};
pub use uncertainty::StandardErrors;

/// The shapes tried for a start. The likelihood can have several modes.
const SHAPES: [f64; 7] = [0.97, 0.85, 0.65, 0.45, 0.28, 0.15, 0.06];
const MOST_EM_STEPS: usize = 200_000;

/// The beta-uniform mixture `f(p) = w + (1 - w) a p^(a - 1)` of Pounds and Morris (2003), and the
/// way to maximise its likelihood. Both ways start from the best of a fixed set of shapes.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Bum {
    /// BFGS on the logits of `w` and `a`.
    #[default]
    QuasiNewton,
    /// The EM algorithm, which is slower.
    Em,
}

/// An edge of the parameter space, where the usual standard errors do not apply.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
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
    let steepest = 0.5 / likelihood.largest();
    let steep = std::iter::successors(Some(0.02), |a| Some(a / 4.0)).take_while(|&a| a > steepest);
    let shapes = SHAPES.into_iter().chain(steep).chain([likelihood.pure_beta()]);
    let mut best = (0.0, 1.0, 1.0);
    for a in shapes.filter(|&a| a < 1.0) {
        let w = likelihood.best_weight(a);
        let ln = likelihood.ln(w, a);
        if ln > best.0 {
            best = (ln, w, a);
        }
    }
    (best.1, best.2)
}

fn by_quasi_newton(likelihood: &Likelihood, w: f64, a: f64) -> (f64, f64, Stop) {
    let logit = |x: f64| (x / (1.0 - x)).ln();
    let logistic = |x: f64| 1.0 / (1.0 + (-x).exp());
    // The unit of the loss is one signal, so that its curvature is near 1 however sparse they are.
    let unit = -1.0 / (likelihood.n * (1.0 - w) * (1.0 - a)).max(1.0);
    let loss = |logits: [f64; 2]| {
        let [w, a] = logits.map(logistic);
        let ([dw, da], _) = likelihood.derivatives(w, a);
        (unit * likelihood.ln(w, a), [unit * dw * w * (1.0 - w), unit * da * a * (1.0 - a)])
    };
    let ([w, a], stop) = quasi_newton(loss, [w, a].map(logit));
    (logistic(w), logistic(a), stop)
}

fn by_em(likelihood: &Likelihood, mut w: f64, mut a: f64) -> (f64, f64, Stop) {
    for _ in 0..MOST_EM_STEPS {
        let before = (w, a);
        (w, a) = likelihood.em_step(w, a);
        if (w - before.0).abs() <= 1e-10 * (1.0 - w) && (a - before.1).abs() <= 1e-10 * a {
            return (w, a, Stop::Converged);
        }
    }
    (w, a, Stop::IterationLimit)
}

/// A fitted beta-uniform mixture.
#[derive(Debug, Clone)]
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
    pub fn cutoff(&self, alpha: f64) -> f64 {
        if alpha >= self.pi0() {
            1.0
        } else if self.w == 1.0 || alpha <= 0.0 {
            0.0
        } else {
            ((self.pi0() - alpha * self.w) / (alpha * (1.0 - self.w))).powf(1.0 / (self.a - 1.0))
        }
    }
}
