//! Seeded studies of FDR and power.

use bonus::{Bonus, Covariance, Estimate, LowRank};
use mt_core::Outcome;
use ndarray::{Array2, array};
use rand::Rng;
use rayon::prelude::*;

use crate::support::{draw, normal_rows, random, rejected, vectors};

const ESTIMATES: [Estimate; 2] = [Estimate::Storey, Estimate::Bh];

/// Checks FDR at 0.1 to three standard errors, and returns the mean number of true discoveries.
fn study(
    bonus: &Bonus,
    replicates: u64,
    data: impl Fn(u64) -> (Array2<f64>, Vec<bool>) + Sync,
) -> f64 {
    let outcome = |seed| {
        let (x, non_null) = data(seed);
        Outcome::new(&rejected(&bonus.clone().seed(seed), x.view(), 0.1), &non_null).unwrap()
    };
    let outcomes: Vec<Outcome> = (0..replicates).into_par_iter().map(outcome).collect();
    let mean =
        |f: &dyn Fn(&Outcome) -> f64| outcomes.iter().map(f).sum::<f64>() / replicates as f64;
    let fdr = mean(&Outcome::fdp);
    let error = (mean(&|outcome| (outcome.fdp() - fdr).powi(2)) / replicates as f64).sqrt();
    assert!(fdr <= 0.1 + 3.0 * error, "FDR {fdr} with a standard error of {error}");
    mean(&|outcome| outcome.true_discoveries as f64)
}

fn scenario(design: &str) -> impl Fn(u64) -> (Array2<f64>, Vec<bool>) + Sync {
    move |seed| {
        let sample = draw(design, seed);
        (vectors(&sample).to_owned(), sample.non_null)
    }
}

/// The mean number of true discoveries by BH on the chi-square p-values.
fn baseline(design: &str, replicates: u64) -> f64 {
    let found = |seed| {
        let sample = draw(design, seed);
        sample.outcome(&mt_core::bh(&sample.p_values()).rejected(0.1)).true_discoveries
    };
    (0..replicates).map(found).sum::<usize>() as f64 / replicates as f64
}

#[test]
fn a_rank_one_signal_in_20_dimensions_yields_half_as_much_again_as_bh() {
    let design = "bonus-low-rank";
    assert!(study(&Bonus::new(), 16, scenario(design)) >= 1.5 * baseline(design, 16));
}

#[test]
fn signals_in_no_particular_direction_yield_about_as_much_as_bh() {
    let design = "bonus-low-rank:n=1000:share=0.2:dimension=12:rank=12:strength=20";
    assert!(study(&Bonus::new(), 16, scenario(design)) >= 0.9 * baseline(design, 16));
}

#[test]
fn both_estimates_hold_fdr_with_a_right_model_a_wrong_one_or_no_signal() {
    for estimate in ESTIMATES {
        let bonus = Bonus::new().estimate(estimate);
        study(&bonus, 40, scenario("bonus-low-rank:n=500:dimension=3:share=0.2"));
        study(&bonus, 40, scenario("bonus-sparse:n=500:dimension=3:share=0.2"));
        let overfitted = bonus.learner(LowRank(6));
        study(&overfitted, 100, scenario("bonus-low-rank:n=100:dimension=12:share=0"));
    }
}

#[test]
fn the_storey_estimate_finds_more_when_signals_are_common() {
    let data = scenario("bonus-low-rank:n=1000:dimension=4:share=0.6:strength=25");
    let [storey, bh] =
        ESTIMATES.map(|e| study(&Bonus::new().learner(LowRank(1)).estimate(e), 20, &data));
    assert!(storey > 1.03 * bh, "{storey} against {bh}");
}

#[test]
fn a_known_covariance_holds_fdr_on_correlated_nulls() {
    let mixing = array![[2.0, 0.0, 0.0], [0.9, 0.4, 0.0], [-0.5, 0.5, 0.1]];
    let covariance = Covariance::new(mixing.dot(&mixing.t()).view()).unwrap();
    let data = |seed| {
        let white =
            normal_rows((600, 3), seed, |row, j| if row < 60 && j == 2 { 4.0 } else { 0.0 });
        (white.dot(&mixing.t()), (0..600).map(|row| row < 60).collect())
    };
    assert!(study(&Bonus::new().covariance(covariance), 40, data) > 52.0);
}

#[test]
fn a_sampled_null_holds_fdr_on_skewed_counts() {
    let counts = |mean: f64, random: &mut bonus::Random| {
        random.sample::<f64, _>(rand_distr::Poisson::new(mean).unwrap())
    };
    let data = |seed| {
        let random = &mut random(seed);
        let x = Array2::from_shape_fn((500, 3), |(row, _)| {
            counts(if row < 75 { 5.0 } else { 1.0 }, random)
        });
        (x, (0..500).map(|row| row < 75).collect())
    };
    for estimate in ESTIMATES {
        let bonus = Bonus::new().sampler(move |random, row| row.fill_with(|| counts(1.0, random)));
        assert!(study(&bonus.estimate(estimate), 30, data) > 60.0);
    }
}
