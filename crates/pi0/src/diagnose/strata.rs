//! Rows grouped by a covariate, with a coarse histogram for each group.

use mt_core::{PValues, Prob};

use super::Covariate;

/// The upper ends of the classes of p. Each class is open below.
pub(super) const CLASSES: [f64; 8] = [0.001, 0.01, 0.05, 0.2, 0.4, 0.6, 0.8, 1.0];
const MOST_STRATA: usize = 10;
/// The most levels that are judged apart. The rarer ones are judged together.
const MOST_LEVELS: usize = 100;
/// A stratum should hold this many tests, and a level that is judged apart must hold half.
const SIZE: usize = 100;
/// The quantiles of a longer column come from this many rows.
const SAMPLED: usize = 1 << 16;
/// Level codes from here up are judged together.
const CODES: usize = 1 << 16;

/// Which rows a stratum holds.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Group {
    /// Those with a number from the first up to, but short of, the second. The outermost ranges
    /// reach to infinity and include it.
    Range(f64, f64),
    /// Those of the level with this code.
    Level(usize),
    /// Those of the levels that are too rare to judge apart.
    RareLevels,
    /// Those whose covariate is missing.
    Missing,
}

/// The tests that share a range or a level of a covariate.
#[derive(Debug, Clone, Copy, PartialEq)]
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
        self.counts[..3].iter().sum::<u64>() as f64 / self.tested() as f64
    }

    /// The count and the width of one class.
    pub(super) fn class(&self, class: usize) -> (u64, f64) {
        (self.counts[class], CLASSES[class] - CLASSES[..class].last().unwrap_or(&0.0))
    }

    pub(super) fn absorb(&mut self, other: &Self) {
        self.counts.iter_mut().zip(other.counts).for_each(|(sum, count)| *sum += count);
    }

    pub(super) fn empty(group: Group) -> Self {
        Self { group, counts: [0; CLASSES.len()] }
    }
}

/// The strata that hold a test, in the covariate's order and with the missing values last.
pub(super) fn stratify(p: &PValues, covariate: Covariate) -> Vec<Stratum> {
    let mut strata = match covariate {
        Covariate::Numeric(x) => {
            let cuts = cuts(p, x);
            let ends = [&[f64::NEG_INFINITY], &cuts[..], &[f64::INFINITY]].concat();
            let groups = ends.windows(2).map(|ends| Group::Range(ends[0], ends[1])).collect();
            // Unused places compare false, and a fixed length lets the comparisons be vectorised.
            let cuts: [f64; MOST_STRATA] =
                std::array::from_fn(|k| *cuts.get(k).unwrap_or(&f64::NAN));
            count(p, x, groups, |x| cuts.iter().filter(|&&cut| cut <= x).count())
        }
        Covariate::Categorical(codes) => {
            let last = (codes.iter().copied().fold(0.0, f64::max) as usize).min(CODES - 1) + 1;
            let groups = (0..last).map(Group::Level).chain([Group::RareLevels]).collect();
            let mut strata = count(p, codes, groups, |code| (code as usize).min(last));
            pool_rare_levels(&mut strata[..=last]);
            strata
        }
    };
    strata.retain(|stratum| stratum.tested() > 0);
    strata
}

/// Quantiles of `x` among the tested rows. A value that many rows share gets a range of its own.
fn cuts(p: &PValues, x: &[f64]) -> Vec<f64> {
    let stride = x.len().div_ceil(SAMPLED).max(1);
    // The offsets keep a periodic column from fooling the sample.
    let rows = (0..x.len()).step_by(stride).map(|row| row + (row / stride * 7919) % stride);
    let tested = rows.filter(|&row| row < x.len() && p.get(row).is_some() && !x[row].is_nan());
    let mut sample: Vec<f64> = tested.map(|row| x[row]).collect();
    mt_core::sort::sort_by_key(&mut sample, |&x| mt_core::sort::float_key(x));
    let strata = (sample.len() / SIZE).clamp(2, MOST_STRATA);
    let (mut cuts, mut start) = (Vec::new(), 0);
    for k in 1..strata {
        let Some(&value) = sample.get((k * sample.len() / strata).max(start)) else { break };
        let first = sample.partition_point(|&x| x < value);
        start = if first > start { first } else { sample.partition_point(|&x| x <= value) };
        cuts.extend(sample.get(start));
    }
    cuts
}

/// Counts each test in the group that `place` gives its covariate, or in a last one if missing.
fn count(
    p: &PValues,
    x: &[f64],
    groups: Vec<Group>,
    place: impl Fn(f64) -> usize + Sync,
) -> Vec<Stratum> {
    let add = |strata: &mut Vec<Stratum>, row: usize, p: Prob| {
        let (p, x) = (p.value(), x[row]);
        let stratum = if x.is_nan() { groups.len() } else { place(x) };
        strata[stratum].counts[CLASSES.iter().filter(|&&end| end < p).count()] += 1;
    };
    p.tally(
        || groups.iter().copied().chain([Group::Missing]).map(Stratum::empty).collect(),
        add,
        |strata, other| strata.iter_mut().zip(&other).for_each(|(sum, part)| sum.absorb(part)),
    )
}

/// Moves the counts of the rare levels to the last stratum.
fn pool_rare_levels(strata: &mut [Stratum]) {
    let Some((rare, levels)) = strata.split_last_mut() else { return };
    let tested: u64 = levels.iter().map(Stratum::tested).sum();
    let least = (SIZE as u64 / 2).min(tested / 10);
    let mut levels: Vec<&mut Stratum> = levels.iter_mut().collect();
    levels.sort_by_key(|level| std::cmp::Reverse(level.tested()));
    for (rank, level) in levels.into_iter().enumerate() {
        if rank >= MOST_LEVELS || level.tested() < least {
            rare.absorb(&std::mem::replace(level, Stratum::empty(level.group)));
        }
    }
}
