use mt_core::Prob;
use pi0::{Error, Estimator, Method, Note, Options, PValues, Procedure};
use rand::RngExt;

use crate::{assert_close, draw, family, formula, grid, seeded};

/// The rows that BH rejects at `alpha` among those up to `most`, from its definition.
fn step_up(p: &[f64], alpha: f64, most: f64) -> Vec<bool> {
    let rank = |t: f64| p.iter().filter(|&&p| p <= t).count() as f64;
    let passes = |t: &f64| *t <= most && *t <= alpha * rank(*t) / p.len() as f64;
    let threshold = p.iter().copied().filter(passes).fold(-1.0, f64::max);
    p.iter().map(|&p| p <= threshold).collect()
}

fn two_stage(p: &[f64], alpha: f64) -> Vec<bool> {
    let (n, b) = (p.len() as f64, alpha / (1.0 + alpha));
    match step_up(p, b, 1.0).iter().filter(|&&rejected| rejected).count() {
        all if all == p.len() => vec![true; all],
        r => step_up(p, b * n / (n - r as f64), 1.0),
    }
}

#[test]
fn adjusted_values_reproduce_the_procedures_at_every_level() {
    let mut rng = seeded(1);
    for n in (1..40).cycle().take(400) {
        let mut p = draw(n, 0.4, 0.2, &mut rng);
        p.extend([1.0, p[0]]);
        let (family, alpha) = (family(p.clone()), rng.random_range(0.001..0.9));
        let rejected = |procedure: Procedure| procedure.adjust(&family).unwrap().q.rejected(alpha);
        assert_eq!(rejected(Procedure::Bky), two_stage(&p, alpha));
        let pi0 = (1 + p.iter().filter(|&&p| p > 0.5).count()) as f64 / (0.5 * p.len() as f64);
        assert_eq!(rejected(Procedure::Storey), step_up(&p, alpha / pi0, 0.5));
    }
    assert_eq!(Procedure::Bky.adjust(&formula()).unwrap().q.count(0.1), 12);
}

#[test]
fn any_estimator_can_be_plugged_in_and_is_called_approximate() {
    let p = formula();
    for method in Method::ALL {
        let result = Procedure::Adaptive(method).adjust(&p).unwrap();
        let pi0 = method.estimate(&p).unwrap().pi0;
        assert_eq!((result.pi0, &result.notes[0]), (Some(pi0), &Note::ApproximateControl));
        assert_eq!(result.q.rejected(0.3), step_up(&p.values(), 0.3 / pi0, 0.5));
    }
    assert_eq!(Procedure::Storey.adjust(&p).unwrap().notes, []);
}

#[test]
fn conservative_nulls_do_not_raise_the_level() {
    let p = family(grid(1000).map(f64::sqrt).chain([1e-4]));
    let result = Procedure::Adaptive(Method::PatraSen).adjust(&p).unwrap();
    assert!(result.estimate.unwrap().pi0 < 0.5 && result.notes.contains(&Note::StoreyInstead));
    assert_eq!((result.pi0, result.q.count(0.09)), (Some(1.0), 0));
}

#[test]
fn every_procedure_keeps_missing_rows_and_tiny_values() {
    let tiny = ["1e-400", "3e-350"].map(|text| text.parse::<Prob>().ok());
    let p: PValues = tiny.into_iter().chain([None]).chain(grid(98).map(Prob::new)).collect();
    for procedure in Procedure::ALL {
        assert_eq!(procedure.to_string().to_uppercase().parse(), Ok(procedure));
        let q = procedure.adjust(&p).unwrap().q;
        assert_eq!((q.get(2), q.discoveries(0.05)), (None, vec![0, 1]), "{procedure}");
        // About n times 1e-400, and five times that for BY.
        assert!((-398.2..-397.2).contains(&(q.get(0).unwrap().ln() / 10f64.ln())), "{procedure}");
        assert_eq!(procedure.adjust(&family([f64::NAN])).unwrap().q.count(1.0), 0);
    }
}

#[test]
fn the_two_stage_procedure_takes_absent_values_as_ones() {
    let hits: Vec<f64> = grid(30).map(|u| u.powi(3) / 50.0).collect();
    let whole = Procedure::Bky.adjust(&family([&hits[..], &[1.0; 70]].concat())).unwrap();
    let options = Options { total: Some(100), weights: None };
    let partial = Procedure::Bky.adjust_with(&family(hits), options).unwrap();
    assert_close(&partial.q.to_vec(), &whole.q.to_vec()[..30], 1e-12);
}

#[test]
fn no_option_is_ignored() {
    let p = family([0.01, 0.04, 0.6]);
    let run = |procedure: Procedure, total, weights| {
        procedure.adjust_with(&p, Options { total, weights }).map(|result| result.q.to_vec())
    };
    let weights = Some(&[2.0, 4.0, 0.0][..]);
    assert_close(&run(Procedure::BH, None, weights).unwrap(), &[0.03, 0.03, 1.0], 1e-12);
    assert_eq!(run(Procedure::BH, Some(9), weights), Err(Error::WeightsWithTotal));
    assert_eq!(run(Procedure::Bky, None, weights), Err(Error::NoWeights(Procedure::Bky)));
    assert_eq!(run(Procedure::Storey, Some(9), None), Err(Error::NoTotal(Procedure::Storey)));
    assert!(matches!(run(Procedure::Storey, Some(2), None), Err(Error::Input(_))));
}

#[test]
fn a_result_has_the_shape_of_every_other_method() {
    use mt_core::{Discoveries, Finding, Severity};

    fn summary(result: &impl Discoveries) -> (Vec<usize>, Vec<(&'static str, Severity)>) {
        let named = result.findings().iter().map(|found| (found.name(), found.severity()));
        (result.discoveries(0.05), named.collect())
    }
    // BH's values are 0.004, 0.04, 0.8 and 0.9, and the estimate of pi0 is 1.
    let p = crate::family([0.6, 0.001, f64::NAN, 0.9, 0.02]);
    let named = Procedure::Adaptive(pi0::Method::NullOnly).adjust(&p).unwrap();
    let findings =
        vec![("approximate-control", Severity::Threat), ("few-tests", Severity::Caution)];
    assert_eq!(summary(&named), (vec![1, 4], findings));
    let plugged = pi0::Adjustment::adaptive(&p, &pi0::NullOnly::default()).unwrap();
    assert_eq!(summary(&plugged), summary(&named));
    assert!(std::panic::catch_unwind(|| named.rejected(5.0)).is_err());
}
