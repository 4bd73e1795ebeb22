//! Reduces any covariates to one index: the log odds of signal, built by boosting.
//!
//! Each step smooths the gradient of the masked likelihood over one, two or three covariates. A row's
//! own gradient is left out of its index, so a term is judged on rows it has not seen, and joins only
//! if it gains more than the best of so many useless ones would.

use std::sync::Arc;

use rayon::prelude::*;

use super::Observations;
use super::classes::Classes;
use super::components::{K, SIGNAL, Weights};
use super::likelihood::{Likelihood, interpolate};
use super::model::Groups;
use super::sample::Sample;
use super::smoother::{Grid, Step, Sums};
use adapt::Kind;
use mt_core::parallel::GRAIN;

const MOST_STEPS: usize = 40;
/// Up to this many covariates every pair is a candidate; beyond, the pairs of those that matter alone.
const ALL_PAIRS: usize = 12;
/// The most cells in the grid of an interaction.
const MOST_CELLS: usize = 5000;
/// Among so few cells a row's index, with the row left out, would tell its cell and so its own gradient.
const FEW_CELLS: usize = 64;
/// The steps in which the index is handed on.
const GROUPS: usize = 96;

pub(super) struct Index {
    /// `None` if no covariate predicts anything.
    pub groups: Option<Groups>,
    /// The log likelihood gained through each covariate.
    pub gains: Vec<f64>,
}

struct Term {
    covariates: Vec<usize>,
    grid: Grid,
    /// The cell of each sampled row.
    cells: Vec<u16>,
    /// The sum of the steps taken, empty until the term joins.
    total: Vec<f32>,
    /// What its best step promised when last looked at.
    promise: f64,
    /// Its steps promise more than they deliver.
    spent: bool,
}

struct Booster<'a> {
    seen: &'a Observations<'a>,
    sample: Sample,
    likelihood: Likelihood,
    /// The main effects in order, then the interactions.
    terms: Vec<Term>,
    /// How many of them have one, two and three covariates.
    rivals: [u32; 3],
    intercept: f32,
    /// For each sampled row, its index without its own influence, and its gradient and information there.
    index: Vec<f32>,
    rows: Vec<Sums>,
    /// For each sampled row, its own influence through the terms with few cells.
    coarse_influence: Vec<f32>,
    gains: Vec<f64>,
}

/// Learns the index. `pooled` is the fit without covariates.
pub(super) fn learn(
    seen: &Observations,
    classes: &Classes,
    totals: &[f64],
    pooled: &Weights,
) -> Index {
    let part = |range: std::ops::Range<usize>, ratios: &Weights| {
        range.map(|k| pooled[k] * ratios[k]).sum::<f64>()
    };
    let share = part(SIGNAL..K, &[1.0; K]);
    let odds = share / (1.0 - share);
    let ratios: Vec<f64> = classes
        .ratios
        .iter()
        .map(|ratios| (part(SIGNAL..K, ratios) / part(0..SIGNAL, ratios) / odds).min(1e12))
        .collect();
    let n: f64 = totals.iter().sum();
    let density = |ratio: f64| 1.0 + share * (ratio - 1.0);
    let null: Vec<f64> =
        ratios.iter().zip(totals).map(|(&ratio, count)| count / (n * density(ratio))).collect();
    let influence: Vec<f64> =
        ratios.iter().map(|&ratio| (ratio / density(ratio) - 1.0).abs() + 1e-9).collect();

    let sample = Sample::new(seen, classes, totals, &influence);
    let mut booster = Booster {
        seen,
        likelihood: Likelihood::new(&ratios, &null, &sample.class_weights),
        terms: Vec::new(),
        rivals: [0; 3],
        intercept: odds.ln() as f32,
        index: Vec::new(),
        rows: Vec::new(),
        coarse_influence: vec![0.0; sample.rows.len()],
        gains: vec![0.0; seen.bins.len()],
        sample,
    };
    booster.boost();
    let groups = booster.gains.iter().any(|&gain| gain > 0.0).then(|| booster.groups());
    Index { groups, gains: booster.gains }
}

impl Booster<'_> {
    fn boost(&mut self) {
        let covariates = self.seen.bins.len();
        (0..covariates).for_each(|j| self.propose(vec![j]));
        self.propose_interactions();
        // From a pooled share near 0, which chance can give, no step would reach a region full of
        // signal.
        self.intercept = self.intercept.max(-1.9);
        self.index = vec![self.intercept; self.sample.rows.len()];
        self.recentre();
        let mut stale = true;
        let mut gained = 0.0;
        for _ in 0..MOST_STEPS {
            // Promises change slowly, so only the best few are looked at again until they run dry.
            let mut order: Vec<usize> =
                (0..self.terms.len()).filter(|&at| !self.terms[at].spent).collect();
            let bar = |term: &Term| self.bar(term, gained);
            order.sort_by(|&a, &b| {
                (self.terms[b].promise - bar(&self.terms[b]))
                    .total_cmp(&(self.terms[a].promise - bar(&self.terms[a])))
            });
            order.truncate(if stale { usize::MAX } else { 2 });
            let looks = order.par_iter().with_min_len(GRAIN / (self.rows.len() + 1) + 1);
            let steps: Vec<(usize, f64, Step)> = looks
                .map(|&at| (at, bar(&self.terms[at]), self.best_step(&self.terms[at])))
                .collect();
            steps.iter().for_each(|(at, _, step)| self.terms[*at].promise = step.gain);
            let best =
                steps.into_iter().max_by(|a, b| (a.2.gain - a.1).total_cmp(&(b.2.gain - b.1)));
            match best.filter(|(_, bar, step)| step.gain > *bar) {
                Some((at, bar, step)) => {
                    gained += self.take(at, &step, bar);
                    stale = self.propose_interactions();
                }
                None if stale => break,
                None => stale = true,
            }
        }
    }

    /// The gain that a step of this term must beat.
    fn bar(&self, term: &Term, gained: f64) -> f64 {
        let rivals = f64::from(self.rivals[term.covariates.len() - 1]);
        // The finest fold shows a fraction of any effect, and to miss a region there costs most of it.
        let finest = self.seen.is_finest();
        let chance = match (term.total.is_empty(), term.covariates.len(), finest) {
            (false, ..) => 1.0,
            (true, 1, false) => 1.5 + rivals.ln(),
            (true, 1, true) => 1.3 + 0.75 * rivals.ln(),
            (true, _, false) => 4.0 + 1.5 * rivals.ln(),
            (true, _, true) => 1.5 + 2.3 * rivals.ln(),
        };
        chance + 0.002 * gained
    }

    fn propose(&mut self, covariates: Vec<usize>) {
        let interactions = &self.terms[self.rivals[0] as usize..];
        if interactions.iter().any(|term| term.covariates == covariates) {
            return;
        }
        let grid = Grid::new(&covariates, self.seen.bins);
        if covariates.len() == 1 || grid.len() <= MOST_CELLS {
            let cells =
                grid.cells(self.seen.bins, self.sample.rows.iter().map(|&row| row as usize));
            self.rivals[covariates.len() - 1] += 1;
            self.terms.push(Term {
                covariates,
                grid,
                cells,
                total: Vec::new(),
                promise: 0.0,
                spent: false,
            });
        }
    }

    /// Adds the pairs and triples worth trying by now, and says whether any is new.
    fn propose_interactions(&mut self) -> bool {
        let (before, bins) = (self.terms.len(), self.seen.bins);
        let mut ranked: Vec<usize> = (0..bins.len()).collect();
        ranked.sort_by(|&a, &b| self.gains[b].total_cmp(&self.gains[a]));
        let leading = |all: usize, most: usize, candidates: Vec<usize>| {
            let few = candidates.len() <= all;
            let mut leading: Vec<usize> = candidates
                .into_iter()
                .filter(|&j| few || self.gains[j] > 0.0)
                .take(most.max(all * usize::from(few)))
                .collect();
            leading.sort_unstable();
            leading
        };
        let numeric = leading(
            3,
            3,
            ranked.iter().copied().filter(|&j| bins[j].kind() == Kind::Numeric).collect(),
        );
        let paired = leading(ALL_PAIRS, 5, ranked);
        for (at, &a) in paired.iter().enumerate() {
            paired[at + 1..].iter().for_each(|&b| self.propose(vec![a, b]));
        }
        if numeric.len() == 3 {
            self.propose(numeric);
        }
        self.terms.len() > before
    }

    fn best_step(&self, term: &Term) -> Step {
        let mut sums = vec![Sums::default(); term.grid.len()];
        for (&cell, row) in term.cells.iter().zip(&self.rows) {
            let sums = &mut sums[usize::from(cell)];
            sums.gradient += row.gradient;
            sums.information += row.information;
            sums.squared_gradient += row.squared_gradient;
        }
        term.grid.best_step(&sums)
    }

    /// Takes as much of a step as helps, if the true gain beats `bar`, and returns that gain.
    fn take(&mut self, at: usize, step: &Step, bar: f64) -> f64 {
        let change = |(&cell, row): (&u16, &Sums)| {
            let (value, own) = step.cells[usize::from(cell)];
            value - own * row.gradient
        };
        let changes: Vec<f32> = self.terms[at].cells.iter().zip(&self.rows).map(change).collect();
        let value = |length: f32| {
            let rows = self.index.iter().zip(&changes).zip(&self.sample.classes);
            rows.map(|((index, change), &class)| {
                f64::from(interpolate(
                    &self.likelihood.value[usize::from(class)],
                    index + length * change,
                ))
            })
            .sum::<f64>()
        };
        let start = value(0.0);
        let mut best = (step.length, value(step.length) - start);
        // The quadratic promise is too bold where signal is rare.
        while best.1 < 0.6 * step.gain * f64::from(best.0 / step.length)
            && best.0 > 0.02 * step.length
        {
            let shorter = (0.5 * best.0, value(0.5 * best.0) - start);
            if shorter.1 < best.1 {
                break;
            }
            best = shorter;
        }
        let ((length, gain), term) = (best, &mut self.terms[at]);
        if gain <= bar {
            term.spent = true;
            return 0.0;
        }
        term.total.resize(step.cells.len(), 0.0);
        term.total
            .iter_mut()
            .zip(&step.cells)
            .for_each(|(total, (value, _))| *total += length * value);
        term.covariates.iter().for_each(|&j| self.gains[j] += gain / term.covariates.len() as f64);
        self.index.iter_mut().zip(&changes).for_each(|(index, change)| *index += length * change);
        if term.grid.len() <= FEW_CELLS {
            for ((influence, &cell), row) in
                self.coarse_influence.iter_mut().zip(&term.cells).zip(&self.rows)
            {
                *influence += length * step.cells[usize::from(cell)].1 * row.gradient;
            }
        }
        self.recentre();
        gain
    }

    /// Takes a scoring step on the intercept, and updates each row's gradient and information.
    fn recentre(&mut self) {
        let row = |(&index, &class): (&f32, &u8)| {
            let gradient = interpolate(&self.likelihood.gradient[usize::from(class)], index);
            let information = self.sample.class_weights[usize::from(class)]
                * interpolate(&self.likelihood.information, index);
            Sums { gradient, information, squared_gradient: 0.0 }
        };
        self.rows.clear();
        self.rows.extend(self.index.iter().zip(&self.sample.classes).map(row));
        let sum =
            |part: fn(&Sums) -> f32| self.rows.iter().map(|row| f64::from(part(row))).sum::<f64>();
        let shift =
            (sum(|row| row.gradient) / (sum(|row| row.information) + 1.0)).clamp(-1.0, 1.0) as f32;
        self.intercept += shift;
        for (index, row) in self.index.iter_mut().zip(&mut self.rows) {
            *index += shift;
            row.gradient -= shift * row.information;
            row.squared_gradient = row.gradient * row.gradient;
        }
    }

    /// Every row's index, in steps of equal width.
    fn groups(&self) -> Groups {
        let index: Vec<f32> =
            self.index.iter().zip(&self.coarse_influence).map(|(index, own)| index + own).collect();
        let mut sorted = index.clone();
        sorted.sort_unstable_by(f32::total_cmp);
        let (low, high) =
            (sorted[sorted.len() / 200], sorted[sorted.len() - 1 - sorted.len() / 2000]);
        let scale = GROUPS as f32 / (high - low).max(0.1);
        let group = |index: f32| (((index - low) * scale) as u16).min(GROUPS as u16 - 1);

        let mut codes = vec![0; self.seen.shown.len()];
        if self.sample.by_cell || self.sample.rows.len() < codes.len() {
            codes.par_chunks_mut(GRAIN).enumerate().for_each(|(chunk, codes)| {
                let mut index = vec![self.intercept; codes.len()];
                for term in self.terms.iter().filter(|term| !term.total.is_empty()) {
                    let cells =
                        term.grid.cells(self.seen.bins, chunk * GRAIN..chunk * GRAIN + codes.len());
                    index
                        .iter_mut()
                        .zip(cells)
                        .for_each(|(index, cell)| *index += term.total[usize::from(cell)]);
                }
                codes.iter_mut().zip(index).for_each(|(code, index)| *code = group(index));
            });
        }
        if !self.sample.by_cell {
            let sampled = self.sample.rows.iter().zip(&index);
            sampled.for_each(|(&row, &index)| codes[row as usize] = group(index));
        }

        // Partly by value and partly by rank, so that neither a crowd nor a thin tail is short of room.
        let position = |group: usize| {
            let centre = group as f32 + 0.5;
            let rank = sorted.partition_point(|&index| index < low + centre / scale) as f64
                / sorted.len() as f64;
            Some(0.7 * f64::from(centre) / GROUPS as f64 + 0.3 * rank)
        };
        Groups { codes: Arc::new(codes), positions: (0..GROUPS).map(position).collect() }
    }
}
