//! The default update rule, and the choice of the default mask's stretch. Neither sees a hidden p-value.

mod banded;
mod classes;
mod components;
mod curve;
mod dispersion;
mod index;
mod likelihood;
mod model;
mod sample;
mod smoother;
mod stretch;
mod table;

use std::sync::Arc;

use self::model::Model;
pub(crate) use self::stretch::choose_stretch;
use self::table::Table;
use crate::{Ranking, Rule, RuleError, Surface, View};

/// The default rule: a mixture of six fixed components whose weights vary smoothly with the covariates.
///
/// It is fitted to counts of binned covariates and masked values, so a refit costs the same at any
/// number of rows. Several covariates are first reduced to one index, built from whichever main
/// effects and interactions predict held-out rows. It ranks rows by their odds of being blue.
#[derive(Debug, Default)]
pub struct AutoRule {
    state: Option<State>,
}

#[derive(Debug)]
struct State {
    run: Arc<()>,
    model: Model,
    names: Vec<String>,
    /// The rows that were hidden at the last update, and when the smoothness was last chosen.
    hidden: usize,
    hidden_when_chosen: usize,
}

impl State {
    fn new(view: &View, dispersions: &[f64]) -> Self {
        let (model, hidden) = (Model::new(&view.sight(), dispersions), view.hidden());
        let names = (0..view.covariates()).map(|j| view.name(j).to_owned()).collect();
        Self {
            run: view.identity().clone(),
            model,
            names,
            hidden: hidden.len(),
            hidden_when_chosen: hidden.len(),
        }
    }

    fn update(&mut self, view: &View) {
        let hidden = view.hidden().len();
        // The last few hidden rows add too little to change the choice.
        let choose = 2 * hidden <= self.hidden_when_chosen
            && 30 * self.hidden_when_chosen > self.model.rows();
        // An index is learned afresh while much is still being revealed.
        if choose && self.model.has_index() && 8 * self.hidden_when_chosen > self.model.rows() {
            return *self = Self::new(view, self.model.dispersions());
        } else if choose {
            self.hidden_when_chosen = hidden;
        }
        let revealed = &view.revealed()[..self.hidden - hidden];
        self.model.recount(view.sight().shown, revealed, view.hidden());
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
        let state = match self.state.take().filter(|state| Arc::ptr_eq(&state.run, view.identity()))
        {
            Some(mut state) => {
                state.update(view);
                state
            }
            None => State::new(view, &[]),
        };
        Arc::new(Table::new(&self.state.insert(state).model))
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

    fn choices(&self) -> Vec<String> {
        let Some(State { model, names, .. }) =
            self.state.as_ref().filter(|state| !state.names.is_empty())
        else {
            return Vec::new();
        };
        let mut used: Vec<(&String, f64)> =
            names.iter().zip(model.importance()).filter(|used| used.1 > 0.0).collect();
        used.sort_by(|a, b| b.1.total_cmp(&a.1));
        let used: Vec<&str> = used.iter().map(|used| used.0.as_str()).collect();
        let trend = match used.is_empty() {
            true => {
                "The masked data show no trend in any covariate, so the threshold follows none."
                    .into()
            }
            false => format!(
                "The masked data show that signal depends on {}, and so does the threshold.",
                used.join(", ")
            ),
        };
        let dependent = names.iter().zip(model.dispersions()).filter(|along| *along.1 > 1.0);
        let dependent: Vec<&str> = dependent.map(|along| along.0.as_str()).collect();
        let dependence = (!dependent.is_empty()).then(|| {
            format!(
                "Neighbours along {} look correlated, which the guarantee does not cover, so the \
                 threshold follows only broad trends there.",
                dependent.join(", ")
            )
        });
        std::iter::once(trend).chain(dependence).collect()
    }

    fn importance(&self) -> Option<Vec<f64>> {
        self.state.as_ref().map(|state| state.model.importance())
    }
}
