//! Inputs on which other tools fail or mislead.

use mt_core::normal::upper_quantile;
use mt_core::{Prob, Tail};
use pi0::diagnose::{NoDiscoveries, Shape};
use pi0::{Comparison, Error, Estimator, Method, Note, Null, Options, PValues, Procedure};

use crate::{draw, family, grid, seeded};

fn count(procedure: Procedure, p: &PValues, alpha: f64) -> usize {
    procedure.adjust(p).unwrap().q.count(alpha)
}

/// Every method answers within its range, unless all agree that the list is cut off.
fn assert_answers(p: &PValues) {
    let shape = Shape::of(p);
    assert!(!NoDiscoveries::explain(p, &shape, 0.05, None).to_string().contains("NaN"));
    let strata = crate::diagnose::check(&p.values(), p).strata;
    assert_eq!(strata.iter().map(|stratum| stratum.tested()).sum::<u64>(), p.tested() as u64);
    if shape.name() == "cut-off" {
        return assert!(matches!(Comparison::new(p), Err(Error::CutOff(_))));
    }
    for method in Method::ALL {
        let found = method.estimate(p).unwrap();
        assert!(
            [0.0, found.lower.unwrap_or(0.0), found.pi0, found.upper, 1.0].is_sorted(),
            "{found:?}"
        );
        assert!(found.details.iter().all(|detail| detail.1.is_finite()), "{found:?}");
        assert!(!found.notes.contains(&Note::NotConverged), "{found:?} on {p:?}");
    }
    let in_range = |values: Vec<f64>| values.iter().all(|value| (0.0..=1.0).contains(value));
    assert!(Procedure::ALL.iter().all(|each| in_range(each.adjust(p).unwrap().q.to_vec())));
    assert!(in_range(Null::Theoretical.local_fdr(p, None).unwrap().values));
}

#[test]
fn every_length_from_one_gets_an_answer() {
    let mut rng = seeded(1);
    for n in 1..=20 {
        assert_answers(&family([1e-6].into_iter().chain(grid(n - 1))));
        assert_answers(&family(draw(n as usize, 0.7, 0.2, &mut rng)));
    }
    assert_eq!(Method::Bum.estimate(&family([f64::NAN])), Err(Error::Empty));
}

#[test]
fn degenerate_lists_get_an_answer() {
    let tiny = Prob::from_neg_log10(1e9);
    for value in [0.0, 1e-300, 0.5, 1.0].map(Prob::new).into_iter().chain([tiny]) {
        for n in [1, 2, 600] {
            assert_answers(&std::iter::repeat_n(value, n).collect());
            assert_answers(&std::iter::repeat_n(value, n).chain([Some(Prob::ONE)]).collect());
        }
    }
}

#[test]
fn one_test_says_nothing_of_pi0() {
    for method in Method::ALL {
        let estimate = method.estimate(&family([0.3])).unwrap();
        assert!(estimate.upper == 1.0 && estimate.notes.contains(&Note::FewTests(1)), "{method}");
    }
}

#[test]
fn a_perfect_null_gives_nothing() {
    let p = family(grid(1000));
    assert!(Procedure::ALL.into_iter().all(|procedure| count(procedure, &p, 0.1) == 0));
    let bum = Method::Bum.estimate(&family(grid(500))).unwrap();
    assert_eq!((bum.pi0, &bum.notes[..]), (1.0, &[Note::Uniform][..]));
}

#[test]
fn few_signals_and_exact_ones_are_both_kept() {
    let few = family((1..=15).map(|i| f64::from(i) * 1e-12).chain(grid(985)));
    let ones = family(grid(100).map(|u| u * 1e-4).chain(grid(850)).chain([1.0; 50]));
    assert_eq!((count(Procedure::BH, &few, 0.05), count(Procedure::BH, &ones, 0.1)), (16, 109));
    for procedure in [Procedure::Storey, Procedure::Bky, Procedure::QValue] {
        assert!(count(procedure, &few, 0.05) >= 15 && count(procedure, &ones, 0.1) >= 100);
    }
}

#[test]
fn a_cut_list_is_refused_by_whatever_learns_pi0() {
    let p = family(grid(1000).take(500));
    assert!(Comparison::new(&p).unwrap_err().to_string().contains("total number of tests"));
    assert!(matches!(Null::Theoretical.local_fdr(&p, None), Err(Error::CutOff(_))));
    for procedure in Procedure::ALL {
        match (procedure, procedure.adjust(&p)) {
            (Procedure::Classical(_), Ok(result)) => {
                assert!(matches!(result.notes[..], [Note::CutOff(_)]));
            }
            (_, result) => assert!(matches!(result, Err(Error::CutOff(_))), "{procedure}"),
        }
    }
    let with_total = |total| Options { total: Some(total), weights: None };
    assert_eq!(Procedure::BH.adjust_with(&p, with_total(1000)).unwrap().notes, []);
    // A total that only repeats the length does not make the list whole.
    assert!(matches!(Procedure::Storey.adjust_with(&p, with_total(500)), Err(Error::CutOff(_))));
}

#[test]
fn a_list_that_stops_short_of_one_gets_an_interval() {
    for method in [Method::Smoother, Method::Bootstrap] {
        let estimate = method.estimate(&family(grid(40).map(|u| 0.9 * u))).unwrap();
        assert_eq!((estimate.pi0, estimate.upper), (0.9, 1.0));
        assert!(estimate.notes.contains(&Note::NoUpperTail));
    }
}

#[test]
fn a_thin_upper_tail_does_not_make_large_values_discoveries() {
    let p = family(grid(196).map(|u| u * u / 2.0).chain([0.5625, 0.6875, 0.8125, 0.97]));
    for procedure in Method::ALL.map(Procedure::Adaptive).into_iter().chain([Procedure::Storey]) {
        assert!(procedure.adjust(&p).unwrap().q.discoveries(0.1).iter().all(|&row| row < 196));
    }
    assert_eq!(count(Procedure::Storey, &p, 0.1), 196);
    let notes = Procedure::QValue.adjust(&p).unwrap().notes;
    assert!(notes.iter().any(|note| matches!(note, Note::LargeValuesRejected(_))));
}

#[test]
fn z_values_that_cannot_be_fitted_are_named() {
    let peak = |centre: f64| grid(400).map(move |u| upper_quantile(u) + centre);
    let z: Vec<f64> = peak(-2.0).chain(peak(2.0)).collect();
    let fit = |null: Null, z: &[f64]| null.local_fdr(&PValues::from_z(z, Tail::TwoSided), Some(z));
    for null in [Null::Empirical, Null::CentralMatching] {
        assert_eq!(fit(null, &z).unwrap_err(), Error::Model(mixture::Error::NoCentralPeak));
    }
    let short = fit(Null::Theoretical, &[0.1, -1.0, 5.0]).unwrap();
    assert!(matches!(short.notes[..], [Note::NoSmoothDensity(_)]) && short.values[2] < 1e-5);
}
