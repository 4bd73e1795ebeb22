//! Tells continuous p-values from rounded and discrete ones.

use crate::parallel::keep;
use crate::sort::sort_by_key;

/// Ties are counted above this. Few signals get so high, and no masking method rejects there.
pub const LARGE: f64 = 1.0 - 0.3607;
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
pub struct Ties {
    /// Those above [`LARGE`] that equal 1 or another.
    pub rows: usize,
    /// Those of them that have a heavy value.
    heavy: usize,
    /// Those of them that equal 1, if that value is heavy.
    heavy_ones: usize,
    tested: usize,
}

impl Ties {
    /// Counts the ties among p-values, NaN if missing.
    pub fn count(p: &[f64]) -> Self {
        Self::above(p, LARGE)
    }

    /// The same among the p-values above another limit than [`LARGE`].
    pub fn above(p: &[f64], limit: f64) -> Self {
        let tested = p.iter().filter(|p| !p.is_nan()).count();
        let mut large: Vec<u64> = keep(p.len(), |row| (p[row] > limit, p[row].to_bits()));
        sort_by_key(&mut large, |&bits| bits);
        let mut ties = Self { rows: 0, heavy: 0, heavy_ones: 0, tested };
        for (run, step) in runs(&large, |&bits| f64::from_bits(bits)) {
            let is_one = run[0] == 1f64.to_bits();
            if run.len() > 1 || is_one {
                ties.rows += run.len();
            }
            let usual = (CROWDED * step).clamp(0.1 * HEAVY_SHARE, HEAVY_SHARE);
            if run.len() as f64 > CHANCE_ROWS + usual * tested as f64 {
                ties.heavy += run.len();
                ties.heavy_ones += if is_one { run.len() } else { 0 };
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

    /// The share of the tests that lie in lumps below 1, if those alone make them
    /// [discrete](Self::are_discrete).
    pub fn discrete_share(&self) -> Option<f64> {
        let share = (self.heavy - self.heavy_ones) as f64 / self.tested as f64;
        (share > DISCRETE_SHARE).then_some(share)
    }
}

/// Whether that many ties among `n` p-values call for the treatment of discrete tests.
pub fn is_tied(tied: usize, n: usize) -> bool {
    tied > n / 200
}

/// The runs of equal values in a sorted list, each with the step of the grid that it lies on. That
/// is the lesser gap beside it, since values that no row happened to get widen the other.
pub fn runs<T>(
    sorted: &[T],
    value: impl Fn(&T) -> f64 + Copy,
) -> impl Iterator<Item = (&[T], f64)> {
    let mut start = 0;
    sorted.chunk_by(move |a, b| value(a) == value(b)).map(move |run| {
        let beside = [sorted[..start].last(), sorted.get(start + run.len())];
        let gaps = beside.into_iter().flatten().map(|other| (value(other) - value(&run[0])).abs());
        start += run.len();
        (run, gaps.reduce(f64::min).unwrap_or(0.0))
    })
}
