use std::fmt;
use std::sync::Arc;

use rayon::prelude::*;

use crate::guarantee::{Moment, Unsealed};
use crate::{Dependence, MaskShape, Surface, View};
use mt_core::parallel::{self, GRAIN};

/// The state of a run after some rows were revealed.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Step {
    /// Hidden red rows: the rejections if the run stopped here.
    pub red: usize,
    /// Hidden blue rows.
    pub blue: usize,
    /// The [estimate](View::guarded_fdp) of the false discovery proportion that the run stops by.
    pub fdp: f64,
    at: Moment,
}

impl Step {
    pub(crate) fn new(view: &View, at: Moment) -> Self {
        Self { red: view.red(), blue: view.blue(), fdp: view.guarded_fdp(), at }
    }
}

/// What ordered the rows of one batch.
#[derive(Clone)]
pub(crate) enum Round {
    /// A model, fitted when the estimated FDP was `fdp`. No threshold fell below `spared`.
    Model { surface: Arc<dyn Surface>, fdp: f64, spared: f32 },
    /// A threshold for each row. A row's score is its masked value over its threshold.
    Thresholds(Vec<f32>),
    /// Rows chosen or scored one by one.
    ByRow,
}

impl Round {
    /// A row's threshold, if it was `limit`, once the round has revealed the scores above `cut`.
    #[inline]
    pub fn threshold(&self, row: usize, cut: f32, limit: f32) -> f32 {
        match self {
            Self::Model { surface, spared, .. } => {
                surface.threshold(row, cut.into(), limit).max(spared.min(limit))
            }
            Self::Thresholds(given) => limit.min(given[row] * cut),
            Self::ByRow => limit,
        }
    }
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Notes {
    pub choices: Vec<String>,
    pub warnings: Vec<String>,
    pub importance: Vec<(String, f64)>,
    pub dependence: Vec<Dependence>,
    pub assumes_independence: bool,
}

/// The result of a run, for every level. Columns are in the input's order, with NaN where a row was not tested.
#[derive(Clone)]
pub struct Fit {
    q: Vec<f64>,
    run: Unsealed,
    rounds: Vec<Round>,
    /// The working model once everything was revealed.
    unmasked: Arc<dyn Surface>,
    notes: Notes,
}

impl Fit {
    pub(crate) fn new(
        run: Unsealed,
        rounds: Vec<Round>,
        unmasked: Arc<dyn Surface>,
        notes: Notes,
    ) -> Self {
        let untested = |p: f32| if p.is_nan() { f64::NAN } else { 1.0 };
        let mut q = match &run.source {
            None => parallel::map(&run.p, untested),
            Some(source) => {
                let mut q = vec![f64::NAN; run.rows];
                source.iter().for_each(|&row| q[row as usize] = 1.0);
                q
            }
        };
        run.ledger.q_values().for_each(|(row, value)| q[run.input_row(row)] = value);
        run.overwhelming.q_values().for_each(|(row, value)| q[row] = q[row].min(value));
        Self { q, run, rounds, unmasked, notes }
    }

    /// The number of p-values tested.
    pub fn tested(&self) -> usize {
        self.q.iter().filter(|q| !q.is_nan()).count()
    }

    /// For each row, the least level that rejects it. It is 1 outside the red interval,
    /// unless BH rejects the row at a fiftieth of some level.
    pub fn q_values(&self) -> &[f64] {
        &self.q
    }

    /// Whether each row is rejected at level `alpha`, which is exactly `q <= alpha`.
    pub fn rejected(&self, alpha: f64) -> Vec<bool> {
        self.q.iter().map(|&q| q <= alpha).collect()
    }

    /// The rows rejected at level `alpha`.
    pub fn discoveries(&self, alpha: f64) -> Vec<usize> {
        (0..self.q.len()).filter(|&row| self.q[row] <= alpha).collect()
    }

    /// The number of rejections at level `alpha`.
    pub fn count(&self, alpha: f64) -> usize {
        self.q.iter().filter(|&&q| q <= alpha).count()
    }

    /// Each row's probability of being null under the working model. Unlike the q-values, it is only as good as the model.
    pub fn lfdr(&self) -> Vec<f64> {
        self.column(|row| self.unmasked.lfdr(row, self.run.p[row].into()))
    }

    /// Each row's probability of being non-null from its covariates alone, under the working model.
    pub fn non_null_share(&self) -> Vec<f64> {
        self.column(|row| self.unmasked.non_null_share(row))
    }

    /// The threshold `s(x)` of each row at level `alpha`: the rejected rows are those with `p <= s(x)`.
    /// It is 0 throughout if there are no rejections.
    ///
    /// A round that chose rows one by one, with no model, lowers only the thresholds of the red rows it revealed.
    pub fn thresholds(&self, alpha: f64) -> Vec<f64> {
        let least = self.run.overwhelming.threshold(alpha);
        let Some(stop) = self.run.ledger.stop(alpha) else {
            return self.column(|_| least);
        };
        let mut thresholds = self.threshold_surface(stop.at);
        // The reveal order has the last word, where rounding or equal scores leave a row in doubt.
        for (row, q) in self.run.ledger.q_values() {
            let (s, p) = (thresholds[row], self.run.p[row]);
            thresholds[row] = if q <= alpha { s.max(p.next_up()) } else { s.min(p.next_down()) };
        }
        self.column(|row| least.max(thresholds[row].into()))
    }

    /// One of the rows that started hidden, with its p-value or the draw that [stood in for it](MaskShape::redrawn).
    /// `rank` counts from the last to be revealed, so the rows hidden at a [`Step`] have ranks `0..red + blue`.
    ///
    /// # Panics
    /// If fewer rows than that started hidden.
    pub fn masked_row(&self, rank: usize) -> (usize, f64) {
        let row = self.run.queue[rank] as usize;
        (self.run.input_row(row), (*self.run.drawn.get(rank).unwrap_or(&self.run.p[row])).into())
    }

    /// The threshold of one [`masked_row`](Self::masked_row) after a step of the [`path`](Self::path).
    ///
    /// # Panics
    /// If there is no such row or step.
    pub fn masked_threshold(&self, rank: usize, step: usize) -> f64 {
        let (row, until) = (self.run.queue[rank] as usize, self.run.path[step].at);
        let lower = |s: f32, at: Moment| match &self.rounds[at.round as usize] {
            round @ Round::Thresholds(_) if at != until => round.threshold(row, 1.0, s),
            round => round.threshold(row, at.score, s),
        };
        self.moments(until).fold(self.run.mask.red_limit() as f32, lower).into()
    }

    /// The counts and the estimated FDP as rows were revealed: at the start, after each batch, and
    /// whenever the hidden set had shrunk by half a percent.
    pub fn path(&self) -> &[Step] {
        &self.run.path
    }

    /// Where the run stops at level `alpha`, if it does. The red rows hidden there are discoveries.
    /// So are any others that BH rejects at a fiftieth of the level.
    pub fn stop(&self, alpha: f64) -> Option<Step> {
        self.run.ledger.stop(alpha)
    }

    /// The mask.
    pub fn mask(&self) -> &MaskShape {
        &self.run.mask
    }

    /// The correlation among the rows that the run found, or was told of. Each prints as a
    /// sentence that also says what was done about it.
    pub fn dependence(&self) -> &[Dependence] {
        &self.notes.dependence
    }

    /// Whether this was [the textbook procedure](crate::Adapt::assume_independent).
    pub fn assumes_independence(&self) -> bool {
        self.notes.assumes_independence
    }

    /// Whether a fiftieth of the level went to BH, so that no overwhelming p-value could be lost. Only
    /// a published mask under the assumption of independence goes without.
    pub fn spends_on_bh(&self) -> bool {
        self.run.overwhelming.share() > 0.0
    }

    /// What this run's FDR control rests on: the [theorem](crate::ASSUMPTIONS), and what was done beyond it.
    pub fn assumptions(&self) -> String {
        let beyond = match self.assumes_independence() {
            true => "This run made no allowance for noise that the tests share.",
            false => {
                "This run also allowed for shared noise and correlated neighbours, on the evidence of simulation."
            }
        };
        format!("{} {beyond}", crate::ASSUMPTIONS)
    }

    /// What was chosen from the data and why, a sentence each.
    pub fn choices(&self) -> Vec<String> {
        self.notes.choices.clone()
    }

    /// What went other than asked, a sentence each.
    pub fn warnings(&self) -> Vec<String> {
        self.notes.warnings.clone()
    }

    /// Each covariate's share of what the model learned, all 0 if it used none. Empty if the rule does not say.
    pub fn importance(&self) -> &[(String, f64)] {
        &self.notes.importance
    }

    /// How much masking cost the model (Lei and Fithian 2018): for each refit, the estimated FDP then, and the
    /// correlation of its local fdr with that of the fit to fully revealed data, over up to 5,000 rows.
    pub fn information_loss(&self) -> Vec<(f64, f64)> {
        let stride = self.tested().div_ceil(5000);
        let centred = |surface: &dyn Surface| {
            let rows = (0..self.run.p.len()).filter(|&row| !self.run.p[row].is_nan());
            let rows = rows.step_by(stride);
            let lfdr: Vec<f64> =
                rows.map(|row| surface.lfdr(row, self.run.p[row].into())).collect();
            let mean = lfdr.iter().sum::<f64>() / lfdr.len() as f64;
            lfdr.iter().map(|lfdr| lfdr - mean).collect::<Vec<_>>()
        };
        let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
        let full = centred(self.unmasked.as_ref());
        let point = |round: &Round| {
            let Round::Model { surface, fdp, .. } = round else { return None };
            let masked = centred(surface.as_ref());
            let correlation =
                dot(&masked, &full) / (dot(&masked, &masked) * dot(&full, &full)).sqrt();
            correlation.is_finite().then_some((*fdp, correlation.clamp(-1.0, 1.0)))
        };
        self.rounds.iter().filter_map(point).collect()
    }

    /// Where each round up to `until` ended.
    fn moments(&self, until: Moment) -> impl Iterator<Item = Moment> {
        // The path holds the end of every round that revealed a row.
        let ends = self
            .run
            .path
            .chunk_by(|a, b| a.at.round == b.at.round)
            .map(|steps| steps[steps.len() - 1].at);
        let moments: Vec<Moment> =
            ends.filter(|end| end.round < until.round).chain([until]).collect();
        // The latest round is the tightest, which leaves the others little to do.
        moments.into_iter().rev().filter(|at| at.score != f32::INFINITY)
    }

    /// The threshold of each row of the view: the least that any round up to `until` left it.
    fn threshold_surface(&self, until: Moment) -> Vec<f32> {
        let mut thresholds = vec![(self.run.mask.red_limit() as f32).next_down(); self.run.p.len()];
        for at in self.moments(until) {
            match &self.rounds[at.round as usize] {
                Round::Model { surface, spared: 0.0, .. } => {
                    surface.lower_thresholds(at.score.into(), &mut thresholds)
                }
                Round::Model { surface, spared, .. } => {
                    let mut lowered = thresholds.clone();
                    surface.lower_thresholds(at.score.into(), &mut lowered);
                    let both = thresholds.iter_mut().zip(lowered);
                    both.for_each(|(s, lowered)| *s = s.min(lowered.max(*spared)));
                }
                Round::Thresholds(given) => {
                    let factor = if at == until { at.score } else { 1.0 };
                    thresholds
                        .iter_mut()
                        .zip(given)
                        .for_each(|(s, given)| *s = s.min(given * factor));
                }
                Round::ByRow => {}
            }
        }
        thresholds
    }

    /// A value for each row of the view, moved to the input's order.
    fn column(&self, value: impl Fn(usize) -> f64 + Sync) -> Vec<f64> {
        let value = |row: usize| if self.run.p[row].is_nan() { f64::NAN } else { value(row) };
        let values = (0..self.run.p.len()).into_par_iter().with_min_len(GRAIN).map(value);
        let Some(source) = &self.run.source else { return values.collect() };
        let (values, mut column) = (values.collect::<Vec<f64>>(), vec![f64::NAN; self.run.rows]);
        source.iter().zip(values).for_each(|(&row, value)| column[row as usize] = value);
        column
    }
}

impl fmt::Debug for Fit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Fit");
        fields
            .field("tested", &self.tested())
            .field("mask", &self.run.mask)
            .field("notes", &self.notes)
            .finish_non_exhaustive()
    }
}
