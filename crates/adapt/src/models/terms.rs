//! The terms of a GAM, chosen by score tests against the constant model.

use super::Problem;
use mt_learn::{Loss, Term};

/// The most main effects and interactions in a model, and the most covariates whose pairs are tested.
const MAINS: usize = 12;
const PAIRS: usize = 3;
const PAIRED: usize = 24;
/// Groups along one covariate. Missing values form one more.
const STRATA: usize = 5;
/// How far a chi-square statistic must stand out, in standard normal units, besides the allowance
/// for the number of tests.
const EVIDENCE: f64 = 1.0;

/// The score test of equal means in `groups` groups: its statistic and degrees of freedom.
fn score_test(problem: &Problem, groups: usize, group: impl Fn(usize) -> usize) -> [f64; 2] {
    let mut sums = vec![[0.0; 2]; groups];
    for (row, (y, weight)) in problem.y.iter().zip(problem.weights).enumerate() {
        let sum = &mut sums[group(row)];
        *sum = [sum[0] + weight * y, sum[1] + weight];
    }
    sums.retain(|sum| sum[1] > 0.0);
    let total = sums.iter().fold([0.0; 2], |a, b| [a[0] + b[0], a[1] + b[1]]);
    let mean = total[0] / total[1];
    let between: f64 = sums.iter().map(|[sum, size]| size * (sum / size - mean).powi(2)).sum();
    [between / (problem.dispersion * problem.loss.variance(mean)), sums.len() as f64 - 1.0]
}

/// A chi-square statistic as a standard normal one, by the Wilson-Hilferty cube root.
fn standardised([statistic, freedom]: [f64; 2]) -> f64 {
    let variance = 2.0 / (9.0 * freedom);
    if freedom < 1.0 {
        0.0
    } else {
        ((statistic / freedom).cbrt() - 1.0 + variance) / variance.sqrt()
    }
}

/// The value that the largest of `tests` standard normals seldom passes.
fn bar(tests: usize) -> f64 {
    EVIDENCE + (1.2 * (tests as f64).ln()).sqrt()
}

/// Terms for a problem on [`Features::Codes`](super::Features::Codes).
pub(super) fn choose(problem: &Problem) -> Vec<Term> {
    let (x, count) = (problem.x, problem.x.ncols());
    let is_numeric = |column: &usize| !problem.categorical.contains(column);
    let stratum = |value: f64| match value.is_nan() {
        true => STRATA,
        false => ((value * STRATA as f64) as usize).min(STRATA - 1),
    };
    let main = |column: usize| match is_numeric(&column) {
        true => score_test(problem, STRATA + 1, |row| stratum(x[[row, column]])),
        false => score_test(problem, 256, |row| x[[row, column]].min(255.0) as usize),
    };
    let mains: Vec<[f64; 2]> = (0..count).map(main).collect();
    let mut order: Vec<usize> = (0..count).collect();
    order.sort_by(|&a, &b| standardised(mains[b]).total_cmp(&standardised(mains[a])));

    let numeric: Vec<usize> = order.iter().copied().filter(is_numeric).take(PAIRED).collect();
    let mut pairs = Vec::new();
    for (at, &a) in numeric.iter().enumerate() {
        for &b in &numeric[..at] {
            let cell = |row| stratum(x[[row, a]]) * (STRATA + 1) + stratum(x[[row, b]]);
            let both = score_test(problem, (STRATA + 1).pow(2), cell);
            let beyond = [0, 1].map(|k| both[k] - mains[a][k] - mains[b][k]);
            pairs.push((standardised(beyond), [a, b]));
        }
    }
    let least = bar(pairs.len());
    pairs.retain(|pair| pair.0 > least);
    pairs.sort_by(|a, b| b.0.total_cmp(&a.0));
    pairs.truncate(PAIRS);

    // The strength of signals is far harder to learn than their share, so it gets smaller bases.
    let (size, side) = match (problem.loss, pairs.len()) {
        (Loss::Logistic, 1) => (12, 10),
        (Loss::Logistic, _) => (12, 7),
        _ => (7, 5),
    };
    let wanted = |&column: &usize| count <= 4 || standardised(mains[column]) > bar(count);
    let term = |column: usize| match is_numeric(&column) {
        true => Term::Smooth { column, size },
        false => Term::Factor { column },
    };
    let tensors = pairs.iter().map(|&(_, columns)| Term::Tensor { columns, size: side });
    order.into_iter().filter(wanted).take(MAINS).map(term).chain(tensors).collect()
}
