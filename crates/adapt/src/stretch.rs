//! Chooses the `auto` mask's stretch by predicting each candidate's yield from the finest fold.
//!
//! A larger stretch estimates FDP more finely, which matters when discoveries are few. Its red
//! interval is narrower, which matters when they reach to large p-values.

use mt_covariates::neighbours::is_patchy;

use crate::Kind;
use crate::auto::components::{K, SIGNAL, Weights, between, cdf, dot};
use crate::auto::{Model, Observations};
use crate::guarantee::{BLUE_LENGTH, FinestFold};

/// The number of strata along the model's line.
const STRATA: usize = 20;
/// The least stretch among correlated neighbours. With less, the few blue rows come in clumps that
/// cost a tenth of BH's discoveries; with more, regions of signal lose a tenth of theirs.
const LEAST_IF_PATCHY: u8 = 4;
/// Beside the second count, a chance excess of blue rows costs discoveries and a chance lack of
/// them gains none. The loss is about that of this many standard deviations more.
const SCATTER: f64 = 0.8;

/// The rows of one stratum that are expected in one interval of p.
struct Piece {
    from: f64,
    to: f64,
    rows: f64,
    signals: f64,
    /// Its share of the blue count, over the stretch.
    blues: f64,
}

/// The stretch with the best predicted yield, and a sentence that says so.
pub(crate) fn choose_stretch(fold: &FinestFold, candidates: &[u8]) -> u8 {
    let &FinestFold { shown, mask, bins, assume_independent } = fold;
    let finest = Observations { shown, bins, mask, hidden_up_to: BLUE_LENGTH, assume_independent };
    let is_middling = |row: usize| (!shown[row].is_nan()).then_some(shown[row] >= 0.0);
    let patchy = !finest.assume_independent && is_patchy(bins, shown.len(), is_middling);
    // A category whose rows move together will be withheld, and nothing will stand in for it.
    let is_withheld = patchy && matches!(finest.bins, [only] if only.kind() == Kind::Categorical);
    let finest = if is_withheld { Observations { bins: &[], ..finest } } else { finest };
    let too_wide = match patchy {
        true => candidates[..candidates.len() - 1].partition_point(|&zeta| zeta < LEAST_IF_PATCHY),
        false => 0,
    };
    let candidates = &candidates[too_wide..];
    let model = Model::new(&finest);
    let edges = model.classes.edges.iter().map(|&p| f64::from(p));
    let edges: Vec<f64> = edges.take_while(|&p| p < 1.5 * finest.hidden_up_to).collect();
    let cdfs: Vec<Weights> = edges.iter().map(|&p| cdf(finest.mask, p)).collect();

    let pieces = |strata: &[Weights]| pieces(strata, &edges, &cdfs, &model.classes.blue[0]);
    let outlooks = outlooks(model.strata(STRATA)).map(|strata| pieces(&strata));
    let scatter = if finest.assume_independent { 0.0 } else { SCATTER };
    let found = |outlook: &[Piece], zeta: u8, alpha: f64| {
        let red_limit = finest.hidden_up_to / f64::from(zeta);
        true_discoveries(outlook, red_limit, zeta.into(), alpha, scatter)
    };

    // The strictest level counts as far as it has discoveries to lose that need no covariate.
    let ideal = |pieces: &[Piece], alpha: f64| true_discoveries(pieces, 1.0, 1e4, alpha, 0.0);
    let clear = ideal(&pieces(&model.strata(1)), 0.01) / (ideal(&outlooks[0], 0.1) + 1.0);
    // They are few, so it is judged by the fitted outlook alone.
    let levels = [
        (0.01, (4.0 * clear - 0.25).clamp(0.0, 0.6), 1),
        (0.05, 1.0, 4),
        (0.1, 1.0, 4),
        (0.2, 0.3, 4),
    ];

    // A few dozen rows predict little, so they are held to the stretch that suits most short lists.
    let n = model.rows() as f64;
    let pull = (7.5 / n * (100.0 / n).min(1.0)).min(0.5);
    // A trend grows sharper as rows are revealed, and then rewards a wide red interval.
    let slope = if model.has_trend() { 0.035 } else { 0.005 };
    let prior = |zeta: f64| -pull * (zeta / 22.0).ln().powi(2) - slope * zeta.ln();
    let mut merit: Vec<f64> = candidates.iter().map(|&zeta| prior(zeta.into())).collect();
    for (alpha, weight, seen) in levels {
        let total =
            |&zeta: &u8| outlooks[..seen].iter().map(|outlook| found(outlook, zeta, alpha)).sum();
        let yields: Vec<f64> = candidates.iter().map(total).collect();
        let best = yields.iter().copied().fold(0.0, f64::max) + 0.1;
        merit.iter_mut().zip(yields).for_each(|(merit, found)| *merit += weight * found / best);
    }
    let best = (0..candidates.len()).max_by(|&a, &b| merit[a].total_cmp(&merit[b])).unwrap_or(0);
    candidates[best]
}

/// The fitted strata, and others that the finest fold can hardly tell from them.
///
/// It says little about how strong the signals are, counts them only to within about `sqrt(n)`,
/// and blurs where they lie.
fn outlooks(fitted: Vec<Weights>) -> [Vec<Weights>; 4] {
    let n: f64 = fitted.iter().flatten().sum();
    let unsure = n.recip().sqrt().min(0.25);
    let stronger = |w: &Weights| {
        let added = unsure * w[0];
        [w[0] - added, w[1], 0.5 * w[2], 0.5 * (w[2] + w[3]), w[4] + 0.5 * w[3] + added, w[5]]
    };
    let signals: f64 = fitted.iter().map(|w| w[SIGNAL..K - 1].iter().sum::<f64>()).sum();
    let kept = 1.0 - (unsure * n / signals).min(0.8);
    let fewer = |w: &Weights| {
        let lost = (1.0 - kept) * (w[2] + w[3] + w[4]);
        [w[0] + lost, w[1], kept * w[2], kept * w[3], kept * w[4], w[5]]
    };
    let nulls = |w: &Weights| w[..SIGNAL].iter().sum::<f64>() / w.iter().sum::<f64>();
    let most_nulls = fitted.iter().map(nulls).fold(0.0, f64::max);
    let purer = |w: &Weights| {
        let kept = (nulls(w) / most_nulls).powi(6);
        [kept * w[0], kept * w[1], 0.5 * w[2], w[3] + 0.5 * w[2], w[4], w[5]]
    };
    let seen = |change: &dyn Fn(&Weights) -> Weights| fitted.iter().map(change).collect();
    [fitted.clone(), seen(&fewer), seen(&stronger), seen(&purer)]
}

/// The pieces in the order in which the best threshold takes them in.
fn pieces(strata: &[Weights], edges: &[f64], cdfs: &[Weights], blue: &Weights) -> Vec<Piece> {
    let mut pieces = Vec::new();
    for expected in strata {
        for (edges, cdfs) in edges.windows(2).zip(cdfs.windows(2)) {
            let (from, to, mass) = (edges[0], edges[1], between(&cdfs[0], &cdfs[1]));
            let signals = (SIGNAL..K).map(|k| expected[k] * mass[k]).sum();
            let blues = dot(expected, blue) * (to - from);
            pieces.push(Piece { from, to, rows: dot(expected, &mass), signals, blues });
        }
    }
    pieces.sort_by(|a, b| (a.blues / a.rows).total_cmp(&(b.blues / b.rows)));
    pieces
}

/// The true discoveries expected at a level, with `zeta` independent blue rows for each false one.
fn true_discoveries(pieces: &[Piece], red_limit: f64, zeta: f64, alpha: f64, scatter: f64) -> f64 {
    // The rows and signals within the best threshold whose expected FDP is `alpha`.
    let take = |alpha: f64| {
        let (mut rows, mut signals, mut slack) = (0.0, 0.0, 0.0);
        for piece in pieces.iter().filter(|piece| piece.from < red_limit) {
            let inside = ((red_limit - piece.from) / (piece.to - piece.from)).min(1.0);
            let cost = piece.blues - alpha * piece.rows;
            let share = if cost * inside > slack { slack / cost } else { inside };
            (rows, signals, slack) =
                (rows + share * piece.rows, signals + share * piece.signals, slack - share * cost);
            if share < inside {
                break;
            }
        }
        (rows, signals)
    };
    // The procedure may leave this many blue rows, the added one among them, and cannot stop with
    // less than one. Any run that finds something has found at least one row.
    let (rows, _) = take(alpha);
    let blues = alpha * zeta * (rows + (-rows).exp());
    take(alpha * blues / (blues + 1.0 + scatter * blues.sqrt())).1 / (1.0 + 0.8 / blues.powi(3))
}
