//! The default update rule, and the choice of the default mask's stretch. Neither sees a hidden p-value.

mod banded;
mod classes;
pub(crate) mod components;
mod curve;
mod index;
mod likelihood;
mod model;
mod observations;
mod sample;
mod smoother;
mod table;

use std::sync::Arc;

pub(crate) use self::model::Model;
pub(crate) use self::observations::Observations;
use self::table::Table;
use adapt::Cache;
use adapt::{Ranking, Rule, RuleError, Surface, View};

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
        // The last few hidden rows add too little to change the choice.
        let choose = 2 * hidden <= self.hidden_when_chosen
            && 30 * self.hidden_when_chosen > self.model.rows();
        // An index is learned afresh while much is still being revealed.
        if choose && self.model.has_index() && 8 * self.hidden_when_chosen > self.model.rows() {
            return *self = Self::new(view, seen);
        } else if choose {
            self.hidden_when_chosen = hidden;
        }
        let revealed = &view.revealed()[..self.hidden - hidden];
        self.model.recount(seen.shown, revealed, view.hidden());
        self.hidden = hidden;
        self.model.refit(choose);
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

    /// A quarter of the hidden rows. More while most of them are blue and bound to go, or so many
    /// that a refit adds little.
    fn batch(&self, view: &View) -> usize {
        let hidden = view.hidden().len();
        match (view.blue() > 2 * view.red(), hidden > 100_000) {
            (true, true) => hidden / 10 * 7,
            (true, false) | (false, true) => hidden / 2,
            (false, false) => hidden.div_ceil(4),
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
