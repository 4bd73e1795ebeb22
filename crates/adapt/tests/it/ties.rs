//! Rounded and discrete p-values.

use adapt::{Adapt, Fit, Learner};
use mt_sim::Sample;

use crate::support::{assert_fdr_holds, covariates, draw};

fn run(settings: Adapt, sample: &Sample) -> Fit {
    settings.run(&sample.p_values(), &covariates(sample)).unwrap()
}

fn rounded(sample: &Sample, round: fn(f64) -> f64) -> Sample {
    Sample { p: sample.p.iter().map(|&p| round(p)).collect(), ..sample.clone() }
}

fn to_three_digits(p: f64) -> f64 {
    format!("{p:.2e}").parse().unwrap()
}

#[test]
fn the_seed_does_not_change_the_default() {
    for design in ["fisher", "rank-sum", "permutation-99", "permutation-999", "interaction:n=2000"]
    {
        let sample = draw(design, 0);
        let [first, second] = [0, 1].map(|seed| run(Adapt::new().seed(seed), &sample));
        assert_eq!(first.q_values(), second.q_values(), "{design}");
    }
}

#[test]
fn rounding_to_three_digits_is_no_discrete_test_and_costs_nothing() {
    for settings in [Adapt::new(), Adapt::new().assume_independent(true)] {
        let (mut exact, mut after) = (0.0, 0.0);
        // Rounding can tip the choice of mask either way, which takes this many to average out.
        for sample in (0..150).map(|seed| draw("sparse:n=5000", seed)) {
            let fit = run(settings, &rounded(&sample, to_three_digits));
            assert!(fit.mask().tied() && !fit.mask().redrawn());
            after += fit.count(0.1) as f64;
            exact += run(settings, &sample).count(0.1) as f64;
        }
        approx::assert_relative_eq!(after, exact, max_relative = 0.015);
        let run = |sample: &Sample| run(settings, &rounded(sample, to_three_digits));
        assert_fdr_holds("sparse:n=2000", 200, 0.1, run);
        assert_fdr_holds("all-null:n=2000", 300, 0.1, run);
    }
}

#[test]
fn every_learner_copes_with_two_decimals() {
    let sample = rounded(&draw("dense", 0), |p| (p * 100.0).round() / 100.0);
    let up = rounded(&draw("sparse:n=3000:share=0.1", 0), |p| (p * 100.0).ceil() / 100.0);
    for sample in [sample, up] {
        let by_default = run(Adapt::new(), &sample).count(0.1);
        assert!(by_default > 100);
        for learner in [Learner::Glm, Learner::Gam, Learner::Boost, Learner::Gmm] {
            let found = run(Adapt::new().learner(learner), &sample).count(0.1);
            assert!(
                found as f64 > 0.85 * by_default as f64,
                "{learner} finds {found} to {by_default}"
            );
        }
    }
}
