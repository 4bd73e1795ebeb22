//! The fitted default model as a [`Surface`] that scores by table look-up.

use std::sync::{Arc, OnceLock};

use adapt::{Surface, View};

use super::classes::Classes;
use super::components::{Weights, dot, nulls, signals, times};
use super::model::Model;

/// The scores rise by this much across the red interval besides. Where the odds are level, as when
/// all signals are doubted, every score thus still has one threshold.
const LEAST_RISE: f32 = 0.02;

pub(super) struct Table {
    classes: Arc<Classes>,
    groups: Option<Arc<Vec<u16>>>,
    /// As fitted, and as far as the scores may follow them.
    weights: Vec<Weights>,
    trusted: Vec<Weights>,
    /// The log odds of blue.
    scores: OnceLock<Curves>,
    /// The log of the local fdr.
    lfdr: OnceLock<Curves>,
}

/// For each group, a non-decreasing function of p, given at the first `width` edges of the classes.
struct Curves {
    width: usize,
    values: Vec<f32>,
}

impl Curves {
    fn new(weights: &[Weights], width: usize, ratio: impl Fn(&Weights, usize) -> f64) -> Self {
        let mut values = Vec::with_capacity(weights.len() * width);
        for weights in weights {
            let mut highest = f32::MIN_POSITIVE;
            values.extend((0..width).map(|edge| {
                highest = highest.max(ratio(weights, edge) as f32);
                highest.ln()
            }));
        }
        Self { width, values }
    }

    #[inline]
    fn at(&self, group: usize, (interval, along): (usize, f32)) -> f32 {
        let start = group * self.width + interval.min(self.width - 2);
        let (low, high) = (self.values[start], self.values[start + 1]);
        low + along * (high - low)
    }
}

impl Table {
    pub fn new(model: &Model) -> Self {
        let groups = model.groups.as_ref().map(|groups| groups.codes.clone());
        let weights = model.weights();
        Self {
            classes: model.classes.clone(),
            groups,
            trusted: model.trusted(&weights),
            weights,
            scores: OnceLock::new(),
            lfdr: OnceLock::new(),
        }
    }

    #[inline]
    fn group(&self, row: usize) -> usize {
        self.groups.as_ref().map_or(0, |groups| groups[row].into())
    }

    fn scores(&self) -> &Curves {
        let Classes { blue, density, edges, .. } = &*self.classes;
        self.scores.get_or_init(|| {
            let odds = |w: &Weights, edge: usize| dot(w, &blue[edge]) / dot(w, &density[edge]);
            let mut curves = Curves::new(&self.trusted, blue.len(), odds);
            let slope = LEAST_RISE / edges[blue.len() - 1];
            for values in curves.values.chunks_mut(blue.len()) {
                values.iter_mut().zip(edges).for_each(|(value, edge)| *value += slope * edge);
            }
            curves
        })
    }

    /// The largest masked value at which a group's score is at most `cut`, or 0.
    fn limit(&self, group: usize, cut: f32) -> f32 {
        let Curves { width, values } = self.scores();
        let (scores, edges) = (&values[group * width..][..*width], &self.classes.edges);
        match scores.partition_point(|&score| score <= cut) {
            0 => 0.0,
            above if above == *width => edges[above - 1],
            above => {
                let along = (cut - scores[above - 1]) / (scores[above] - scores[above - 1]);
                let (low, high) = (edges[above - 1].to_bits(), edges[above].to_bits());
                f32::from_bits(low + (along * (high - low) as f32) as u32)
            }
        }
    }

    fn locate(&self, p: f64) -> (usize, f32) {
        self.classes.locate((p as f32).clamp(0.0, 1.0).abs())
    }
}

impl Surface for Table {
    fn score(&self, row: usize, masked: f64) -> f64 {
        self.scores().at(self.group(row), self.locate(masked)).into()
    }

    fn lfdr(&self, row: usize, p: f64) -> f64 {
        let density = &self.classes.density;
        let null =
            |w: &Weights, edge: usize| nulls(&times(w, &density[edge])) / dot(w, &density[edge]);
        let curves = self.lfdr.get_or_init(|| Curves::new(&self.weights, density.len(), null));
        curves.at(self.group(row), self.locate(p)).exp().into()
    }

    fn non_null_share(&self, row: usize) -> f64 {
        signals(&self.weights[self.group(row)])
    }

    fn is_monotone(&self) -> bool {
        true
    }

    fn score_hidden(&self, view: &View, rows: &[u32], scores: &mut [f32]) {
        let (curves, shown) = (self.scores(), view.shown());
        for (&row, score) in rows.iter().zip(scores) {
            *score =
                curves.at(self.group(row as usize), self.classes.locate(shown[row as usize].abs()));
        }
    }

    fn threshold(&self, row: usize, cut: f64, limit: f32) -> f32 {
        limit.min(self.limit(self.group(row), cut as f32))
    }

    fn lower_thresholds(&self, cut: f64, thresholds: &mut [f32]) {
        let limits: Vec<f32> =
            (0..self.weights.len()).map(|group| self.limit(group, cut as f32)).collect();
        thresholds
            .iter_mut()
            .enumerate()
            .for_each(|(row, threshold)| *threshold = threshold.min(limits[self.group(row)]));
    }
}
