//! Holds the hidden colours, and counts them out as rows are revealed.

use std::borrow::Cow;

use mt_core::ledger::{Ledger, is_worth_noting};
use mt_core::parallel::{self, GRAIN};
use rayon::prelude::*;

use super::choice::{FinestFold, Input};
use super::estimate::{Colours, Guard, Moment, Step, textbook};
use super::mask::{RED, show};
use super::overwhelming::Overwhelming;
use super::training::Training;
use super::unsealed::Unsealed;
use super::view::View;
use super::{queue, renumber};
use crate::Finding;

/// What to reveal in one round. The procedure may stop after each step.
pub(crate) struct Batch {
    /// For each hidden row, the step that reveals it, or any larger number if it stays hidden.
    pub steps: Vec<u32>,
    /// For each step, the score it reaches down to.
    pub scores: Vec<f32>,
    /// The highest score that stays hidden, or the last of those if that is not known.
    pub next: f32,
}

impl Batch {
    pub const STAYS: u32 = u32::MAX;

    /// So many steps that no score ordered.
    pub fn by_row(steps: Vec<u32>, count: usize) -> Self {
        Self { steps, scores: vec![0.0; count], next: 0.0 }
    }
}

/// How a view numbers its rows.
pub(crate) enum RowOrder<'s> {
    /// By what they show, so that a number tells nothing. They may also show whether their statistic is positive.
    Sorted { positive: Option<&'s [bool]> },
    /// As the input does, untested rows included. Such a view is for the default rule alone,
    /// which reads only counts and gives the same answer on it, without the cost of the sort.
    AsGiven,
}

/// The hidden p-values, behind their [`View`].
pub(crate) struct Vault<'a> {
    view: View<'a>,
    /// The secret: which leg of the mask holds each row that started hidden.
    legs: Vec<u8>,
    /// Whether each of those looks exactly like the row before, or empty if none does.
    twins: Vec<bool>,
    ledger: Ledger<Step>,
    path: Vec<Step>,
    /// The p-values as given. They are not read until the run has ended.
    p: Cow<'a, [f64]>,
    /// The share of the level that goes to [`Overwhelming`] p-values.
    bh_share: f64,
}

impl<'a> Vault<'a> {
    /// Settles the mask and hides the p-values behind it. Also gives the reasons for the mask.
    ///
    /// `first_guard` sees the first view, and gives the guard on the first estimate.
    pub fn open(
        input: Input<'a>,
        order: RowOrder,
        choose_stretch: impl FnOnce(&FinestFold, &[u8]) -> u8,
        first_guard: impl FnOnce(&View) -> Guard,
    ) -> (Self, Vec<Finding>) {
        let (mask, reasons) = input.settle_mask(choose_stretch);
        let mut legs = parallel::map(input.masked_p(), move |p| mask.leg(p));
        let shown = parallel::map(input.masked_p(), move |p| mask.show(p));
        let Input { p, ties, columns, bins, folds, seed, assume_independent, bh_share, .. } = input;
        let mut view = View {
            mask,
            shown,
            queue: Vec::new(),
            colours: Colours::default(),
            signs: None,
            training: Training::new((0..columns.len()).collect(), folds),
            bins,
            columns,
            source: None,
            seed,
            assume_independent,
            guarded_fdp: 1.0,
        };
        let twins = match order {
            RowOrder::Sorted { positive } => {
                let masked_p = ties.stand_ins.as_deref().unwrap_or(&p);
                renumber::sort_rows(&mut view, &mut legs, positive, masked_p)
            }
            RowOrder::AsGiven => Vec::new(),
        };
        drop(ties);

        view.queue = parallel::keep(legs.len(), |row| (view.shown[row] < 0.0, row as u32));
        let red = legs.iter().filter(|&&leg| leg == RED).count();
        let blue = view.queue.len() - red;
        view.colours = Colours { red, blue };
        view.guarded_fdp = first_guard(&view).fdp(0, red, view.fdp() / (1.0 - bh_share));
        let start = Step { red, blue, fdp: view.guarded_fdp, at: Moment::START };
        let ledger = Ledger::new(start.fdp, start);
        (Self { view, legs, twins, ledger, path: vec![start], p, bh_share }, reasons)
    }

    pub fn view(&self) -> &View<'a> {
        &self.view
    }

    pub fn training(&mut self) -> &mut Training {
        &mut self.view.training
    }

    pub fn path(&self) -> &[Step] {
        &self.path
    }

    /// The least level at which the proof lets a run stop with these rows hidden.
    #[inline]
    fn proven_fdp(&self, hidden: Colours) -> f64 {
        textbook(hidden, self.view.mask.zeta) / (1.0 - self.bh_share)
    }

    /// Whether no further step could lower a q-value. It follows from the counts that the view has shown.
    pub fn is_settled(&self) -> bool {
        let at_best = Colours { blue: 0, ..self.view.colours };
        at_best.red == 0 || self.ledger.least() <= self.proven_fdp(at_best)
    }

    /// Reveals step by step and notes the estimate after each. It ends early once that is at most
    /// `stop_at`, and returns the number of steps taken.
    pub fn reveal(&mut self, round: u32, mut batch: Batch, guard: &Guard, stop_at: f64) -> usize {
        self.keep_twins_together(&mut batch.steps);
        let mut steps = self.count_colours(&batch);
        steps.truncate(self.steps_until(stop_at, &steps, guard));
        self.unmask(&batch.steps, &steps);

        let mut unnoted = None;
        for (step, &leaving) in steps.iter().enumerate().filter(|(_, step)| step.total() > 0) {
            self.count_out(leaving);
            let Colours { red, blue } = self.view.colours;
            let fdp = guard.fdp(step, red, self.proven_fdp(self.view.colours));
            let now = Step { red, blue, fdp, at: Moment { round, score: batch.scores[step] } };
            self.view.guarded_fdp = fdp;
            self.ledger.record(fdp, now);

            unnoted = Some(now);
            let noted = &self.path[self.path.len() - 1];
            if is_worth_noting(noted.red + noted.blue, red + blue) {
                self.path.extend(unnoted.take());
            }
        }
        self.path.extend(unnoted);
        steps.len()
    }

    /// Reveals every row left as one step, after which the procedure cannot stop.
    pub fn reveal_rest(&mut self) {
        let rest = self.view.colours;
        self.unmask(&vec![0; rest.total()], &[rest]);
        self.count_out(rest);
    }

    /// Rows that look exactly alike go with the first of them, since only their colours could order them.
    fn keep_twins_together(&self, mut steps: &mut [u32]) {
        if self.twins.is_empty() {
            return;
        }
        for twins in self.view.hidden().chunk_by(|_, &next| self.twins[next as usize]) {
            let (own, later) = steps.split_at_mut(twins.len());
            let first = own.iter().fold(Batch::STAYS, |first, &step| first.min(step));
            own.fill(first);
            steps = later;
        }
    }

    /// The colours of the rows in each step.
    fn count_colours(&self, batch: &Batch) -> Vec<Colours> {
        // A red and a blue count for each step, and then a pair for the rows that stay.
        let staying = batch.scores.len();
        let rows = self.view.hidden().par_chunks(4 * GRAIN);
        let chunks = rows.zip(batch.steps.par_chunks(4 * GRAIN));
        let counts = parallel::tally(chunks, 2 * (staying + 1), |(rows, steps), counts| {
            for (&row, &step) in rows.iter().zip(steps) {
                let is_blue = self.legs[row as usize] != RED;
                counts[2 * staying.min(step as usize) + usize::from(is_blue)] += 1;
            }
        });
        let colours = |pair: &[u32]| Colours { red: pair[0] as usize, blue: pair[1] as usize };
        counts.chunks(2).take(staying).map(colours).collect()
    }

    /// The number of steps after which the estimate is first at most `level`, or all of them.
    fn steps_until(&self, level: f64, steps: &[Colours], guard: &Guard) -> usize {
        let mut hidden = self.view.colours;
        for (step, &leaving) in steps.iter().enumerate() {
            hidden = hidden.without(leaving);
            if leaving.total() > 0 && guard.fdp(step, hidden.red, self.proven_fdp(hidden)) <= level
            {
                return step + 1;
            }
        }
        steps.len()
    }

    /// Shows the p-values of the rows in these steps, and lines them up to be counted out.
    fn unmask(&mut self, step_of_row: &[u32], steps: &[Colours]) {
        let View { mask, queue, shown, signs, .. } = &mut self.view;
        queue::move_back(&mut queue[..step_of_row.len()], step_of_row, steps, |row| {
            let leg = self.legs[row];
            let masked = f64::from(-shown[row]);
            shown[row] = mask.unfold(leg, masked) as f32;
            if let Some(signs) = signs {
                signs[row] ^= leg != RED;
            }
            leg != RED
        });
    }

    /// Takes the next step's rows off the counts. That fixes the q-values of the red ones.
    #[inline]
    fn count_out(&mut self, leaving: Colours) {
        self.view.colours = self.view.colours.without(leaving);
        let first = self.view.colours.total();
        for &row in &self.view.queue[first..first + leaving.red] {
            self.ledger.remove(row);
        }
    }

    /// Ends the run. Rows still hidden count as revealed in one last step.
    pub fn unseal(mut self) -> Unsealed {
        self.reveal_rest();
        let View { mask, shown, source, queue, .. } = self.view;
        let mut run = Unsealed {
            mask,
            rows: self.p.len(),
            p: shown,
            source,
            queue,
            drawn: Vec::new(),
            ledger: self.ledger,
            path: self.path,
            overwhelming: Overwhelming::new(&self.p, self.bh_share),
        };
        if mask.redrawn {
            run.drawn = parallel::map(&run.queue, |row| run.p[row as usize]);
            let rows = (0..run.p.len()).into_par_iter().with_min_len(GRAIN);
            run.p = rows.map(|row| show(self.p[run.input_row(row)])).collect();
        }
        run
    }

    pub fn into_owned(self) -> Vault<'static> {
        Vault {
            view: self.view.into_owned(),
            legs: self.legs,
            twins: self.twins,
            ledger: self.ledger,
            path: self.path,
            p: Cow::Owned(self.p.into_owned()),
            bh_share: self.bh_share,
        }
    }
}
