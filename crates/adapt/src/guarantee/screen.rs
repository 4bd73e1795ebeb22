//! Spots covariates that were computed from the test statistic. The verdict only refuses a run.
//!
//! Signal thins out the largest p-values of a stratum, and discrete or conservative nulls add to
//! them. Only a covariate that knows the statistic does both: it takes them from the strata that
//! hold the middling p-values, and gathers them in one place.

use mt_core::sort::sort_by_key;

use crate::Kind;
use crate::bins::Bins;
use crate::hash::mix;
use crate::parallel::keep;

/// Ranges of p that hold mostly nulls, and would hold them evenly in every stratum of a fair covariate.
const MIDDLE: (f64, f64) = (0.2, 0.6);
const TOP: f64 = 0.9;
/// About the most rows that a verdict rests on.
const MOST_ROWS: usize = 20_000;

/// The rows with middling and with the largest p-values, and whether each is among the largest.
pub(crate) struct Screen {
    /// Piles of tied p-values, from low counts, can turn up at any effect size and blur the pattern.
    untied: Vec<(u32, bool)>,
    /// With the tied rows, if those are most.
    all: Vec<(u32, bool)>,
}

impl Screen {
    pub fn new(p: &[f64]) -> Self {
        let telling = |p: f64| ((MIDDLE.0 < p) & (p <= MIDDLE.1)) | (p > TOP);
        // Sampling by value keeps ties together, and does not depend on the order of the rows.
        let limit = (u64::MAX / p.len().max(1) as u64).saturating_mul(MOST_ROWS as u64);
        let mut sampled = keep(p.len(), |row| {
            let bits = p[row].to_bits();
            ((mix(0, bits) <= limit) & telling(p[row]), (bits, row as u32))
        });
        sort_by_key(&mut sampled, |row| row.0);
        let entry = |&(bits, row): &(u64, u32)| (row, f64::from_bits(bits) > TOP);
        let alone = sampled.chunk_by(|a, b| a.0 == b.0).filter(|run| run.len() == 1);
        let untied: Vec<(u32, bool)> = alone.flatten().map(entry).collect();
        let rows = if 2 * untied.len() <= sampled.len() { p.len() } else { 0 };
        let all = keep(rows, |row| (telling(p[row]), (row as u32, p[row] > TOP)));
        Self { untied, all }
    }

    /// Whether the covariate separates middling p-values from the largest ones.
    pub fn gives_away(&self, bins: &Bins) -> bool {
        separates(&self.untied, bins, 0.25) || separates(&self.all, bins, 0.6)
    }
}

/// Whether strata with at least `enough` of the middling rows lack large p-values that another place has gathered.
fn separates(rows: &[(u32, bool)], bins: &Bins, enough: f64) -> bool {
    let strata = (bins.sizes.iter().sum::<usize>() / 25).clamp(2, 20);
    let stratum = bins.strata(strata);
    let mut counts = vec![[0u32; 2]; strata + 1];
    for &(row, top) in rows {
        counts[stratum[usize::from(bins.codes()[row as usize])]][usize::from(top)] += 1;
    }
    // For each stratum: the top count that uniform nulls would give with this middle, and the real one.
    let scale = (1.0 - TOP) / (MIDDLE.1 - MIDDLE.0);
    let tops: Vec<(f64, f64)> =
        counts.iter().map(|&[middle, top]| (scale * f64::from(middle), top.into())).collect();
    let sum = |tops: &[(f64, f64)], keep: fn(&&(f64, f64)) -> bool| {
        tops.iter().filter(keep).fold((0.0, 0.0), |sum, part| (sum.0 + part.0, sum.1 + part.1))
    };
    let (expected, top) = sum(&tops, |_| true);
    let (starved, _) = sum(&tops, |(expected, top)| *top < 0.2 * expected);
    let crowded = |&&(expected, top): &&(f64, f64)| top > 3.0 * expected;
    let (_, gathered) = sum(&tops, crowded);

    // Correlated neighbours starve and crowd strata too, but here and there along a position.
    let places = tops[..strata].chunk_by(|a, b| crowded(&a) == crowded(&b));
    let places = places.filter(|place| crowded(&&place[0])).count();
    let fullest = tops.windows((strata / 3).max(1)).map(|run| sum(run, |_| true).1);
    let one_place = places <= 1 && fullest.fold(0.0, f64::max) > 0.65 * top;
    // So do one-sided tests whose true effect changes sign along a fair covariate, but they have
    // far more large p-values in all.
    let enough = if top > 1.5 * expected { 0.85 } else { enough };
    starved > (enough * expected).max(4.0 + strata as f64)
        && gathered > 0.35 * top
        && (one_place || bins.kind == Kind::Categorical)
}
