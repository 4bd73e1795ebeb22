/// Why a model cannot be fitted.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Error {
    /// There are too few values for the model.
    #[error("too few values for this model: it needs at least {needed} and got {found}")]
    TooFew {
        /// The usable values given.
        found: usize,
        /// The least number that will do.
        needed: usize,
    },
    /// The z-values are too heavily tied to have a smooth density.
    #[error(
        "the z-values are too heavily tied for a smooth density: use a method that works on p-values"
    )]
    Tied,
    /// The logarithm of the density is not concave between the quartiles.
    #[error(
        "the z-values have no central peak, so there is no empirical null to fit: use the theoretical null"
    )]
    NoCentralPeak,
    /// The regression for the density of the z-values broke down.
    #[error(
        "the fit of the z-values' density broke down on these data: use a method that works on p-values"
    )]
    Diverged,
}
