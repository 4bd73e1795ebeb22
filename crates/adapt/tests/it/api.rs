//! Settings are obeyed or refused, levels are checked, and results have the shape that all methods share.

use std::panic::{AssertUnwindSafe, catch_unwind};

use adapt::models::{Estimates, EstimatesError, Null};
use adapt::{Adapt, AutoRule, Covariates, Discoveries, Error, Finding, Fit, Learner, Mask};

use crate::support::{by_p, covariates, draw, reordered};

fn fit(design: &str, settings: Adapt) -> Fit {
    let sample = draw(design, 1);
    settings.run(&sample.p_values(), &covariates(&sample)).unwrap()
}

#[test]
fn a_level_outside_the_unit_interval_panics() {
    let fit = fit("dense:n=500", Adapt::new());
    for alpha in [5.0, 0.0, -0.1, f64::NAN] {
        let panics = |call: &dyn Fn()| catch_unwind(AssertUnwindSafe(call)).is_err();
        assert!(panics(&|| drop(fit.rejected(alpha))), "{alpha}");
        assert!(panics(&|| drop(fit.discoveries(alpha))), "{alpha}");
        assert!(panics(&|| drop(fit.thresholds(alpha))), "{alpha}");
        assert!(panics(&|| _ = fit.count(alpha)), "{alpha}");
        assert!(panics(&|| _ = fit.stop(alpha)), "{alpha}");
    }
    assert_eq!(Discoveries::count(&fit, 1.0), 500);
}

#[test]
fn a_mask_that_is_set_is_used_with_every_learner() {
    let stretch = |fit: &Fit| fit.findings().iter().any(|f| matches!(f, Finding::Stretch { .. }));
    let published = fit("dense:n=500", Adapt::published());
    assert!(!stretch(&published) && published.mask().red_limit() == 0.45);
    assert!(stretch(&fit("dense:n=500", Adapt::published().mask(Mask::Auto))));
}

#[test]
fn a_learner_that_would_be_ignored_is_refused() {
    let sample = draw("dense:n=500", 1);
    let (p, x) = (sample.p_values(), covariates(&sample));
    let settings = Adapt::new().learner(Learner::Glm);
    let unused = Error::UnusedLearner { learner: Learner::Glm };
    assert_eq!(settings.run_with(&p, &x, &mut AutoRule::new()).unwrap_err(), unused);
    assert_eq!(settings.start(&p, &x).err(), Some(unused.clone()));

    let estimates = Estimates::new(&[0.5, 3.0, -1.0], Null::Point);
    let refusal = settings.run_estimates(estimates, &Covariates::new()).unwrap_err();
    assert_eq!(refusal, EstimatesError::Run(unused));

    let (session, mut rule) = settings.start_with_learner(&p, &x).unwrap();
    assert_eq!(session.finish(rule.as_mut()).q_values(), settings.run(&p, &x).unwrap().q_values());
}

#[test]
fn a_printed_view_is_the_same_however_the_file_was_sorted() {
    let printed = |sample: &mt_sim::Sample| {
        let (p, x) = (sample.p_values(), covariates(sample));
        format!("{:?}", Adapt::new().start(&p, &x).unwrap().view())
    };
    let sample = draw("dense:n=200", 1);
    assert_eq!(printed(&sample), printed(&reordered(&sample, &by_p(&sample))));
}

#[cfg(feature = "serde")]
#[test]
fn a_result_serialises_with_its_findings_under_their_names() {
    use mt_core::Finding as _;

    let fit = fit("fisher:n=2000", Adapt::new());
    let json = serde_json::to_value(&fit).unwrap();
    assert_eq!(json["q_values"][7], fit.q_values()[7]);
    assert_eq!(json["findings"][0]["name"], "discrete");
    for (at, finding) in fit.findings().iter().enumerate() {
        assert_eq!(json["findings"][at]["name"], finding.name());
    }
    let read: Vec<Finding> = serde_json::from_value(json["findings"].clone()).unwrap();
    assert_eq!(read, fit.findings());
}
