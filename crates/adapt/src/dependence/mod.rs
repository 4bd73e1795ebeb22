//! What the default does about correlated nulls. All of it rests on the view, and none of it lowers
//! the estimate of FDP, so the guarantee for independent nulls stands.
//!
//! | Threat | Remedy | Where |
//! |---|---|---|
//! | Noise that all rows share makes large p-values scarce | a second count of false discoveries | `count` |
//! | Neighbours along a covariate share their noise | the learner loses that covariate, and weights from further away stand in | `neighbours`, `weights` |
//! | The user names blocks of correlated rows | each fold of blocks is ranked by a model of the others | `blocks` |

mod blocks;
mod count;
mod finding;
mod neighbours;
mod probes;
mod surface;
mod vouching;
mod weights;

use std::sync::Arc;

use mt_covariates::neighbours::Correlations;

pub(crate) use self::blocks::Blocks;
use self::count::{Plan, SecondCount};
pub use self::finding::Dependence;
pub(crate) use self::finding::raised_estimate;
use self::surface::{ByFold, Weighted};
use self::weights::Weights;
use crate::guarantee::{Batch, Guard, Vault};
use crate::ranking::Round;
use crate::{Ranking, Rule, RuleError, Surface, View};

/// The run looks for correlated rows again once the hidden ones are fewer by this factor, since
/// masking blurs a weak correlation.
const LOOK_AGAIN: usize = 3;
/// A look with under one row in this many hidden has seen all there is.
const CLEAR_VIEW: usize = 5;
/// From this stretch on, nearly every hidden row is blue, and the first look is a clear one.
const CLEAR_STRETCH: f64 = 10.0;
/// Revealing cannot be undone. So until there has been a clear look, no threshold falls below this
/// share of the red interval, lest a model that follows correlated noise decide the answer.
const SPARED: f64 = 0.125;
/// That ends at the latest when the estimate reaches this, before any usual level.
const SPARED_UNTIL: f64 = 0.2;

/// A limit on one round, while the run waits for a clear look.
pub(crate) struct Sparing {
    /// Rows stay hidden up to this masked value.
    pub up_to: f32,
    /// The round ends once the estimated FDP is at most this.
    pub until_fdp: f64,
}

/// One run's allowance for dependence.
pub(crate) struct Allowance {
    blocks: Option<Blocks>,
    /// `None` under the assumption of independence.
    count: Option<SecondCount>,
    correlations: Correlations,
    /// The rows that were hidden at the last look.
    looked_at: Option<usize>,
    /// The masked value up to which rows stay hidden for now, or 0.
    spared: f32,
    /// Whether that has kept back most of a batch.
    is_stalled: bool,
    /// For each fold, the weights that stand in for the covariates withheld. Empty if none is.
    weights: Vec<Option<Arc<Weights>>>,
    /// The latest surface with weights.
    weighted: Option<Arc<Weighted>>,
}

impl Allowance {
    pub fn new(blocks: Option<Blocks>) -> Self {
        Self {
            blocks,
            count: None,
            correlations: Correlations::default(),
            looked_at: None,
            spared: 0.0,
            is_stalled: false,
            weights: Vec::new(),
            weighted: None,
        }
    }

    /// Sees the first view, and gives the guard on its estimate.
    pub fn start(&mut self, view: &View) -> Guard {
        self.count = (!view.assumes_independence()).then(|| SecondCount::new(view));
        self.count.as_ref().map_or(Guard::NONE, SecondCount::first)
    }

    /// Whether some rows are known to be correlated.
    pub fn needs_holding_out(&self) -> bool {
        self.blocks.is_some() || !self.correlations.is_empty()
    }

    /// Looks for correlated rows if that is due, and withholds the covariates along which they lie.
    pub fn look(&mut self, vault: &mut Vault) {
        let view = vault.view();
        let hidden = view.hidden().len();
        let is_first = self.looked_at.is_none();
        let sparing_ends =
            self.spared > 0.0 && (self.is_stalled || view.guarded_fdp() <= SPARED_UNTIL);
        let is_clearer =
            |then: usize| LOOK_AGAIN * hidden <= then && CLEAR_VIEW * then > view.len();
        let is_due = sparing_ends || self.looked_at.is_none_or(is_clearer);
        let Some(count) = self.count.as_mut().filter(|_| is_due) else { return };
        self.looked_at = Some(hidden);
        let is_blurred = view.covariates() > 0 && view.mask().zeta() < CLEAR_STRETCH;
        if is_first && is_blurred && view.guarded_fdp() > SPARED_UNTIL {
            self.spared = (SPARED * view.mask().red_limit()) as f32;
        } else if sparing_ends {
            self.spared = 0.0;
        }
        if !neighbours::search(view, &mut self.correlations) {
            return;
        }
        count.lift_cap();
        let usable = (0..view.covariates()).filter(|&j| !self.correlations.holds(j));
        let usable: Vec<usize> = usable.collect();
        vault.training().restrict_to(usable);
        let fit = |vault: &mut Vault| Weights::new(vault.view(), &self.correlations).map(Arc::new);
        self.weights = each_fold(vault, fit);
        self.weighted = None;
    }

    /// Updates the rule, with every row kept out of what ranks the rows that it is correlated with.
    pub fn update(&mut self, vault: &mut Vault, rule: &mut dyn Rule) -> Result<Ranking, RuleError> {
        if !(self.needs_holding_out() && rule.holds_out()) {
            return rule.update(vault.view());
        }
        let mut weights = self.weights.iter();
        let fit = |vault: &mut Vault| -> Result<Arc<dyn Surface>, RuleError> {
            let weights = weights.next().cloned().flatten();
            let Ranking::Surface(inner) = rule.update(vault.view())? else {
                return Err("it holds rows out, but gave no surface".into());
            };
            let Some(weights) = weights else { return Ok(inner) };
            Ok(self.weighted.insert(Arc::new(Weighted { inner, weights })).clone())
        };
        let mut surfaces: Vec<_> = each_fold(vault, fit).into_iter().collect::<Result<_, _>>()?;
        Ok(Ranking::Surface(match vault.view().folds() {
            Some(folds) => Arc::new(ByFold { folds: folds.clone(), surfaces }),
            None => surfaces.swap_remove(0),
        }))
    }

    /// Takes any rows that are spared out of a model's batch.
    pub fn spare(&mut self, view: &View, batch: &mut Batch) -> Option<Sparing> {
        if self.spared == 0.0 {
            return None;
        }
        let (mut going, mut spared) = (0, 0);
        for (step, &row) in batch.steps.iter_mut().zip(view.hidden()) {
            let goes = (*step as usize) < batch.scores.len();
            let is_low = -view.shown()[row as usize] <= self.spared;
            going += usize::from(goes);
            spared += usize::from(goes & is_low);
            *step = if is_low { Batch::STAYS } else { *step };
        }
        self.is_stalled = 2 * spared >= going;
        Some(Sparing { up_to: self.spared, until_fdp: SPARED_UNTIL })
    }

    /// The guard for a batch that is about to be revealed.
    pub fn guard(&self, round: &Round, batch: &Batch) -> Plan {
        self.count.as_ref().map_or_else(Plan::none, |count| count.plan(round, batch))
    }

    /// Notes that so many steps of that batch were taken.
    pub fn advance(&mut self, round: &Round, plan: Plan, steps: usize) {
        if let Some(count) = &mut self.count {
            count.advance(round, plan, steps);
        }
    }

    /// Each covariate's share of what was learned, from the rule's own measure of that.
    pub fn importance(&self, view: &View, by_rule: Vec<f64>) -> Vec<f64> {
        let (by_weights, share) = match &self.weighted {
            Some(latest) => (latest.weights.importance.clone(), latest.share_of_weights(view)),
            None => (Vec::new(), 0.0),
        };
        let mut shares = vec![0.0; by_rule.len()];
        for (parts, share) in [(by_rule, 1.0 - share), (by_weights, share)] {
            let total = parts.iter().sum::<f64>().max(f64::MIN_POSITIVE);
            shares.iter_mut().zip(parts).for_each(|(sum, part)| *sum += share * part / total);
        }
        shares
    }

    /// What the user is told.
    pub fn findings(&self, view: &View) -> Vec<Dependence> {
        let blocks = self.blocks.as_ref().map(Blocks::finding);
        neighbours::findings(view, &self.correlations).into_iter().chain(blocks).collect()
    }
}

/// The result of `fit` with each fold held out in turn, or its one result if there are no folds.
fn each_fold<T>(vault: &mut Vault, mut fit: impl FnMut(&mut Vault) -> T) -> Vec<T> {
    let folds = vault.training().fold_count();
    if folds == 0 {
        return vec![fit(vault)];
    }
    let without = |fold: u8| {
        vault.training().held_out = Some(fold);
        let fitted = fit(vault);
        vault.training().held_out = None;
        fitted
    };
    (0..folds).map(without).collect()
}
