//! What the answer must not depend on, and what must hold of any answer.

use adapt::{Adapt, AutoRule, Fit, Mask};
use mt_sim::{Sample, Values};
use rand::prelude::*;
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::support::{by_p, covariates, draw, reordered};

/// Continuous and tied, with one covariate and several, and long enough to be revealed in ranges of score.
const DESIGNS: [&str; 9] = [
    "sparse",
    "tiny",
    "rank-sum:levels=3",
    "fisher",
    "category",
    "category:n=100000",
    "interaction:n=3000",
    "dense:n=150000",
    "region-centre",
];

/// A sample with some p-values and some values of the first covariate missing.
fn gapped(design: &str) -> Sample {
    let mut sample = draw(design, 5);
    sample.p.iter_mut().step_by(41).for_each(|p| *p = f64::NAN);
    if let Values::Numeric(x) = &mut sample.covariates[0].values {
        x.iter_mut().step_by(17).for_each(|x| *x = f64::NAN);
    }
    sample
}

fn run(sample: &Sample) -> Fit {
    Adapt::new().run(&sample.p_values(), &covariates(sample)).unwrap()
}

fn bits(column: &[f64]) -> Vec<u64> {
    column.iter().map(|value| if value.is_nan() { 0 } else { value.to_bits() }).collect()
}

fn columns(fit: &Fit) -> [Vec<u64>; 3] {
    [bits(fit.q_values()), bits(&fit.lfdr()), bits(&fit.thresholds(0.1))]
}

#[test]
fn the_order_of_the_rows_does_not_matter() {
    for design in DESIGNS {
        let sample = gapped(design);
        let q = run(&sample).q_values().to_vec();
        let mut shuffled: Vec<usize> = (0..q.len()).collect();
        shuffled.shuffle(&mut Xoshiro256PlusPlus::seed_from_u64(1));
        for rows in [by_p(&sample), shuffled] {
            let expected: Vec<f64> = rows.iter().map(|&row| q[row]).collect();
            assert!(
                bits(run(&reordered(&sample, &rows)).q_values()) == bits(&expected),
                "{design}"
            );
        }
    }
}

#[test]
fn the_default_rule_gives_the_same_answer_on_a_sorted_view() {
    for design in DESIGNS {
        let sample = gapped(design);
        let stepped =
            Adapt::new().run_with(&sample.p_values(), &covariates(&sample), &mut AutoRule::new());
        assert!(columns(&stepped.unwrap()) == columns(&run(&sample)), "{design}");
    }
}

#[test]
fn the_number_of_threads_does_not_matter() {
    for design in ["dense:n=300000", "permutation-999:n=200000", "interaction:n=100000"] {
        let sample = gapped(design);
        let [one, five] = [1, 5].map(|threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| columns(&run(&sample)))
        });
        assert!(one == five, "{design}");
    }
}

#[test]
fn rejections_thresholds_and_the_path_tell_one_story() {
    for design in DESIGNS {
        let sample = gapped(design);
        for mask in [Mask::Auto, Mask::Classic] {
            let fit =
                Adapt::new().mask(mask).run(&sample.p_values(), &covariates(&sample)).unwrap();
            for ((p, q), lfdr) in sample.p.iter().zip(fit.q_values()).zip(fit.lfdr()) {
                let sound = [*q, lfdr].iter().all(|x| (0.0..=1.0).contains(x) != p.is_nan());
                assert!(sound, "{design}: p {p}, q {q}, local fdr {lfdr}");
            }
            for alpha in [0.01, 0.1, 0.3] {
                let within = sample.p.iter().zip(fit.thresholds(alpha)).map(|(&p, s)| p <= s);
                assert!(within.eq(fit.rejected(alpha)), "{design} at {alpha}");
                let reached = fit.path().iter().filter(|step| step.fdp <= alpha);
                assert!(reached.map(|step| step.red).all(|red| red <= fit.count(alpha)));
            }
        }
    }
}

#[test]
fn stopping_at_a_level_gives_the_rejections_of_the_full_run() {
    let sample = draw("dense", 3);
    let (p, x) = (sample.p_values(), covariates(&sample));
    for alpha in [0.05, 0.2] {
        let mut session = Adapt::new().start(&p, &x).unwrap();
        assert!(session.run_until(&mut AutoRule::new(), alpha));
        assert_eq!(session.view().red(), run(&sample).count(alpha));
    }
}

#[test]
fn a_numeric_covariate_counts_by_its_order_alone() {
    let sample = draw("dense", 4);
    let Values::Numeric(x) = &sample.covariates[0].values else { unreachable!() };
    let q = |scale: fn(f64) -> f64| {
        let x: Vec<f64> = x.iter().map(|&x| scale(x)).collect();
        adapt::adapt(&sample.p, &x).unwrap().q_values().to_vec()
    };
    assert!(q(|x| x) == q(|x| (600.0 * x).exp()) && q(|x| x) == q(|x| 1e3 * x - 1e6));
}
