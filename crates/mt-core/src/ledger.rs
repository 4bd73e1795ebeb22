//! The bookkeeping that AdaPT, STAR and BONuS share: each shrinks a set of candidates step by step.

/// The most rows in one run, so that a row number fits in 31 bits.
pub const MAX_ROWS: usize = (1 << 31) - 1;

/// Whether the path of a run gets a new step: the candidates have shrunk by half a percent since it
/// `noted` their number. That is finer than a plot can show, and bounds a path at a few thousand steps.
#[inline]
pub fn is_worth_noting(noted: usize, now: usize) -> bool {
    now * 200 < noted * 199
}

/// Turns a shrinking candidate set into q-values for every level at once.
///
/// At level `alpha` a procedure stops at the first estimate of FDP that is at most `alpha`, and
/// rejects the candidates left. So a candidate's q-value is the least estimate recorded before it
/// was removed. `T` is any label for the moment of an estimate.
///
/// ```
/// let mut ledger = mt_core::Ledger::new(0.5, "start");
/// ledger.remove(1);
/// ledger.record(0.2, "second");
/// ledger.record(0.3, "third");
/// ledger.remove(0);
/// assert_eq!(ledger.q_values().collect::<Vec<_>>(), [(1, 0.5), (0, 0.2)]);
/// assert_eq!(ledger.stop(0.25), Some("second"));
/// ```
#[derive(Debug, Clone)]
pub struct Ledger<T> {
    least: f64,
    least_at: T,
    removed: Vec<u32>,
    /// One for each distinct q-value, in decreasing order.
    marks: Vec<Mark<T>>,
}

#[derive(Debug, Clone)]
struct Mark<T> {
    q: f64,
    /// The position in `removed` of the first candidate with this q-value.
    first: u32,
    at: T,
}

impl<T: Copy> Ledger<T> {
    /// Starts from the estimate for the full candidate set.
    pub fn new(estimate: f64, at: T) -> Self {
        Self { least: estimate.min(1.0), least_at: at, removed: Vec::new(), marks: Vec::new() }
    }

    /// Records the estimate for the present candidate set, a point where the procedure may stop.
    #[inline]
    pub fn record(&mut self, estimate: f64, at: T) {
        if estimate < self.least {
            (self.least, self.least_at) = (estimate, at);
        }
    }

    /// Removes a candidate for rejection, which fixes its q-value.
    #[inline]
    pub fn remove(&mut self, row: u32) {
        if self.marks.last().is_none_or(|mark| mark.q > self.least) {
            self.marks.push(Mark {
                q: self.least,
                first: self.removed.len() as u32,
                at: self.least_at,
            });
        }
        self.removed.push(row);
    }

    /// The least estimate so far, capped at 1.
    pub fn least(&self) -> f64 {
        self.least
    }

    /// Each removed candidate with its q-value, in order of removal.
    pub fn q_values(&self) -> impl Iterator<Item = (usize, f64)> {
        let ends =
            self.marks.iter().skip(1).map(|mark| mark.first as usize).chain([self.removed.len()]);
        self.marks.iter().zip(ends).flat_map(|(mark, end)| {
            self.removed[mark.first as usize..end].iter().map(|&row| (row as usize, mark.q))
        })
    }

    /// A moment whose candidates are exactly the rejections at `alpha`, or `None` if there are none.
    pub fn stop(&self, alpha: f64) -> Option<T> {
        self.marks
            .get(self.marks.partition_point(|mark| mark.q > alpha))
            .filter(|mark| mark.q <= alpha)
            .map(|mark| mark.at)
    }
}
