//! Finds the covariates along which neighbouring rows share their noise.
//!
//! The evidence is the correlation of neighbours' p-values among those above 0.1. Few signals get so
//! high, and those that do are tilted little, so even a region full of signal adds next to nothing.
//! A broad trend adds as much between distant rows as between near ones, and is subtracted.

use std::collections::BTreeMap;

use mt_core::normal::upper_quantile;
use mt_core::sort::sort_by_key;
use rayon::prelude::*;

use super::Dependence;
use super::correlogram::{Cell, Correlogram};
use super::lattice::{Axis, Lattice};
use crate::bins::value_key;
use crate::hash::mix;
use crate::parallel::{self, GRAIN};
use crate::{Kind, View};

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
/// The chance that one look at independent rows finds something.
const FALSE_ALARM: f64 = 0.005;
/// About the number of distances tested along an axis.
const DISTANCES: usize = 10;
/// Up to so many covariates, every pair of them is searched, and every triple of numeric ones.
const ALL_PAIRS: usize = 12;
const ALL_TRIPLES: usize = 6;
/// About the most rows in a search over several covariates, and in one of the exact order along one.
const LATTICE_ROWS: usize = 1 << 17;
const LINE_ROWS: usize = 1 << 15;
/// The most rows sorted for all covariates together.
const ALL_LINE_ROWS: usize = 1 << 22;
/// A correlation belongs to several covariates jointly if it is this many times what fewer of them show.
const JOINTLY: f64 = 2.0;

/// The correlation of neighbours along one covariate.
#[derive(Debug, Clone)]
pub(super) struct Along {
    /// Its size, beyond any trend.
    strength: f64,
    /// The share of the covariate's ranks over which it lasts.
    pub range: f64,
    /// The covariates, this one among them, along all of which rows must be close to be correlated.
    pub field: Vec<usize>,
}

/// The covariates found so far. A later look can add to them and widen their ranges.
#[derive(Debug, Default)]
pub(super) struct Correlations(BTreeMap<usize, Along>);

impl Correlations {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether rows are correlated along a covariate.
    pub fn holds(&self, covariate: usize) -> bool {
        self.0.contains_key(&covariate)
    }

    pub fn range(&self, covariate: usize) -> f64 {
        self.0[&covariate].range
    }

    /// The sets of numeric covariates that each span one field of correlated noise.
    pub fn fields(&self, view: &View) -> Vec<&[usize]> {
        let numeric = self.0.iter().filter(|(j, _)| view.kind(**j) == Kind::Numeric);
        let mut all: Vec<&[usize]> = numeric.map(|(_, along)| &along.field[..]).collect();
        all.sort_by_key(|field| std::cmp::Reverse(field.len()));
        let mut fields: Vec<&[usize]> = Vec::new();
        for field in all {
            if !fields.iter().any(|larger| field.iter().any(|j| larger.contains(j))) {
                fields.push(field);
            }
        }
        fields
    }

    pub fn findings(&self, view: &View) -> Vec<Dependence> {
        let name = |&j: &usize| view.name(j).to_owned();
        let (numeric, categorical): (Vec<usize>, Vec<usize>) =
            self.0.keys().partition(|&&j| view.kind(j) == Kind::Numeric);
        let neighbours = (!numeric.is_empty())
            .then(|| Dependence::Neighbours { covariates: numeric.iter().map(name).collect() });
        let levels = categorical.iter().map(|j| Dependence::Levels { covariate: name(j) });
        neighbours.into_iter().chain(levels).collect()
    }

    /// Looks at the view as it is now, and says whether it shows correlated rows.
    pub fn extend(&mut self, view: &View) -> bool {
        let sets = sets(view);
        if sets.is_empty() {
            return false;
        }
        let tests = DISTANCES * sets.iter().map(Vec::len).sum::<usize>();
        let search = Search::new(view, upper_quantile(FALSE_ALARM / tests as f64));
        let together = GRAIN.div_ceil(view.len());
        let found = sets.par_iter().with_min_len(together).map(|set| search.over(set));
        let found: Vec<(usize, Along)> = found.flatten_iter().collect();

        let any = !found.is_empty();
        for (j, along) in found {
            let known = self.0.entry(j).or_insert_with(|| along.clone());
            if along.field == known.field {
                known.strength = known.strength.max(along.strength);
                known.range = known.range.max(along.range);
            } else if along.field.len() > known.field.len()
                && along.strength > JOINTLY * known.strength
            {
                *known = along;
            }
        }
        any
    }
}

/// The sets of covariates to search, the smaller first.
fn sets(view: &View) -> Vec<Vec<usize>> {
    let all = 0..view.covariates();
    let numeric: Vec<usize> = all.clone().filter(|&j| view.kind(j) == Kind::Numeric).collect();
    let mut sets: Vec<Vec<usize>> = all.clone().map(|j| vec![j]).collect();
    if all.len() <= ALL_PAIRS {
        let pairs = all.flat_map(|b| (0..b).map(move |a| vec![a, b]));
        sets.extend(pairs.filter(|pair| pair.iter().any(|j| numeric.contains(j))));
    }
    if numeric.len() <= ALL_TRIPLES {
        for (c, &third) in numeric.iter().enumerate() {
            for (b, &second) in numeric[..c].iter().enumerate() {
                sets.extend(numeric[..b].iter().map(|&first| vec![first, second, third]));
            }
        }
    }
    sets
}

/// One look at a view.
struct Search<'a> {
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
    fn new(view: &'a View<'a>, bar: f64) -> Self {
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
        let rows = if (2..=ALL_PAIRS).contains(&view.covariates()) { view.len() } else { 0 };
        let taken = |row: usize| grades[row] > 0 && (rate == 1.0 || hash(row) <= limit);
        let sampled = parallel::keep(rows, |row| (taken(row), row as u32));
        Self { view, grades, sampled, rate, bar }
    }

    /// The covariates of a set along which neighbours are correlated, the others held fixed.
    fn over(&self, set: &[usize]) -> Vec<(usize, Along)> {
        let Some(lattice) = self.lattice(set) else { return Vec::new() };
        let terms = |row: usize| (row, Cell::terms(self.grades[row]));
        let cells = Cell::centred(&match set {
            [_] => lattice.sum((0..self.view.len()).map(terms)),
            _ => lattice.sum(self.sampled.iter().map(|&row| terms(row as usize))),
        });
        let along = |(axis, &j): (usize, &usize)| {
            let size = lattice.axes[axis].size;
            let correlogram = match (self.view.kind(j), set.len()) {
                (Kind::Categorical, 1) => Correlogram::within_levels(&cells),
                (Kind::Categorical, _) => return None,
                (Kind::Numeric, 1) => Correlogram::along(&cells, size, 1).with_finer(&self.line(j)),
                (Kind::Numeric, _) => Correlogram::along(&cells, size, lattice.stride(axis)),
            };
            let least = if self.view.mask().redrawn() { MATERIAL_IF_DISCRETE } else { MATERIAL };
            let strength = correlogram.strength(least, self.bar)?;
            Some((j, strength, correlogram.range() / size as f64))
        };
        let found: Vec<(usize, f64, f64)> = set.iter().enumerate().filter_map(along).collect();
        let field: Vec<usize> = found.iter().map(|found| found.0).collect();
        let along = |(j, strength, range)| (j, Along { strength, range, field: field.clone() });
        found.into_iter().map(along).collect()
    }

    /// Cells that hold about one row each, or `None` if the levels of a category leave too few.
    fn lattice(&self, set: &[usize]) -> Option<Lattice<'a>> {
        let bins = || set.iter().map(|&j| self.view.bins(j));
        let numeric = bins().filter(|bins| bins.kind == Kind::Numeric).count();
        let levels = bins().filter(|bins| bins.kind == Kind::Categorical).map(|bins| bins.len());
        let tested: usize = self.view.bins(0).sizes.iter().sum();
        let room = self.rate * tested as f64 / levels.product::<usize>() as f64;
        let side = room.powf(1.0 / numeric.max(1) as f64).ceil() as usize;
        let axes = || bins().map(|bins| Axis::new(bins, side)).collect();
        (set.len() == 1 || side > 2).then(|| Lattice { axes: axes() })
    }

    /// The distinct values of a numeric covariate as cells, in order. Of a long input it takes
    /// every so-manyth bin.
    fn line(&self, j: usize) -> Vec<Cell> {
        let (view, bins) = (self.view, self.view.bins(j));
        let budget = LINE_ROWS.min(ALL_LINE_ROWS / view.covariates());
        let every = bins.sizes.iter().sum::<usize>().div_ceil(budget).min(bins.len());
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
