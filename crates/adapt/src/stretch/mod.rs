//! Chooses the `auto` mask's stretch by predicting each candidate's yield from the finest fold.
//!
//! A larger stretch estimates FDP more finely, which matters when discoveries are few. Its red
//! interval is narrower, which matters when they reach to large p-values. The choice bears on power
//! alone.

mod forecast;

use mt_covariates::neighbours::is_patchy;

use self::forecast::{Forecast, Forecaster};
use crate::Kind;
use crate::auto::{Model, Observations};
use crate::guarantee::{BLUE_LENGTH, FinestFold};

/// The least stretch among correlated neighbours. A model takes their patches for rich regions and
/// asks for a wide red interval, which the held-out thresholds will not use. With less than this, the
/// few blue rows come in clumps and cost the GTEx case 7%; with more, regions of signal lose a tenth.
const LEAST_IF_PATCHY: u8 = 4;

/// The levels whose yields are added up, each as a share of the best candidate's. The loosest is
/// seldom reported, but without it the DTI case loses a quarter of its discoveries at the others.
const LEVELS: [Level; 3] = [
    Level { alpha: 0.05, weight: 1.0 },
    Level { alpha: 0.1, weight: 1.0 },
    Level { alpha: 0.2, weight: 0.3 },
];
/// The strict level has a weight only as far as it has discoveries to lose that need no covariate.
/// That weight rises from 0 to its most as they grow between these shares of the discoveries at the
/// usual level. With no weight the strict level loses a seventh of its power over all the designs, and
/// with a fixed one the estrogen cases lose up to two thirds at the other levels.
const STRICT_LEVEL: f64 = 0.01;
const USUAL_LEVEL: f64 = 0.1;
const STRICT_FROM_SHARE: f64 = 0.0625;
const STRICT_FULL_SHARE: f64 = 0.2125;
const MOST_STRICT_WEIGHT: f64 = 0.6;

/// A few dozen rows predict little, so a short list is drawn toward the stretch that suits most of
/// them, or `tiny` would lose 8% of its power. The penalty on the squared log ratio is so many rows
/// over their number, fades faster once the list is no longer short, and has a ceiling.
const SHORT_LIST_ZETA: f64 = 22.0;
const PRIOR_ROWS: f64 = 7.5;
const SHORT_LIST: f64 = 100.0;
const STRONGEST_PRIOR: f64 = 0.5;
/// A trend grows sharper as rows are revealed, and then rewards a wider red interval than the fold
/// predicts. So a candidate's log stretch then counts against it by this much. Without that, the
/// estrogen and DTI cases lose up to a third of their discoveries.
const TREND_PENALTY: f64 = 0.035;

#[derive(Clone, Copy)]
struct Level {
    alpha: f64,
    weight: f64,
}

/// The candidate with the best predicted yield. The candidates are in ascending order.
pub(crate) fn choose_stretch(fold: &FinestFold, mut candidates: &[u8]) -> u8 {
    let &FinestFold { shown, mask, mut bins, assume_independent } = fold;
    let is_middling = |row: usize| (!shown[row].is_nan()).then_some(shown[row] >= 0.0);
    if !assume_independent && is_patchy(bins, shown.len(), is_middling) {
        let too_small = candidates.partition_point(|&zeta| zeta < LEAST_IF_PATCHY);
        candidates = &candidates[too_small.min(candidates.len() - 1)..];
        // A category whose rows move together will be withheld, and nothing will stand in for it.
        if matches!(bins, [only] if only.kind() == Kind::Categorical) {
            bins = &[];
        }
    }
    let seen = Observations { shown, bins, mask, hidden_up_to: BLUE_LENGTH, assume_independent };
    let model = Model::new(&seen);
    let forecaster = Forecaster::new(&model, &seen);
    let forecasts = forecaster.plausible();
    let fitted = &forecasts[..1];

    let mut merits: Vec<f64> = candidates.iter().map(|&zeta| prior(&model, zeta.into())).collect();
    let mut add_yields = |Level { alpha, weight }, forecasts: &[Forecast]| {
        let total = |&zeta: &u8| forecasts.iter().map(|f| f.true_discoveries(zeta, alpha)).sum();
        let yields: Vec<f64> = candidates.iter().map(total).collect();
        let best = yields.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
        merits.iter_mut().zip(yields).for_each(|(merit, found)| *merit += weight * found / best);
    };
    // Discoveries at the strict level are few, so it is judged by the fit alone.
    add_yields(strict_level(&forecaster.without_covariates(), &fitted[0]), fitted);
    for level in LEVELS {
        add_yields(level, &forecasts);
    }
    let judged = candidates.iter().zip(merits);
    *judged.max_by(|a, b| a.1.total_cmp(&b.1)).expect("the finest stretch is a candidate").0
}

fn strict_level(without_covariates: &Forecast, fitted: &Forecast) -> Level {
    let share = without_covariates.ideal(STRICT_LEVEL) / (fitted.ideal(USUAL_LEVEL) + 1.0);
    let along = (share - STRICT_FROM_SHARE) / (STRICT_FULL_SHARE - STRICT_FROM_SHARE);
    Level { alpha: STRICT_LEVEL, weight: MOST_STRICT_WEIGHT * along.clamp(0.0, 1.0) }
}

/// A candidate's merit before its yields are added.
fn prior(model: &Model, zeta: f64) -> f64 {
    let rows = model.rows() as f64;
    let fading = (SHORT_LIST / rows).min(1.0);
    let strength = (PRIOR_ROWS / rows * fading).min(STRONGEST_PRIOR);
    let for_short_list = strength * (zeta / SHORT_LIST_ZETA).ln().powi(2);
    let for_trend = if model.has_trend() { TREND_PENALTY * zeta.ln() } else { 0.0 };
    -(for_short_list + for_trend)
}
