//! One battery for every named learner.

use adapt::{Adapt, Covariates, Fit, Learner, Mask, PValues};
use mt_sim::Sample;

use super::control::assert_controls_fdr;
use crate::leak::leaks;
use crate::support::{by_p, covariates, draw, reordered};

fn named() -> impl Iterator<Item = Learner> {
    Learner::ALL.iter().copied().filter(|&learner| learner != Learner::Auto)
}

/// A run in which the learner itself did the work.
fn run(learner: Learner, p: &PValues, x: &Covariates) -> Fit {
    unaided(Adapt::new().learner(learner).run(p, x).unwrap())
}

fn unaided(fit: Fit) -> Fit {
    let failure = fit.warnings().into_iter().find(|warning| warning.contains("failed"));
    assert_eq!(failure, None);
    fit
}

fn run_on(learner: Learner, sample: &Sample) -> Fit {
    run(learner, &sample.p_values(), &covariates(sample))
}

#[test]
fn names_parse_back() {
    for &learner in Learner::ALL {
        assert_eq!(learner.to_string().parse(), Ok(learner));
    }
}

#[test]
fn no_learner_sees_colours() {
    for design in ["dense:n=500", "interaction:n=500:covariates=3:share=0.3"] {
        let sample = draw(design, 1);
        for learner in named() {
            for (mask, round) in [(Mask::Auto, 1), (Mask::Classic, 3), (Mask::Gmm, 2)] {
                let leaked = leaks(Adapt::new().mask(mask), &sample, round, |_| learner.rule());
                assert!(!leaked, "{learner} on {design}, {mask} mask, round {round}");
            }
        }
    }
}

#[test]
fn fdr_holds_on_continuous_and_discrete_p_values() {
    for learner in named() {
        for design in
            ["dense:n=300", "dense:n=200:share=0", "rank-sum:n=300:levels=3", "fisher:n=300"]
        {
            // The allowance for shared noise would hide a small excess.
            let textbook = Adapt::new().learner(learner).assume_independent(true);
            assert_controls_fdr(&learner.to_string(), design, 0.2, |sample| {
                unaided(textbook.run(&sample.p_values(), &covariates(sample)).unwrap())
            });
        }
    }
}

/// BH finds about an eighth of these signals.
#[test]
fn every_learner_finds_a_region() {
    let sample = draw("region-corner:n=1600", 0);
    for learner in named() {
        let power = sample.outcome(&run_on(learner, &sample).rejected(0.1)).power();
        assert!(power > 0.55, "{learner} has power {power}");
    }
}

#[test]
fn importance_goes_to_the_covariates_that_matter() {
    let sample = draw("hundred-covariates:covariates=5:n=3000", 0);
    for learner in named() {
        let fit = run_on(learner, &sample);
        let first_two: f64 = fit.importance()[..2].iter().map(|(_, share)| share).sum();
        assert!(first_two > 0.7, "{learner}: {:?}", fit.importance());
    }
}

/// Signals sit in one level of a category, and where a number is missing.
#[test]
fn levels_and_missing_values_are_learned() {
    let spread = |i: usize, step: f64| (0.3 + i as f64 * step).fract();
    let is_rich = |i: usize| i % 10 == 3 || i % 10 == 6;
    let p = (0..1500).map(|i| spread(i, 0.618_034).powi(if is_rich(i) { 6 } else { 1 }));
    let number = |i| if i % 10 == 6 { f64::NAN } else { (40.0 * spread(i, 0.414_214)).exp() };
    let x = Covariates::new()
        .numeric("number", (0..1500).map(number).collect::<Vec<f64>>())
        .categorical("kind", (0..1500).map(|i| (i % 10 < 9).then_some(i % 10 % 6)));
    for learner in named() {
        let share = run(learner, &PValues::new(p.clone().collect::<Vec<_>>()).unwrap(), &x)
            .non_null_share();
        let mean = |place: usize| share.iter().skip(place).step_by(10).sum::<f64>() / 150.0;
        let means: Vec<f64> = (0..10).map(mean).collect();
        assert!((0..10).all(|i| (means[i] > 0.35) == is_rich(i)), "{learner}: {means:?}");
    }
}

#[test]
fn thresholds_bound_the_rejections_and_follow_the_covariate() {
    let sample = draw("dense:n=800", 2);
    let mt_sim::Values::Numeric(x) = &sample.covariates[0].values else { unreachable!() };
    for learner in named() {
        let fit = run_on(learner, &sample);
        let (thresholds, rejected) = (fit.thresholds(0.1), fit.rejected(0.1));
        assert!(
            (0..800).all(|row| (sample.p[row] <= thresholds[row]) == rejected[row]),
            "{learner}"
        );
        let total = |high: bool| {
            (0..800).filter(|&row| (x[row] > 0.5) == high).map(|row| thresholds[row]).sum::<f64>()
        };
        assert!(total(true) > 1.3 * total(false), "{learner}");
        assert!(fit.lfdr().iter().all(|lfdr| (0.0..=1.0).contains(lfdr)), "{learner}");
    }
}

#[test]
fn neither_the_order_of_rows_nor_the_threads_change_the_result() {
    let sample = draw("interaction:n=600:covariates=3:share=0.3", 3);
    let order = by_p(&sample);
    let pool = rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap();
    for learner in named() {
        let sorted = pool.install(|| run_on(learner, &reordered(&sample, &order)));
        let given = run_on(learner, &sample);
        let moved: Vec<f64> = order.iter().map(|&row| given.q_values()[row]).collect();
        assert_eq!(sorted.q_values(), moved, "{learner}");
    }
}

#[test]
fn tiny_inputs_and_no_covariates_run() {
    for learner in named() {
        for n in [1, 2, 3, 15, 60] {
            let p =
                (0..n).map(|i| if i % 3 == 0 { 0.0 } else { (f64::from(i) * 0.618_034).fract() });
            let p = PValues::new(p.collect::<Vec<f64>>()).unwrap();
            let x = Covariates::new().numeric("x", (0..n).map(f64::from).collect::<Vec<f64>>());
            for x in [Covariates::new(), x] {
                let found = run(learner, &p, &x).count(0.1);
                assert!(n < 60 || found >= 20, "{learner} found {found} of 20 zeros");
            }
        }
    }
}

#[test]
fn the_published_procedure_brings_the_classic_mask() {
    let sample = draw("dense:n=400", 0);
    let preset = Adapt::published().run(&sample.p_values(), &covariates(&sample)).unwrap();
    assert_eq!((preset.mask().red_limit(), preset.mask().zeta()), (0.45, 1.0));
    assert_eq!(preset.q_values(), run_on(Learner::Adapt2018, &sample).q_values());
}
