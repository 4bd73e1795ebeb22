//! The candidate terms of the index, and what each must gain to join it.

use adapt::{Bins, Kind};

use super::super::Observations;
use super::sample::Sample;
use super::smoother::Grid;

/// Up to this many covariates every pair is a candidate. Beyond, only the pairs among so many that
/// matter most alone are, which keeps the time linear in the covariates.
const ALL_PAIRS: usize = 12;
const LEADING_PAIRS: usize = 5;
/// The most cells in the grid of an interaction. More would hold too few sampled rows each.
const MOST_CELLS: usize = 5000;
/// A useless term gains about half a chi-square, so the best of `m` gains about `ln m`. A term joins
/// if it gains `JOIN + ln m`, where `m` counts the candidates of its order.
const JOIN: f64 = 1.5;
/// For an interaction `ln m` counts this many times, since its many cells give its gain a longer tail.
const INTERACTION_TAIL: f64 = 2.3;
/// The finest fold shows a fraction of any effect, so there it counts only this much for a main effect.
/// Otherwise `hundred-covariates` gets too large a stretch, and loses 2% of its power.
const FINEST_FOLD_TAIL: f64 = 0.75;
/// A term that has joined takes further steps while they gain this much.
const CONTINUE: f64 = 1.0;

pub(super) struct Term {
    pub covariates: Vec<usize>,
    pub grid: Grid,
    /// The cell of each sampled row.
    pub cells: Vec<u16>,
    /// For each cell, the sum of the steps taken. It is empty until the term joins.
    pub total: Vec<f32>,
    /// The gain predicted for its best step, when that was last worked out.
    pub predicted_gain: f64,
    /// Whether a step of it has failed to deliver, after which it takes no more.
    pub is_exhausted: bool,
}

impl Term {
    pub fn has_joined(&self) -> bool {
        !self.total.is_empty()
    }
}

pub(super) struct Terms<'a> {
    bins: &'a [Bins],
    sample: &'a Sample,
    /// The main effects in order, then the interactions.
    pub all: Vec<Term>,
    /// How many of them have one, two and three covariates.
    of_order: [u32; 3],
    /// How much `ln m` counts for a main effect.
    main_tail: f64,
}

impl<'a> Terms<'a> {
    pub fn main_effects(seen: &Observations<'a>, sample: &'a Sample) -> Self {
        let bins = seen.bins;
        let main_tail = if seen.is_finest_fold() { FINEST_FOLD_TAIL } else { 1.0 };
        let mut terms = Self { bins, sample, all: Vec::new(), of_order: [0; 3], main_tail };
        (0..bins.len()).for_each(|j| terms.propose(vec![j]));
        terms
    }

    /// The gain that a step of a term must beat.
    pub fn least_gain(&self, term: &Term) -> f64 {
        let order = term.covariates.len();
        let best_by_chance = f64::from(self.of_order[order - 1]).ln();
        if term.has_joined() {
            CONTINUE
        } else if order == 1 {
            JOIN + self.main_tail * best_by_chance
        } else {
            JOIN + INTERACTION_TAIL * best_by_chance
        }
    }

    /// Adds the pairs and the triple worth trying, given each covariate's gains so far, and says whether any is new.
    pub fn propose_interactions(&mut self, gains: &[f64]) -> bool {
        let before = self.all.len();
        let paired = leading((0..gains.len()).collect(), gains, ALL_PAIRS, LEADING_PAIRS);
        for (at, &first) in paired.iter().enumerate() {
            paired[at + 1..].iter().for_each(|&second| self.propose(vec![first, second]));
        }
        // Three numeric covariates may be the coordinates of an image. Pairs alone lose a fifth of
        // the power on a small ball of signal.
        let numeric = (0..gains.len()).filter(|&j| self.bins[j].kind() == Kind::Numeric);
        let triple = leading(numeric.collect(), gains, 3, 3);
        if triple.len() == 3 {
            self.propose(triple);
        }
        self.all.len() > before
    }

    fn propose(&mut self, covariates: Vec<usize>) {
        let interactions = &self.all[self.of_order[0] as usize..];
        if interactions.iter().any(|term| term.covariates == covariates) {
            return;
        }
        let grid = Grid::new(&covariates, self.bins);
        if covariates.len() > 1 && grid.len() > MOST_CELLS {
            return;
        }
        self.of_order[covariates.len() - 1] += 1;
        self.all.push(Term {
            cells: grid.cells(self.bins, self.sample.rows.iter().map(|&row| row as usize)),
            covariates,
            grid,
            total: Vec::new(),
            predicted_gain: 0.0,
            is_exhausted: false,
        });
    }
}

/// All the `candidates` if they are no more than `few`, or else the `most` that have gained most, in order.
fn leading(mut candidates: Vec<usize>, gains: &[f64], few: usize, most: usize) -> Vec<usize> {
    if candidates.len() > few {
        candidates.retain(|&j| gains[j] > 0.0);
        candidates.sort_by(|&a, &b| gains[b].total_cmp(&gains[a]));
        candidates.truncate(most);
        candidates.sort_unstable();
    }
    candidates
}
