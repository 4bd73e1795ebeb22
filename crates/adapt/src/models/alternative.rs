//! The law of a non-null p-value, and the E-step of the two-groups model.

use mt_core::normal::{upper_quantile, upper_tail};

use super::candidates::{blue_points, uncensored};
use crate::{MaskShape, Observed, View};

/// P-values are held between these, the limits of what a view shows, so that statistics are finite.
const LEAST_P: f64 = 1e-38;
const MOST_P: f64 = 1.0 - 1e-8;
/// Smaller p-values are fitted as this, so that no one row rules the regression for `mu`.
pub(super) const LEAST_FITTED_P: f64 = 1e-15;

/// A one-parameter exponential family of densities for p, indexed by the mean `mu` of a statistic.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Alternative {
    /// `p^(1 / mu - 1) / mu`, with statistic `-ln p`. It suits effects of very mixed sizes.
    Beta,
    /// `z ~ N(mu, 1)`, with statistic `z = qnorm(1 - p)`.
    Normal,
}

/// The mean and variance of the statistic over the p-values that a row could have on one side.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Moments {
    mean: f64,
    variance: f64,
}

/// One member of the family: the density `scale * exp(slope * statistic - shift)`.
#[derive(Debug, Clone, Copy)]
pub(super) struct Density {
    slope: f64,
    scale: f64,
    shift: f64,
}

impl Density {
    /// The mean density over p-values with these moments, to second order.
    #[inline]
    pub fn over(self, Moments { mean, variance }: Moments) -> f64 {
        self.scale * (self.slope * (mean + 0.5 * self.slope * variance) - self.shift).exp()
    }

    /// The mean of the statistic over the same p-values when they are weighted by the density.
    #[inline]
    fn expected_statistic(self, Moments { mean, variance }: Moments) -> f64 {
        mean + self.slope * variance
    }
}

impl Alternative {
    /// The moments at one p-value.
    pub fn at(self, p: f64) -> Moments {
        let p = p.clamp(LEAST_P, MOST_P);
        let statistic = match self {
            Self::Beta => -p.ln(),
            Self::Normal => upper_quantile(p),
        };
        Moments { mean: statistic, variance: 0.0 }
    }

    /// The moments over the blue points of `masked`.
    pub fn blue(self, mask: &MaskShape, masked: f64) -> Moments {
        let (mut mean, mut square) = (0.0, 0.0);
        for point in blue_points(mask, masked) {
            let statistic = self.at(point.p).mean;
            let share = point.weight / mask.zeta();
            mean += share * statistic;
            square += share * statistic * statistic;
        }
        Moments { mean, variance: (square - mean * mean).max(0.0) }
    }

    /// The mean of the statistic for a uniform p-value.
    pub fn null_mean(self) -> f64 {
        match self {
            Self::Beta => 1.0,
            Self::Normal => 0.0,
        }
    }

    /// The density whose statistic has mean `mu`.
    #[inline]
    pub fn density(self, mu: f64) -> Density {
        match self {
            Self::Beta => Density { slope: 1.0 - mu.recip(), scale: mu.recip(), shift: 0.0 },
            Self::Normal => Density { slope: mu, scale: 1.0, shift: 0.5 * mu * mu },
        }
    }

    /// The p-value at which the density is `height`, or the nearest to it.
    pub fn p_at_height(self, mu: f64, height: f64) -> f64 {
        let Density { slope, scale, shift } = self.density(mu);
        let statistic = ((height.max(0.0) / scale).ln() + shift) / slope;
        match self {
            Self::Beta => (-statistic).exp().min(1.0),
            Self::Normal => upper_tail(statistic),
        }
    }
}

/// What a row shows.
#[derive(Debug, Clone, Copy)]
pub(super) struct Evidence {
    /// Its statistic if it is red or revealed.
    shown: Moments,
    /// Its statistic if it is blue.
    blue: Moments,
    /// The odds that a null is blue: zeta, or 0 once the row is revealed.
    blue_odds: f64,
}

/// The E-step's result for one row.
#[derive(Debug, Clone, Copy)]
pub(super) struct Posterior {
    /// `H`, the probability that the row is not null.
    pub non_null: f64,
    /// The expected statistic if the row is not null.
    pub statistic: f64,
    pub likelihood: f64,
}

impl Evidence {
    pub fn new(law: Alternative, view: &View, row: usize) -> Self {
        let mask = view.mask();
        let at = |shown| law.at(uncensored(mask.floor(), shown).max(LEAST_FITTED_P));
        match view.observed(row) {
            Observed::Revealed { p } => {
                Self { shown: at(p), blue: Moments::default(), blue_odds: 0.0 }
            }
            Observed::Hidden { masked } => {
                Self { shown: at(masked), blue: law.blue(mask, masked), blue_odds: mask.zeta() }
            }
        }
    }

    /// The E-step (Lei and Fithian 2018, section 4), with the blue side weighted by its odds.
    #[inline]
    pub fn posterior(&self, law: Alternative, pi1: f64, mu: f64) -> Posterior {
        let h = law.density(mu);
        let if_shown = h.over(self.shown);
        let if_blue = if self.blue_odds > 0.0 { self.blue_odds * h.over(self.blue) } else { 0.0 };
        let if_non_null = if_shown + if_blue;
        let if_null = 1.0 + self.blue_odds;
        let likelihood = pi1 * if_non_null + (1.0 - pi1) * if_null;
        let statistics =
            if_shown * h.expected_statistic(self.shown) + if_blue * h.expected_statistic(self.blue);
        Posterior {
            non_null: pi1 * if_non_null / likelihood,
            statistic: statistics / if_non_null,
            likelihood,
        }
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;
    use mt_core::normal::density;

    use super::*;

    #[test]
    fn the_e_step_of_the_classic_mask_is_the_papers() {
        let (pi1, mu, m) = (0.3, 2.5, 0.04);
        for law in [Alternative::Beta, Alternative::Normal] {
            let (h, y) = [m, 1.0 - m]
                .map(|p: f64| match (law, upper_quantile(p)) {
                    (Alternative::Beta, _) => (p.powf(1.0 / mu - 1.0) / mu, -p.ln()),
                    (Alternative::Normal, z) => (density(z - mu) / density(z), z),
                })
                .into_iter()
                .fold((0.0, 0.0), |sums, (h, y)| (sums.0 + h, sums.1 + h * y));
            let evidence = Evidence { shown: law.at(m), blue: law.at(1.0 - m), blue_odds: 1.0 };
            let row = evidence.posterior(law, pi1, mu);
            assert_relative_eq!(
                row.non_null,
                pi1 * h / (pi1 * h + 2.0 * (1.0 - pi1)),
                max_relative = 1e-12
            );
            assert_relative_eq!(row.statistic, y / h, max_relative = 1e-12);
        }
    }
}
