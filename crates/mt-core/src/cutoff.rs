use crate::PValues;

/// How many of the largest p-values describe the list's upper edge.
const EDGE: usize = 30;
/// An edge is judged only if this many values crowd just below the largest.
const LEAST_CROWD: usize = 5;
/// A list that reaches this high has lost too little to matter.
const HARMLESS: f64 = 0.98;
/// The chance of the gap, under a flat density, below which the list counts as cut.
const IMPLAUSIBLE: f64 = 1e-6;

/// A list that stops abruptly, as if only the p-values below some limit had been kept.
///
/// Methods that learn the share of nulls from large p-values would take such a list for pure signal.
#[derive(Debug, Clone, Copy, PartialEq, thiserror::Error)]
#[error(
    "the p-values stop abruptly at {largest:.3e}, so the list looks cut off and its nulls cannot be counted"
)]
pub struct CutOff {
    /// The largest p-value.
    pub largest: f64,
}

impl PValues<'_> {
    /// Checks that the list was not filtered on its p-values.
    ///
    /// A cut leaves values crowded just below the largest and none above it. Data that are mostly
    /// signal thin out gradually instead, and pass.
    ///
    /// # Errors
    /// [`CutOff`] if the gap above the largest value is implausible at the density just below it.
    pub fn check_complete(&self) -> Result<(), CutOff> {
        let values = self.present().map(|p| p.value());
        if values.clone().any(|p| p >= HARMLESS) {
            return Ok(());
        }
        let largest = values.clone().fold(0.0, f64::max);
        let from = largest - (largest / 2.0).min(1.0 - largest);
        let mut edge: Vec<f64> = values.filter(|&p| p > from).collect();
        edge.sort_unstable_by(|a, b| b.total_cmp(a));
        let crowd = edge.len().saturating_sub(1).min(EDGE);
        let from = if crowd == EDGE { edge[EDGE] } else { from };
        let chance = ((largest - from) / (1.0 - from)).powi(crowd as i32);
        if crowd >= LEAST_CROWD && chance < IMPLAUSIBLE { Err(CutOff { largest }) } else { Ok(()) }
    }
}
