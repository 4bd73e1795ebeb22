use mt_core::ledger::{Ledger, is_worth_noting};

use super::View;
use crate::Step;
use crate::guard::Guard;

/// The shrinking set, with the colours of its members kept private.
pub struct Candidates {
    pub(super) p: Vec<f64>,
    pub(super) masked: Vec<f32>,
    /// The input row of each row.
    pub(super) source: Vec<u32>,
    pub(super) inside: Vec<bool>,
    pub(super) p_star: f64,
    pub(super) size: usize,
    blue: usize,
    guard: Option<Guard>,
    ledger: Ledger<()>,
    path: Vec<Step>,
}

impl Candidates {
    /// Every row is a candidate at first.
    pub(super) fn new(
        p: Vec<f64>,
        masked: Vec<f32>,
        source: Vec<u32>,
        p_star: f64,
        guard: Option<Guard>,
    ) -> Self {
        Self {
            inside: vec![true; p.len()],
            size: p.len(),
            blue: p.iter().filter(|&&p| p > p_star).count(),
            p,
            masked,
            source,
            p_star,
            guard,
            ledger: Ledger::new(1.0, ()),
            path: Vec::new(),
        }
    }

    /// The number of candidates.
    pub(crate) fn size(&self) -> usize {
        self.size
    }

    /// Whether a row is still a candidate. An untested row never is.
    #[inline]
    pub(crate) fn contains(&self, row: u32) -> bool {
        self.inside.get(row as usize) == Some(&true)
    }

    /// The candidates in ascending order.
    pub(crate) fn rows(&self) -> impl Iterator<Item = u32> {
        (0..self.inside.len() as u32).filter(|&row| self.contains(row))
    }

    /// One step: removes those of the rows that are candidates, and records the estimate for the rest.
    pub(crate) fn remove(&mut self, rows: impl IntoIterator<Item = u32>) {
        for row in rows {
            if self.contains(row) {
                self.reveal(row);
            }
        }
        let step = Step { size: self.size, fdp: self.estimate() };
        self.ledger.record(step.fdp, ());
        if let Some(guard) = &mut self.guard {
            guard.note(step.fdp, self.p_star);
        }
        let due = |last: &Step| is_worth_noting(last.size, step.size);
        if step.size > 0 && self.path.last().is_none_or(due) {
            self.path.push(step);
        }
    }

    fn reveal(&mut self, row: u32) {
        let p = self.p[row as usize];
        self.inside[row as usize] = false;
        self.size -= 1;
        self.blue -= usize::from(p > self.p_star);
        self.ledger.remove(row);
        if let Some(guard) = &mut self.guard {
            guard.reveal(p, self.p_star);
        }
    }

    /// Removes all the candidates as one step.
    pub(crate) fn clear(&mut self) {
        self.remove(0..self.inside.len() as u32);
    }

    /// The estimate of Lei, Ramdas and Fithian (2021) with the SeqStep accumulation function. The
    /// guard may lower the paper's chance `1 - p*` that a null is blue, and cannot raise it.
    pub(super) fn estimate(&self) -> f64 {
        let guarded = self.guard.as_ref().map_or(1.0, |guard| guard.blue_chance(self.p_star));
        let blue_chance = guarded.min(1.0 - self.p_star);
        (1 + self.blue) as f64 / (blue_chance * (1 + self.size) as f64)
    }

    pub(crate) fn guard(&self) -> Option<&Guard> {
        self.guard.as_ref()
    }

    /// Whether no further step could lower a q-value.
    pub(crate) fn is_settled(&self) -> bool {
        let least_possible = 1.0 / ((1.0 - self.p_star) * (1 + self.size) as f64);
        self.size == 0 || self.ledger.least() <= least_possible
    }

    pub(crate) fn view(&self) -> View<'_> {
        View(self)
    }

    /// Ends the run, and gives the q-value of each of the input's `rows` and the path.
    pub(crate) fn finish(mut self, rows: usize) -> (Vec<f64>, Vec<Step>) {
        self.clear();
        let mut q = vec![f64::NAN; rows];
        for (row, value) in self.ledger.q_values() {
            q[self.source[row] as usize] = value;
        }
        (q, self.path)
    }
}
