use std::fmt;
use std::str::FromStr;

use mt_core::by_name;

use crate::models::{GaussianMixture, Null, Published, Regression, TwoGroups};
use crate::{AutoRule, Error, Mask, Rule};

/// The built-in working models, by name.
///
/// ```
/// assert_eq!("elastic-net".parse(), Ok(adapt::Learner::ElasticNet));
/// ```
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Learner {
    /// The default: see [`AutoRule`].
    #[default]
    Auto,
    /// [`TwoGroups`] with [`Regression::glm`].
    Glm,
    /// [`TwoGroups`] with [`Regression::gam`].
    Gam,
    /// [`TwoGroups`] with [`Regression::lasso`].
    Lasso,
    /// [`TwoGroups`] with [`Regression::elastic_net`].
    ElasticNet,
    /// [`TwoGroups`] with [`Regression::boost`].
    Boost,
    /// [`TwoGroups`] with [`Regression::forest`].
    #[cfg(feature = "forest")]
    Forest,
    /// [`GaussianMixture`] for the z-values `qnorm(1 - p)`.
    Gmm,
    /// The [`Published`] procedure of 2018. Its usual mask is the classic one.
    Adapt2018,
}

impl Learner {
    /// Every learner.
    pub const ALL: &[Self] = &[
        Self::Auto,
        Self::Glm,
        Self::Gam,
        Self::Lasso,
        Self::ElasticNet,
        Self::Boost,
        #[cfg(feature = "forest")]
        Self::Forest,
        Self::Gmm,
        Self::Adapt2018,
    ];

    /// A fresh update rule.
    pub fn rule(self) -> Box<dyn Rule + Send> {
        let two_groups = |regression| Box::new(TwoGroups::new(regression));
        match self {
            Self::Auto => Box::new(AutoRule::new()),
            Self::Glm => two_groups(Regression::glm()),
            Self::Gam => two_groups(Regression::gam()),
            Self::Lasso => two_groups(Regression::lasso()),
            Self::ElasticNet => two_groups(Regression::elastic_net()),
            Self::Boost => two_groups(Regression::boost()),
            #[cfg(feature = "forest")]
            Self::Forest => two_groups(Regression::forest()),
            Self::Gmm => Box::new(GaussianMixture::new(Null::OneSided)),
            Self::Adapt2018 => Box::new(Published::default()),
        }
    }

    /// The mask that a run with this learner uses unless another is set.
    pub fn usual_mask(self) -> Mask {
        if self == Self::Adapt2018 { Mask::Classic } else { Mask::Auto }
    }
}

impl fmt::Display for Learner {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Auto => "auto",
            Self::Glm => "glm",
            Self::Gam => "gam",
            Self::Lasso => "lasso",
            Self::ElasticNet => "elastic-net",
            Self::Boost => "boost",
            #[cfg(feature = "forest")]
            Self::Forest => "forest",
            Self::Gmm => "gmm",
            Self::Adapt2018 => "adapt2018",
        })
    }
}

impl FromStr for Learner {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        Ok(by_name("learner", name, Self::ALL)?)
    }
}
