use crate::PValues;
use crate::normal::upper_quantile;

/// How many of the largest p-values describe the list's upper edge.
const EDGE: usize = 30;
/// An edge is judged only if this many values crowd just below the largest.
const LEAST_CROWD: usize = 5;
/// A list that reaches this high has lost too little to matter.
const HARMLESS: f64 = 0.98;
/// The chance of the gap, under a flat density, below which the list counts as cut.
const IMPLAUSIBLE: f64 = 1e-6;
/// The tip of a list is one part in this many, of the largest p-values, but at least `LEAST_TIP` of them.
const TIP: usize = 20;
const LEAST_TIP: usize = 8;
/// The tail that the tip is compared with is this many times as long.
const TAIL: usize = 4;
/// A list tapers if its z-scores are this many times as sparse in the tip as in the tail. The ratio
/// is about 1 at a cut, 2 in a smooth field and 2.5 for independent normal z-scores.
const TAPER: f64 = 1.6;
/// Lists are usually cut at this or below, where the few nulls left among many strong signals can
/// look like a thin tip. Such a list must taper more plainly.
const USUAL_CUT: f64 = 0.5;
const PLAIN_TAPER: f64 = 2.0;

/// A list that stops abruptly, as if only the p-values below some limit had been kept.
///
/// Methods that learn the share of nulls from large p-values would take such a list for pure signal.
#[derive(Debug, Clone, Copy, PartialEq, thiserror::Error)]
#[error(
    "the p-values stop abruptly at {largest:.3e}, so the list looks cut off and its nulls cannot be counted"
)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct CutOff {
    /// The largest p-value.
    pub largest: f64,
}

impl PValues<'_> {
    /// Checks that the list was not filtered on its p-values.
    ///
    /// A cut leaves values crowded just below the largest and none above it. Data that are mostly
    /// signal thin out gradually instead, and pass. So do correlated tests, whose largest p-value
    /// can be far below 1.
    ///
    /// # Errors
    /// [`CutOff`] if the gap above the largest value is implausible at the density just below it,
    /// and the list does not taper towards it.
    pub fn check_complete(&self) -> Result<(), CutOff> {
        let values = self.present().map(|p| p.value());
        if values.clone().any(|p| p >= HARMLESS) {
            return Ok(());
        }
        let largest = values.clone().fold(0.0, f64::max);
        let from = largest - (largest / 2.0).min(1.0 - largest);
        let mut edge: Vec<f64> = values.clone().filter(|&p| p > from).collect();
        edge.sort_unstable_by(|a, b| b.total_cmp(a));
        let crowd = edge.len().saturating_sub(1).min(EDGE);
        let from = if crowd == EDGE { edge[EDGE] } else { from };
        let chance = ((largest - from) / (1.0 - from)).powi(crowd as i32);
        let gap_is_implausible = crowd >= LEAST_CROWD && chance < IMPLAUSIBLE;
        if gap_is_implausible && !tapers(values.collect()) {
            Err(CutOff { largest })
        } else {
            Ok(())
        }
    }
}

/// Whether the list thins out towards its largest p-value, as the tail of a distribution does.
///
/// The chance of a gap takes the tests for independent. This compares shares of the list, so it
/// holds also if the largest p-values all come from one patch of correlated tests.
fn tapers(mut p: Vec<f64>) -> bool {
    let tip = (p.len() / TIP).max(LEAST_TIP);
    let tail = TAIL * tip;
    if tail >= p.len() {
        return false;
    }
    let mut from_top = |rank: usize| *p.select_nth_unstable_by(rank, |a, b| b.total_cmp(a)).1;
    // Where one tied value fills much of the tail, the spacing says nothing of the density.
    if from_top(tip) == from_top(2 * tip) {
        return false;
    }
    let largest = from_top(0);
    let mut spacing =
        |rank: usize| (upper_quantile(from_top(rank)) - upper_quantile(largest)) / rank as f64;
    let needed = if largest > USUAL_CUT { TAPER } else { PLAIN_TAPER };
    spacing(tip) > needed * spacing(tail)
}
