//! Chooses the `auto` mask's stretch by predicting each candidate's yield from the finest fold.
//!
//! A larger stretch estimates FDP more finely, which matters when discoveries are few. Its red
//! interval is narrower, which matters when they reach to large p-values.

use super::classes::{K, SIGNAL, Weights, between, cdf, dot};
use super::model::Model;
use crate::guarantee::Sight;

/// The levels to serve, and the weight of each.
const LEVELS: [(f64, f64); 4] = [(0.01, 0.15), (0.05, 1.0), (0.1, 1.0), (0.2, 0.4)];
/// Groups are pooled into at most this many strata.
const STRATA: usize = 24;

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
pub(crate) fn choose_stretch(finest: Sight, candidates: &[u8]) -> (u8, String) {
    let model = Model::new(&finest);
    let weights = model.weights();
    let strata: Vec<Weights> = {
        let expected: Vec<Weights> =
            weights.iter().zip(model.sizes()).map(|(w, size)| w.map(|w| w * size)).collect();
        let size = if model.has_trend() { expected.len().div_ceil(STRATA) } else { expected.len() };
        expected
            .chunks(size)
            .map(|groups| std::array::from_fn(|k| groups.iter().map(|group| group[k]).sum()))
            .collect()
    };
    let n: f64 = strata.iter().flatten().sum();

    // The finest fold says little about how strong the signals are, and counts them only to within
    // about `sqrt(n)`. So the choice must also serve data with more and stronger ones, or with fewer.
    let unsure = (1.0 / n.sqrt()).min(0.25);
    let stronger = |w: &Weights| {
        let added = unsure * w[0];
        [w[0] - added, w[1], 0.5 * w[2], 0.5 * (w[2] + w[3]), w[4] + 0.5 * w[3] + added, w[5]]
    };
    let signals: f64 = strata.iter().map(|w| w[SIGNAL..K - 1].iter().sum::<f64>()).sum();
    let kept = 1.0 - (unsure * n / signals).min(0.8);
    let fewer = |w: &Weights| {
        [
            w[0] + (1.0 - kept) * (w[2] + w[3] + w[4]),
            w[1],
            kept * w[2],
            kept * w[3],
            kept * w[4],
            w[5],
        ]
    };
    let outlooks =
        [strata.clone(), strata.iter().map(stronger).collect(), strata.iter().map(fewer).collect()];

    let edges: Vec<f64> = model
        .classes
        .edges
        .iter()
        .map(|&p| p.into())
        .take_while(|&p| p < 1.5 * finest.hidden_up_to)
        .collect();
    let cdfs: Vec<Weights> = edges.iter().map(|&p| cdf(p)).collect();
    let mut merit: Vec<f64> = candidates.iter().map(|&zeta| -0.01 * f64::from(zeta).ln()).collect();
    let mut predicted = Vec::new();
    for outlook in &outlooks {
        let pieces = pieces(outlook, &edges, &cdfs, &model.classes.blue[0]);
        let yields: Vec<_> = candidates
            .iter()
            .map(|&zeta| yields(&pieces, finest.hidden_up_to, zeta.into()))
            .collect();
        for (level, (_, weight)) in LEVELS.iter().enumerate() {
            let best = yields.iter().map(|found| found[level]).fold(0.0, f64::max);
            merit
                .iter_mut()
                .zip(&yields)
                .for_each(|(merit, found)| *merit += weight * found[level] / (best + 0.1));
        }
        predicted.push(yields);
    }
    let best = (0..candidates.len()).max_by(|&a, &b| merit[a].total_cmp(&merit[b])).unwrap_or(0);
    let reason = format!(
        "The stretch zeta = {} has the best yield predicted from the finest fold, very roughly {:.0} true discoveries at 0.1.",
        candidates[best], predicted[0][best][2]
    );
    (candidates[best], reason)
}

/// The pieces in the order in which the best threshold takes them in.
fn pieces(
    strata: &[Weights],
    edges: &[f64],
    cdfs: &[Weights],
    blue_density: &Weights,
) -> Vec<Piece> {
    let mut pieces = Vec::new();
    for expected in strata.iter().filter(|expected| expected[0] > 0.0) {
        for (edges, cdfs) in edges.windows(2).zip(cdfs.windows(2)) {
            let mass = between(&cdfs[0], &cdfs[1]);
            let signals = (SIGNAL..K).map(|k| expected[k] * mass[k]).sum();
            let blues = dot(expected, blue_density) * (edges[1] - edges[0]);
            pieces.push(Piece {
                from: edges[0],
                to: edges[1],
                rows: dot(expected, &mass),
                signals,
                blues,
            });
        }
    }
    pieces.sort_by(|a, b| (a.blues / a.rows).total_cmp(&(b.blues / b.rows)));
    pieces
}

/// The true discoveries expected at each level with one stretch.
fn yields(pieces: &[Piece], blue_length: f64, zeta: f64) -> [f64; LEVELS.len()] {
    let red_limit = blue_length / zeta;
    LEVELS.map(|(alpha, _)| {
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
        // The procedure stops at about this many blues. The fewer they are the noisier the threshold,
        // and below one it cannot stop at all. Any run that finds something has found at least one.
        let blues = alpha * zeta * (rows + (-rows).exp());
        signals / (1.0 + 0.15 / blues + 0.1 / (blues * blues))
    })
}
