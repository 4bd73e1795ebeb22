use multiversion::multiversion;

use super::elementary::{exp, ln_1p};
use super::linalg::dot;

/// A negative log-likelihood in the linear predictor `eta`, with its link.
///
/// Every loss is linear in the target, so rows with equal features may be merged into one row with
/// their total weight and their mean target.
///
/// ```
/// use mt_learn::Loss;
///
/// assert!((Loss::Logistic.value(1.0, 0.0) - 2f64.ln()).abs() < 1e-15);
/// assert_eq!(Loss::Logistic.derivatives(1.0, 0.0), (-0.5, 0.25));
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Loss {
    /// `(y - eta)^2 / 2`: Gaussian, identity link.
    Squared,
    /// `ln(1 + e^eta) - y eta`: binomial, logit link. The target may be a fraction.
    Logistic,
    /// `e^eta - y eta`: Poisson, log link.
    Poisson,
    /// `y e^-eta + eta`: Gamma, log link.
    Gamma,
    /// `y eta - ln eta`: Gamma, inverse link, as R's `Gamma()`.
    GammaInverse,
}

/// Keeps the link finite when every target sits on the boundary.
const EDGE: f64 = 1e-12;

/// One row's loss, with its first and second derivatives in `eta`.
struct RowLoss {
    value: f64,
    gradient: f64,
    hessian: f64,
}

impl Loss {
    /// The loss, infinite where `eta` is outside the link's range.
    #[inline]
    pub fn value(self, y: f64, eta: f64) -> f64 {
        self.evaluate(y, eta).value
    }

    /// The first and second derivatives in `eta`.
    #[inline]
    pub fn derivatives(self, y: f64, eta: f64) -> (f64, f64) {
        let RowLoss { gradient, hessian, .. } = self.evaluate(y, eta);
        (gradient, hessian)
    }

    /// Always inlined, so that a caller pays only for the parts it reads.
    #[inline(always)]
    fn evaluate(self, y: f64, eta: f64) -> RowLoss {
        match self {
            Self::Squared => {
                let residual = eta - y;
                RowLoss { value: 0.5 * residual * residual, gradient: residual, hessian: 1.0 }
            }
            Self::Logistic => {
                // The odds of the less likely outcome cannot overflow.
                let odds = exp(-eta.abs());
                let likelier = 1.0 / (1.0 + odds);
                let mean = if eta >= 0.0 { likelier } else { odds * likelier };
                RowLoss {
                    value: eta.max(0.0) + ln_1p(odds) - y * eta,
                    gradient: mean - y,
                    hessian: odds * likelier * likelier,
                }
            }
            Self::Poisson => {
                let mean = exp(eta);
                RowLoss { value: mean - y * eta, gradient: mean - y, hessian: mean }
            }
            Self::Gamma => {
                let ratio = y * exp(-eta);
                RowLoss { value: ratio + eta, gradient: 1.0 - ratio, hessian: ratio }
            }
            Self::GammaInverse => RowLoss {
                value: y * eta - eta.max(0.0).ln(),
                gradient: y - eta.recip(),
                hessian: (eta * eta).recip(),
            },
        }
    }

    /// The mean of the response: the inverse of the link.
    #[inline]
    pub fn mean(self, eta: f64) -> f64 {
        match self {
            Self::Squared => eta,
            Self::Logistic => 1.0 / (1.0 + (-eta).exp()),
            Self::Poisson | Self::Gamma => eta.exp(),
            Self::GammaInverse => eta.recip(),
        }
    }

    /// The linear predictor that gives `mean`.
    pub fn link(self, mean: f64) -> f64 {
        match self {
            Self::Squared => mean,
            Self::Logistic => (mean.max(EDGE) / (1.0 - mean).max(EDGE)).ln(),
            Self::Poisson => mean.max(EDGE).ln(),
            Self::Gamma => mean.ln(),
            Self::GammaInverse => mean.recip(),
        }
    }

    /// The variance of the response at unit dispersion.
    pub fn variance(self, mean: f64) -> f64 {
        match self {
            Self::Squared => 1.0,
            Self::Logistic => (mean * (1.0 - mean)).max(EDGE),
            Self::Poisson => mean.max(EDGE),
            Self::Gamma | Self::GammaInverse => mean * mean,
        }
    }

    /// The Fisher information about `eta` in one unit of weight, where the response has this mean.
    pub fn information(self, mean: f64) -> f64 {
        self.derivatives(mean, self.link(mean)).1
    }

    /// Whether the family fixes the dispersion at 1.
    pub(super) fn has_unit_dispersion(self) -> bool {
        matches!(self, Self::Logistic | Self::Poisson)
    }

    pub(super) fn admits(self, y: f64) -> bool {
        y.is_finite()
            && match self {
                Self::Squared => true,
                Self::Logistic => (0.0..=1.0).contains(&y),
                Self::Poisson => y >= 0.0,
                Self::Gamma | Self::GammaInverse => y > 0.0,
            }
    }

    pub(super) fn range(self) -> &'static str {
        match self {
            Self::Squared => "a finite number",
            Self::Logistic => "a number from 0 to 1",
            Self::Poisson => "a finite number that is not negative",
            Self::Gamma | Self::GammaInverse => "a finite positive number",
        }
    }
}

/// The weighted loss over all rows, with each row's weighted derivatives.
#[derive(Debug, Default)]
pub(super) struct Expansion {
    pub value: f64,
    pub gradient: Vec<f64>,
    pub hessian: Vec<f64>,
}

impl Expansion {
    pub fn update(&mut self, loss: Loss, y: &[f64], weights: &[f64], eta: &[f64]) {
        /// Rows whose losses are held at once, on the stack.
        const BLOCK: usize = 512;
        self.gradient.resize(y.len(), 0.0);
        self.hessian.resize(y.len(), 0.0);
        self.value = 0.0;
        let blocks = self.gradient.chunks_mut(BLOCK).zip(self.hessian.chunks_mut(BLOCK));
        for (at, (gradient, hessian)) in (0..).step_by(BLOCK).zip(blocks) {
            let (values, weights) = (&mut [0.0; BLOCK][..gradient.len()], &weights[at..]);
            expand(loss, [&y[at..], weights, &eta[at..]], values, gradient, hessian);
            self.value += dot(values, &weights[..values.len()]);
        }
    }
}

/// Calls `body` with the loss as a constant, so that each loss gets a loop of its own.
#[inline(always)]
fn specialised(loss: Loss, mut body: impl FnMut(Loss)) {
    match loss {
        Loss::Squared => body(Loss::Squared),
        Loss::Logistic => body(Loss::Logistic),
        Loss::Poisson => body(Loss::Poisson),
        Loss::Gamma => body(Loss::Gamma),
        Loss::GammaInverse => body(Loss::GammaInverse),
    }
}

/// Writes each row's loss and its weighted derivatives.
#[multiversion(targets("x86_64+avx2"))]
fn expand(
    loss: Loss,
    rows: [&[f64]; 3],
    values: &mut [f64],
    gradient: &mut [f64],
    hessian: &mut [f64],
) {
    let [y, weights, eta] = rows;
    specialised(
        loss,
        #[inline(always)]
        |loss| {
            let out = values.iter_mut().zip(&mut *gradient).zip(&mut *hessian);
            for (((&y, w), &eta), ((value, g), h)) in y.iter().zip(weights).zip(eta).zip(out) {
                let row = loss.evaluate(y, eta);
                *value = row.value;
                *g = w * row.gradient;
                *h = w * row.hessian;
            }
        },
    );
}

/// Writes each row's weighted gradient and Hessian side by side.
#[multiversion(targets("x86_64+avx2"))]
pub(super) fn differentiate(loss: Loss, rows: [&[f64]; 3], pairs: &mut [[f64; 2]]) {
    let [y, weights, eta] = rows;
    specialised(
        loss,
        #[inline(always)]
        |loss| {
            for (((&y, w), &eta), pair) in y.iter().zip(weights).zip(eta).zip(&mut *pairs) {
                let row = loss.evaluate(y, eta);
                *pair = [w * row.gradient, w * row.hessian];
            }
        },
    );
}
