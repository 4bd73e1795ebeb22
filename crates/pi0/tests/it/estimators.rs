use approx::assert_relative_eq;
use mt_core::Tail;
use mt_core::normal::upper_quantile;
use pi0::diagnose::Finding;
use pi0::{
    CentralRegion, Comparison, Confidence, Error, Estimator, Method, Note, Null, NullOnly, PValues,
    Reason, Sample,
};
use rand::seq::SliceRandom;

use crate::{assert_close, draw, family, formula, grid, seeded};

#[test]
fn published_values_are_met() {
    for (method, expected, tolerance) in [
        (Method::NullOnly, 0.86, 1e-12),
        (Method::Smoother, 0.8681933, 1e-7),
        (Method::Bootstrap, 0.88125, 1e-12),
        (Method::Convex, 0.8493, 1e-4),
        (Method::Bum, 0.847673, 1e-5),
        (Method::BumEm, 0.847673, 1e-5),
        (Method::PatraSen, 1.0 - 0.106952966, 1e-8),
        (Method::PatraSenElbow, 0.865, 1e-12),
    ] {
        let estimate = method.estimate(&formula()).unwrap();
        assert_eq!((&estimate.method[..], &estimate.notes[..]), (method.name(), &[][..]));
        assert_relative_eq!(estimate.pi0, expected, max_relative = tolerance);
    }
    let weight = Method::Bum.estimate(&formula()).unwrap().detail("weight").unwrap();
    assert_relative_eq!(weight, 0.795057, max_relative = 1e-4);
}

#[test]
fn neither_order_nor_missing_values_nor_threads_matter() {
    let mut p = draw(140_000, 0.8, 0.3, &mut seeded(1));
    let estimates = |p: &[f64], threads: usize| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let p = PValues::new(p).unwrap();
        pool.install(|| Method::ALL.map(|method| method.estimate(&p).unwrap()))
    };
    let expected = estimates(&p, 1);
    p.extend([f64::NAN; 1000]);
    p.shuffle(&mut seeded(2));
    assert_eq!(estimates(&p, 3), expected);
    // The identifiable bound is 0.8 + 0.2 * 0.3.
    assert_close(&expected.map(|estimate| estimate.pi0), &[0.86; 9], 0.04);
}

#[test]
fn names_read_back_and_settings_are_checked() {
    for method in Method::ALL {
        assert_eq!(method.to_string().parse(), Ok(method));
    }
    assert!("storey".parse::<Method>().unwrap_err().to_string().contains("null-only, smoother"));
    for t in [1.0, -0.1, f64::NAN] {
        assert!(matches!(NullOnly::Above(t).estimate(&formula()), Err(Error::Setting { .. })));
    }
    assert!(CentralRegion { a0: 0.0, ..Default::default() }.estimate(&[0.0]).is_err());
    assert_eq!(Confidence::try_from(0.99), Ok(Confidence::P99));
    assert!(Confidence::try_from(95.0).is_err());
}

#[test]
fn a_higher_level_widens_every_interval() {
    let p = family(draw(3000, 0.6, 0.3, &mut seeded(1)));
    for method in Method::ALL {
        let at = |level| method.estimate_from(&Sample::new(&p).unwrap().at(level)).unwrap();
        assert!(
            Confidence::ALL.map(at).is_sorted_by(|a, b| a.upper < b.upper && a.lower >= b.lower)
        );
    }
}

#[test]
fn the_central_region_of_z_is_the_upper_region_of_two_sided_p() {
    let z: Vec<f64> = draw(500, 0.7, 0.2, &mut seeded(1)).into_iter().map(upper_quantile).collect();
    let p = PValues::from_z(&z, Tail::TwoSided);
    let from_p = Sample::new(&p).unwrap().null_only_curve();
    for (of_z, of_p) in CentralRegion::default().curve(&z).unwrap().iter().rev().zip(from_p) {
        let direct = NullOnly::Above(of_p.at).estimate(&p).unwrap();
        assert_close(
            &[of_z.pi0, of_z.upper, of_z.at],
            &[of_p.pi0, of_p.upper, 1.0 - of_p.at],
            1e-12,
        );
        assert_eq!(direct.pi0, of_p.pi0.min(1.0));
    }
}

#[test]
fn disagreement_is_explained() {
    let reasons = |p: Vec<f64>| Comparison::new(&family(p)).unwrap().reasons();
    assert_eq!(reasons(draw(20_000, 0.8, 0.1, &mut seeded(1))), []);
    assert_eq!(reasons(vec![0.01, 0.2, 0.4, 0.6, 0.7]), [Reason::Noise]);
    // A density that falls in a straight line to 0.4.
    let sloping = grid(2000).chain(grid(3000).map(|u| 1.0 - u.sqrt()));
    assert_eq!(reasons(sloping.collect())[0], Reason::SignalInRegion);

    let piled = Comparison::new(&family(grid(4000).chain([1.0; 1000]))).unwrap();
    assert!(matches!(piled.reasons()[0], Reason::UnevenNulls(Finding::PileAtOne { .. })));
    assert!(piled.notes().contains(&&Note::Overfull(1.2)));
    assert!(piled.notes().contains(&&Note::LargeValuesAsSignal));
}

#[test]
fn the_empirical_null_discounts_a_wide_centre() {
    let z: Vec<f64> = grid(5000).map(|u| 1.5 * upper_quantile(u)).chain([9.0; 50]).collect();
    let p = PValues::from_z(&z, Tail::Upper);
    let found = |null: Null, z: Option<&[f64]>| {
        null.local_fdr(&p, z).unwrap().values.iter().filter(|&&lfdr| lfdr < 0.2).count()
    };
    for z in [Some(&z[..]), None] {
        assert!(found(Null::Theoretical, z) > 100);
        assert_eq!(found(Null::Empirical, z), 50);
    }
    assert!(matches!(Null::Empirical.local_fdr(&p, Some(&z[1..])), Err(Error::Input(_))));
}
