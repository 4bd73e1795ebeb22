//! Searches a view for correlated neighbours.

use mt_core::hash::mix;
use mt_core::parallel;
use mt_covariates::neighbours::{Correlations, Evidence, grade};

use super::Dependence;
use crate::{Kind, View};

/// A hidden row is left out if its masked value is below this share of the red interval, where a
/// signal would be taken for a blue null.
const LIKELY_SIGNAL: f64 = 0.05;

/// Adds what the view shows now to what is `known`, and says whether it shows correlated rows.
pub(super) fn search(view: &View, known: &mut Correlations) -> bool {
    if view.covariates() == 0 {
        return false;
    }
    let mask = *view.mask();
    let graded = move |shown: f32| {
        // A hidden p-value is drawn as a null's would be, so independent nulls stay uniform.
        let masked = f64::from(-shown);
        let drawn = mask.draw(masked, mix(0, shown.to_bits().into()));
        let hidden = if masked < LIKELY_SIGNAL * mask.red_limit() { 0.0 } else { drawn };
        grade(if shown < 0.0 { hidden } else { shown.into() })
    };
    known.extend(Evidence {
        grades: parallel::map(view.shown(), graded),
        discrete: mask.redrawn(),
        bins: view.all_bins(),
        value: |j, row| view.value(j, row),
    })
}

/// What the user is told of the correlations found.
pub(super) fn findings(view: &View, known: &Correlations) -> Vec<Dependence> {
    let name = |&j: &usize| view.name(j).to_owned();
    let (numeric, categorical): (Vec<usize>, Vec<usize>) =
        known.covariates().partition(|&j| view.kind(j) == Kind::Numeric);
    let neighbours = (!numeric.is_empty())
        .then(|| Dependence::Neighbours { covariates: numeric.iter().map(name).collect() });
    let levels = categorical.iter().map(|j| Dependence::Levels { covariate: name(j) });
    neighbours.into_iter().chain(levels).collect()
}
