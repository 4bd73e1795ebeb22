use std::sync::Arc;

use mt_core::sort::{float_key, sort_by_key};
use rayon::prelude::*;

use crate::bins::GRAIN;
use crate::fit::{Notes, Round};
use crate::guarantee::Vault;
use crate::monotone::{Monotone, rearrange};
use crate::{AutoRule, Error, Fit, Ranking, Rule, RuleError, Surface, View};

/// A run in progress. Look at the [`view`](Self::view), reveal rows by any rule or by hand, and go on.
///
/// Whatever is done between the steps keeps the guarantee, so long as it rests on the view alone.
pub struct Session<'a> {
    vault: Vault<'a>,
    rounds: Vec<Round>,
    notes: Notes,
    /// Stands in whenever a rule fails.
    fallback: AutoRule,
}

/// A hidden row with its score, as an integer whose order is the reverse of the reveal order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Ranked(u64);

impl Ranked {
    #[inline]
    fn new(score: f32, row: u32) -> Self {
        let bits = (score + 0.0).to_bits();
        Self(u64::from(bits ^ ((bits as i32 >> 31) as u32 | 1 << 31)) << 32 | u64::from(row))
    }

    #[inline]
    fn row(self) -> usize {
        self.0 as u32 as usize
    }

    #[inline]
    fn score(self) -> f32 {
        let key = (self.0 >> 32) as u32;
        f32::from_bits(key ^ ((!key as i32 >> 31) as u32 | 1 << 31))
    }
}

impl<'a> Session<'a> {
    pub(crate) fn new(vault: Vault<'a>, choices: Vec<String>, warnings: Vec<String>) -> Self {
        let notes = Notes { choices, warnings, importance: Vec::new() };
        Self { vault, rounds: Vec::new(), notes, fallback: AutoRule::new() }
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
        let view = self.view();
        view.red() == 0 || self.vault.least_fdp() <= 1.0 / (view.mask().zeta() * view.red() as f64)
    }

    /// Updates the rule and reveals one batch. Returns `false`, and does neither, once the run [is settled](Self::is_settled).
    pub fn step(&mut self, rule: &mut dyn Rule) -> bool {
        self.step_to(rule, 0.0)
    }

    /// Steps until the estimated FDP is at most `alpha`, and stops at that very row.
    /// Returns whether it got there.
    pub fn run_until(&mut self, rule: &mut dyn Rule, alpha: f64) -> bool {
        while self.view().fdp() > alpha && self.step_to(rule, alpha) {}
        self.view().fdp() <= alpha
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
        self.warn_if_tied();
        self.play(Round::ByRow, rows.iter().map(|&row| (row, 0.0)), 0.0);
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
        let hidden = self.view().hidden().iter().zip(self.view().masked());
        let above = hidden.filter(|&(&row, masked)| masked > thresholds[row as usize]);
        let mut order: Vec<Ranked> = above
            .map(|(&row, masked)| Ranked::new((masked / thresholds[row as usize]) as f32, row))
            .collect();
        order.sort_unstable();
        let round = Round::Thresholds(thresholds.iter().map(|&s| s as f32).collect());
        self.play(round, order.iter().rev().map(|ranked| (ranked.row(), ranked.score())), 0.0);
        Ok(())
    }

    /// Steps with `rule` until the run is settled, and returns the result for every level.
    pub fn finish(mut self, rule: &mut dyn Rule) -> Fit {
        while self.step(rule) {}
        // What the rule chose matters while it ranks rows; the last fit only gives the local fdr.
        let view = self.vault.view();
        self.notes.choices.extend(rule.choices());
        let importance = rule.importance().filter(|shares| shares.len() == view.covariates());
        self.notes.importance = importance.map_or_else(Vec::new, |shares| {
            let total = shares.iter().sum::<f64>().max(f64::MIN_POSITIVE);
            shares
                .iter()
                .enumerate()
                .map(|(j, share)| (view.name(j).to_owned(), share / total))
                .collect()
        });

        self.vault.reveal_rest();
        let view = self.vault.view();
        let modelled = matches!(self.rounds.last(), Some(Round::Model { .. }));
        let model = |rule: &mut dyn Rule| match rule.update(view) {
            Ok(Ranking::Surface(surface)) => Some(surface),
            _ => None,
        };
        let unmasked = if modelled { model(rule) } else { None }
            .unwrap_or_else(|| self.fallback.surface(view));
        drop(self.fallback);
        Fit::new(self.vault.unseal(), self.rounds, unmasked, self.notes)
    }

    /// Copies the borrowed inputs, so that the session can outlive them.
    pub fn into_owned(self) -> Session<'static> {
        Session {
            vault: self.vault.into_owned(),
            rounds: self.rounds,
            notes: self.notes,
            fallback: self.fallback,
        }
    }

    fn step_to(&mut self, rule: &mut dyn Rule, stop_at: f64) -> bool {
        if self.is_settled() {
            return false;
        }
        let attempt = rule.update(self.view()).and_then(|ranking| self.rank(ranking));
        let ((round, mut ranked), batch) = match attempt {
            Ok(ranked) => (ranked, rule.batch(self.view())),
            Err(error) => {
                let start = format!("The {} learner failed", rule.name());
                if !self.notes.warnings.iter().any(|warning| warning.starts_with(&start)) {
                    self.notes.warnings.push(format!(
                        "{start} ({error}). The default model ranked the rows wherever it did."
                    ));
                }
                let surface = self.fallback.surface(self.vault.view());
                let ranked = self.rank(Ranking::Surface(surface));
                let by_masked_value =
                    || self.view().hidden().iter().map(|&row| Ranked::new(0.0, row)).collect();
                (
                    ranked.unwrap_or_else(|_| (Round::ByRow, by_masked_value())),
                    self.fallback.batch(self.view()),
                )
            }
        };
        let keep = ranked.len() - batch.clamp(1, ranked.len());
        ranked.select_nth_unstable(keep);
        let batch = &mut ranked[keep..];
        sort_by_key(batch, |ranked| ranked.0);
        self.play(round, batch.iter().rev().map(|ranked| (ranked.row(), ranked.score())), stop_at);
        true
    }

    /// Scores the hidden rows, or says what is wrong with the ranking.
    fn rank(&mut self, ranking: Ranking) -> Result<(Round, Vec<Ranked>), RuleError> {
        let view = self.vault.view();
        match ranking {
            Ranking::Surface(surface) => {
                let surface = match view.mask().tied() && !surface.is_monotone() {
                    true => {
                        Arc::new(Monotone { inner: surface, red_limit: view.mask().red_limit() })
                    }
                    false => surface,
                };
                let ranked = rank_by_surface(view, surface.as_ref())?;
                Ok((Round::Model { surface, fdp: view.fdp() }, ranked))
            }
            Ranking::Rows(scores) => {
                let ranked = rank_by_rows(view, scores)?;
                self.warn_if_tied();
                Ok((Round::ByRow, ranked))
            }
        }
    }

    fn play(&mut self, round: Round, order: impl Iterator<Item = (usize, f32)>, stop_at: f64) {
        self.vault.reveal(self.rounds.len() as u32, order, stop_at);
        self.rounds.push(round);
    }

    fn warn_if_tied(&mut self) {
        const WARNING: &str = "The p-values are tied, so a masked value can betray its side. Rows were chosen one by \
                               one and not by a threshold, and FDR control is not guaranteed for such a rule.";
        if self.view().mask().tied()
            && !self.notes.warnings.iter().any(|warning| warning == WARNING)
        {
            self.notes.warnings.push(WARNING.into());
        }
    }
}

const NAN_SCORE: &str = "a score is NaN";

fn rank_by_surface(view: &View, surface: &dyn Surface) -> Result<Vec<Ranked>, RuleError> {
    const BLOCK: usize = 1024;
    let mut ranked = vec![Ranked(0); view.hidden().len()];
    let blocks = ranked
        .par_chunks_mut(BLOCK)
        .zip(view.hidden().par_chunks(BLOCK))
        .with_min_len(GRAIN / BLOCK);
    let sound = blocks.all(|(ranked, rows)| {
        let scores = &mut [0.0; BLOCK][..rows.len()];
        surface.score_hidden(view, rows, scores);
        for ((ranked, &row), &score) in ranked.iter_mut().zip(rows).zip(&*scores) {
            *ranked = Ranked::new(score, row);
        }
        !scores.iter().fold(false, |any, score| any | score.is_nan())
    });
    if sound { Ok(ranked) } else { Err(NAN_SCORE.into()) }
}

/// Ranks in double precision, since a rule's own scores may have any scale.
fn rank_by_rows(view: &View, mut scores: Vec<f64>) -> Result<Vec<Ranked>, RuleError> {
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
    let mut order: Vec<(u64, u32)> = scores
        .iter()
        .zip(view.hidden())
        .map(|(&score, &row)| (float_key(score + 0.0), row))
        .collect();
    order.par_sort_unstable();
    Ok(order
        .iter()
        .enumerate()
        .map(|(rank, &(_, row))| Ranked((rank as u64) << 32 | u64::from(row)))
        .collect())
}
