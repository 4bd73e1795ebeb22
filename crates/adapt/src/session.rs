//! The driver: asks a rule to rank the hidden rows, and has the vault reveal them.

use std::sync::Arc;

use mt_core::{Finding as _, Severity, assert_level};

use crate::dependence::{Allowance, raised_estimate};
use crate::fit::Notes;
use crate::guarantee::Vault;
use crate::ranking::{self, Planned, Round};
use crate::{AutoRule, Error, Finding, Fit, Ranking, Rule, RuleError, Surface, View};

/// No estimate of FDP is so low, so a round told to stop there reveals its whole batch.
const NO_STOP: f64 = 0.0;

/// A run in progress. Look at the [`view`](Self::view), reveal rows by any rule or by hand, and go on.
///
/// Whatever is done between the steps keeps the guarantee, so long as it rests on the view alone.
pub struct Session<'a> {
    vault: Vault<'a>,
    allowance: Allowance,
    rounds: Vec<Round>,
    findings: Vec<Finding>,
    /// Stands in whenever a rule fails.
    fallback: AutoRule,
}

impl<'a> Session<'a> {
    pub(crate) fn new(vault: Vault<'a>, allowance: Allowance, findings: Vec<Finding>) -> Self {
        Self { vault, allowance, rounds: Vec::new(), findings, fallback: AutoRule::new() }
    }

    /// What may be known now.
    pub fn view(&self) -> &View<'a> {
        self.vault.view()
    }

    /// What the run has chosen, noticed or had to warn of so far.
    pub fn findings(&self) -> &[Finding] {
        &self.findings
    }

    /// The findings that are no mere choices, such as a rule that failed, a sentence each.
    pub fn warnings(&self) -> Vec<String> {
        let warnings = self.findings.iter().filter(|found| found.severity() > Severity::Choice);
        warnings.map(ToString::to_string).collect()
    }

    /// Whether no further step could lower a q-value.
    pub fn is_settled(&self) -> bool {
        self.vault.is_settled()
    }

    /// Updates the rule and reveals one batch. Returns `false`, and does neither, once the run [is settled](Self::is_settled).
    pub fn step(&mut self, rule: &mut dyn Rule) -> bool {
        self.step_to(rule, NO_STOP)
    }

    /// Steps until the [estimated FDP](View::guarded_fdp) is at most `alpha`, and stops there, even within a batch.
    /// Returns whether it got there.
    ///
    /// # Panics
    /// Unless `alpha` is in (0, 1].
    #[track_caller]
    pub fn run_until(&mut self, rule: &mut dyn Rule, alpha: f64) -> bool {
        assert_level(alpha);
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
        self.play(ranking::by_hand(self.view(), rows), NO_STOP);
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
        self.play(ranking::by_thresholds(self.view(), thresholds), NO_STOP);
        Ok(())
    }

    /// Steps with `rule` until the run is settled, and returns the result for every level.
    pub fn finish(mut self, rule: &mut dyn Rule) -> Fit {
        while self.step(rule) {}
        // What the rule chose matters while it ranks rows; the last fit only gives the local fdr.
        let notes = self.notes(rule);

        self.vault.reveal_rest();
        let modelled = matches!(self.rounds.last(), Some(Round::Model { .. }));
        let unmasked = match modelled.then(|| self.allowance.update(&mut self.vault, rule)) {
            Some(Ok(Ranking::Surface(surface))) => surface,
            _ => self.fallback_surface(),
        };
        drop(self.fallback);
        Fit::new(self.vault.unseal(), self.rounds, unmasked, notes)
    }

    /// Copies the borrowed inputs, so that the session can outlive them.
    pub fn into_owned(self) -> Session<'static> {
        Session {
            vault: self.vault.into_owned(),
            allowance: self.allowance,
            rounds: self.rounds,
            findings: self.findings,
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
        let mut planned = self.plan(rule).unwrap_or_else(|error| {
            self.note_failure(rule.name(), &error);
            self.plan_by_fallback()
        });
        let mut pause_at = NO_STOP;
        if let Round::Model { spared, .. } = &mut planned.round
            && let Some(sparing) = self.allowance.spare(self.vault.view(), &mut planned.batch)
        {
            *spared = sparing.up_to;
            pause_at = sparing.until_fdp;
        }
        self.play(planned, stop_at.max(pause_at));
        true
    }

    fn plan(&mut self, rule: &mut dyn Rule) -> Result<Planned, RuleError> {
        let ranking = self.allowance.update(&mut self.vault, rule)?;
        let planned = ranking::plan(self.view(), ranking, rule.batch(self.view()))?;
        if matches!(planned.round, Round::ByRow) {
            self.warn_if_tied();
        }
        Ok(planned)
    }

    fn plan_by_fallback(&mut self) -> Planned {
        let ranking = Ranking::Surface(self.fallback_surface());
        let (view, size) = (self.view(), self.fallback.batch(self.view()));
        ranking::plan(view, ranking, size).unwrap_or_else(|_| ranking::by_masked_value(view, size))
    }

    fn fallback_surface(&mut self) -> Arc<dyn Surface> {
        match self.allowance.update(&mut self.vault, &mut self.fallback) {
            Ok(Ranking::Surface(surface)) => surface,
            _ => unreachable!("the default rule always gives a surface"),
        }
    }

    fn play(&mut self, Planned { round, batch }: Planned, stop_at: f64) {
        let plan = self.allowance.guard(&round, &batch);
        let taken = self.vault.reveal(self.rounds.len() as u32, batch, &plan.guard, stop_at);
        self.allowance.advance(&round, plan, taken);
        self.rounds.push(round);
    }

    /// What the result will tell of the run.
    fn notes(&self, rule: &dyn Rule) -> Notes {
        let view = self.view();
        let mut findings = self.findings.clone();
        findings.extend(rule.choices().into_iter().map(|choice| Finding::RuleChoice { choice }));
        findings.extend(raised_estimate(self.vault.path(), view.mask().zeta()));

        let by_rule = rule.importance().filter(|shares| shares.len() == view.covariates());
        let shares = by_rule.map(|shares| self.allowance.importance(view, shares));
        let names = (0..view.covariates()).map(|j| view.name(j).to_owned());
        Notes {
            findings,
            importance: names.zip(shares.into_iter().flatten()).collect(),
            dependence: self.allowance.findings(view),
            assumes_independence: view.assumes_independence(),
        }
    }

    fn note_failure(&mut self, rule: String, error: &RuleError) {
        let is_known = |found: &Finding| matches!(found, Finding::RuleFailed { rule: known, .. } if *known == rule);
        if !self.findings.iter().any(is_known) {
            self.findings.push(Finding::RuleFailed { rule, error: error.to_string() });
        }
    }

    fn warn_if_tied(&mut self) {
        if self.view().mask().tied() {
            self.note_once(Finding::TiedRowsRanked);
        }
    }

    fn warn_if_not_held_out(&mut self) {
        if self.allowance.needs_holding_out() {
            self.note_once(Finding::NotHeldOut);
        }
    }

    fn note_once(&mut self, finding: Finding) {
        if !self.findings.contains(&finding) {
            self.findings.push(finding);
        }
    }
}
