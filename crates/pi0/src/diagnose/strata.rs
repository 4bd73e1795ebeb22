//! Rows grouped by a covariate, with a coarse histogram for each group.

use std::cmp::Reverse;

use mt_core::{PValues, Prob};
use mt_covariates::{Bins, Column, Kind};

/// The upper ends of the classes of p. Each class is open below.
pub(super) const CLASSES: [f64; 8] = [0.001, 0.01, 0.05, 0.2, 0.4, 0.6, 0.8, 1.0];
/// A range holds this many tests, and so expects five p-values up to 0.05, until there are the
/// most ranges that make a table to read at a glance.
const RANGE_SIZE: usize = 100;
const MOST_RANGES: usize = 10;
/// A level is judged apart if it holds this many tests, or as large a share as a range does.
const LEVEL_SIZE: usize = RANGE_SIZE / 2;
/// The most levels that are judged apart, and so listed.
const MOST_LEVELS: usize = 100;

/// Which rows a stratum holds.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "kebab-case")
)]
pub enum Group {
    /// Those with a number in this range.
    Range {
        /// Its least value, or `None` in the first range.
        from: Option<f64>,
        /// The least value of the next range, or `None` in the last.
        to: Option<f64>,
    },
    /// Those of the level with this index in [`Column::levels`].
    Level(usize),
    /// Those of the levels that are too rare to judge apart.
    RareLevels,
    /// Those whose covariate is missing.
    Missing,
}

/// The tests that share a range or a level of a covariate.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Stratum {
    /// Which rows they are.
    pub group: Group,
    /// How many p-values are at most 0.001, then above that and at most 0.01, 0.05, 0.2, 0.4,
    /// 0.6, 0.8 and 1.
    pub counts: [u64; CLASSES.len()],
}

impl Stratum {
    /// The number of tests.
    pub fn tested(&self) -> u64 {
        self.counts.iter().sum()
    }

    /// The share of p-values that are at most 0.05.
    pub fn small_share(&self) -> f64 {
        self.share_up_to(0.05)
    }

    /// The share of p-values up to the end of one of the classes.
    pub(super) fn share_up_to(&self, cutoff: f64) -> f64 {
        let classes = CLASSES.partition_point(|&end| end <= cutoff);
        self.counts[..classes].iter().sum::<u64>() as f64 / self.tested() as f64
    }
}

/// The tests of one stratum, as they are counted.
#[derive(Clone, Copy)]
struct Tally {
    counts: [u64; CLASSES.len()],
    least: f64,
}

/// The strata that hold a test, in the covariate's order and with the missing values last.
pub(super) fn stratify(p: &PValues, column: &Column, bins: &Bins) -> Vec<Stratum> {
    // Every bin has a stratum, and the last two are for rare levels and missing values.
    let (rare, missing) = (bins.len(), bins.len() + 1);
    let mut stratum_of_bin = match column.kind {
        Kind::Numeric => ranges(bins),
        Kind::Categorical => common_levels(bins, rare),
    };
    if let Some(bin) = bins.missing() {
        stratum_of_bin[usize::from(bin)] = missing;
    }

    let add = |tallies: &mut Vec<Tally>, row: usize, p: Prob| {
        let tally = &mut tallies[stratum_of_bin[usize::from(bins.codes()[row])]];
        let p = p.value();
        tally.counts[CLASSES.iter().filter(|&&end| end < p).count()] += 1;
        tally.least = tally.least.min(column.values[row]);
    };
    let merge = |tallies: &mut Vec<Tally>, others: Vec<Tally>| {
        for (tally, other) in tallies.iter_mut().zip(others) {
            tally.counts.iter_mut().zip(other.counts).for_each(|(sum, count)| *sum += count);
            tally.least = tally.least.min(other.least);
        }
    };
    let empty = Tally { counts: [0; CLASSES.len()], least: f64::INFINITY };
    let tallies = p.tally(|| vec![empty; missing + 1], add, merge);

    let is_filled = |tally: &&Tally| tally.counts != empty.counts;
    let filled: Vec<&Tally> = tallies[..rare].iter().filter(is_filled).collect();
    let group = |index: usize| match column.kind {
        Kind::Numeric => Group::Range {
            from: (index > 0).then_some(filled[index].least),
            to: filled.get(index + 1).map(|next| next.least),
        },
        Kind::Categorical => Group::Level(filled[index].least as usize),
    };
    let apart = filled.iter().enumerate().map(|(index, &tally)| (group(index), tally));
    let pooled = [(Group::RareLevels, &tallies[rare]), (Group::Missing, &tallies[missing])];
    let groups = apart.chain(pooled.into_iter().filter(|(_, tally)| is_filled(tally)));
    groups.map(|(group, tally)| Stratum { group, counts: tally.counts }).collect()
}

/// For each bin, the first bin of its range.
fn ranges(bins: &Bins) -> Vec<usize> {
    let range = bins.strata((bins.tested() / RANGE_SIZE).clamp(2, MOST_RANGES));
    range.iter().map(|this| range.partition_point(|other| other < this)).collect()
}

/// For each bin, itself if its level is judged apart, and else `rare`.
fn common_levels(bins: &Bins, rare: usize) -> Vec<usize> {
    let least = LEVEL_SIZE.min(bins.tested() / MOST_RANGES);
    let mut common: Vec<usize> =
        (0..bins.len()).filter(|&bin| bins.sizes()[bin] >= least).collect();
    common.sort_by_key(|&bin| Reverse(bins.sizes()[bin]));
    let mut stratum_of_bin = vec![rare; bins.len()];
    for bin in common.into_iter().take(MOST_LEVELS) {
        stratum_of_bin[bin] = bin;
    }
    stratum_of_bin
}
