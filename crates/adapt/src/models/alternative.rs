//! The law of a non-null p-value, and the E-step of the two-groups model.

use mt_core::normal::{upper_quantile, upper_tail};

use super::blue_points;
use crate::{MaskShape, Observed, View};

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
pub(super) struct Spread {
    mean: f64,
    variance: f64,
}

impl Alternative {
    pub fn at(self, p: f64) -> Spread {
        let p = p.clamp(1e-38, 1.0 - 1e-8);
        Spread { mean: if self == Self::Beta { -p.ln() } else { upper_quantile(p) }, variance: 0.0 }
    }

    /// Over the blue points of `masked`.
    pub fn blue(self, mask: &MaskShape, masked: f64) -> Spread {
        let [mean, square] = blue_points(mask, masked).fold([0.0; 2], |sums, (p, weight)| {
            let (statistic, share) = (self.at(p).mean, weight / mask.zeta());
            [sums[0] + share * statistic, sums[1] + share * statistic * statistic]
        });
        Spread { mean, variance: (square - mean * mean).max(0.0) }
    }

    /// The mean density over a spread, and the statistic's mean under it, both to second order.
    #[inline]
    pub fn tilt(self, mu: f64, Spread { mean, variance }: Spread) -> (f64, f64) {
        let (slope, scale, shift) = self.shape(mu);
        (scale * (slope * (mean + 0.5 * slope * variance) - shift).exp(), mean + slope * variance)
    }

    /// The p-value at which the density is `height`, or the nearest to it.
    pub fn level(self, mu: f64, height: f64) -> f64 {
        let (slope, scale, shift) = self.shape(mu);
        let statistic = ((height.max(0.0) / scale).ln() + shift) / slope;
        if self == Self::Beta { (-statistic).exp().min(1.0) } else { upper_tail(statistic) }
    }

    /// The density is `scale * exp(slope * statistic - shift)`.
    #[inline]
    fn shape(self, mu: f64) -> (f64, f64, f64) {
        match self {
            Self::Beta => (1.0 - mu.recip(), mu.recip(), 0.0),
            Self::Normal => (mu, 1.0, 0.5 * mu * mu),
        }
    }
}

/// What a row shows: its statistic if it is red or revealed, and if it is blue, with the prior odds of that.
#[derive(Debug, Clone, Copy)]
pub(super) struct Evidence {
    own: Spread,
    blue: Spread,
    odds: f64,
}

/// The E-step's result for one row.
#[derive(Debug, Clone, Copy)]
pub(super) struct Posterior {
    pub non_null: f64,
    /// The expected statistic if the row is not null.
    pub statistic: f64,
    pub likelihood: f64,
}

/// Smaller p-values are fitted as this, so that no one row rules the regression for `mu`.
pub(super) const FLOOR: f64 = 1e-15;

impl Evidence {
    pub fn new(law: Alternative, view: &View, row: usize) -> Self {
        let mask = view.mask();
        let (shown, blue, odds) = match view.observed(row) {
            Observed::Revealed { p } => (p, Spread::default(), 0.0),
            Observed::Hidden { masked } => (masked, law.blue(mask, masked), mask.zeta()),
        };
        Self { own: law.at(super::uncensored(mask.floor(), shown).max(FLOOR)), blue, odds }
    }

    #[inline]
    pub fn posterior(&self, law: Alternative, pi1: f64, mu: f64) -> Posterior {
        let own = law.tilt(mu, self.own);
        let blue = if self.odds > 0.0 { law.tilt(mu, self.blue) } else { (0.0, 0.0) };
        let both = own.0 + self.odds * blue.0;
        let likelihood = pi1 * both + (1.0 - pi1) * (1.0 + self.odds);
        Posterior {
            non_null: pi1 * both / likelihood,
            statistic: (own.0 * own.1 + self.odds * blue.0 * blue.1) / both,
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
            let evidence = Evidence { own: law.at(m), blue: law.at(1.0 - m), odds: 1.0 };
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
