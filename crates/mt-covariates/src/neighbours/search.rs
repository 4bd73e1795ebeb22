//! One search for correlated neighbours, over one set of covariates at a time.

use mt_core::hash::mix;
use mt_core::parallel;
use mt_core::sort::{sort_by_key, value_key};

use super::correlogram::{Cell, Correlogram};
use super::lattice::Lattice;
use crate::{Bins, Kind};

/// The p-values above this are compared.
const LARGE: f64 = 0.1;
/// The least correlation, beyond any trend, that counts. Two-sided tests whose z-values have a
/// correlation of 0.3 come to about this.
const MATERIAL: f64 = 0.02;
/// The same for discrete tests. Those with equal counts give much the same p-values, which in real
/// RNA-seq tables comes to as much as 0.06.
const MATERIAL_IF_DISCRETE: f64 = 0.1;
/// About the most rows in a search over several covariates, and in one of the exact order along one.
const LATTICE_ROWS: usize = 1 << 17;
const LINE_ROWS: usize = 1 << 15;
/// The most rows sorted for all covariates together.
const ALL_LINE_ROWS: usize = 1 << 22;
/// The standard errors by which levels must be narrow. It is low because they must also differ clearly.
const NARROW_BAR: f64 = 1.0;
/// The mean grade of a uniform null, and its standard deviation.
const NULL_MEAN: f64 = 115.2;
const NULL_DEVIATION: f64 = 80.0;
/// So many covariates tell enough rows apart for a hash of them to draw a sample.
const HASHED: usize = 3;

/// A p-value in 255 steps from 0.1 up, or 0 if it is smaller or NaN and so left out.
#[inline]
pub fn grade(p: f64) -> u8 {
    ((p - LARGE) * (255.0 / (1.0 - LARGE)) + 1.0) as u8
}

/// The rows that are searched.
pub struct Evidence<'a, V> {
    /// The [`grade`] of each row's p-value.
    pub grades: Vec<u8>,
    /// Whether the tests are discrete.
    pub discrete: bool,
    /// The bins of each covariate.
    pub bins: &'a [Bins],
    /// `value(j, row)` is covariate `j` of a row.
    pub value: V,
}

/// What a search over a set of covariates shows of one of them.
#[derive(Debug, Clone, Copy)]
pub(super) struct Measured {
    pub covariate: usize,
    /// How many standard errors its neighbours' correlation reaches.
    pub suspicion: f64,
    /// The size of that correlation beyond any trend, if it is material and clear.
    pub strength: Option<f64>,
    /// The share of the covariate's ranks over which it lasts.
    pub range: f64,
}

pub(super) struct Search<'a, V> {
    rows: Evidence<'a, V>,
    /// The rows searched over several covariates at once, and the share of all that they are.
    sampled: Vec<u32>,
    rate: f64,
    /// The standard errors by which a correlation must stand out.
    bar: f64,
}

impl<'a, V: Fn(usize, usize) -> f64 + Sync> Search<'a, V> {
    pub fn new(rows: Evidence<'a, V>, bar: f64) -> Self {
        let Evidence { grades, bins, value, .. } = &rows;
        // Sampling by the covariates alone cannot make rows look alike.
        let rate = (LATTICE_ROWS as f64 / grades.len() as f64).min(1.0);
        let limit = (rate * u64::MAX as f64) as u64;
        let hashed = bins.len().min(HASHED);
        let hash = |row| (0..hashed).fold(0, |hash, j| mix(hash, value_key(value(j, row))));
        let taken = |row: usize| grades[row] > 0 && (rate == 1.0 || hash(row) <= limit);
        let candidates = if bins.len() > 1 { grades.len() } else { 0 };
        let sampled = parallel::keep(candidates, |row| (taken(row), row as u32));
        Self { rows, sampled, rate, bar }
    }

    /// Looks along each covariate of a set, the others held fixed. Among several, a category only holds rows together.
    pub fn over(&self, set: &[usize]) -> Vec<Measured> {
        let bins: Vec<&Bins> = set.iter().map(|&j| &self.rows.bins[j]).collect();
        let rows = self.rate * bins[0].tested() as f64;
        let Some(lattice) = Lattice::for_rows(&bins, rows) else { return Vec::new() };
        let terms = |row: usize| Cell::terms(self.rows.grades[row]);
        let sums = match set {
            [_] => lattice.sum_all(self.rows.grades.len(), terms),
            _ => lattice.sum(self.sampled.iter().map(|&row| (row as usize, terms(row as usize)))),
        };
        let cells = Cell::centred(&sums);
        let material = if self.rows.discrete { MATERIAL_IF_DISCRETE } else { MATERIAL };
        let along = |(axis, &covariate): (usize, &usize)| {
            let (size, stride) = (lattice.axes[axis].size, lattice.stride(axis));
            let (correlogram, least) = match (self.rows.bins[covariate].kind(), set.len()) {
                (Kind::Categorical, 1) if self.has_narrow_levels(covariate, &sums) => {
                    (Correlogram::within_levels(&cells, false), 0.0)
                }
                (Kind::Categorical, 1) => (Correlogram::within_levels(&cells, true), material),
                (Kind::Categorical, _) => return None,
                (Kind::Numeric, 1) => (
                    Correlogram::along(&cells, size, 1).with_finer(&self.line(covariate)),
                    material,
                ),
                (Kind::Numeric, _) => (Correlogram::along(&cells, size, stride), material),
            };
            Some(Measured {
                covariate,
                suspicion: correlogram.suspicion(),
                strength: correlogram.strength(least, self.bar),
                range: correlogram.range() / size as f64,
            })
        };
        set.iter().enumerate().filter_map(along).collect()
    }

    /// Whether some levels of a category have larger p-values than uniform nulls do. Signal cannot
    /// do that. Noise that a level shares can, and then it also makes other levels look like signal.
    fn has_narrow_levels(&self, covariate: usize, sums: &[[i64; 3]]) -> bool {
        let sizes = self.rows.bins[covariate].sizes();
        let surplus = |(&[_, sum, _], &rows): (&[i64; 3], &usize)| {
            let excess = (sum as f64 - NULL_MEAN * rows as f64).max(0.0);
            excess.powi(2) / (NULL_DEVIATION.powi(2) * rows as f64)
        };
        let statistic: f64 = sums.iter().zip(sizes).map(surplus).sum();
        // The square of a standard normal's positive part has mean 1/2 and variance 5/4.
        let levels = sizes.len() as f64;
        !self.rows.discrete && statistic > 0.5 * levels + NARROW_BAR * (1.25 * levels).sqrt()
    }

    /// The distinct values of a numeric covariate as cells, in order. Of a long input it takes
    /// every so-manyth bin.
    fn line(&self, j: usize) -> Vec<Cell> {
        let bins = &self.rows.bins[j];
        let budget = LINE_ROWS.min(ALL_LINE_ROWS / self.rows.bins.len());
        let every = bins.tested().div_ceil(budget).min(bins.len());
        let is_taken = |bin: usize| bin % every == every / 2 && bins.missing() != Some(bin as u16);
        let is_taken: Vec<bool> = (0..bins.len()).map(is_taken).collect();
        let rows = parallel::keep(self.rows.grades.len(), |row| {
            (is_taken[usize::from(bins.codes()[row])] & (self.rows.grades[row] > 0), row as u32)
        });
        let entry = |row: u32| {
            (value_key((self.rows.value)(j, row as usize)), self.rows.grades[row as usize])
        };
        let mut rows = parallel::map(&rows, entry);
        sort_by_key(&mut rows, |row| row.0);
        let add = |sums: [i64; 3], row: &(u64, u8)| {
            let terms = Cell::terms(row.1);
            std::array::from_fn(|k| sums[k] + terms[k])
        };
        let values = rows.chunk_by(|a, b| a.0 == b.0);
        Cell::centred(&Vec::from_iter(values.map(|same| same.iter().fold([0; 3], add))))
    }
}
