use mt_core::ledger::{Ledger, is_worth_noting};

use super::count::Revealed;
use crate::Step;

/// The highest level in common use. What the guard does above it is not worth reporting.
const USUAL_LEVEL: f64 = 0.2;

/// The shrinking set, with the colours of its members kept private.
pub struct Candidates {
    p: Vec<f64>,
    masked: Vec<f32>,
    source: Vec<u32>,
    inside: Vec<bool>,
    p_star: f64,
    size: usize,
    blue: usize,
    /// Kept only if the count of nulls is guarded.
    revealed: Option<Revealed>,
    /// The most by which the guard has raised an estimate up to [`USUAL_LEVEL`], as a share of it.
    raised: f64,
    ledger: Ledger<()>,
    path: Vec<Step>,
}

impl Candidates {
    pub(super) fn new(
        p: Vec<f64>,
        masked: Vec<f32>,
        source: Vec<u32>,
        p_star: f64,
        excluded: &[u32],
        guarded: bool,
    ) -> Self {
        let (size, blue) = (p.len(), p.iter().filter(|&&p| p > p_star).count());
        let (inside, ledger) = (vec![true; size], Ledger::new(1.0, ()));
        let mut all = Self {
            p,
            masked,
            source,
            inside,
            p_star,
            size,
            blue,
            revealed: guarded.then(Revealed::default),
            raised: 0.0,
            ledger,
            path: Vec::new(),
        };
        all.remove(excluded.iter().copied());
        all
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

    /// One step: removes those of the rows that are candidates, and notes the estimate for the rest.
    pub(crate) fn remove(&mut self, rows: impl IntoIterator<Item = u32>) {
        for row in rows {
            if self.contains(row) {
                self.inside[row as usize] = false;
                self.size -= 1;
                self.blue -= usize::from(self.p[row as usize] > self.p_star);
                if let Some(revealed) = &mut self.revealed {
                    revealed.add(self.p[row as usize], self.p_star);
                }
                self.ledger.remove(row);
            }
        }
        let step = Step { size: self.size, fdp: self.estimate() };
        self.ledger.record(step.fdp, ());
        if step.fdp <= USUAL_LEVEL {
            self.raised = self.raised.max((1.0 - self.p_star) / self.blue_chance() - 1.0);
        }
        let due = |last: &Step| is_worth_noting(last.size, step.size);
        if step.size > 0 && self.path.last().is_none_or(due) {
            self.path.push(step);
        }
    }

    /// Removes all the candidates as one step.
    pub(crate) fn clear(&mut self) {
        self.remove(0..self.inside.len() as u32);
    }

    /// The estimate of Lei, Ramdas and Fithian (2021) with the SeqStep accumulation function.
    fn estimate(&self) -> f64 {
        (1 + self.blue) as f64 / (self.blue_chance() * (1 + self.size) as f64)
    }

    /// The chance that a null is blue, which the paper takes to be `1 - p*`.
    fn blue_chance(&self) -> f64 {
        match &self.revealed {
            Some(revealed) => revealed.blue_chance(self.p_star),
            None => 1.0 - self.p_star,
        }
    }

    /// The most by which the guard has raised the estimate at a usual level, as a share of it.
    pub(crate) fn raised(&self) -> f64 {
        self.raised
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

/// Everything a score may know.
///
/// Its rows are the tested hypotheses, in an order that carries nothing of the input's. They keep
/// their numbers throughout a run.
#[derive(Clone, Copy)]
pub struct View<'a>(&'a Candidates);

impl<'a> View<'a> {
    /// The masked value of every row, in `(0, p*]`: its p-value if that is so small, and a
    /// stand-in otherwise.
    pub fn masked(&self) -> &'a [f32] {
        &self.0.masked
    }

    /// The p-value of a row that has left the set, and `None` for a candidate.
    pub fn revealed(&self, row: usize) -> Option<f64> {
        (!self.0.inside[row]).then(|| self.0.p[row])
    }

    /// The p-value above which a row is blue.
    pub fn p_star(&self) -> f64 {
        self.0.p_star
    }

    /// The number of candidates.
    pub fn size(&self) -> usize {
        self.0.size
    }

    /// The estimated false discovery proportion, `(1 + blue) / ((1 - p*) (1 + size))`. It is
    /// raised if too few of the revealed rows are blue, unless the run assumes independence.
    pub fn fdp(&self) -> f64 {
        self.0.estimate()
    }

    /// Puts side information, given in the input's order, into the view's.
    ///
    /// # Panics
    /// If the column is shorter than the input.
    pub fn arrange<T: Clone>(&self, column: &[T]) -> Vec<T> {
        self.0.source.iter().map(|&row| column[row as usize].clone()).collect()
    }
}
