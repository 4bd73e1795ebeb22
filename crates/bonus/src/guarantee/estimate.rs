use std::fmt;
use std::str::FromStr;

use mt_core::{UnknownName, by_name};

/// How the false discovery proportion is estimated, with `N` real and `M` synthetic rows in the
/// region, out of `n` and `k`. It prints, and is parsed, as `storey` or `bh`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "kebab-case")
)]
pub enum Estimate {
    /// `(N_A + 1) / M_A * (M + 1) / max(N, 1)`, which adapts to the share of nulls. `A` is the half of
    /// the pool that the first ranking puts last, and is never part of a region.
    #[default]
    Storey,
    /// `n / (k + 1) * (M + 1) / max(N, 1)`.
    Bh,
}

/// The rows of each kind in some part of the pool.
#[derive(Clone, Copy)]
pub(super) struct Counts {
    pub real: usize,
    pub synthetic: usize,
}

impl Counts {
    pub fn total(self) -> usize {
        self.real + self.synthetic
    }

    /// Of the whole pool: the real nulls that one synthetic row stands for, `n / (k + 1)`.
    pub fn bh_scale(self) -> f64 {
        self.real as f64 / (self.synthetic + 1) as f64
    }

    /// Of the set `A`: the real nulls that one synthetic row stands for, `(N_A + 1) / M_A`.
    pub fn storey_scale(self) -> f64 {
        (self.real + 1) as f64 / self.synthetic as f64
    }

    /// Of a region: the estimate of FDP.
    pub fn fdp(self, scale: f64) -> f64 {
        scale * (self.synthetic + 1) as f64 / self.real.max(1) as f64
    }
}

impl fmt::Display for Estimate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Storey => "storey",
            Self::Bh => "bh",
        })
    }
}

impl FromStr for Estimate {
    type Err = UnknownName;

    fn from_str(name: &str) -> Result<Self, UnknownName> {
        by_name("estimate", name, &[Self::Storey, Self::Bh])
    }
}
