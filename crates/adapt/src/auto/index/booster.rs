//! Builds the index on the sampled rows, one step of one term at a time.

use std::ops::Range;

use adapt::Bins;
use mt_core::parallel::GRAIN;
use rayon::prelude::*;

use super::super::Observations;
use super::likelihood::{Likelihood, interpolate};
use super::sample::Sample;
use super::smoother::{Step, Sums};
use super::terms::{Term, Terms};

/// A bound on the time. The designs measured stop by themselves well before it.
const MOST_STEPS: usize = 40;
/// Predicted gains change slowly, so only so many of the best terms are tried again, until those fail.
const SHORTLIST: usize = 2;
/// The least log odds to start from. Chance can put the pooled share near 0, from where no step would
/// reach a region full of signal: `region-ellipse` would lose 2% of its power.
const LEAST_START: f32 = -1.9;
/// A step on the intercept has this much information added, and moves it no further than that, so
/// that it stays finite without signal.
const INTERCEPT_RIDGE: f64 = 1.0;
const LONGEST_INTERCEPT_STEP: f64 = 1.0;
/// Among so few cells a row's index, with the row left out, would tell its cell and so its own
/// gradient. Such terms are handed on with the row left in, or `category` loses a third of its power.
const FEW_CELLS: usize = 64;

pub(super) struct Booster<'a> {
    bins: &'a [Bins],
    sample: &'a Sample,
    likelihood: Likelihood,
    terms: Terms<'a>,
    intercept: f32,
    /// For each sampled row, its index without its own influence, and its gradient and information there.
    index: Vec<f32>,
    rows: Vec<Sums>,
    /// For each sampled row, its own influence through the terms with few cells.
    coarse_influence: Vec<f32>,
    /// The log likelihood gained through each covariate.
    pub gains: Vec<f64>,
}

impl<'a> Booster<'a> {
    pub fn new(
        seen: &Observations<'a>,
        sample: &'a Sample,
        likelihood: Likelihood,
        log_odds: f32,
    ) -> Self {
        let intercept = log_odds.max(LEAST_START);
        Self {
            bins: seen.bins,
            sample,
            likelihood,
            terms: Terms::main_effects(seen, sample),
            intercept,
            index: vec![intercept; sample.rows.len()],
            rows: Vec::new(),
            coarse_influence: vec![0.0; sample.rows.len()],
            gains: vec![0.0; seen.bins.len()],
        }
    }

    /// Takes steps until no term gains enough.
    pub fn boost(&mut self) {
        self.terms.propose_interactions(&self.gains);
        self.recentre();
        let mut try_all = true;
        for _ in 0..MOST_STEPS {
            match self.best_term(if try_all { usize::MAX } else { SHORTLIST }) {
                Some((term, step)) => {
                    self.take(term, &step);
                    try_all = self.terms.propose_interactions(&self.gains);
                }
                None if try_all => break,
                None => try_all = true,
            }
        }
    }

    /// The index of the sampled rows, each left out of its own.
    pub fn index_of_sample(&self) -> Vec<f32> {
        self.index.iter().zip(&self.coarse_influence).map(|(index, own)| index + own).collect()
    }

    /// The index of any rows, from their covariates alone.
    pub fn index_of(&self, rows: Range<usize>) -> Vec<f32> {
        let mut index = vec![self.intercept; rows.len()];
        for term in self.terms.all.iter().filter(|term| term.has_joined()) {
            for (index, cell) in index.iter_mut().zip(term.grid.cells(self.bins, rows.clone())) {
                *index += term.total[usize::from(cell)];
            }
        }
        index
    }

    /// By how much a term's predicted gain beats the least that it needs.
    fn margin(&self, term: usize) -> f64 {
        let term = &self.terms.all[term];
        term.predicted_gain - self.terms.least_gain(term)
    }

    /// Of the `tried` terms that last looked best, the one with the widest margin now, if any has one.
    fn best_term(&mut self, tried: usize) -> Option<(usize, Step)> {
        let all = 0..self.terms.all.len();
        let mut terms: Vec<usize> = all.filter(|&at| !self.terms.all[at].is_exhausted).collect();
        terms.sort_by(|&a, &b| self.margin(b).total_cmp(&self.margin(a)));
        terms.truncate(tried);

        let in_parallel = terms.par_iter().with_min_len(GRAIN / (self.rows.len() + 1) + 1);
        let steps: Vec<Step> = in_parallel.map(|&at| self.best_step(&self.terms.all[at])).collect();
        for (&at, step) in terms.iter().zip(&steps) {
            self.terms.all[at].predicted_gain = step.gain;
        }
        let judged = terms.into_iter().zip(steps);
        let best = judged.max_by(|a, b| self.margin(a.0).total_cmp(&self.margin(b.0)));
        best.filter(|&(term, _)| self.margin(term) > 0.0)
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

    /// Takes a step, unless its true gain falls short.
    fn take(&mut self, term: usize, step: &Step) {
        let least_gain = self.terms.least_gain(&self.terms.all[term]);
        let cells = &self.terms.all[term].cells;
        let moved = |((index, &cell), row): ((&f32, &u16), &Sums)| {
            let cell = step.cells[usize::from(cell)];
            index + step.length * (cell.change - cell.leverage * row.gradient)
        };
        let index: Vec<f32> = self.index.iter().zip(cells).zip(&self.rows).map(moved).collect();
        let gain = self.log_likelihood(&index) - self.log_likelihood(&self.index);

        let term = &mut self.terms.all[term];
        if gain <= least_gain {
            term.is_exhausted = true;
            return;
        }
        self.index = index;
        term.total.resize(step.cells.len(), 0.0);
        for (total, cell) in term.total.iter_mut().zip(&step.cells) {
            *total += step.length * cell.change;
        }
        for &j in &term.covariates {
            self.gains[j] += gain / term.covariates.len() as f64;
        }
        if term.grid.len() <= FEW_CELLS {
            let rows = self.coarse_influence.iter_mut().zip(&term.cells).zip(&self.rows);
            for ((influence, &cell), row) in rows {
                *influence += step.length * step.cells[usize::from(cell)].leverage * row.gradient;
            }
        }
        self.recentre();
    }

    fn log_likelihood(&self, index: &[f32]) -> f64 {
        let of_row = |(&index, &class): (&f32, &u8)| {
            f64::from(interpolate(&self.likelihood.value[usize::from(class)], index))
        };
        index.iter().zip(&self.sample.classes).map(of_row).sum()
    }

    /// Takes a scoring step on the intercept, and updates each row's gradient and information.
    fn recentre(&mut self) {
        let row = |(&index, &class): (&f32, &u8)| {
            let gradient = interpolate(&self.likelihood.gradient[usize::from(class)], index);
            let weight = self.sample.class_weights[usize::from(class)];
            let information = weight * interpolate(&self.likelihood.information, index);
            Sums { gradient, information, squared_gradient: 0.0 }
        };
        self.rows.clear();
        self.rows.extend(self.index.iter().zip(&self.sample.classes).map(row));

        let gradient: f64 = self.rows.iter().map(|row| f64::from(row.gradient)).sum();
        let information: f64 = self.rows.iter().map(|row| f64::from(row.information)).sum();
        let shift = gradient / (information + INTERCEPT_RIDGE);
        let shift = shift.clamp(-LONGEST_INTERCEPT_STEP, LONGEST_INTERCEPT_STEP) as f32;
        self.intercept += shift;
        for (index, row) in self.index.iter_mut().zip(&mut self.rows) {
            *index += shift;
            row.gradient -= shift * row.information;
            row.squared_gradient = row.gradient * row.gradient;
        }
    }
}
