//! Finds rows that do not fit the stated null.
//!
//! Signals can only add variance, and they move the median little unless they are most of the rows.

use super::{Spectrum, VARIANCE_TOLERANCE, median_length};
use crate::Finding;
use crate::guarantee::Normal;
use crate::guarantee::points::Points;

/// Rows that leave no room for this share of nulls are not z-scores, or were selected.
const LEAST_NULLS: f64 = 0.1;
/// Rows that leave no room for this share get a warning. A null that is a tenth too narrow in 20
/// dimensions, or a fifth in 5, falls below it, and a quarter of strong signals do not.
const USUAL_NULLS: f64 = 0.75;
/// The standard errors by which the count of short rows must fall short, which spares a short input.
const SIGNIFICANT: f64 = 2.0;
/// Beside a narrow axis, a median this many times a null's along the widest shows a wrong covariance.
/// Signals can cause less, which is left to the check for shared noise.
const WIDE_BESIDE_NARROW: f64 = 1.1;
/// By itself, a median must be this far out to get a warning, which takes very many signals.
/// It finds one wrong scale among many statistics, which hardly changes a row's length.
const WIDE: f64 = 1.5;

/// The gravest way in which the rows depart from the null beyond what chance explains.
pub(super) fn find(real: &Points, spectrum: Option<&Spectrum>, null: &Normal) -> Option<Finding> {
    let rows = real.len();
    let inner = count_inner(real, null);
    // Half of the nulls are inner rows, so twice their share bounds the share of nulls.
    let share = |inner: f64| 2.0 * inner / rows as f64;
    let most_nulls = share(inner as f64 + SIGNIFICANT * (inner as f64 + 1.0).sqrt());
    if most_nulls < LEAST_NULLS {
        return Some(Finding::NoNulls { inner, rows });
    }
    let few_nulls = Finding::FewNulls { share: share(inner as f64) };
    spectrum.and_then(along_axes).or((most_nulls < USUAL_NULLS).then_some(few_nulls))
}

/// The rows that are shorter than the median null. Rounding to a step `h` adds `h^2 / 12` to a
/// statistic's variance, by Sheppard's correction.
fn count_inner(real: &Points, null: &Normal) -> usize {
    let variance: f64 = null.whitened_steps().map(|step| 1.0 + step * step / 12.0).sum();
    let median = median_length(real.dimension) * variance / real.dimension as f64;
    real.squared_lengths().filter(|&length| f64::from(length) < median).count()
}

fn along_axes(spectrum: &Spectrum) -> Option<Finding> {
    let (narrow, wide) = (spectrum.least(), spectrum.widest_median);
    let is_narrow = narrow.sqrt() + spectrum.chance() < (1.0 - VARIANCE_TOLERANCE).sqrt();
    let is_wider_than = |limit: f64| wide - spectrum.chance() > limit;
    if is_narrow && is_wider_than(WIDE_BESIDE_NARROW) {
        Some(Finding::NullMismatch { narrow })
    } else if is_narrow {
        Some(Finding::NarrowAxis { narrow })
    } else {
        is_wider_than(WIDE).then_some(Finding::WideAxis { wide })
    }
}
