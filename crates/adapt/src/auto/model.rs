//! The default working model, `f(p | x) = sum of w_k(x) g_k(p)`, fitted to a table of counts.

use std::sync::Arc;

use rayon::prelude::*;

use super::Observations;
use super::classes::Classes;
use super::components::{K, SIGNAL, Weights, dot, without_shared_noise};
use super::curve::{Counts, Curve};
use super::index;
use super::smoother::position;
use adapt::Kind;
use adapt::MaskShape;
use adapt::shared_noise::{MOST_THINNING, NOISY_CONTRAST};
use mt_core::parallel::{GRAIN, tally};

/// The share of the pooled weights in every group's.
const SHRINKAGE: f64 = 0.02;
/// The scores doubt weak signals further than the count does, since a wrong doubt costs them little
/// and a threshold that leans toward wide nulls costs FDR, as on limma-voom analyses of real yeast.
const DOUBTED_THINNING: f64 = 2.0;
/// The log evidence by which a trend along a covariate must beat none: odds of two to one.
const TREND_MARGIN: f64 = 0.7;
/// The same for an index, which has already proved itself on held-out rows.
const INDEX_MARGIN: f64 = -10.0;

/// Rows that the model treats alike, placed along a line.
#[derive(Debug, Clone)]
pub(crate) struct Groups {
    pub codes: Arc<Vec<u16>>,
    /// In [0, 1], or `None` for the missing values, which have no neighbours.
    pub positions: Vec<Option<f64>>,
}

#[derive(Debug)]
pub(crate) struct Model {
    pub classes: Arc<Classes>,
    /// `None` if no covariate is in use.
    pub groups: Option<Groups>,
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
            [only] if only.kind() == Kind::Numeric => {
                let place = |(bin, &centre): (usize, &f64)| {
                    (only.missing() != Some(bin as u16)).then(|| position(centre))
                };
                Some(Groups {
                    codes: only.shared_codes(),
                    positions: only.centres().iter().enumerate().map(place).collect(),
                })
            }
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
        model.fit_pooled(25);
        if model.indexed {
            let pooled = model.pooled.weights(0.5);
            let index = index::learn(seen, &model.classes, &model.totals(), &pooled);
            if index.groups.is_some() {
                model.counts = count(seen, &model.classes, index.groups.as_ref());
            }
            (model.groups, model.gains) = (index.groups, index.gains);
        }
        if model.groups.is_some() {
            model.curve = model.pooled.spread(if model.rows < 100_000 { 32 } else { 64 });
            model.fit_curve(true);
        }
        model
    }

    /// Adds the rows just `revealed` to the counts, and counts those still `hidden` afresh.
    pub fn recount(&mut self, shown: &[f32], revealed: &[u32], hidden: &[u32]) {
        let (classes, codes) =
            (&self.classes, self.groups.as_ref().map(|groups| &groups.codes[..]));
        let width = classes.len();
        let chunks = revealed.par_chunks(2 * GRAIN).chain(hidden.par_chunks(2 * GRAIN));
        let fresh = tally(chunks.with_min_len(2), self.counts.len(), |rows, counts| {
            for row in rows.iter().map(|&row| row as usize).filter(|&row| !shown[row].is_nan()) {
                let group = codes.map_or(0, |codes| usize::from(codes[row]));
                counts[group * width + classes.of(shown[row])] += 1;
            }
        });
        for (counts, fresh) in self.counts.chunks_mut(width).zip(fresh.chunks(width)) {
            counts[classes.edges.len() - 1..].fill(0);
            counts.iter_mut().zip(fresh).for_each(|(count, fresh)| *count += fresh);
        }
    }

    /// The number of tested rows.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// Refits from the last solution.
    pub fn refit(&mut self, choose_smoothness: bool) {
        self.fit_pooled(2);
        if self.groups.is_some() && (choose_smoothness || !self.curve.is_flat()) {
            self.fit_curve(choose_smoothness);
        }
    }

    pub fn has_index(&self) -> bool {
        self.indexed
    }

    /// Whether the weights vary along the line.
    pub fn has_trend(&self) -> bool {
        !self.curve.is_flat()
    }

    pub fn importance(&self) -> Vec<f64> {
        self.gains.iter().map(|&gain| if self.has_trend() { gain } else { 0.0 }).collect()
    }

    /// The expected rows of each component in up to `most` stretches of the line, and off it.
    pub fn strata(&self, most: usize) -> Vec<Weights> {
        let mut strata = vec![[0.0; K]; most + 1];
        let doubt = self.doubt(MOST_THINNING);
        let groups =
            self.weights().into_iter().map(doubt).zip(self.counts.chunks(self.classes.len()));
        for (group, (weights, counts)) in groups.enumerate() {
            let stratum = self.cell(group, if self.has_trend() { most } else { 1 }).unwrap_or(most);
            let rows = f64::from(counts.iter().sum::<u32>());
            strata[stratum].iter_mut().zip(weights).for_each(|(sum, w)| *sum += rows * w);
        }
        strata.retain(|expected| expected[0] > 0.0);
        strata
    }

    /// Which of so many equal cells along the line holds a group.
    fn cell(&self, group: usize, cells: usize) -> Option<usize> {
        let position = self.groups.as_ref()?.positions[group]?;
        Some(((position * cells as f64) as usize).min(cells - 1))
    }

    /// The weights of each group, shrunk toward the pooled ones so that no region is judged
    /// so empty that it gives up a tiny p-value.
    pub fn weights(&self) -> Vec<Weights> {
        let pooled = self.pooled.weights(0.5);
        let Some(groups) = &self.groups else { return vec![pooled] };
        let group = |(position, counts): (&Option<f64>, &[u32])| {
            let own = match position {
                None => self.fit_apart(counts, &pooled),
                Some(_) if self.curve.is_flat() => pooled,
                Some(position) => self.curve.weights(*position),
            };
            std::array::from_fn(|k| own[k] + SHRINKAGE * (pooled[k] - own[k]))
        };
        let counts = self.counts.chunks(self.classes.len());
        let mut weights: Vec<Weights> = groups.positions.iter().zip(counts).map(group).collect();
        if self.indexed {
            // More signal at a lower index is an echo of leaving each row out of its own.
            let strength = |w: &Weights| dot(w, &[0.0, 0.0, 0.3, 1.0, 1.0, 1.0]);
            let upper = weights.len() / 2..weights.len();
            let peak =
                upper.max_by(|&a, &b| strength(&weights[a]).total_cmp(&strength(&weights[b])));
            let (peak, strongest) = peak.map_or((0, pooled), |peak| (peak, weights[peak]));
            weights[peak..].fill(strongest);
            for at in (1..=peak).rev() {
                if strength(&weights[at - 1]) > strength(&weights[at]) {
                    weights[at - 1] = weights[at];
                }
            }
        }
        weights
    }

    /// The weights that thresholds may follow: those fitted, less what shared noise could have made of them.
    pub fn trusted(&self, weights: &[Weights]) -> Vec<Weights> {
        if self.assume_independent {
            return weights.to_vec();
        }
        let (doubt, pooled) = (self.doubt(DOUBTED_THINNING), self.pooled.weights(0.5));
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
        let nulls: f64 = self.pooled.weights(0.5)[..SIGNAL].iter().sum();
        without_shared_noise(
            &self.mask,
            if self.assume_independent { 1.0 } else { thinning / nulls },
        )
    }

    fn totals(&self) -> Vec<f64> {
        self.gather(1, |_| Some(0))
    }

    /// The counts summed into cells.
    fn gather(&self, cells: usize, cell_of: impl Fn(usize) -> Option<usize>) -> Vec<f64> {
        let width = self.classes.len();
        let mut sums = vec![0.0; cells * width];
        for (group, counts) in self.counts.chunks(width).enumerate() {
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
            self.curve.fit(data, 1);
        }
    }

    /// The weights of a group with no neighbours, by EM, with some rows' worth of the pooled weights added.
    fn fit_apart(&self, counts: &[u32], pooled: &Weights) -> Weights {
        const PRIOR_ROWS: f64 = 10.0;
        (0..30).fold(*pooled, |weights, _| {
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
