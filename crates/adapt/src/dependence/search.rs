//! One look at a view for neighbours that share their noise.
//!
//! The evidence is the correlation of neighbours' p-values among those above 0.1. Few signals get so
//! high, and those that do are tilted little, so even a region full of signal adds next to nothing.
//! A broad trend adds as much between distant rows as between near ones, and is subtracted.

use mt_core::sort::sort_by_key;

use super::correlogram::{Cell, Correlogram};
use super::lattice::Lattice;
use crate::{Bins, Kind, View};
use mt_core::hash::mix;
use mt_core::parallel;
use mt_core::sort::value_key;

/// The p-values above this are compared.
const LARGE: f64 = 0.1;
/// A hidden row is left out if its masked value is below this share of the red interval, where a
/// signal would be taken for a blue null.
const LIKELY_SIGNAL: f64 = 0.05;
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
const NULL_GRADE: (f64, f64) = (115.2, 80.0);

/// What a search over a set of covariates shows of one of them.
#[derive(Debug, Clone, Copy)]
pub(super) struct Sighting {
    pub covariate: usize,
    /// How many standard errors its neighbours' correlation reaches.
    pub suspicion: f64,
    /// The size of that correlation beyond any trend, if it is material and clear.
    pub strength: Option<f64>,
    /// The share of the covariate's ranks over which it lasts.
    pub range: f64,
}

/// One look at a view.
pub(super) struct Search<'a> {
    view: &'a View<'a>,
    /// For each row, its p-value in 255 steps from [`LARGE`] up, or 0 if it is left out.
    grades: Vec<u8>,
    /// The rows searched over several covariates at once, and the share of all that they are.
    sampled: Vec<u32>,
    rate: f64,
    /// The standard errors by which a correlation must stand out.
    bar: f64,
}

impl<'a> Search<'a> {
    pub fn new(view: &'a View<'a>, bar: f64) -> Self {
        let mask = *view.mask();
        let grade = move |shown: f32| {
            // A hidden p-value is drawn as a null's would be, so independent nulls stay uniform.
            let masked = f64::from(-shown);
            let drawn = mask.draw(masked, mix(0, shown.to_bits().into()));
            let hidden = if masked < LIKELY_SIGNAL * mask.red_limit() { 0.0 } else { drawn };
            let p = if shown < 0.0 { hidden } else { shown.into() };
            ((p - LARGE) * (255.0 / (1.0 - LARGE)) + 1.0) as u8
        };
        let grades = parallel::map(view.shown(), grade);

        // Sampling by the covariates alone cannot make rows look alike.
        let rate = (LATTICE_ROWS as f64 / view.len() as f64).min(1.0);
        let limit = (rate * u64::MAX as f64) as u64;
        let covariates = 0..view.covariates().min(3);
        let hash =
            |row| covariates.clone().fold(0, |hash, j| mix(hash, value_key(view.value(j, row))));
        let rows = if view.covariates() > 1 { view.len() } else { 0 };
        let taken = |row: usize| grades[row] > 0 && (rate == 1.0 || hash(row) <= limit);
        let sampled = parallel::keep(rows, |row| (taken(row), row as u32));
        Self { view, grades, sampled, rate, bar }
    }

    /// Looks along each covariate of a set, the others held fixed. Among several, a category only holds rows together.
    pub fn over(&self, set: &[usize]) -> Vec<Sighting> {
        let bins: Vec<&Bins> = set.iter().map(|&j| self.view.bins(j)).collect();
        let rows = self.rate * bins[0].tested() as f64;
        let Some(lattice) = Lattice::for_rows(&bins, rows) else { return Vec::new() };
        let terms = |row: usize| Cell::terms(self.grades[row]);
        let sums = match set {
            [_] => lattice.sum_all(self.view.len(), terms),
            _ => lattice.sum(self.sampled.iter().map(|&row| (row as usize, terms(row as usize)))),
        };
        let cells = Cell::centred(&sums);
        let material = if self.view.mask().redrawn() { MATERIAL_IF_DISCRETE } else { MATERIAL };
        let along = |(axis, &covariate): (usize, &usize)| {
            let (size, stride) = (lattice.axes[axis].size, lattice.stride(axis));
            let (correlogram, least) = match (self.view.kind(covariate), set.len()) {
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
            Some(Sighting {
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
        let (mean, deviation) = NULL_GRADE;
        let sizes = self.view.bins(covariate).sizes();
        let surplus = |(&[_, sum, _], &rows): (&[i64; 3], &usize)| {
            (sum as f64 - mean * rows as f64).max(0.0).powi(2) / (deviation.powi(2) * rows as f64)
        };
        let statistic: f64 = sums.iter().zip(sizes).map(surplus).sum();
        // The square of a standard normal's positive part has mean 1/2 and variance 5/4.
        let levels = sizes.len() as f64;
        !self.view.mask().redrawn()
            && statistic > 0.5 * levels + NARROW_BAR * (1.25 * levels).sqrt()
    }

    /// The distinct values of a numeric covariate as cells, in order. Of a long input it takes
    /// every so-manyth bin.
    fn line(&self, j: usize) -> Vec<Cell> {
        let (view, bins) = (self.view, self.view.bins(j));
        let budget = LINE_ROWS.min(ALL_LINE_ROWS / view.covariates());
        let every = bins.tested().div_ceil(budget).min(bins.len());
        let is_taken = |bin: usize| bin % every == every / 2 && bins.missing() != Some(bin as u16);
        let is_taken: Vec<bool> = (0..bins.len()).map(is_taken).collect();
        let rows = parallel::keep(view.len(), |row| {
            (is_taken[usize::from(bins.codes()[row])] & (self.grades[row] > 0), row as u32)
        });
        let entry = |row: u32| (value_key(view.value(j, row as usize)), self.grades[row as usize]);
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
