//! Holds the hidden p-values, and counts them out as they are revealed.

use std::borrow::Cow;

use mt_core::Ledger;
use mt_core::ledger::is_worth_noting;
use rayon::prelude::*;

use super::estimate::textbook;
use super::mask::{RED, show};
use super::open::{Input, Settled, settle};
use super::order::{self, Entry};
use super::{Guard, MaskShape, Overwhelming, Sight, View};
use crate::dependence::Training;
use crate::{Error, Step};
use mt_core::parallel::{self, GRAIN};

/// The bit of a shown value that marks it as hidden.
const SIGN_BIT: u32 = 1 << 31;

/// A point in the reveal order: the round, and the score down to which it has revealed.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Moment {
    pub round: u32,
    pub score: f32,
}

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

/// The hidden p-values, behind their [`View`].
#[derive(Debug)]
pub(crate) struct Vault<'a> {
    view: View<'a>,
    /// The secret: which leg of the mask holds each row that started hidden.
    legs: Vec<u8>,
    /// Whether each of those looks exactly like the row before, or empty if none does. Twins are
    /// revealed together, since only their secrets could put them in order.
    twins: Vec<bool>,
    ledger: Ledger<Step>,
    path: Vec<Step>,
    /// The p-values as given.
    p: Cow<'a, [f64]>,
    /// The share of the level that goes to [`Overwhelming`] p-values.
    bh_share: f64,
}

/// What is left once every row is revealed and nothing is secret.
#[derive(Debug, Clone)]
pub(crate) struct Unsealed {
    pub mask: MaskShape,
    /// The p-value of each row of the view, and its input row unless those are the same.
    pub p: Vec<f32>,
    pub source: Option<Vec<u32>>,
    /// The rows that started hidden, the last to be revealed first.
    pub queue: Vec<u32>,
    /// The values that stood in for their p-values. Empty if nothing was redrawn.
    pub drawn: Vec<f32>,
    pub ledger: Ledger<Step>,
    pub path: Vec<Step>,
    pub rows: usize,
    pub overwhelming: Overwhelming,
}

impl Unsealed {
    #[inline]
    pub fn input_row(&self, row: usize) -> usize {
        self.source.as_ref().map_or(row, |source| source[row] as usize)
    }
}

/// What a view's row numbers may tell.
pub(crate) enum Rows<'s> {
    /// Nothing: the rows are sorted by what they show, which may include a sign for each.
    Sorted(Option<&'s [bool]>),
    /// They are the input's, untested rows included. Such a view is for the default rule alone,
    /// which reads only counts and gives the same answer on it, without the cost of the sort.
    AsGiven,
}

impl<'a> Vault<'a> {
    /// [Settles](settle) the mask and hides the p-values behind it. Also gives the reasons for the mask.
    ///
    /// `guard` sees the first view, and gives the guard on the first estimate.
    pub fn open(
        input: Input<'a>,
        rows: Rows,
        choose: impl FnOnce(Sight, &[u8]) -> (u8, String),
        guard: impl FnOnce(&View) -> Guard,
    ) -> Result<(Self, Vec<String>), Error> {
        let Settled { shape: mask, redrawn, reasons } = settle(&input, choose)?;
        let Input { p, columns, bins, folds, seed, assume_independent, bh_share, .. } = input;
        let placed = redrawn.map_or(Cow::Borrowed(&p[..]), Cow::Owned);
        let mut legs = parallel::map(&placed, move |p| mask.leg(p));
        let mut view = View {
            mask,
            shown: parallel::map(&placed, move |p| mask.show(p)),
            queue: Vec::new(),
            red: legs.iter().filter(|&&leg| leg == RED).count(),
            blue: 0,
            signs: None,
            bins,
            columns,
            source: None,
            seed,
            assume_independent,
            folds,
            training: Training::default(),
            guarded_fdp: 1.0,
        };
        let twins = match rows {
            Rows::Sorted(signs) => sort(&mut view, &mut legs, signs, &placed),
            Rows::AsGiven => Vec::new(),
        };
        drop(placed);
        view.queue = parallel::keep(legs.len(), |row| (view.shown[row] < 0.0, row as u32));
        view.blue = view.queue.len() - view.red;
        view.training = Training::new(&view, (0..view.covariates()).collect());
        view.guarded_fdp = guard(&view).fdp(0, view.red, view.fdp() / (1.0 - bh_share));
        let start = Step::new(&view, Moment { round: 0, score: f32::INFINITY });
        let (ledger, path) = (Ledger::new(start.fdp, start), vec![start]);
        Ok((Self { view, legs, twins, ledger, path, p, bh_share }, reasons))
    }

    /// What models may be fitted to. It has no bearing on the guarantee.
    pub fn training(&mut self) -> &mut Training {
        &mut self.view.training
    }

    pub fn view(&self) -> &View<'a> {
        &self.view
    }

    pub fn path(&self) -> &[Step] {
        &self.path
    }

    /// Whether no further step could lower a q-value. It follows from the counts that the view has shown.
    pub fn is_settled(&self) -> bool {
        let at_best = textbook(self.view.red, 0, self.view.mask.zeta) / (1.0 - self.bh_share);
        self.view.red == 0 || self.ledger.least() <= at_best
    }

    /// Reveals step by step and notes the estimate after each. It ends early once that is at most
    /// `stop_at`, and returns the number of steps taken.
    pub fn reveal(&mut self, round: u32, batch: Batch, guard: &Guard, stop_at: f64) -> usize {
        let Batch { mut steps, scores, .. } = batch;
        let hidden = self.view.hidden();
        if !self.twins.is_empty() {
            let mut rest = &mut steps[..];
            for twins in hidden.chunk_by(|_, &next| self.twins[next as usize]) {
                let (steps, later) = rest.split_at_mut(twins.len());
                steps.fill(steps.iter().fold(Batch::STAYS, |first, &step| first.min(step)));
                rest = later;
            }
        }
        // The red and the blue rows of each step, and last of those that stay.
        let chunks = hidden.par_chunks(4 * GRAIN).zip(steps.par_chunks(4 * GRAIN));
        let counts = parallel::tally(chunks, 2 * scores.len() + 2, |(rows, steps), counts| {
            for (&row, &step) in rows.iter().zip(steps) {
                let is_blue = self.legs[row as usize] != RED;
                counts[2 * scores.len().min(step as usize) + usize::from(is_blue)] += 1;
            }
        });
        let counts = &counts.as_chunks::<2>().0[..scores.len()];
        let (zeta, own_share) = (self.view.mask.zeta, 1.0 - self.bh_share);
        let estimate =
            |step, red, blue| guard.fdp(step, red, textbook(red, blue, zeta) / own_share);
        let (mut red, mut blue) = (self.view.red, self.view.blue);
        let stops = |(step, [reds, blues]): (usize, &[u32; 2])| {
            (red, blue) = (red - *reds as usize, blue - *blues as usize);
            reds + blues > 0 && estimate(step, red, blue) <= stop_at
        };
        let last = counts.iter().enumerate().position(stops);
        let counts = &counts[..last.map_or(counts.len(), |last| last + 1)];

        let mut end = self.view.hidden().len();
        self.unmask(&steps, counts);
        let mut unnoted = None;
        for (step, &[red, blue]) in counts.iter().enumerate().filter(|step| step.1 != &[0, 0]) {
            let (start, now) = (end - (red + blue) as usize, Moment { round, score: scores[step] });
            let reds = &self.view.queue[start..start + red as usize];
            reds.iter().for_each(|&row| self.ledger.remove(row));
            self.view.red -= red as usize;
            self.view.blue -= blue as usize;
            self.view.guarded_fdp = estimate(step, self.view.red, self.view.blue);
            let now = Step::new(&self.view, now);
            self.ledger.record(now.fdp, now);
            let noted = &self.path[self.path.len() - 1];
            (end, unnoted) = (start, Some(now));
            if is_worth_noting(noted.red + noted.blue, end) {
                self.path.extend(unnoted.take());
            }
        }
        self.path.extend(unnoted);
        counts.len()
    }

    /// Shows the p-values of the steps with these counts, and moves their rows behind those that
    /// stay hidden: the last step first, and in each the reds before the blues.
    fn unmask(&mut self, steps: &[u32], counts: &[[u32; 2]]) {
        let View { mask, queue, shown, signs, .. } = &mut self.view;
        let total: u32 = counts.as_flattened().iter().sum();
        let (mut going, mut gone, mut kept) = (vec![(0, 0); total as usize + 1], 0, 0);
        for (at, &step) in steps.iter().enumerate() {
            let (row, goes) = (queue[at], (step as usize) < counts.len());
            (queue[kept], going[gone]) = (row, (row, step));
            (kept, gone) = (kept + usize::from(!goes), gone + usize::from(goes));
        }
        let mut end = steps.len() as u32;
        let start = |&[red, blue]: &[u32; 2]| {
            end -= red + blue;
            [end, end + red]
        };
        let mut places: Vec<[u32; 2]> = counts.iter().map(start).collect();
        for &(row, step) in &going[..gone] {
            let leg = self.legs[row as usize];
            shown[row as usize] = mask.unfold(leg, f64::from(-shown[row as usize])) as f32;
            if let Some(signs) = signs {
                signs[row as usize] ^= leg != RED;
            }
            let place = &mut places[step as usize][usize::from(leg != RED)];
            queue[*place as usize] = row;
            *place += 1;
        }
    }

    /// Reveals every row left as one step, after which the procedure cannot stop.
    pub fn reveal_rest(&mut self) {
        let View { red, blue, .. } = self.view;
        self.unmask(&vec![0; red + blue], &[[red as u32, blue as u32]]);
        self.view.queue[..red].iter().for_each(|&row| self.ledger.remove(row));
        (self.view.red, self.view.blue) = (0, 0);
    }

    /// Ends the run. Rows still hidden count as revealed in one last step.
    pub fn unseal(mut self) -> Unsealed {
        self.reveal_rest();
        let View { mask, shown: mut p, source, queue, .. } = self.view;
        let mut drawn = Vec::new();
        if mask.redrawn {
            drawn = parallel::map(&queue, |row| p[row as usize]);
            let input_row = |row: usize| source.as_ref().map_or(row, |source| source[row] as usize);
            let rows = p.par_iter_mut().enumerate().with_min_len(GRAIN);
            rows.for_each(|(row, p)| *p = show(self.p[input_row(row)]));
        }
        let Self { ledger, path, .. } = self;
        let overwhelming = Overwhelming::new(&self.p, self.bh_share);
        Unsealed { mask, p, source, queue, drawn, ledger, path, rows: self.p.len(), overwhelming }
    }

    pub fn into_owned(self) -> Vault<'static> {
        let Self { view, legs, twins, ledger, path, p, bh_share } = self;
        let (view, p) = (view.into_owned(), Cow::Owned(p.into_owned()));
        Vault { view, legs, twins, ledger, path, p, bh_share }
    }
}

/// Sorts the hidden rows by masked value, then the others by p, and drops those not tested. Returns the twins.
fn sort(view: &mut View, legs: &mut Vec<u8>, signs: Option<&[bool]>, p: &[f64]) -> Vec<bool> {
    let mut entries = parallel::keep(p.len(), |row| {
        (!p[row].is_nan(), Entry::new(view.shown[row].to_bits() ^ SIGN_BIT, row))
    });
    let is_blue = |row: usize| view.shown[row] < 0.0 && legs[row] != RED;
    let flipped = |(row, &sign): (usize, &bool)| f64::from(sign ^ is_blue(row));
    let signs: Option<Vec<f64>> =
        signs.map(|signs| signs.iter().enumerate().map(flipped).collect());
    let columns = view.columns.iter().map(|column| &column.values[..]);
    let folds = view.folds.as_ref().map(|folds| parallel::map(folds, f64::from));
    let columns: Vec<&[f64]> = columns.chain(signs.as_deref()).chain(folds.as_deref()).collect();
    order::sort(&mut entries, &columns, p);

    let hidden = &entries[..entries.partition_point(|entry| entry.key() < SIGN_BIT)];
    let source = parallel::map(&entries, |entry| entry.row() as u32);
    *legs = parallel::map(hidden, |entry| legs[entry.row()]);
    view.shown = parallel::map(&entries, |entry| f32::from_bits(entry.key() ^ SIGN_BIT));
    view.signs = signs.map(|signs| parallel::map(&source, |row| signs[row as usize] > 0.0));
    view.bins.iter_mut().for_each(|bins| *bins = bins.select(&source));
    view.folds = folds.map(|folds| parallel::map(&source, |row| folds[row as usize] as u8).into());
    view.source = Some(source);
    match hidden.iter().any(|entry| entry.is_twin()) {
        true => parallel::map(hidden, Entry::is_twin),
        false => Vec::new(),
    }
}
