//! Rows that are correlated with each other, or rounded.

use std::assert_matches;
use std::sync::{Arc, Mutex};

use bonus::{Bonus, ChiSquare, Covariance, Dependence, Error, Finding, Fixed, LowRank};
use ndarray::{Array2, Axis, array};
use rand::seq::SliceRandom;
use rayon::prelude::*;

use crate::support::{draw, gaussian, normal_rows, random, rejected, vectors};

/// Whether FDR is within three standard errors of 0.1.
fn holds_fdr(bonus: &Bonus, design: &str, replicates: u64) -> bool {
    let fdp = |seed| {
        let sample = draw(design, seed);
        sample.outcome(&rejected(&bonus.clone().seed(seed), vectors(&sample), 0.1)).fdp()
    };
    let fdp: Vec<f64> = (0..replicates).into_par_iter().map(fdp).collect();
    let fdr = fdp.iter().sum::<f64>() / replicates as f64;
    let squares: f64 = fdp.iter().map(|fdp| (fdp - fdr).powi(2)).sum();
    fdr <= 0.1 + 3.0 * squares.sqrt() / replicates as f64
}

fn dependence(x: &Array2<f64>) -> Option<Dependence> {
    match Bonus::new().learner(ChiSquare).synthetic(10).run(x.view()) {
        Ok(_) => None,
        Err(Error::Dependent(dependence)) => Some(dependence),
        Err(error) => panic!("{error}"),
    }
}

fn rows(design: &str, seed: u64) -> Array2<f64> {
    vectors(&draw(design, seed)).to_owned()
}

#[test]
fn the_default_holds_fdr_on_correlated_rows_where_the_procedure_of_the_paper_does_not() {
    for setting in
        ["rho=0.06", "n=1000:dimension=10:block=10:rho=0.9", "n=1000:dimension=5:block=10:rho=1"]
    {
        let design = format!("bonus-correlated:share=0:{setting}");
        let bonus = Bonus::new().learner(LowRank(1));
        assert!(holds_fdr(&bonus, &design, 60), "{design}");
        assert!(!holds_fdr(&bonus.assume_independent(true), &design, 60), "{design}");
    }
}

#[test]
fn each_kind_of_dependence_is_named() {
    let blocks = dependence(&rows("bonus-correlated:dimension=9:block=4:rho=0.5", 0));
    let Some(Dependence::Adjacent { correlation }) = blocks else { panic!("{blocks:?}") };
    assert!((correlation - 0.5).abs() < 0.06, "{correlation}");

    let factor = dependence(&rows("bonus-correlated:rho=0.06", 0));
    assert!(matches!(factor, Some(Dependence::SharedNoise { .. })), "{factor:?}");

    let mut order: Vec<usize> = (0..1500).map(|row| row / 3).collect();
    order.shuffle(&mut random(0));
    let copies = dependence(&rows("bonus-low-rank:n=500:dimension=3", 0).select(Axis(0), &order));
    assert!(matches!(copies, Some(Dependence::Copies { pairs }) if pairs % 3 == 0), "{copies:?}");
}

#[test]
fn assuming_independence_turns_a_refusal_into_the_first_warning() {
    let x = rows("bonus-correlated:n=600:dimension=5:block=4:rho=0.5", 0);
    assert!(Bonus::new().run(x.view()).map(drop).unwrap_err().to_string().contains("fdr adapt"));
    let fit = Bonus::new().assume_independent(true).run(x.view()).unwrap();
    assert_matches!(fit.findings()[2], Finding::Dependent(Dependence::Adjacent { .. }));
    assert_eq!(fit.warnings()[0], fit.findings()[2].to_string());
}

#[test]
fn independent_rows_are_seldom_refused() {
    let designs = [
        "bonus-low-rank:n=400:share=0",
        "bonus-low-rank:n=400:dimension=2",
        "bonus-low-rank:n=1000:dimension=5:share=0.5:strength=4",
        "bonus-sparse:n=400:dimension=5",
        "bonus-rounded:n=1000:dimension=3:share=0.3",
    ];
    let refused =
        |design: &&str| (0..200).filter_map(|seed| dependence(&rows(design, seed))).count();
    // At a rate of 1%, three standard errors of 1,000 runs reach 2%.
    let refused: Vec<usize> = designs.iter().map(refused).collect();
    assert!(refused.iter().sum::<usize>() < 20, "{refused:?}");
}

#[test]
fn rows_sorted_by_a_statistic_are_not_taken_for_correlated() {
    let keys: [fn(&[f64]) -> f64; 3] =
        [|row| row[0], |row| row.iter().sum(), |row| row.iter().map(|z| z * z).sum()];
    for dimension in [2, 3, 10] {
        let x = rows(&format!("bonus-low-rank:dimension={dimension}"), 0);
        for key in keys {
            let key = |row: usize| key(x.row(row).as_slice().unwrap());
            let mut order: Vec<usize> = (0..x.nrows()).collect();
            order.sort_by(|&a, &b| key(a).total_cmp(&key(b)));
            assert_eq!(dependence(&x.select(Axis(0), &order)), None, "{dimension}");
        }
    }
}

#[test]
fn whole_numbers_hold_fdr_only_with_a_rounded_bag() {
    let (design, bonus) = ("bonus-rounded:dimension=5", Bonus::new().learner(LowRank(1)));
    assert!(holds_fdr(&bonus, design, 40));
    let unrounded = bonus.sampler(|random, row| row.fill_with(|| gaussian(random)));
    assert!(!holds_fdr(&unrounded, design, 40));
}

#[test]
fn each_column_gets_its_own_step() {
    let mut x = normal_rows((500, 4), 0, |_, _| 0.0);
    x.column_mut(0).mapv_inplace(f64::round);
    x.column_mut(1).mapv_inplace(|z| (2.0 * z).round() / 2.0);
    x.column_mut(2).mapv_inplace(|z| (10.0 * z).round() / 10.0);
    (x[[0, 0]], x[[1, 1]]) = (f64::INFINITY, f64::NAN);
    let fit = Bonus::new().learner(ChiSquare).run(x.view()).unwrap();
    assert_eq!(fit.rounding(), [Some(1.0), Some(0.5), Some(0.1), None]);
    assert_eq!(fit.findings()[2], Finding::Rounded { statistics: 3, dimension: 4, coarsest: 1.0 });
}

#[test]
fn with_a_covariance_the_bag_is_rounded_before_it_is_whitened() {
    let factor = array![[2.0, 0.0], [0.6, 0.8]];
    let covariance = Covariance::new(factor.dot(&factor.t()).view()).unwrap();
    let x = normal_rows((1000, 2), 0, |_, _| 0.0).dot(&factor.t()).mapv(f64::round);
    let seen = Arc::new(Mutex::new(Vec::new()));
    let record = Arc::clone(&seen);
    let learner = Fixed("recorder", move |row: &[f32]| {
        record.lock().unwrap().push([2.0 * row[0], 0.6 * row[0] + 0.8 * row[1]]);
        row[0].into()
    });
    Bonus::new().covariance(covariance).learner(learner).run(x.view()).unwrap();

    let seen = seen.lock().unwrap();
    assert!(seen.iter().flatten().all(|z| (z - z.round()).abs() < 1e-5));
    // The first ranking sees the whole pool. Rounding leaves the covariance at 2 * 0.6.
    let product: f32 = seen[..3000].iter().map(|z| z[0] * z[1]).sum();
    assert!((product / 3000.0 - 1.2).abs() < 0.15, "{product}");
}
