use std::fmt;
use std::str::FromStr;

use mt_core::by_name;

use crate::Error;

/// How p-values are hidden from the update rule.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Mask {
    /// Chosen from the data without weakening the guarantee. It suits discrete tests, piles at 1
    /// and a handful of discoveries too.
    #[default]
    Auto,
    /// Lei and Fithian (2018): [0, 0.45] against [0.55, 1].
    Classic,
    /// Chao and Fithian (2021): the tent that ends at 0.9. It refuses heavily tied p-values.
    Gmm,
}

impl Mask {
    /// Every mask.
    pub const ALL: [Self; 3] = [Self::Auto, Self::Classic, Self::Gmm];
}

impl fmt::Display for Mask {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Auto => "auto",
            Self::Classic => "classic",
            Self::Gmm => "gmm",
        })
    }
}

impl FromStr for Mask {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        Ok(by_name("mask", name, &Self::ALL)?)
    }
}
