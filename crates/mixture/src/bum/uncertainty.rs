use mt_core::{assert_level, normal};

use super::BumFit;
use super::likelihood::Derivatives;
use crate::optimise::{maximum, root};

/// The estimate is close to normal with a log-likelihood ratio above this, and `w` this many
/// standard errors above 0, since no interval then comes near an edge of the parameter space.
const CLEAR_SIGNAL: f64 = 100.0;
const CLEAR_OF_ZERO: f64 = 4.0;
/// Widens the normal quantile by a tenth. The likelihood is far from quadratic at the edges of
/// the parameter space, and the plain quantile covers less than it claims there.
const WIDENING: f64 = 1.1;
/// A limit is found to this share of `pi0 / sqrt(n)`, which is about the least standard error.
const LIMIT_PRECISION: f64 = 1e-4;
/// A lower limit under this share of pi0 is given as 0, where the profile has no value.
const LOWEST_LIMIT: f64 = 1e-6;
/// The profile over the shape can have several modes, so the best of this many steps is refined.
const PROFILE_STEPS: i32 = 6;

/// Standard errors from the observed Fisher information.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct StandardErrors {
    /// Of the weight `w`.
    pub weight: f64,
    /// Of the shape `a`.
    pub shape: f64,
    /// Of pi0, by the delta method.
    pub pi0: f64,
}

impl BumFit {
    /// The standard errors, or `None` on a [`boundary`](Self::boundary) or a flat ridge.
    pub fn standard_errors(&self) -> Option<StandardErrors> {
        let Derivatives { ww, wa, aa, .. } = self.likelihood.derivatives(self.w, self.a);
        let determinant = ww * aa - wa * wa;
        let along =
            |w: f64, a: f64| ((w * w * aa - 2.0 * w * a * wa + a * a * ww) / determinant).sqrt();
        (self.boundary().is_none() && determinant > 0.0).then(|| StandardErrors {
            weight: along(1.0, 0.0),
            shape: along(0.0, 1.0),
            pi0: along(1.0 - self.a, 1.0 - self.w),
        })
    }

    /// A confidence interval for pi0 that covers at least `level` of the time if the model holds.
    ///
    /// It comes from the standard error where the signal is clear, and from the profile
    /// likelihood where it is weak or the fit is near a boundary.
    ///
    /// # Panics
    /// Unless `level` is in (0, 1].
    #[track_caller]
    pub fn interval(&self, level: f64) -> (f64, f64) {
        assert_level(level);
        let z = WIDENING * normal::upper_quantile(0.5 * (1.0 - level));
        let (pi0, peak) = (self.pi0(), self.log_likelihood());
        match self.standard_errors() {
            Some(se) if peak > CLEAR_SIGNAL && self.w > CLEAR_OF_ZERO * se.weight => {
                ((pi0 - z * se.pi0).max(0.0), (pi0 + z * se.pi0).min(1.0))
            }
            _ => {
                // The root of the deviance is nearly linear, which suits the root finder.
                let excess = |at: f64| match at {
                    _ if at == pi0 => -z,
                    _ => (2.0 * (peak - self.profile(at))).max(0.0).sqrt() - z,
                };
                let tolerance = LIMIT_PRECISION * pi0 / self.likelihood.n.sqrt();
                let limit = |end: f64| root(excess, pi0, end, tolerance);
                (limit(LOWEST_LIMIT * pi0).unwrap_or(0.0), limit(1.0).unwrap_or(1.0))
            }
        }
    }

    /// The highest log-likelihood among the mixtures with this pi0.
    fn profile(&self, pi0: f64) -> f64 {
        if pi0 >= 1.0 {
            return 0.0;
        }
        // The shape runs up to pi0, where the weight is 0.
        let ln = |ln_a: f64| {
            let a = ln_a.exp();
            self.likelihood.ln(((pi0 - a) / (1.0 - a)).max(0.0), a)
        };
        // The grid is finest at the top. It spans a factor of `e^2` at least, and reaches a factor
        // of `e` below the shape of the least p-value alone.
        let top = pi0.ln();
        let bottom = (top - 2.0).min(-self.likelihood.largest().ln() - 1.0);
        let at = |step: i32| {
            let along = f64::from(step.clamp(0, PROFILE_STEPS)) / f64::from(PROFILE_STEPS);
            top + (bottom - top) * along.powi(2)
        };
        let best = (0..=PROFILE_STEPS).map(|i| (ln(at(i)), i)).max_by(|a, b| a.0.total_cmp(&b.0));
        best.map_or(0.0, |(value, i)| value.max(maximum(ln, at(i + 1), at(i - 1))))
    }
}
