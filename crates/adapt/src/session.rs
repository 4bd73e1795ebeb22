use std::sync::Arc;

use mt_core::sort::float_key;
use rayon::prelude::*;

use crate::dependence::{Allowance, raised_estimate};
use crate::fit::{Notes, Round};
use crate::floor::AboveFloor;
use crate::guarantee::{Batch, Vault};
use crate::monotone::{Monotone, rearrange};
use crate::{AutoRule, Error, Fit, Ranking, Rule, RuleError, Surface, View, batch};
use mt_core::parallel::GRAIN;

/// A run in progress. Look at the [`view`](Self::view), reveal rows by any rule or by hand, and go on.
///
/// Whatever is done between the steps keeps the guarantee, so long as it rests on the view alone.
pub struct Session<'a> {
    vault: Vault<'a>,
    allowance: Allowance,
    rounds: Vec<Round>,
    notes: Notes,
    /// Stands in whenever a rule fails.
    fallback: AutoRule,
}

impl<'a> Session<'a> {
    pub(crate) fn new(
        vault: Vault<'a>,
        allowance: Allowance,
        choices: Vec<String>,
        warnings: Vec<String>,
    ) -> Self {
        let notes = Notes { choices, warnings, ..Notes::default() };
        Self { vault, allowance, rounds: Vec::new(), notes, fallback: AutoRule::new() }
    }

    /// What may be known now.
    pub fn view(&self) -> &View<'a> {
        self.vault.view()
    }

    /// The warnings so far, such as a rule that failed.
    pub fn warnings(&self) -> &[String] {
        &self.notes.warnings
    }

    /// Whether no further step could lower a q-value.
    pub fn is_settled(&self) -> bool {
        self.vault.is_settled()
    }

    /// Updates the rule and reveals one batch. Returns `false`, and does neither, once the run [is settled](Self::is_settled).
    pub fn step(&mut self, rule: &mut dyn Rule) -> bool {
        self.step_to(rule, 0.0)
    }

    /// Steps until the [estimated FDP](View::guarded_fdp) is at most `alpha`, and stops there, even within a batch.
    /// Returns whether it got there.
    pub fn run_until(&mut self, rule: &mut dyn Rule, alpha: f64) -> bool {
        while self.view().guarded_fdp() > alpha && self.step_to(rule, alpha) {}
        self.view().guarded_fdp() <= alpha
    }

    /// Reveals the given rows of the view in order, each with any rows that look exactly like it.
    /// Rows that are not hidden are passed over.
    ///
    /// # Errors
    /// [`Error::NoSuchRow`], in which case nothing is revealed.
    pub fn reveal(&mut self, rows: &[usize]) -> Result<(), Error> {
        if let Some(&row) = rows.iter().find(|&&row| row >= self.view().len()) {
            return Err(Error::NoSuchRow { row, rows: self.view().len() });
        }
        self.allowance.look(&mut self.vault);
        self.warn_if_tied();
        self.warn_if_not_held_out();
        let hidden = self.view().hidden();
        let mut steps = vec![Batch::STAYS; hidden.len()];
        let places = rows.iter().filter_map(|&row| hidden.binary_search(&(row as u32)).ok());
        places.enumerate().for_each(|(step, at)| steps[at] = steps[at].min(step as u32));
        self.play(Round::ByRow, Batch::by_row(steps, rows.len()), 0.0);
        Ok(())
    }

    /// Reveals the hidden rows whose masked value is above their threshold, those furthest above first.
    ///
    /// # Errors
    /// Unless there is one threshold of at least 0 for each row of the view.
    pub fn lower_threshold(&mut self, thresholds: &[f64]) -> Result<(), Error> {
        Error::check_length("the list of thresholds", thresholds.len(), self.view().len())?;
        if let Some(row) = thresholds.iter().position(|s| s.is_nan() || *s < 0.0) {
            return Err(Error::Threshold { row, value: thresholds[row] });
        }
        self.allowance.look(&mut self.vault);
        self.warn_if_not_held_out();
        let (hidden, masked) = (self.view().hidden(), self.view().masked());
        let excess = |at: usize| masked[at] / thresholds[hidden[at] as usize];
        let above = (0..hidden.len()).filter(|&at| excess(at) > 1.0).count();
        let key = |at: usize| !float_key(excess(at));
        let batch =
            Batch { next: 1.0, ..batch::by_key(hidden.len(), key, |at| excess(at) as f32, above) };
        self.play(Round::Thresholds(thresholds.iter().map(|&s| s as f32).collect()), batch, 0.0);
        Ok(())
    }

    /// Steps with `rule` until the run is settled, and returns the result for every level.
    pub fn finish(mut self, rule: &mut dyn Rule) -> Fit {
        while self.step(rule) {}
        // What the rule chose matters while it ranks rows; the last fit only gives the local fdr.
        let view = self.vault.view();
        self.notes.choices.extend(rule.choices());
        let importance = rule.importance().filter(|shares| shares.len() == view.covariates());
        let importance = importance.map(|shares| self.allowance.importance(view, shares));
        let named = |(j, share)| (view.name(j).to_owned(), share);
        self.notes.importance = importance.into_iter().flatten().enumerate().map(named).collect();
        self.notes.choices.extend(raised_estimate(self.vault.path(), view.mask().zeta()));
        self.notes.dependence = self.allowance.findings(view);
        self.notes.assumes_independence = self.allowance.assumes_independence();

        self.vault.reveal_rest();
        let modelled = matches!(self.rounds.last(), Some(Round::Model { .. }));
        let unmasked = match modelled.then(|| self.allowance.update(&mut self.vault, rule)) {
            Some(Ok(Ranking::Surface(surface))) => surface,
            _ => self.fallback_surface(),
        };
        drop(self.fallback);
        Fit::new(self.vault.unseal(), self.rounds, unmasked, self.notes)
    }

    /// Copies the borrowed inputs, so that the session can outlive them.
    pub fn into_owned(self) -> Session<'static> {
        Session {
            vault: self.vault.into_owned(),
            allowance: self.allowance,
            rounds: self.rounds,
            notes: self.notes,
            fallback: self.fallback,
        }
    }

    fn step_to(&mut self, rule: &mut dyn Rule, stop_at: f64) -> bool {
        if self.is_settled() {
            return false;
        }
        self.allowance.look(&mut self.vault);
        if !rule.holds_out() {
            self.warn_if_not_held_out();
        }
        let planned = self.allowance.update(&mut self.vault, rule).and_then(|ranking| {
            let size = rule.batch(self.view());
            self.plan(ranking, size)
        });
        let (mut round, mut batch) = planned.unwrap_or_else(|error| {
            let start = format!("The {} learner failed", rule.name());
            if !self.notes.warnings.iter().any(|warning| warning.starts_with(&start)) {
                self.notes.warnings.push(format!(
                    "{start} ({error}). The default model ranked the rows wherever it did."
                ));
            }
            let surface = self.fallback_surface();
            let size = self.fallback.batch(self.view());
            self.plan(Ranking::Surface(surface), size).unwrap_or_else(|_| {
                (Round::ByRow, highest(self.view(), &vec![0.0; self.view().hidden().len()], size))
            })
        });
        let mut pause_at = 0.0;
        if let Round::Model { spared, .. } = &mut round {
            (*spared, pause_at) = self.allowance.spare(self.vault.view(), &mut batch);
        }
        self.play(round, batch, stop_at.max(pause_at));
        true
    }

    fn fallback_surface(&mut self) -> Arc<dyn Surface> {
        match self.allowance.update(&mut self.vault, &mut self.fallback) {
            Ok(Ranking::Surface(surface)) => surface,
            _ => unreachable!("the default rule always gives a surface"),
        }
    }

    /// The steps that reveal about `size` rows, or what is wrong with the ranking.
    fn plan(&mut self, ranking: Ranking, size: usize) -> Result<(Round, Batch), RuleError> {
        let view = self.vault.view();
        match ranking {
            Ranking::Surface(mut surface) => {
                if view.mask().tied() && !surface.is_monotone() {
                    let red_limit = view.mask().red_limit();
                    surface = Arc::new(Monotone { inner: surface, red_limit });
                }
                if view.mask().floor() > 0.0 {
                    surface =
                        Arc::new(AboveFloor { inner: surface, floor: view.mask().floor() as f32 });
                }
                let batch = highest(view, &score_hidden(view, surface.as_ref())?, size);
                Ok((Round::Model { surface, fdp: view.guarded_fdp(), spared: 0.0 }, batch))
            }
            Ranking::Rows(scores) => {
                let batch = plan_by_rows(view, scores, size)?;
                self.warn_if_tied();
                Ok((Round::ByRow, batch))
            }
        }
    }

    fn play(&mut self, round: Round, batch: Batch, stop_at: f64) {
        let plan = self.allowance.guard(&round, &batch);
        let taken = self.vault.reveal(self.rounds.len() as u32, batch, &plan.guard, stop_at);
        self.allowance.advance(&round, plan, taken);
        self.rounds.push(round);
    }

    fn warn_if_tied(&mut self) {
        if self.view().mask().tied() {
            self.warn(
                "The p-values are tied, so a masked value can betray its side. Rows were chosen one by one and \
                 not by a threshold, and FDR control is not guaranteed for such a rule.",
            );
        }
    }

    fn warn_if_not_held_out(&mut self) {
        if self.allowance.needs_holding_out() {
            self.warn(
                "Some rows are correlated, and were ranked by hand or by a rule that does not hold them out of \
                 each other's thresholds. FDR may be above the level: use a built-in learner or a regressor.",
            );
        }
    }

    fn warn(&mut self, warning: &str) {
        if !self.notes.warnings.iter().any(|known| known == warning) {
            self.notes.warnings.push(warning.into());
        }
    }
}

const NAN_SCORE: &str = "a score is NaN";

fn highest(view: &View, scores: &[f32], size: usize) -> Batch {
    let (shown, hidden) = (view.shown(), view.hidden());
    batch::highest(scores, |at| -shown[hidden[at] as usize], size)
}

fn score_hidden(view: &View, surface: &dyn Surface) -> Result<Vec<f32>, RuleError> {
    let mut scores = vec![0.0; view.hidden().len()];
    let chunks = scores.par_chunks_mut(GRAIN / 4).zip(view.hidden().par_chunks(GRAIN / 4));
    let sound = chunks.with_min_len(4).all(|(scores, rows)| {
        surface.score_hidden(view, rows, scores);
        !scores.iter().fold(false, |any, score| any | score.is_nan())
    });
    if sound { Ok(scores) } else { Err(NAN_SCORE.into()) }
}

/// Ranks in double precision, since a rule's own scores may have any scale.
fn plan_by_rows(view: &View, mut scores: Vec<f64>, size: usize) -> Result<Batch, RuleError> {
    if scores.len() != view.hidden().len() {
        return Err(format!(
            "it gave {} scores for {} hidden rows",
            scores.len(),
            view.hidden().len()
        )
        .into());
    }
    if scores.iter().any(|score| score.is_nan()) {
        return Err(NAN_SCORE.into());
    }
    if view.mask().tied() {
        rearrange(view, &mut scores);
    }
    // The hidden rows are in order of masked value, which thus breaks ties.
    let mut order: Vec<(u64, usize)> =
        scores.iter().map(|&score| float_key(score + 0.0)).zip(0..).collect();
    order.par_sort_unstable();
    let size = size.clamp(1, order.len());
    let mut steps = vec![Batch::STAYS; order.len()];
    order.iter().rev().take(size).zip(0..).for_each(|(&(_, at), step)| steps[at] = step);
    Ok(Batch::by_row(steps, size))
}
