use mt_core::normal::upper_tail;

use crate::Normal;

/// A set of z-values. Each includes its limits.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Region {
    /// From this value up.
    Above(f64),
    /// From this value down.
    Below(f64),
    /// From the first value to the second.
    Between(f64, f64),
    /// From the first value down and from the second up.
    Outside(f64, f64),
}

impl Region {
    /// Whether `z` lies in the region.
    pub fn contains(self, z: f64) -> bool {
        match self {
            Self::Above(low) => z >= low,
            Self::Below(high) => z <= high,
            Self::Between(low, high) => low <= z && z <= high,
            Self::Outside(low, high) => z <= low || z >= high,
        }
    }

    /// The region's probability under `null`.
    pub fn probability(self, null: Normal) -> f64 {
        let above = |z: f64| upper_tail((z - null.mean) / null.sd);
        let below = |z: f64| upper_tail((null.mean - z) / null.sd);
        match self {
            Self::Above(low) => above(low),
            Self::Below(high) => below(high),
            Self::Between(low, high) if low > null.mean => (above(low) - above(high)).max(0.0),
            Self::Between(low, high) => (below(high) - below(low)).max(0.0),
            Self::Outside(low, high) => (below(low) + above(high)).min(1.0),
        }
    }
}

/// The chance that a z-value in `region` is null: `pi0 F0(region) / F(region)`, with the empirical
/// `F` (Efron 2010, section 2.2), capped at 1. NaN is missing. `None` if the region is empty.
///
/// ```
/// use mixture::{Normal, Region, bayes_fdr};
///
/// let fdr = bayes_fdr(&[-0.3, 0.1, 0.8, 2.5], Region::Above(1.96), 1.0, Normal::STANDARD);
/// assert!((fdr.unwrap() - 0.1).abs() < 1e-4);
/// ```
pub fn bayes_fdr(z: &[f64], region: Region, pi0: f64, null: Normal) -> Option<f64> {
    let tested = z.iter().filter(|z| !z.is_nan()).count();
    let inside = z.iter().filter(|&&z| region.contains(z)).count();
    (inside > 0).then(|| (pi0 * region.probability(null) * tested as f64 / inside as f64).min(1.0))
}
