use crate::normal::upper_quantile;
use crate::{PValues, Prob};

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
/// A list with no p-value above this may be one of top hits. A single null has one chance in
/// twenty to stay so low.
const SIGNIFICANT: f64 = 0.05;
/// Fewer tests than this are often all significant.
const LEAST_HITS: usize = 10;
/// Hits thin out if their spacing in the tip exceeds that in the tail by this many parts in the
/// tip's length. The margin allows for the noise of a short tip.
const THINNING: f64 = 2.5;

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
    /// Top hits that span many decades are too sparse to crowd anywhere, so a list that is
    /// significant throughout must show that it thins out. A short list of nothing but strong
    /// signals often cannot, and is taken for top hits.
    ///
    /// # Errors
    /// [`CutOff`] if the list does not taper towards its largest value, and either the gap above
    /// that is implausible at the density just below it, or ten or more values are all at most 0.05.
    pub fn check_complete(&self) -> Result<(), CutOff> {
        let values = self.present().map(|p| p.value());
        if values.clone().any(|p| p >= HARMLESS) {
            return Ok(());
        }
        let largest = values.clone().fold(0.0, f64::max);
        let is_cut = if gap_is_implausible(values.clone(), largest) {
            !tapers(values.collect())
        } else {
            let all_significant = largest > 0.0 && largest <= SIGNIFICANT;
            all_significant
                && self.tested() >= LEAST_HITS
                && !hits_thin_out(self.present().collect())
        };
        if is_cut { Err(CutOff { largest }) } else { Ok(()) }
    }
}

/// Whether values crowd just below the `largest`, so that some should lie above it too.
fn gap_is_implausible(p: impl Iterator<Item = f64>, largest: f64) -> bool {
    let from = largest - (largest / 2.0).min(1.0 - largest);
    let mut edge: Vec<f64> = p.filter(|&p| p > from).collect();
    edge.sort_unstable_by(|a, b| b.total_cmp(a));
    let crowd = edge.len().saturating_sub(1).min(EDGE);
    let from = if crowd == EDGE { edge[EDGE] } else { from };
    let chance = ((largest - from) / (1.0 - from)).powi(crowd as i32);
    crowd >= LEAST_CROWD && chance < IMPLAUSIBLE
}

/// Whether the weakest of a list of hits lie further apart in `ln p` than the rest.
///
/// The weakest signals of a complete list trail off, and a null among them stands alone. Above a
/// cut there are as many hits in each decade as below, or more.
fn hits_thin_out(mut p: Vec<Prob>) -> bool {
    // Zeros have no spacing.
    p.retain(|&p| p != Prob::ZERO);
    let tip = (p.len() / TIP).max(LEAST_TIP.min(p.len() / TAIL));
    if tip == 0 {
        return true;
    }
    let tail = (TAIL * tip).min(p.len() - tip);
    let mut from_top = |rank: usize| p.select_nth_unstable_by(rank, |a, b| b.cmp(a)).1.ln();
    let largest = from_top(0);
    let mut spacing = |rank: usize| (largest - from_top(rank)) / rank as f64;
    spacing(tip) > (1.0 + THINNING / tip as f64) * spacing(tail)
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
