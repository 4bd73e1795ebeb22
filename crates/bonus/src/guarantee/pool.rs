use mt_core::hash::mix;
use mt_core::ledger::{Ledger, is_worth_noting};
use mt_core::sort::{float_key, sort_by_key};
use rayon::prelude::*;

use super::estimate::Counts;
use super::points::Points;
use super::{Estimate, Label, View};
use crate::{GRAIN, Step};

/// The real and synthetic rows behind their [`View`].
pub(crate) struct Pool {
    view: View,
    /// The secret: each row's number among the real rows and then the synthetic ones.
    origin: Vec<u32>,
    /// The rows in the region.
    inside: Counts,
    /// The real nulls that one synthetic row stands for. The Storey estimate has none until `A` is out.
    scale: Option<f64>,
    ledger: Ledger<()>,
    path: Vec<Step>,
}

/// A row with a key to sort it by.
#[derive(Clone, Copy, Default)]
struct Keyed {
    key: u64,
    row: u32,
}

fn same_key(a: &Keyed, b: &Keyed) -> bool {
    a.key == b.key
}

impl Pool {
    /// Mixes the rows in the order of a hash of their values. Only equal rows keep their given order.
    pub fn new(real: &Points, synthetic: &Points, estimate: Estimate) -> Self {
        let all = Counts { real: real.len(), synthetic: synthetic.len() };
        let numbers = 0..all.total() as u32;
        let point = |row: u32| match (row as usize).checked_sub(all.real) {
            Some(row) => synthetic.row(row),
            None => real.row(row as usize),
        };
        let bits = |row: u32| point(row).iter().map(|value| value.to_bits());
        let hash = |row: u32| bits(row).fold(0, |state, bits| mix(state, bits.into()));
        let keyed = |row: u32| Keyed { key: hash(row), row };
        let mut order: Vec<Keyed> =
            numbers.clone().into_par_iter().with_min_len(GRAIN).map(keyed).collect();
        sort_by_key(&mut order, |entry| entry.key);
        for same in order.chunk_by_mut(same_key) {
            same.sort_unstable_by(|a, b| bits(a.row).cmp(bits(b.row)).then(a.row.cmp(&b.row)));
        }
        let origin: Vec<u32> = order.into_iter().map(|entry| entry.row).collect();

        let dimension = real.dimension;
        let mut values = vec![0.0; all.total() * dimension];
        let rows = values.par_chunks_mut(dimension).zip(&origin).with_min_len(GRAIN);
        rows.for_each(|(to, &row)| to.copy_from_slice(point(row)));
        let view = View {
            points: Points { dimension, values },
            labels: vec![Label::Hidden; all.total()],
            hidden: numbers.collect(),
            real: all.real,
        };
        let scale = (estimate == Estimate::Bh).then(|| all.bh_scale());
        Self { view, origin, inside: all, scale, ledger: Ledger::new(1.0, ()), path: Vec::new() }
    }

    pub fn view(&self) -> &View {
        &self.view
    }

    /// Reveals the rows of lowest score, one score at a time, until at most `keep` are hidden.
    /// `scores` has one number for each hidden row.
    pub fn shrink(&mut self, scores: &[f64], keep: usize) {
        let order = self.ranked(scores);
        let mut layers = order.chunk_by(same_key);
        let scale = match self.scale {
            Some(scale) => scale,
            None => self.reveal_lower_half(&mut layers).storey_scale(),
        };
        self.scale = Some(scale);
        self.record(scale);
        while self.inside.total() > keep {
            self.reveal(layers.next().unwrap_or_default());
            self.record(scale);
        }
        let View { hidden, labels, .. } = &mut self.view;
        hidden.retain(|&row| labels[row as usize] == Label::Hidden);
    }

    /// Reveals the set `A` of the Storey estimate, with no chance to stop, and counts it.
    fn reveal_lower_half<'a>(&mut self, layers: &mut impl Iterator<Item = &'a [Keyed]>) -> Counts {
        while 2 * self.inside.total() > self.view.rows() {
            self.reveal(layers.next().unwrap_or_default());
        }
        Counts {
            real: self.view.real() - self.inside.real,
            synthetic: self.view.synthetic() - self.inside.synthetic,
        }
    }

    /// The hidden rows by ascending score. Equal rows get one score, since only their labels could
    /// put them in order.
    fn ranked(&self, scores: &[f64]) -> Vec<Keyed> {
        let keyed = |(score, &row): (&f64, &u32)| Keyed { key: float_key(score + 0.0), row };
        let mut order: Vec<Keyed> = scores.iter().zip(&self.view.hidden).map(keyed).collect();
        let point = |entry: Keyed| self.view.point(entry.row as usize);
        for at in 1..order.len() {
            if point(order[at]) == point(order[at - 1]) {
                order[at].key = order[at - 1].key;
            }
        }
        sort_by_key(&mut order, |entry| entry.key);
        order
    }

    fn is_real(&self, row: u32) -> bool {
        (self.origin[row as usize] as usize) < self.view.real
    }

    fn reveal(&mut self, layer: &[Keyed]) {
        for &Keyed { row, .. } in layer {
            if self.is_real(row) {
                self.view.labels[row as usize] = Label::Real;
                self.inside.real -= 1;
                self.ledger.remove(self.origin[row as usize]);
            } else {
                self.view.labels[row as usize] = Label::Synthetic;
                self.inside.synthetic -= 1;
            }
        }
    }

    /// Notes the estimate for the present region, where the run may stop.
    fn record(&mut self, scale: f64) {
        let fdp = self.inside.fdp(scale).min(1.0);
        self.ledger.record(fdp, ());
        let Counts { real, synthetic } = self.inside;
        let due = |last: &Step| is_worth_noting(last.real, real);
        if real > 0 && self.path.last().is_none_or(due) {
            self.path.push(Step { real, synthetic, fdp });
        }
    }

    /// Once nothing is hidden: each real row's number with its q-value, and the path.
    pub fn finish(self) -> (Vec<(usize, f64)>, Vec<Step>) {
        (self.ledger.q_values().collect(), self.path)
    }

    /// For the second pool of Double BONuS, whose labels are no secret: whether each row is real,
    /// best score first.
    pub fn trial(&self, scores: &[f64]) -> impl Iterator<Item = bool> {
        self.ranked(scores).into_iter().rev().map(|entry| self.is_real(entry.row))
    }
}
