use std::fmt;

use mt_core::hash::mix;
use mt_core::ledger::{Ledger, is_worth_noting};
use mt_core::sort::{float_key, sort_by_key};
use rayon::prelude::*;

use super::{Label, View};
use crate::Step;
use crate::points::Points;

/// How the false discovery proportion is estimated, with `N` real and `M` synthetic rows in the
/// region, out of `n` and `k`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Estimate {
    /// `(N_A + 1) / M_A * (M + 1) / max(N, 1)`, which adapts to the share of nulls. `A` is the half of
    /// the pool that the first ranking puts last, and is never part of a region.
    #[default]
    Storey,
    /// `n / (k + 1) * (M + 1) / max(N, 1)`.
    Bh,
}

impl fmt::Display for Estimate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Storey => "storey",
            Self::Bh => "bh",
        })
    }
}

/// The real and synthetic rows behind their [`View`].
pub(crate) struct Pool {
    view: View,
    /// The secret: each row's number among the real rows and then the synthetic ones.
    origin: Vec<u32>,
    /// `N` and `M`.
    inside: [usize; 2],
    /// The real nulls that one synthetic row stands for. The Storey estimate has none until `A` is out.
    scale: Option<f64>,
    ledger: Ledger<()>,
    path: Vec<Step>,
}

impl Pool {
    pub fn new(real: &Points, synthetic: &Points, estimate: Estimate) -> Self {
        let (n, k, dimension) = (real.len(), synthetic.len(), real.dimension);
        let point = |row: u32| match (row as usize).checked_sub(n) {
            Some(row) => synthetic.row(row),
            None => real.row(row as usize),
        };
        let bits = |row: u32| point(row).iter().map(|value| value.to_bits());
        let keyed = |row: u32| (bits(row).fold(0, |state, bits| mix(state, bits.into())), row);
        let mut order: Vec<(u64, u32)> =
            (0..(n + k) as u32).into_par_iter().with_min_len(1 << 12).map(keyed).collect();
        sort_by_key(&mut order, |entry| entry.0);
        for same in order.chunk_by_mut(|a, b| a.0 == b.0) {
            same.sort_unstable_by(|a, b| bits(a.1).cmp(bits(b.1)).then(a.1.cmp(&b.1)));
        }
        let origin: Vec<u32> = order.into_iter().map(|entry| entry.1).collect();
        let mut values = vec![0.0; (n + k) * dimension];
        let rows = values.par_chunks_mut(dimension).zip(&origin).with_min_len(1 << 12);
        rows.for_each(|(to, &row)| to.copy_from_slice(point(row)));

        let view = View {
            points: Points { dimension, values },
            labels: vec![Label::Hidden; n + k],
            hidden: (0..(n + k) as u32).collect(),
            real: n,
        };
        let scale = (estimate == Estimate::Bh).then_some(n as f64 / (k + 1) as f64);
        let ledger = Ledger::new(1.0, ());
        Self { view, origin, inside: [n, k], scale, ledger, path: Vec::new() }
    }

    pub fn view(&self) -> &View {
        &self.view
    }

    /// Reveals the rows of lowest score, one score at a time, until at most `keep` are hidden.
    /// `scores` has one number for each hidden row.
    pub fn shrink(&mut self, scores: &[f64], keep: usize) {
        let order = self.ranked(scores);
        let mut layers = order.chunk_by(|a, b| a.0 == b.0);
        if self.scale.is_none() {
            while 2 * self.size() > self.view.rows() {
                self.reveal(layers.next().unwrap_or_default());
            }
            let [real, synthetic] = self.inside;
            let outside = [self.view.real - real, self.view.synthetic() - synthetic];
            self.scale = Some((outside[0] + 1) as f64 / outside[1] as f64);
        }
        self.record();
        while self.size() > keep {
            self.reveal(layers.next().unwrap_or_default());
            self.record();
        }
        let View { hidden, labels, .. } = &mut self.view;
        hidden.retain(|&row| labels[row as usize] == Label::Hidden);
    }

    /// The hidden rows by ascending score. Equal rows get one score, since only their labels could
    /// put them in order.
    fn ranked(&self, scores: &[f64]) -> Vec<(u64, u32)> {
        let keys = scores.iter().map(|score| float_key(score + 0.0));
        let mut order: Vec<(u64, u32)> = keys.zip(self.view.hidden.iter().copied()).collect();
        for at in 1..order.len() {
            if self.view.point(order[at].1 as usize) == self.view.point(order[at - 1].1 as usize) {
                order[at].0 = order[at - 1].0;
            }
        }
        sort_by_key(&mut order, |entry| entry.0);
        order
    }

    fn size(&self) -> usize {
        self.inside[0] + self.inside[1]
    }

    fn reveal(&mut self, layer: &[(u64, u32)]) {
        for &(_, row) in layer {
            let origin = self.origin[row as usize];
            let synthetic = origin as usize >= self.view.real;
            self.inside[usize::from(synthetic)] -= 1;
            self.view.labels[row as usize] = if synthetic { Label::Synthetic } else { Label::Real };
            if !synthetic {
                self.ledger.remove(origin);
            }
        }
    }

    fn record(&mut self) {
        let [real, synthetic] = self.inside;
        let nulls = self.scale.unwrap_or(f64::INFINITY) * (synthetic + 1) as f64;
        let fdp = nulls / real.max(1) as f64;
        self.ledger.record(fdp, ());
        let due = |last: &Step| is_worth_noting(last.real, real);
        if real > 0 && self.path.last().is_none_or(due) {
            self.path.push(Step { real, synthetic, fdp });
        }
    }

    /// Once nothing is hidden: each real row's number with its q-value, and the path.
    pub fn finish(self) -> (Vec<(usize, f64)>, Vec<Step>) {
        (self.ledger.q_values().collect(), self.path)
    }

    /// Reveals every label at once, for a trial: whether each row is real, best score first.
    pub fn trial(&self, scores: &[f64]) -> impl Iterator<Item = bool> {
        let real = |(_, row): (u64, u32)| (self.origin[row as usize] as usize) < self.view.real;
        self.ranked(scores).into_iter().rev().map(real)
    }
}
