//! Spots covariates that were computed from the test statistic. The verdict only refuses a run.
//!
//! Signal thins out the largest p-values of a stratum, and discrete or conservative nulls add to
//! them. Only a covariate that knows the statistic does both: it takes them from the strata that
//! hold the middling p-values, and gathers them in one place.
//!
//! Correlated neighbours do both too, by chance. But a covariate that knows the statistic also keeps
//! smaller p-values out of that place, and the p-values fall steadily away from it.

use mt_core::sort::sort_by_key;

use crate::{Bins, Column, Kind, profile};
use mt_core::hash::mix;
use mt_core::parallel::keep;

/// Ranges of p that hold mostly nulls, and would hold them evenly in every stratum of a fair covariate.
const MIDDLE: (f64, f64) = (0.2, 0.6);
const TOP: f64 = 0.9;
/// P-values up to this lie below the middle.
const SMALL: f64 = MIDDLE.0;
/// The share of the largest p-values in their place must exceed that of the lower ones by this. A fold
/// change whose standard error varies fiftyfold has 0.9, and a position in a smooth field seldom has 0.7.
const SEPARATION: f64 = 0.75;
/// The most [`reversals`] of a covariate that knows the statistic. Long correlated blocks have about 1.
const REVERSALS: f64 = 0.3;
/// Reversals are measured on runs of this many strata, which keeps sampling noise well below that.
const RUN: usize = 2;
/// About the most rows that a verdict rests on.
const MOST_ROWS: usize = 20_000;

/// The ranges of p that a verdict rests on.
#[derive(Clone, Copy, Default)]
enum Class {
    #[default]
    Small,
    Middle,
    Top,
}

impl Class {
    fn includes(p: f64) -> bool {
        (p <= MIDDLE.1) | (p > TOP)
    }

    /// The class of a p-value that one [`includes`](Self::includes).
    fn of(p: f64) -> Self {
        match p {
            ..=SMALL => Self::Small,
            ..=TOP => Self::Middle,
            _ => Self::Top,
        }
    }
}

/// A stratum's rows in each [`Class`].
#[derive(Clone, Copy, Default)]
struct Counts {
    small: f64,
    middle: f64,
    top: f64,
}

/// The rows with small, middling and the largest p-values, each with its class.
pub struct Screen {
    /// Piles of tied p-values, from low counts, can turn up at any effect size and blur the pattern.
    untied: Vec<(u32, Class)>,
    /// With the tied rows, if those are most.
    all: Vec<(u32, Class)>,
}

impl Screen {
    /// Prepares the p-values, NaN if missing, for any number of covariates.
    pub fn new(p: &[f64]) -> Self {
        // Sampling by value keeps ties together, and does not depend on the order of the rows.
        let limit = (u64::MAX / p.len().max(1) as u64).saturating_mul(MOST_ROWS as u64);
        let mut sampled = keep(p.len(), |row| {
            let bits = p[row].to_bits();
            ((mix(0, bits) <= limit) & Class::includes(p[row]), (bits, row as u32))
        });
        sort_by_key(&mut sampled, |row| row.0);
        let entry = |&(bits, row): &(u64, u32)| (row, Class::of(f64::from_bits(bits)));
        let alone = sampled.chunk_by(|a, b| a.0 == b.0).filter(|run| run.len() == 1);
        let untied: Vec<(u32, Class)> = alone.flatten().map(entry).collect();

        let is_large = |&&(row, _): &&(u32, Class)| p[row as usize] > SMALL;
        let large = sampled.iter().filter(|entry| f64::from_bits(entry.0) > SMALL).count();
        let mostly_tied = 2 * untied.iter().filter(is_large).count() <= large;
        let rows = if mostly_tied { p.len() } else { 0 };
        let all = keep(rows, |row| (Class::includes(p[row]), (row as u32, Class::of(p[row]))));
        Self { untied, all }
    }

    /// Whether the covariate separates the largest p-values from the smaller ones.
    pub fn gives_away(&self, _column: &Column, bins: &Bins) -> bool {
        let judge = |rows: &[(u32, Class)], enough: f64| {
            let counts = stratify(rows, bins);
            // The size of a one-sided statistic puts small p-values with the largest, and only the middle apart.
            let from_small = sorts(&counts, bins.kind(), |counts| counts.small);
            let from_middle = sorts(&counts, bins.kind(), |counts| counts.middle);
            separates(&counts, bins.kind(), enough) && (from_small || from_middle)
        };
        judge(&self.untied, 0.25) || judge(&self.all, 0.6)
    }
}

/// The counts of each stratum in the covariate's order, and then those of the missing values.
fn stratify(rows: &[(u32, Class)], bins: &Bins) -> Vec<Counts> {
    let strata = (bins.tested() / 25).clamp(2, 20);
    let stratum = bins.strata(strata);
    let mut counts = vec![Counts::default(); strata + 1];
    for &(row, class) in rows {
        let counts = &mut counts[stratum[usize::from(bins.codes()[row as usize])]];
        match class {
            Class::Small => counts.small += 1.0,
            Class::Middle => counts.middle += 1.0,
            Class::Top => counts.top += 1.0,
        }
    }
    counts
}

/// Whether the largest p-values have a place apart from a `lower` class, and give way to it steadily.
fn sorts(counts: &[Counts], kind: Kind, lower: fn(&Counts) -> f64) -> bool {
    let all = total(counts);
    // A stratum's share of the largest p-values, less its share of the lower ones.
    let surplus = |part: &Counts| part.top / all.top.max(1.0) - lower(part) / lower(&all).max(1.0);
    if kind == Kind::Categorical {
        return counts.iter().map(|level| surplus(level).max(0.0)).sum::<f64>() > SEPARATION;
    }
    let (ordered, missing) = counts.split_at(counts.len() - 1);
    let best_interval = profile::best_interval(ordered.iter().map(surplus));
    let separation = best_interval + surplus(&missing[0]).max(0.0);
    separation > SEPARATION && reversals(ordered, lower) <= REVERSALS
}

fn total(counts: &[Counts]) -> Counts {
    counts.iter().fold(Counts::default(), |sum, part| Counts {
        small: sum.small + part.small,
        middle: sum.middle + part.middle,
        top: sum.top + part.top,
    })
}

/// How much the p-values rise again on the way out from their peak, as a share of their range.
fn reversals(ordered: &[Counts], lower: fn(&Counts) -> f64) -> f64 {
    let height = |run: &[Counts]| {
        let counts = total(run);
        let rows = counts.small + counts.middle + counts.top;
        (rows > 0.0).then(|| (counts.top - lower(&counts)) / rows)
    };
    let heights: Vec<f64> = ordered.chunks(RUN).filter_map(height).collect();
    profile::reversals(&heights)
}

/// Whether strata with at least `enough` of the middling rows lack large p-values that another place has gathered.
fn separates(counts: &[Counts], kind: Kind, enough: f64) -> bool {
    let strata = counts.len() - 1;
    // For each stratum: the top count that uniform nulls would give with this middle, and the real one.
    let scale = (1.0 - TOP) / (MIDDLE.1 - MIDDLE.0);
    let tops: Vec<(f64, f64)> =
        counts.iter().map(|stratum| (scale * stratum.middle, stratum.top)).collect();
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
        && (one_place || kind == Kind::Categorical)
}
