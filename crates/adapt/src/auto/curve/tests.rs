//! The fit against finite differences and dense algebra, at every size of the counts.

use approx::assert_relative_eq;
use linfa_linalg::cholesky::{Cholesky, InverseC};
use mt_core::normal::upper_tail;
use ndarray::linalg::kron;
use ndarray::{Array1, Array2, arr2};

use super::prior::{LEVEL, SLOPE};
use super::*;

const CELLS: usize = 8;
const SCALES: [f64; 4] = [1.0, 30.0, 1e3, 1e5];
/// The classes' bounds on the scale of z, and the components' means.
const EDGES: [f64; 10] =
    [f64::INFINITY, 5.0, 4.0, 3.0, 2.0, 1.0, 0.0, -1.0, -2.0, f64::NEG_INFINITY];
const MEANS: Weights = [0.0, -1.5, 1.0, 2.0, 3.2, 5.5];

fn chances() -> impl Iterator<Item = Weights> {
    EDGES
        .windows(2)
        .map(|edge| MEANS.map(|mean| upper_tail(edge[1] - mean) - upper_tail(edge[0] - mean)))
}

fn ratios() -> Vec<Weights> {
    chances().map(|chances| chances.map(|chance| chance / chances[0])).collect()
}

/// The expected counts of `1000 scale` rows in each cell, a share of which are signals of mean 2 or 3.2.
fn counts(cells: usize, scale: f64, share: impl Fn(f64) -> f64) -> Vec<f64> {
    let cell = |cell: usize| {
        let share = share((cell as f64 + 0.5) / cells as f64);
        let weights = [1.0 - share, 0.0, 0.0, 0.5 * share, 0.5 * share, 0.0];
        chances().map(move |chances| 1000.0 * scale * dot(&weights, &chances))
    };
    (0..cells).flat_map(cell).collect()
}

fn wavy(penalty: usize) -> Curve {
    let logits =
        |cell: usize| std::array::from_fn(|k| CENTRE[k] + ((3 * cell + 7 * k) as f64).sin());
    Curve { logits: (0..CELLS).map(logits).collect(), penalty, ..Curve::pooled() }
}

fn log_density(logits: &[f64], ratios: &Weights) -> f64 {
    let odds = || logits.iter().map(|logit| logit.exp());
    let signal: f64 = odds().zip(&ratios[1..]).map(|(odds, ratio)| odds * ratio).sum();
    ((1.0 + signal) / (1.0 + odds().sum::<f64>())).ln()
}

fn slopes(at: &[f64], of: impl Fn(&[f64]) -> f64) -> Array1<f64> {
    let moved = |k: usize, by: f64| {
        let mut at = at.to_vec();
        at[k] += by;
        of(&at)
    };
    Array1::from_shape_fn(at.len(), |k| (moved(k, 1e-5) - moved(k, -1e-5)) / 2e-5)
}

/// The prior precision of all the logits, from difference matrices.
fn dense_prior(curve: &Curve) -> Array2<f64> {
    let difference = |size: usize| {
        Array2::from_shape_fn((size - 1, size), |(i, j)| f64::from(j == i + 1) - f64::from(j == i))
    };
    let (first, size) = (difference(CELLS), CELLS as f64);
    let second = difference(CELLS - 1).dot(&first);
    let roughness = SLOPE * size * first.t().dot(&first) + size.powi(3) * second.t().dot(&second);
    let smoothness = LEVEL / size * Array2::eye(CELLS) + PENALTIES[curve.penalty] * roughness;
    kron(&smoothness, &arr2(&curve.coupling.precision))
}

fn log_det(matrix: &Array2<f64>) -> f64 {
    2.0 * matrix.cholesky().unwrap().diag().mapv(f64::ln).sum()
}

#[test]
fn the_step_and_the_evidence_match_a_dense_reference() {
    let ratios = ratios();
    for (scale, penalty) in SCALES.into_iter().flat_map(|scale| [(scale, 1), (scale, 6)]) {
        let (curve, counts) = (wavy(penalty), counts(CELLS, scale, |x| 0.3 * x));
        let prior = dense_prior(&curve);
        let offset = Array1::from_iter(
            curve.logits.iter().flat_map(|logits| (0..FREE).map(|k| logits[k] - CENTRE[k])),
        );

        let (mut value, mut gradient, mut precision) = (0.0, -prior.dot(&offset), prior.clone());
        for (cell, (logits, counts)) in
            curve.logits.iter().zip(counts.chunks(ratios.len())).enumerate()
        {
            for (&count, ratios) in counts.iter().zip(&ratios) {
                value += count * log_density(logits, ratios);
                let score = slopes(logits, |logits| log_density(logits, ratios));
                for k in 0..FREE {
                    gradient[cell * FREE + k] += count * score[k];
                    (0..FREE).for_each(|l| {
                        precision[[cell * FREE + k, cell * FREE + l]] += count * score[k] * score[l]
                    });
                }
            }
        }
        let step = precision.invc().unwrap().dot(&gradient);
        let log_prior = -0.5 * offset.dot(&prior.dot(&offset));
        let occam = 0.5 * (log_det(&prior) - log_det(&precision));

        let here = curve.quadratic(Counts { counts: &counts, ratios: &ratios });
        let newton = curve.newton(&here, penalty, 0.0).unwrap();
        assert_relative_eq!(here.value, value, max_relative = 1e-10);
        assert_relative_eq!(newton.log_prior, log_prior, max_relative = 1e-10);
        assert_relative_eq!(newton.step[..], step.to_vec()[..], max_relative = 1e-4);
        assert_relative_eq!(newton.gain, 0.5 * step.dot(&gradient), max_relative = 1e-6);
        let rest = newton.evidence - here.value - newton.log_prior - newton.gain;
        assert_relative_eq!(rest, occam, max_relative = 1e-6);
    }
}

fn selected(scale: f64, share: fn(f64) -> f64) -> Curve {
    let (ratios, counts) = (ratios(), counts(64, scale, share));
    let data = Counts { counts: &counts, ratios: &ratios };
    let mut pooled = Curve::pooled();
    pooled.fit(Counts { counts: &data.totals(), ..data }, FULL_FIT);
    let mut curve = pooled.spread(64);
    curve.select(data, &pooled, 0.7);
    curve
}

#[test]
fn a_trend_is_recovered_and_none_is_invented_at_any_size() {
    let shares: [fn(f64) -> f64; 3] =
        [|x| 0.5 * x.powi(4), |x| 0.2 * x, |x| 0.1 + 0.09 * (6.3 * x).sin()];
    for scale in SCALES {
        assert!(selected(scale, |_| 0.1).is_flat(), "at {scale}");
        for share in shares {
            let curve = selected(scale, share);
            assert!(!curve.is_flat(), "at {scale}");
            for x in [0.55, 0.9] {
                let fitted: f64 = curve.weights(x)[3..].iter().sum();
                assert_relative_eq!(fitted, share(x), max_relative = 0.15);
            }
        }
    }
}
