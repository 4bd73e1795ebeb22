//! The default update rule. It uses the crate's public API alone, so this folder can be copied and changed.
//!
//! | File | Job |
//! |---|---|
//! | `components` | The six densities of a p-value that the model mixes |
//! | `classes` | Sorts what the rows show into a few dozen classes |
//! | `groups` | Sorts the rows along one line: a covariate, or the `index` of several |
//! | `curve` | Fits mixture weights that vary smoothly along the line |
//! | `model` | Keeps the counts by group and class, and the fit to them |
//! | `table` | Scores the rows by the fit |
//!
//! The designs that the comments name are those of `cargo xtask list`, and the real cases.

mod classes;
pub(crate) mod components;
mod curve;
mod groups;
mod index;
mod model;
mod observations;
mod table;

use std::sync::Arc;

use adapt::{Cache, Ranking, Rule, RuleError, Surface, View};

pub(crate) use self::model::Model;
pub(crate) use self::observations::Observations;
use self::table::Table;

/// The smoothness is chosen again whenever the hidden rows are fewer by this factor. Masking hides a
/// trend at first, and one choice for the whole run loses a third of the microbiome case's discoveries.
const CHOOSE_AGAIN: usize = 2;
/// That ends once under one row in this many is hidden, since the last few cannot change the choice.
const FEW_HIDDEN: usize = 30;
/// An index is learned afresh at those times too, while over one row in this many is hidden. That
/// gains 1% on `interaction`, and 4% on a small region in three dimensions.
const EARLY: usize = 8;
/// A round reveals one part in this many of the hidden rows. Half of them would lose a sixth of
/// the discoveries on the DTI case.
const BATCH_PARTS: usize = 4;
/// To save time, it reveals half of them if the blue rows are over this many times the red ones, and
/// so bound to go, or if so many are hidden that a refit adds little. If both, it reveals this many tenths.
const MOSTLY_BLUE: usize = 2;
const MANY_HIDDEN: usize = 100_000;
const LARGEST_BATCH_TENTHS: usize = 7;

/// The default rule: a mixture of six fixed components whose weights vary smoothly with the covariates.
///
/// It is fitted to counts of binned covariates and masked values, so a refit costs the same at any
/// number of rows. Several covariates are first reduced to one index, built from whichever main
/// effects and interactions predict held-out rows. It ranks rows by their odds of being blue.
#[derive(Debug, Default)]
pub struct AutoRule {
    states: Cache<State>,
}

#[derive(Debug)]
struct State {
    model: Model,
    /// The view's number and name of each covariate in the model.
    covariates: Vec<(usize, String)>,
    /// The number of covariates in the view.
    width: usize,
    /// The rows that were hidden at the last update, and when the smoothness was last chosen.
    hidden: usize,
    hidden_when_chosen: usize,
}

impl State {
    fn new(view: &View, seen: &Observations) -> Self {
        let hidden = view.hidden();
        Self {
            model: Model::new(seen),
            covariates: view.usable().iter().map(|&j| (j, view.name(j).to_owned())).collect(),
            width: view.covariates(),
            hidden: hidden.len(),
            hidden_when_chosen: hidden.len(),
        }
    }

    fn update(&mut self, view: &View, seen: &Observations) {
        let hidden = view.hidden().len();
        let choose_smoothness = CHOOSE_AGAIN * hidden <= self.hidden_when_chosen
            && FEW_HIDDEN * self.hidden_when_chosen > self.model.rows();
        let is_early = EARLY * self.hidden_when_chosen > self.model.rows();
        if choose_smoothness && is_early && self.model.has_index() {
            *self = Self::new(view, seen);
            return;
        }
        if choose_smoothness {
            self.hidden_when_chosen = hidden;
        }
        let revealed = &view.revealed()[..self.hidden - hidden];
        self.model.recount(seen.shown, revealed, view.hidden());
        self.hidden = hidden;
        self.model.refit(choose_smoothness);
    }
}

impl AutoRule {
    /// A rule that has seen nothing yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Fits the model, from the last solution if that was for the same run. It cannot fail.
    pub fn surface(&mut self, view: &View) -> Arc<dyn Surface> {
        let shown = view.shown_for_training();
        let bins: Vec<_> = view.usable().iter().map(|&j| view.bins(j).clone()).collect();
        let seen = Observations {
            shown: &shown,
            bins: &bins,
            mask: view.mask(),
            hidden_up_to: view.mask().red_limit(),
            assume_independent: view.assumes_independence(),
        };
        let state = match self.states.take(view) {
            Some(mut state) => {
                state.update(view, &seen);
                state
            }
            None => State::new(view, &seen),
        };
        Arc::new(Table::new(&self.states.put(view, state).model))
    }
}

impl Rule for AutoRule {
    fn update(&mut self, view: &View) -> Result<Ranking, RuleError> {
        Ok(Ranking::Surface(self.surface(view)))
    }

    fn batch(&self, view: &View) -> usize {
        let hidden = view.hidden().len();
        let is_mostly_blue = view.blue() > MOSTLY_BLUE * view.red();
        let are_many = hidden > MANY_HIDDEN;
        if is_mostly_blue && are_many {
            hidden / 10 * LARGEST_BATCH_TENTHS
        } else if is_mostly_blue || are_many {
            hidden / 2
        } else {
            hidden.div_ceil(BATCH_PARTS)
        }
    }

    fn name(&self) -> String {
        "auto".into()
    }

    fn holds_out(&self) -> bool {
        true
    }

    fn choices(&self) -> Vec<String> {
        let latest = self.states.latest().filter(|state| !state.covariates.is_empty());
        let Some(State { model, covariates, width, .. }) = latest else { return Vec::new() };
        let names = covariates.iter().map(|(_, name)| name.as_str());
        let mut used: Vec<(&str, f64)> =
            names.zip(model.importance()).filter(|used| used.1 > 0.0).collect();
        used.sort_by(|a, b| b.1.total_cmp(&a.1));
        let used: Vec<&str> = used.iter().map(|used| used.0).collect();
        let any = if covariates.len() < *width { "any other" } else { "any" };
        vec![match used.is_empty() {
            true => format!(
                "The masked data show no trend in {any} covariate, so the threshold follows none."
            ),
            false => format!(
                "The masked data show that signal depends on {}, and so does the threshold.",
                used.join(", ")
            ),
        }]
    }

    fn importance(&self) -> Option<Vec<f64>> {
        let State { model, covariates, width, .. } = self.states.latest()?;
        let mut importance = vec![0.0; *width];
        covariates.iter().zip(model.importance()).for_each(|((j, _), gain)| importance[*j] = gain);
        Some(importance)
    }
}
