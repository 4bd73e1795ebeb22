use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_xoshiro::Xoshiro256PlusPlus;
use rayon::prelude::*;

use super::criterion::Criterion;
use super::log_log;

const FOLDS: usize = 10;
const CANDIDATES: usize = 40;
/// Each side of a split is thinned to this many quantiles.
const POINTS: usize = 1024;

/// The `c` whose fitted mixture lies nearest to the held-out empirical distribution function.
/// Needs at least two values. Folds are drawn over ranks, so the order of the rows cannot matter.
pub(super) fn best_constant(sorted: &[f64], seed: u64) -> f64 {
    let folds = FOLDS.min(sorted.len());
    let mut fold_of: Vec<u8> = (0..sorted.len()).map(|rank| (rank % folds) as u8).collect();
    fold_of.shuffle(&mut Xoshiro256PlusPlus::seed_from_u64(seed));
    let candidates: [f64; CANDIDATES] = std::array::from_fn(|k| {
        log_log(sorted.len()) * (0.2 - 0.199 * k as f64 / (CANDIDATES - 1) as f64)
    });
    let losses_of = |fold: usize| {
        let side = |held_out: bool| {
            let ranks = sorted.iter().zip(&fold_of);
            let kept = ranks.filter(|&(_, &of)| (usize::from(of) == fold) == held_out);
            let values: Vec<f64> = kept.map(|(&u, _)| u).collect();
            (Criterion::thinned(&values, POINTS), values.len() as f64)
        };
        let ((mut training, n), (test, _)) = (side(false), side(true));
        // Each root is a good start for the next, as the candidates fall.
        let mut g = 0.0;
        candidates.map(|c| {
            g = training.root(c / n.sqrt(), g);
            loss(&mut training, &test, g)
        })
    };
    let losses: Vec<_> = (0..folds).into_par_iter().map(losses_of).collect();
    let total = |k: usize| losses.iter().map(|fold| fold[k]).sum::<f64>();
    let best = (0..CANDIDATES).min_by(|&j, &k| total(j).total_cmp(&total(k)));
    candidates[best.unwrap_or(0)]
}

fn loss(training: &mut Criterion, test: &Criterion, g: f64) -> f64 {
    let fit = training.projection(g);
    let mut passed = 0;
    let term = |((&u, weight), y): ((&f64, &f64), f64)| {
        passed += training.u[passed..].iter().take_while(|&&known| known <= u).count();
        weight * (y - fit[..passed].last().unwrap_or(&0.0)).powi(2)
    };
    test.u.iter().zip(&test.weights).zip(test.excess(g)).map(term).sum()
}
