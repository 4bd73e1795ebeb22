//! The terms of a GAM, chosen by score tests against the constant model.

use mt_learn::{Loss, Term};

use super::Problem;
use super::features::CODED_LEVELS;

/// The most main effects and interactions in a model. They keep it to a few hundred coefficients,
/// since each EM step inverts a matrix of that size.
const MOST_MAIN_EFFECTS: usize = 12;
const MOST_INTERACTIONS: usize = 3;
/// Pairs are tested among this many of the strongest covariates, as each pair costs a pass.
const MOST_PAIRED: usize = 24;
/// This many covariates all get a term untested, and REML shrinks away the useless ones.
const FEW_COVARIATES: usize = 4;
/// Groups along one covariate: enough to see a bump, with few degrees of freedom. Missing values
/// form one more.
const STRATA: usize = 5;

/// A statistic must pass `CRITICAL_VALUE + sqrt(MULTIPLICITY ln tests)` in standard normal units.
/// That is lenient, and grows more slowly than the largest null's `sqrt(2 ln tests)`, because REML
/// can shrink a false term away but nothing brings back a missed one.
const CRITICAL_VALUE: f64 = 1.0;
const MULTIPLICITY: f64 = 1.2;

/// The B-splines of a smooth, and in each direction of a tensor.
struct BasisSizes {
    smooth: usize,
    tensor: usize,
}

/// For the share of signals. A lone interaction, as on a map, can afford a finer grid.
const SHARE_SIZES: BasisSizes = BasisSizes { smooth: 12, tensor: 7 };
const LONE_INTERACTION_SIZES: BasisSizes = BasisSizes { tensor: 10, ..SHARE_SIZES };
/// The strength of signals is far harder to learn, since only the signals speak of it.
const STRENGTH_SIZES: BasisSizes = BasisSizes { smooth: 7, tensor: 5 };

#[derive(Clone, Copy)]
struct ChiSquare {
    statistic: f64,
    freedom: f64,
}

impl ChiSquare {
    /// What this test has beyond one that is nested in it.
    fn beyond(self, nested: Self) -> Self {
        Self {
            statistic: self.statistic - nested.statistic,
            freedom: self.freedom - nested.freedom,
        }
    }

    /// As a standard normal value, by the Wilson-Hilferty cube root.
    fn z(self) -> f64 {
        if self.freedom < 1.0 {
            return 0.0;
        }
        let variance = 2.0 / (9.0 * self.freedom);
        ((self.statistic / self.freedom).cbrt() - 1.0 + variance) / variance.sqrt()
    }
}

/// The score test of equal means in `groups` groups.
fn score_test(problem: &Problem, groups: usize, group: impl Fn(usize) -> usize) -> ChiSquare {
    #[derive(Clone, Default)]
    struct Group {
        sum: f64,
        weight: f64,
    }
    let mut groups = vec![Group::default(); groups];
    for (row, (y, weight)) in problem.y.iter().zip(problem.weights).enumerate() {
        let group = &mut groups[group(row)];
        group.sum += weight * y;
        group.weight += weight;
    }
    groups.retain(|group| group.weight > 0.0);
    let total: f64 = groups.iter().map(|group| group.weight).sum();
    let mean = groups.iter().map(|group| group.sum).sum::<f64>() / total;
    let square = |group: &Group| group.weight * (group.sum / group.weight - mean).powi(2);
    let between: f64 = groups.iter().map(square).sum();
    ChiSquare {
        statistic: between / (problem.dispersion * problem.loss.variance(mean)),
        freedom: groups.len() as f64 - 1.0,
    }
}

fn critical_value(tests: usize) -> f64 {
    CRITICAL_VALUE + (MULTIPLICITY * (tests as f64).ln()).sqrt()
}

/// The stratum of a numeric code, which is already a rank in (0, 1).
fn stratum(code: f64) -> usize {
    if code.is_nan() { STRATA } else { ((code * STRATA as f64) as usize).min(STRATA - 1) }
}

/// The group of a level code. The missing ones have the last.
fn level(code: f64) -> usize {
    if code.is_nan() { CODED_LEVELS } else { code as usize }
}

/// The pairs among `columns` whose cells differ by more than their `main_effects` account for,
/// the clearest first.
fn interactions(
    problem: &Problem,
    columns: &[usize],
    main_effects: &[ChiSquare],
) -> Vec<[usize; 2]> {
    let x = problem.x;
    let mut pairs = Vec::new();
    for (at, &a) in columns.iter().enumerate() {
        for &b in &columns[..at] {
            let cell = |row| stratum(x[[row, a]]) * (STRATA + 1) + stratum(x[[row, b]]);
            let joint = score_test(problem, (STRATA + 1).pow(2), cell);
            let interaction = joint.beyond(main_effects[a]).beyond(main_effects[b]);
            pairs.push((interaction.z(), [a, b]));
        }
    }
    let least = critical_value(pairs.len());
    pairs.retain(|&(z, _)| z > least);
    pairs.sort_by(|(a, _), (b, _)| b.total_cmp(a));
    pairs.into_iter().map(|(_, columns)| columns).take(MOST_INTERACTIONS).collect()
}

/// Terms for a problem on [`Features::Codes`](super::Features::Codes).
pub(super) fn choose(problem: &Problem) -> Vec<Term> {
    let (x, count) = (problem.x, problem.x.ncols());
    let is_numeric = |column: &usize| !problem.categorical.contains(column);
    let main_effect = |column: usize| match is_numeric(&column) {
        true => score_test(problem, STRATA + 1, |row| stratum(x[[row, column]])),
        false => score_test(problem, CODED_LEVELS + 1, |row| level(x[[row, column]])),
    };
    let main_effects: Vec<ChiSquare> = (0..count).map(main_effect).collect();
    let mut order: Vec<usize> = (0..count).collect();
    order.sort_by(|&a, &b| main_effects[b].z().total_cmp(&main_effects[a].z()));

    let paired: Vec<usize> = order.iter().copied().filter(is_numeric).take(MOST_PAIRED).collect();
    let pairs = interactions(problem, &paired, &main_effects);
    let sizes = match problem.loss {
        Loss::Logistic if pairs.len() == 1 => LONE_INTERACTION_SIZES,
        Loss::Logistic => SHARE_SIZES,
        _ => STRENGTH_SIZES,
    };

    let wanted = |&column: &usize| {
        count <= FEW_COVARIATES || main_effects[column].z() > critical_value(count)
    };
    let term = |column: usize| match is_numeric(&column) {
        true => Term::Smooth { column, size: sizes.smooth },
        false => Term::Factor { column },
    };
    let tensors = pairs.into_iter().map(|columns| Term::Tensor { columns, size: sizes.tensor });
    order.into_iter().filter(wanted).take(MOST_MAIN_EFFECTS).map(term).chain(tensors).collect()
}
