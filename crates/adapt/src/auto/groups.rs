//! The line along which the model's weights vary.

use std::f64::consts::PI;
use std::sync::Arc;

use adapt::Bins;

/// Rows that the model treats alike, placed along a line.
#[derive(Debug, Clone)]
pub(super) struct Groups {
    /// The group of each row.
    pub codes: Arc<Vec<u16>>,
    /// In [0, 1], or `None` for the missing values, which have no neighbours.
    pub positions: Vec<Option<f64>>,
}

impl Groups {
    /// The bins of a numeric covariate.
    pub fn of_bins(bins: &Bins) -> Self {
        let place = |(bin, &rank): (usize, &f64)| {
            (bins.missing() != Some(bin as u16)).then(|| position(rank))
        };
        let positions = bins.centres().iter().enumerate().map(place).collect();
        Self { codes: bins.shared_codes(), positions }
    }
}

/// Where a mid-rank lies on a line from 0 to 1: half way between itself and its arcsine transform.
///
/// That gives the tails more room. Signal often gathers there, and plain ranks lose nearly half of
/// the discoveries on the estrogen case with the moderate covariate.
pub(super) fn position(rank: f64) -> f64 {
    rank.midpoint((1.0 - 2.0 * rank).acos() / PI)
}
