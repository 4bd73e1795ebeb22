//! Spots covariates that were computed from the test statistic. The verdict only refuses a run.

use crate::Kind;
use crate::bins::Bins;

/// Ranges of p that hold mostly nulls, and would hold them evenly in every stratum of a fair covariate.
const MIDDLE: (f64, f64) = (0.2, 0.6);
const TOP: f64 = 0.9;

/// Whether the covariate separates middling p-values from the largest ones.
///
/// Signal thins out the largest p-values of a stratum, and discrete or conservative nulls add to
/// them. Only a covariate that knows the statistic does both: it takes them from the strata that
/// hold much of the middle, and gathers them elsewhere.
pub(crate) fn gives_away(p: &[f64], bins: &Bins) -> bool {
    let strata = (bins.sizes.iter().sum::<usize>() / 25).clamp(2, 20);
    let stratum = bins.strata(strata);
    let mut counts = vec![[0u32; 2]; bins.len()];
    for (&code, &p) in bins.codes().iter().zip(p) {
        let [middle, top] = &mut counts[usize::from(code)];
        *middle += u32::from((MIDDLE.0 < p) & (p <= MIDDLE.1));
        *top += u32::from(p > TOP);
    }
    // For each stratum: the top count that uniform nulls would give with this middle, and the real one.
    let mut tops = vec![(0.0, 0.0); strata + 1];
    for (&at, [middle, top]) in stratum.iter().zip(counts) {
        tops[at].0 += f64::from(middle) * (1.0 - TOP) / (MIDDLE.1 - MIDDLE.0);
        tops[at].1 += f64::from(top);
    }
    let sum = |keep: fn(f64, f64) -> bool| {
        let kept = tops.iter().filter(|&&(expected, top)| keep(expected, top));
        kept.fold((0.0, 0.0), |sum, &(expected, top)| (sum.0 + expected, sum.1 + top))
    };
    let (expected, top) = sum(|_, _| true);
    let (starved, _) = sum(|expected, top| top < 0.15 * expected);
    let (_, gathered) = sum(|expected, top| top > 3.0 * expected);
    // A statistic has its large p-values in one place. Correlated neighbours have them here and there.
    let crowded = |&(expected, top): &(f64, f64)| top > 3.0 * expected;
    let places = tops[..strata].chunk_by(|a, b| crowded(a) == crowded(b));
    if bins.kind == Kind::Numeric && places.filter(|place| crowded(&place[0])).count() > 1 {
        return false;
    }
    // One-sided tests whose true effect changes sign along a fair covariate look much the same,
    // but have far more large p-values in all.
    let enough = if top > 1.5 * expected { 0.85 } else { 0.3 };
    starved > enough * expected && starved > 4.0 + strata as f64 && gathered > 0.4 * top
}
