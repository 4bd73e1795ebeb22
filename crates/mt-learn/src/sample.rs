//! Systematic sampling with unequal chances, to fit a long input on a few of its rows.
//!
//! Lay the rows end to end, each as long as its chance, and take those that lie under a comb whose
//! teeth are one apart. Every stretch of rows then gets its expected number of draws to within one,
//! so the sample is stratified along whatever the rows are sorted by.
//!
//! A sample depends on the order of the rows and on nothing else. To make it independent of the
//! order of a file, sort the rows by their values first.
//!
//! ```
//! use mt_learn::sample::{chances_by_rank, draw};
//!
//! let sample: Vec<_> = draw(chances_by_rank(100_000, 1000), 0.5).collect();
//! assert!(sample.len().abs_diff(1000) < 10);
//! // The first rows stand for themselves alone, and the sample as a whole for all the rows.
//! assert_eq!((sample[50].row, sample[50].weight), (50, 1.0));
//! let total: f64 = sample.iter().map(|drawn| drawn.weight).sum();
//! assert!((total / 100_000.0 - 1.0).abs() < 0.01);
//! ```

/// A systematic sample in progress, to which rows are offered one at a time.
#[derive(Debug, Clone, Copy)]
pub struct Systematic {
    /// The part of a draw that has been earned and not yet taken.
    due: f64,
}

impl Systematic {
    /// A uniform `start` gives each row exactly its expected number of draws on average, and 0.5
    /// rounds the running total to the nearest whole number.
    ///
    /// # Panics
    /// Unless `start` is in [0, 1).
    pub fn new(start: f64) -> Self {
        assert!((0.0..1.0).contains(&start), "a sample's start is {start}, but must be in [0, 1)");
        Self { due: start }
    }

    /// How often the next row is drawn, if it is `expected` to be drawn that many times.
    ///
    /// # Panics
    /// If `expected` is negative or not finite.
    #[inline]
    pub fn draws(&mut self, expected: f64) -> usize {
        assert!(
            (0.0..f64::INFINITY).contains(&expected),
            "a row's chance is {expected}, but must be finite and not negative"
        );
        self.due += expected;
        if self.due < 1.0 {
            return 0;
        }
        let draws = self.due as usize;
        self.due -= draws as f64;
        draws
    }
}

/// A row of a sample.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Drawn {
    /// Its place among all the rows.
    pub row: usize,
    /// How many rows it stands for: one over its chance.
    pub weight: f64,
}

/// Takes each row at most once, with its chance. A chance above 1 counts as 1.
///
/// # Panics
/// If a chance is negative or NaN, or `start` is not as [`Systematic::new`] needs it.
pub fn draw(chances: impl IntoIterator<Item = f64>, start: f64) -> impl Iterator<Item = Drawn> {
    let mut sample = Systematic::new(start);
    chances.into_iter().enumerate().filter_map(move |(row, chance)| {
        let chance = if chance > 1.0 { 1.0 } else { chance };
        (sample.draws(chance) > 0).then(|| Drawn { row, weight: chance.recip() })
    })
}

/// The share of a sample by rank that is spread evenly. It holds every weight below 2.5 times
/// that of an even sample, and leaves most of the sample to the leading rows.
const EVEN_SHARE: f64 = 0.4;

/// Chances that add up to about `size`, for rows that are sorted with the most informative first.
///
/// A row's chance is a constant plus a multiple of one over its rank. The second part gives each
/// decade of ranks the same number of draws, so the sample serves whether ten rows matter or a
/// million. If there are no more than `size` rows, every chance is 1.
pub fn chances_by_rank(rows: usize, size: usize) -> impl Iterator<Item = f64> {
    let chance = RankChance::new(rows as f64, size as f64);
    (1..rows + 1).map(move |rank| chance.at(rank as f64))
}

/// `min(1, even + multiple / rank)`.
#[derive(Clone, Copy)]
struct RankChance {
    even: f64,
    multiple: f64,
}

impl RankChance {
    fn new(rows: f64, size: f64) -> Self {
        /// Enough for the sum of the chances to be within a percent or so of `size`.
        const ITERATIONS: usize = 20;
        if rows <= size {
            return Self { even: 1.0, multiple: 0.0 };
        }
        // The first `certain` rows have chance 1. Above `even`, the chances then sum to
        // `(1 - even) certain (1 + ln(rows / certain))`, which must be the rest of the sample.
        let even = EVEN_SHARE * size / rows;
        let rest = (1.0 - EVEN_SHARE) * size / (1.0 - even);
        let mut certain = rest;
        for _ in 0..ITERATIONS {
            certain = rest / (1.0 + (rows / certain).ln());
        }
        Self { even, multiple: (1.0 - even) * certain }
    }

    #[inline]
    fn at(self, rank: f64) -> f64 {
        (self.even + self.multiple / rank).min(1.0)
    }
}

/// Whole weights are followed exactly if that repeats a row at most this often on average.
const MOST_MEAN_COPIES: f64 = 4.0;
/// Other weights are scaled to this mean. More would round them less, and make the fit slower.
const MEAN_COPIES: f64 = 2.0;

/// Turns weights into repeated rows, for a regressor that ignores weights.
///
/// Whole weights with a mean of at most four are followed exactly. Other weights are scaled to give
/// two draws per row, and each count is off by less than one.
///
/// ```
/// assert_eq!(mt_learn::resample(&[2.0, 0.0, 1.0]), [0, 0, 2]);
/// assert_eq!(mt_learn::resample(&[0.75, 0.25]), [0, 0, 0, 1]);
/// ```
///
/// # Panics
/// If a weight is negative or not finite.
pub fn resample(weights: &[f64]) -> Vec<usize> {
    let rows = weights.len() as f64;
    let total: f64 = weights.iter().sum();
    let exact = total <= MOST_MEAN_COPIES * rows && weights.iter().all(|w| w.fract() == 0.0);
    let mut sample = Systematic::new(0.5);
    let copies = |(row, &weight): (usize, &f64)| {
        let expected = if exact { weight } else { MEAN_COPIES * rows * (weight / total) };
        std::iter::repeat_n(row, sample.draws(expected))
    };
    weights.iter().enumerate().flat_map(copies).collect()
}
