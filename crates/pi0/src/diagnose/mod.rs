//! Checks to make before trusting a procedure.
//!
//! Valid p-values have a flat floor of nulls, and signal only adds a peak near 0. So a histogram
//! that rises anywhere, or whose very centre is too wide or off 0, speaks of the nulls. [`Shape`]
//! looks for that in the whole list, and [`CovariateCheck`] in the strata of a covariate.
//! [`NoDiscoveries`] says why a run found nothing.
//!
//! A finding needs both overwhelming evidence and a size that matters, so that honest p-values
//! seldom raise one, however many there are.
//!
//! ```
//! use pi0::diagnose::{Finding, Shape};
//!
//! let p: Vec<f64> = (0..900).map(|i| (f64::from(i) + 0.5) / 900.0).chain([1.0; 100]).collect();
//! let shape = Shape::of(&pi0::PValues::new(p)?);
//! assert!(matches!(shape.findings[..], [Finding::PileAtOne { .. }]));
//! # Ok::<(), pi0::Error>(())
//! ```

mod covariate;
mod finding;
mod no_discoveries;
mod null;
mod shape;
mod strata;

pub use covariate::{CovariateCheck, Independence, Information};
pub use finding::Finding;
pub use mt_covariates::Covariates;
pub use no_discoveries::{Cause, NoDiscoveries};
pub use shape::Shape;
pub(crate) use shape::uneven_nulls;
pub use strata::{Group, Stratum};

/// The warning that belongs beside any diagnosis.
pub const CHOOSE_FIRST: &str = "Choose the method and the covariates before looking at how many discoveries they give: choosing afterwards voids the FDR guarantee.";

/// Standard deviations beyond which a difference is not put down to chance. One comparison in
/// 30,000 gets so far, and a diagnosis makes about a hundred.
const CONVINCING: f64 = 4.0;
/// Small p-values are counted up to each of these, as signal may be strong or weak.
const SMALL: [f64; 4] = [0.001, 0.01, 0.05, 0.2];

/// The tests in a range of p, and what their number should be proportional to.
#[derive(Clone, Copy)]
struct Cell {
    count: u64,
    size: f64,
}

impl Cell {
    fn density(self) -> f64 {
        self.count as f64 / self.size
    }

    /// Whether this cell is denser than the other beyond doubt, and by more than `ratio`.
    fn is_denser(self, ratio: f64, other: Self) -> bool {
        // Given the sum, each count is binomial. The root of the deviance is nearly normal even
        // for small counts.
        let pooled = (self.count + other.count) as f64 / (self.size + other.size);
        let term = |cell: Self| match cell.count {
            0 => 0.0,
            count => count as f64 * (cell.density() / pooled).ln(),
        };
        let deviance = 2.0 * (term(self) + term(other));
        self.density() > ratio * other.density() && deviance > CONVINCING * CONVINCING
    }
}
