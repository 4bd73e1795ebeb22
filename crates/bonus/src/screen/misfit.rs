//! Finds rows that do not fit the stated null.

use super::{Spectrum, median_length};
use crate::points::Points;

/// How the rows depart from the null beyond what chance explains.
pub(crate) enum Misfit {
    /// Only this many rows lie where half of the nulls would, too few for the nulls to be a tenth of the rows.
    NoNulls(usize),
    /// Some combination has only this share of the null's variance, and another is too wide.
    Shape(f64),
    /// Some combination has only this share of the null's variance.
    Narrow(f64),
    /// The median row is this many times as far out as a null's.
    Wide(f64),
}

/// Signals can only add variance, and move the median little unless they are most of the rows.
pub(crate) fn misfit(real: &Points, spectrum: Option<&Spectrum>) -> Option<Misfit> {
    let middle = median_length(real.dimension);
    let inner = real.squared_lengths().filter(|&length| f64::from(length) < middle).count();
    if inner as f64 + 2.0 * (inner as f64 + 1.0).sqrt() < 0.05 * real.len() as f64 {
        return Some(Misfit::NoNulls(inner));
    }
    let spectrum = spectrum?;
    let (n, d) = (spectrum.rows, real.dimension as f64);
    let (least, chance) = (spectrum.least(), spectrum.chance());
    let narrow = least.sqrt() < 0.99 - chance;
    let along = spectrum.widest_median;
    let length = spectrum.median_length / middle;
    let overall = length.sqrt() > 1.0 + (0.2 + 4.0 / n.sqrt()) / d.powf(0.3);
    match narrow {
        true if along > 1.1 + chance => Some(Misfit::Shape(least)),
        true => Some(Misfit::Narrow(least)),
        false if along > 1.5 + chance => Some(Misfit::Wide(along)),
        false => overall.then(|| Misfit::Wide(length.sqrt())),
    }
}
