//! The default working model, `f(p | x) = sum of w_k(x) g_k(p)`, fitted to a table of counts.

use std::sync::Arc;

use adapt::shared_noise::NOISY_CONTRAST;
use adapt::{Kind, MaskShape};
use mt_core::parallel::{GRAIN, tally};
use rayon::prelude::*;

use super::classes::Classes;
use super::components::{K, Weights, dot, nulls, without_shared_noise};
use super::curve::{Counts, Curve, FULL_FIT};
use super::groups::Groups;
use super::{Observations, index};

/// The cells of the curve. The fewer keep a short run quick. From so many rows on, signal confined to
/// the top 1% of a covariate is worth the finer ones, which give it two cells and not one.
const CELLS: usize = 32;
const FINE_CELLS: usize = 64;
const FINE_FROM_ROWS: usize = 100_000;
/// The scoring steps of a refit. Each round changes few counts, so the last solution is nearly right.
const POOLED_REFIT: usize = 2;
const CURVE_REFIT: usize = 1;
/// The log evidence by which a trend along a covariate must beat none: odds of two to one. Without
/// it a run would more often tell its user that a useless covariate mattered.
const TREND_MARGIN: f64 = 0.7;
/// An index needs none, having proved itself on held-out rows. To ask for one now and then drops
/// the whole of a region.
const INDEX_MARGIN: f64 = f64::NEG_INFINITY;
/// The scores doubt weak signals further than the second count does, since a wrong doubt costs them
/// little. On leukaemia noise, FDR is a tenth higher with the count's own limit and a quarter higher with no doubt.
const DOUBTED_THINNING: f64 = 2.0;
/// The missing values get weights of their own by so many EM steps, with so many rows' worth of the
/// pooled weights added, which is all that a handful of them should get.
const EM_STEPS: usize = 30;
const PRIOR_ROWS: f64 = 10.0;

#[derive(Debug)]
pub(crate) struct Model {
    pub classes: Arc<Classes>,
    /// `None` if no covariate is in use.
    pub(super) groups: Option<Groups>,
    /// The log likelihood that each covariate adds to the index.
    gains: Vec<f64>,
    /// Whether the line is an index learned from the covariates, and not a covariate itself.
    indexed: bool,
    /// By group, then class.
    counts: Vec<u32>,
    rows: usize,
    mask: MaskShape,
    assume_independent: bool,
    pooled: Curve,
    curve: Curve,
}

/// Counts by group and class, without the rows that are not tested.
fn count(seen: &Observations, classes: &Classes, groups: Option<&Groups>) -> Vec<u32> {
    let width = classes.len() + 1;
    let size = groups.map_or(1, |groups| groups.positions.len()) * width;
    let chunks = seen.shown.par_chunks(4 * GRAIN).enumerate();
    let counts = tally(chunks, size, |(at, shown), counts| match groups {
        Some(groups) => {
            for (&group, &shown) in groups.codes[at * 4 * GRAIN..].iter().zip(shown) {
                counts[usize::from(group) * width + classes.of(shown)] += 1;
            }
        }
        None => shown.iter().for_each(|&shown| counts[classes.of(shown)] += 1),
    });
    counts.chunks(width).flat_map(|group| &group[..classes.len()]).copied().collect()
}

impl Model {
    /// Fits from scratch. One numeric covariate is the line itself; any others are first reduced to an index.
    pub fn new(seen: &Observations) -> Self {
        let classes = Arc::new(Classes::new(seen));
        let groups = match seen.bins {
            [only] if only.kind() == Kind::Numeric => Some(Groups::of_bins(only)),
            _ => None,
        };
        let counts = count(seen, &classes, groups.as_ref());
        let gains = vec![f64::from(groups.is_some()); seen.bins.len()];
        let mut model = Self {
            classes,
            indexed: groups.is_none() && !seen.bins.is_empty(),
            groups,
            gains,
            rows: counts.iter().sum::<u32>() as usize,
            counts,
            mask: *seen.mask,
            assume_independent: seen.assume_independent,
            pooled: Curve::pooled(),
            curve: Curve::pooled(),
        };
        model.fit_pooled(FULL_FIT);
        if model.indexed {
            let pooled = model.pooled.overall();
            let index = index::learn(seen, &model.classes, &model.totals(), &pooled);
            if index.groups.is_some() {
                model.counts = count(seen, &model.classes, index.groups.as_ref());
            }
            model.groups = index.groups;
            model.gains = index.gains;
        }
        if model.groups.is_some() {
            let cells = if model.rows < FINE_FROM_ROWS { CELLS } else { FINE_CELLS };
            model.curve = model.pooled.spread(cells);
            model.fit_curve(true);
        }
        model
    }

    /// Adds the rows just `revealed` to the counts, and counts those still `hidden` afresh.
    pub fn recount(&mut self, shown: &[f32], revealed: &[u32], hidden: &[u32]) {
        let classes = &self.classes;
        let codes = self.groups.as_ref().map(|groups| &groups.codes[..]);
        let width = classes.len();
        let chunks = revealed.par_chunks(2 * GRAIN).chain(hidden.par_chunks(2 * GRAIN));
        let fresh = tally(chunks.with_min_len(2), self.counts.len(), |rows, counts| {
            for row in rows.iter().map(|&row| row as usize).filter(|&row| !shown[row].is_nan()) {
                let group = codes.map_or(0, |codes| usize::from(codes[row]));
                counts[group * width + classes.of(shown[row])] += 1;
            }
        });
        for (counts, fresh) in self.counts.chunks_mut(width).zip(fresh.chunks(width)) {
            counts[classes.first_hidden()..].fill(0);
            counts.iter_mut().zip(fresh).for_each(|(count, fresh)| *count += fresh);
        }
    }

    /// The number of tested rows.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// Refits from the last solution.
    pub fn refit(&mut self, choose_smoothness: bool) {
        self.fit_pooled(POOLED_REFIT);
        if self.groups.is_some() && (choose_smoothness || !self.curve.is_flat()) {
            self.fit_curve(choose_smoothness);
        }
    }

    /// Whether the line is an index, learned from several covariates or a category.
    pub fn has_index(&self) -> bool {
        self.indexed
    }

    /// Whether the weights vary along the line.
    pub fn has_trend(&self) -> bool {
        !self.curve.is_flat()
    }

    /// The gain in fit through each covariate.
    pub fn importance(&self) -> Vec<f64> {
        self.gains.iter().map(|&gain| if self.has_trend() { gain } else { 0.0 }).collect()
    }

    /// The expected rows of each component in up to `most` equal parts of the line, and off it.
    /// Weak signals are [doubted](Self::doubt) up to this `thinning`.
    pub fn strata(&self, most: usize, thinning: f64) -> Vec<Weights> {
        let parts = if self.has_trend() { most } else { 1 };
        let doubted = self.weights().into_iter().map(self.doubt(thinning));
        let mut strata = vec![[0.0; K]; parts + 1];
        for (group, (weights, counts)) in doubted.zip(self.counts_by_group()).enumerate() {
            let stratum = self.cell(group, parts).unwrap_or(parts);
            let rows = f64::from(counts.iter().sum::<u32>());
            strata[stratum].iter_mut().zip(weights).for_each(|(sum, w)| *sum += rows * w);
        }
        strata.retain(|expected| nulls(expected) > 0.0);
        strata
    }

    fn counts_by_group(&self) -> impl Iterator<Item = &[u32]> {
        self.counts.chunks(self.classes.len())
    }

    /// Which of so many equal cells along the line holds a group.
    fn cell(&self, group: usize, cells: usize) -> Option<usize> {
        let position = self.groups.as_ref()?.positions[group]?;
        Some(((position * cells as f64) as usize).min(cells - 1))
    }

    /// The weights of each group.
    pub fn weights(&self) -> Vec<Weights> {
        let pooled = self.pooled.overall();
        let Some(groups) = &self.groups else { return vec![pooled] };
        let of_group = |(position, counts): (&Option<f64>, &[u32])| match position {
            None => self.fit_apart(counts, &pooled),
            Some(_) if self.curve.is_flat() => pooled,
            Some(position) => self.curve.weights(*position),
        };
        groups.positions.iter().zip(self.counts_by_group()).map(of_group).collect()
    }

    /// The weights that thresholds may follow: those fitted, less what shared noise could have made of them.
    pub fn trusted(&self, weights: &[Weights]) -> Vec<Weights> {
        if self.assume_independent {
            return weights.to_vec();
        }
        let doubt = self.doubt(DOUBTED_THINNING);
        let pooled = self.pooled.overall();
        let trusted = |own: &Weights| {
            let shrunk: Weights =
                std::array::from_fn(|k| own[k] * (pooled[k] / own[k]).powf(NOISY_CONTRAST));
            let total: f64 = shrunk.iter().sum();
            doubt(shrunk.map(|weight| weight / total))
        };
        weights.iter().map(trusted).collect()
    }

    /// Takes weak signals for nulls wherever the nulls are at most `thinning` times as scarce as
    /// they are overall. Under independence it changes nothing.
    fn doubt(&self, thinning: f64) -> impl Fn(Weights) -> Weights + use<> {
        let overall = nulls(&self.pooled.overall());
        let cap = if self.assume_independent { 1.0 } else { thinning / overall };
        without_shared_noise(&self.mask, cap)
    }

    fn totals(&self) -> Vec<f64> {
        self.gather(1, |_| Some(0))
    }

    /// The counts summed into cells.
    fn gather(&self, cells: usize, cell_of: impl Fn(usize) -> Option<usize>) -> Vec<f64> {
        let width = self.classes.len();
        let mut sums = vec![0.0; cells * width];
        for (group, counts) in self.counts_by_group().enumerate() {
            if let Some(cell) = cell_of(group) {
                sums[cell * width..]
                    .iter_mut()
                    .zip(counts)
                    .for_each(|(sum, &count)| *sum += f64::from(count));
            }
        }
        sums
    }

    fn fit_pooled(&mut self, steps: usize) {
        let counts = self.totals();
        self.pooled.fit(Counts { counts: &counts, ratios: &self.classes.ratios }, steps);
    }

    fn fit_curve(&mut self, choose: bool) {
        let cells = self.curve.cells();
        let counts = self.gather(cells, |group| self.cell(group, cells));
        let data = Counts { counts: &counts, ratios: &self.classes.ratios };
        if choose {
            let margin = if self.indexed { INDEX_MARGIN } else { TREND_MARGIN };
            self.curve.select(data, &self.pooled, margin);
        } else {
            self.curve.fit(data, CURVE_REFIT);
        }
    }

    /// The weights of a group with no neighbours, by EM.
    fn fit_apart(&self, counts: &[u32], pooled: &Weights) -> Weights {
        (0..EM_STEPS).fold(*pooled, |weights, _| {
            let mut sums = pooled.map(|weight| PRIOR_ROWS * weight);
            for (&count, ratios) in counts.iter().zip(&self.classes.ratios) {
                let scale = f64::from(count) / dot(&weights, ratios);
                (0..K).for_each(|k| sums[k] += scale * weights[k] * ratios[k]);
            }
            let total: f64 = sums.iter().sum();
            sums.map(|sum| sum / total)
        })
    }
}
