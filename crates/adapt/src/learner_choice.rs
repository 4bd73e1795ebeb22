use std::fmt;
use std::str::FromStr;

use crate::error::{Error, by_name};
use crate::{AutoRule, Rule};

/// The built-in working models, by name.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Learner {
    /// The default: see [`AutoRule`].
    #[default]
    Auto,
}

impl Learner {
    /// Every learner.
    pub const ALL: &[Self] = &[Self::Auto];

    /// A fresh update rule.
    pub fn rule(self) -> Box<dyn Rule + Send> {
        match self {
            Self::Auto => Box::new(AutoRule::new()),
        }
    }
}

impl fmt::Display for Learner {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Auto => "auto",
        })
    }
}

impl FromStr for Learner {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        by_name("learner", name, Self::ALL)
    }
}
