//! Checks to make before trusting a procedure, each a pass or two over the data.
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
mod shape;
mod strata;

pub use covariate::{Covariate, CovariateCheck, Independence, Information};
pub use finding::Finding;
pub use no_discoveries::{Cause, NoDiscoveries};
pub use shape::Shape;
pub(crate) use shape::uneven_nulls;
pub use strata::{Group, Stratum};

/// The warning that belongs beside any diagnosis.
pub const CHOOSE_FIRST: &str = "Choose the method and the covariates before looking at how many discoveries they give: choosing afterwards voids the FDR guarantee.";

/// Standard deviations beyond which a difference is not put down to chance.
const CONVINCING: f64 = 4.0;

/// Whether the density in one range exceeds `ratio` times that in another beyond doubt. Each range
/// is a count and a width.
fn denser((count, width): (u64, f64), ratio: f64, (other, other_width): (u64, f64)) -> bool {
    let (count, other) = (count as f64, other as f64);
    // Given the sum, the first count is binomial. The root of the deviance is nearly normal even
    // for small counts.
    let expected = (count + other) * width / (width + other_width);
    let term =
        |seen: f64, expected: f64| if seen > 0.0 { seen * (seen / expected).ln() } else { 0.0 };
    let deviance = 2.0 * (term(count, expected) + term(other, count + other - expected));
    count / width > ratio * other / other_width && deviance > CONVINCING * CONVINCING
}
