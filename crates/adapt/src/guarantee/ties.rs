//! Tells continuous p-values from rounded and discrete ones, and undoes rounding.

use mt_core::sort::sort_by_key;

use super::blue::LENGTH;
use super::order::{self, Entry};
use crate::hash::unit;
use crate::parallel::keep;

/// Ties are counted above this, which no red interval reaches. Discrete tests get the blue interval `(TOP, 1]`.
pub(super) const TOP: f64 = 1.0 - LENGTH;
/// A value is heavy if over this share of the rows have it, five times what rounding to three decimals gives.
const HEAVY_SHARE: f64 = 0.005;
/// From a tenth of that share, it is heavy if it has this many times the rows that rounding would
/// send to it, as where p-values were computed from rounded estimates.
const CROWDED: f64 = 2.0;
/// Chance puts so many rows together in a short list.
const CHANCE_ROWS: f64 = 5.0;
/// The test is discrete if heavy values hold over this share of the rows.
const DISCRETE_SHARE: f64 = 0.02;

/// The large p-values that are not alone. Continuous nulls add none.
#[derive(Debug, Clone, Copy)]
pub(super) struct Ties {
    /// Those above [`TOP`] that equal 1 or another.
    pub rows: usize,
    /// Those of them that have a heavy value.
    heavy: usize,
    tested: usize,
}

impl Ties {
    pub fn count(p: &[f64], tested: usize) -> Self {
        let mut large: Vec<u64> = keep(p.len(), |row| (p[row] > TOP, p[row].to_bits()));
        sort_by_key(&mut large, |&bits| bits);
        let mut ties = Self { rows: 0, heavy: 0, tested };
        for (run, step) in runs(&large, |&bits| f64::from_bits(bits)) {
            if run.len() > 1 || run[0] == 1f64.to_bits() {
                ties.rows += run.len();
            }
            let usual = (CROWDED * step).clamp(0.1 * HEAVY_SHARE, HEAVY_SHARE);
            if run.len() as f64 > CHANCE_ROWS + usual * tested as f64 {
                ties.heavy += run.len();
            }
        }
        ties
    }

    /// Whether the p-values are rounded or discrete.
    pub fn any(&self) -> bool {
        is_tied(self.rows, self.tested)
    }

    /// Whether they lie in lumps that undoing a rounding would not smooth.
    pub fn are_discrete(&self) -> bool {
        self.heavy as f64 > DISCRETE_SHARE * self.tested as f64
    }
}

/// Whether that many ties among `n` p-values call for the treatment of discrete tests.
pub(super) fn is_tied(tied: usize, n: usize) -> bool {
    tied > n / 200
}

/// The p-value at which the smallest ones gather, or 0: several rows share it, and few lie below.
pub(super) fn floor(p: &[f64]) -> f64 {
    // Outside this range a floor is no hindrance, or leaves nothing to find.
    let (lowest, highest) = (1e-5, 0.05);
    let mut small = keep(p.len(), |row| (p[row] <= highest, (p[row] + 0.0).to_bits()));
    sort_by_key(&mut small, |&bits| bits);
    let mut below = 0;
    for run in small.chunk_by(|a, b| a == b) {
        if run.len() >= 4 * below.max(1) {
            return Some(f64::from_bits(run[0])).filter(|&p| p >= lowest).unwrap_or(0.0);
        }
        below += run.len();
    }
    0.0
}

/// The runs of equal values in a sorted list, each with the step of the grid that it lies on. That
/// is the lesser gap beside it, since values that no row happened to get widen the other.
fn runs<T>(sorted: &[T], value: impl Fn(&T) -> f64 + Copy) -> impl Iterator<Item = (&[T], f64)> {
    let mut start = 0;
    sorted.chunk_by(move |a, b| value(a) == value(b)).map(move |run| {
        let beside = [sorted[..start].last(), sorted.get(start + run.len())];
        let gaps = beside.into_iter().flatten().map(|other| (value(other) - value(&run[0])).abs());
        start += run.len();
        (run, gaps.reduce(f64::min).unwrap_or(0.0))
    })
}

/// Spreads each value that could be blue evenly over the interval that rounds to it, or over as
/// much as uniform nulls would need to hold so many rows. Rounded uniform nulls become uniform
/// again, and no value moves far enough for a seed to be worth having.
pub(super) fn unround(p: &[f64], tested: usize, columns: &[&[f64]]) -> Vec<f64> {
    let entry = |row: usize| Entry::new((p[row] as f32).to_bits(), row);
    let mut large = keep(p.len(), |row| (p[row] > LENGTH, entry(row)));
    // In this order copies of a row get a place each, however the file is sorted.
    order::sort(&mut large, columns, p);
    let value = |entry: &Entry| f64::from(f32::from_bits(entry.key()));

    let (mut spread, mut places) = (p.to_vec(), Even::new(0));
    for (run, step) in runs(&large, value) {
        let reach = 0.5 * step.max(run.len() as f64 / tested as f64);
        let from = (value(&run[0]) - reach).max(LENGTH.next_up());
        let to = (value(&run[0]) + reach).min(1.0);
        run.iter().for_each(|entry| spread[entry.row()] = from + (to - from) * places.next());
    }
    spread
}

/// Uniform draws that cover [0, 1) evenly from any start, by steps of the golden ratio.
///
/// Independent draws would add to the blue count as much noise as it has of itself, and luck
/// would then decide the answer.
pub(super) struct Even(u64);

impl Even {
    pub fn new(start: u64) -> Self {
        Self(start)
    }

    pub fn next(&mut self) -> f64 {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        unit(self.0)
    }
}
