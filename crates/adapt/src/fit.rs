//! The result of a run.

use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

use mt_core::parallel::GRAIN;
use mt_core::{Discoveries, assert_level};
use rayon::prelude::*;

use crate::guarantee::{Moment, Unsealed};
use crate::ranking::Round;
use crate::{Dependence, Finding, MaskShape, Step, Surface};

/// The rows over which information loss is measured, which gives a correlation to two decimals.
const COMPARED_ROWS: usize = 5000;

/// What a run noted on its way.
#[derive(Debug, Clone, Default)]
pub(crate) struct Notes {
    pub findings: Vec<Finding>,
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
        Self { q: run.q_values(), run, rounds, unmasked, notes }
    }

    mt_core::discovery_methods!();

    /// For each row, the least level that rejects it. It is 1 outside the red interval,
    /// unless BH rejects the row at a fiftieth of some level.
    pub fn q_values(&self) -> &[f64] {
        &self.q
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
    ///
    /// # Panics
    /// Unless `alpha` is in (0, 1].
    #[track_caller]
    pub fn thresholds(&self, alpha: f64) -> Vec<f64> {
        let least = self.run.overwhelming.threshold(alpha);
        let Some(stop) = self.stop(alpha) else {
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
        let lower =
            |threshold: f32, (round, cut): (&Round, f32)| round.threshold(row, cut, threshold);
        self.cuts(until).fold(self.run.mask.red_limit() as f32, lower).into()
    }

    /// The counts and the estimated FDP as rows were revealed: at the start, after each batch, and
    /// whenever the hidden set had shrunk by half a percent.
    pub fn path(&self) -> &[Step] {
        &self.run.path
    }

    /// Where the run stops at level `alpha`, if it does. The red rows hidden there are discoveries.
    /// So are any others that BH rejects at a fiftieth of the level.
    ///
    /// # Panics
    /// Unless `alpha` is in (0, 1].
    #[track_caller]
    pub fn stop(&self, alpha: f64) -> Option<Step> {
        assert_level(alpha);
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

    /// Each covariate's share of what the model learned, all 0 if it used none. Empty if the rule does not say.
    pub fn importance(&self) -> &[(String, f64)] {
        &self.notes.importance
    }

    /// How much masking cost the model (Lei and Fithian 2018): for each refit, the estimated FDP then, and the
    /// correlation of its local fdr with that of the fit to fully revealed data, over up to 5,000 rows.
    pub fn information_loss(&self) -> Vec<(f64, f64)> {
        let stride = self.tested().div_ceil(COMPARED_ROWS);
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

    /// Each round up to `until`, with the score down to which it revealed.
    fn cuts(&self, until: Moment) -> impl Iterator<Item = (&Round, f32)> {
        // The path holds the end of every round that revealed a row.
        let by_round = self.run.path.chunk_by(|a, b| a.at.round == b.at.round);
        let ends = by_round.map(|steps| steps[steps.len() - 1].at);
        let earlier = ends.filter(move |end| end.round < until.round);
        // The latest round is the tightest, which leaves the others little to do.
        let moments = std::iter::once(until).chain(earlier.rev());
        moments.filter(|at| at.score != Moment::START.score).map(move |at| {
            match &self.rounds[at.round as usize] {
                // Thresholds that were given hold in full once their round is over.
                round @ Round::Thresholds(_) if at != until => (round, 1.0),
                round => (round, at.score),
            }
        })
    }

    /// The threshold of each row of the view: the least that any round up to `until` left it.
    fn threshold_surface(&self, until: Moment) -> Vec<f32> {
        let mut thresholds = vec![(self.run.mask.red_limit() as f32).next_down(); self.run.p.len()];
        for (round, cut) in self.cuts(until) {
            round.lower_thresholds(cut, &mut thresholds);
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

impl Discoveries for Fit {
    type Finding = Finding;

    fn q_values(&self) -> Cow<'_, [f64]> {
        Cow::Borrowed(&self.q)
    }

    fn findings(&self) -> &[Finding] {
        &self.notes.findings
    }
}

/// The answer and the record of the run, without the fitted models.
#[cfg(feature = "serde")]
impl serde::Serialize for Fit {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        use serde::ser::SerializeStruct;

        let mut fields = serializer.serialize_struct("Fit", 7)?;
        fields.serialize_field("q_values", self.q_values())?;
        fields.serialize_field("mask", self.mask())?;
        fields.serialize_field("path", self.path())?;
        fields.serialize_field("findings", self.findings())?;
        fields.serialize_field("dependence", self.dependence())?;
        fields.serialize_field("importance", self.importance())?;
        fields.serialize_field("assumes_independence", &self.assumes_independence())?;
        fields.end()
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
