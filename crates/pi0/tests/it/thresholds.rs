//! The designs that the limits of `diagnose` cite. Each is harmless, and raises a finding without
//! its limit. The samples are perfect, so that nothing rests on chance.

use mt_core::{PValues, Tail};
use pi0::diagnose::{CovariateCheck, Covariates, Independence, Information, Shape};
use rand::RngExt;

use crate::diagnose::{check, normal, shape_of_z};
use crate::{family, grid, seeded};

#[test]
fn a_convincing_departure_that_is_too_small_to_matter_is_no_finding() {
    for (mean, sd) in [(0.0, 1.04), (0.0, 0.96), (0.1, 1.0)] {
        for shape in shape_of_z(normal(100_000, mean, sd), Tail::TwoSided) {
            assert_eq!(shape.findings, [], "N({mean}, {sd})");
        }
    }
    assert_eq!(Shape::of(&family(grid(99_500).chain([1.0; 500]))).findings, []);

    let z: Vec<f64> = normal(30_000, 0.0, 0.93).chain(normal(70_000, 0.0, 1.0)).collect();
    let x: Vec<f64> = (0..z.len()).map(|row| f64::from(row < 30_000)).collect();
    let independence = check(&x, &PValues::from_z(&z, Tail::TwoSided)).independence;
    assert_eq!(independence, Independence::Plausible);
}

#[test]
fn dense_signal_is_neither_a_wide_nor_a_shifted_null() {
    for (signals, effect) in [(4000, 3.0), (12_000, 2.0), (20_000, 3.0), (32_000, 5.0)] {
        for tail in [Tail::Upper, Tail::TwoSided] {
            let z = normal(40_000 - signals, 0.0, 1.0).chain(normal(signals, effect, 1.0));
            for shape in shape_of_z(z, tail) {
                assert_eq!(shape.findings, [], "{signals} at {effect}, {tail:?}");
            }
        }
    }
}

#[test]
fn a_u_that_is_off_centre_is_no_wide_null() {
    let p = PValues::from_z(&Vec::from_iter(normal(5000, 0.6, 1.5)), Tail::Upper);
    assert_eq!(Shape::of(&p).name(), "pile-at-1");
}

#[test]
fn a_pile_or_a_lump_is_named_once() {
    let names =
        |p: PValues| Vec::from_iter(Shape::of(&p).findings.iter().map(|found| found.name()));
    assert_eq!(names(family(grid(9800).chain([1.0; 200]))), ["pile-at-1"]);
    assert_eq!(names(family(grid(550).chain(grid(50).map(|u| 1.0 - 0.05 * u)))), ["pile-at-1"]);
    // A density that rises in a straight line.
    assert_eq!(names(family(grid(100_000).map(f64::sqrt))), ["conservative"]);
    let sevenths = family(grid(7000).map(|u| (7.0 * u).ceil() / 7.0));
    assert_eq!(names(sevenths), ["pile-at-1", "discrete"]);
}

#[test]
fn a_category_of_many_small_levels_is_seldom_informative_by_chance() {
    let mut rng = seeded(1);
    let x = Covariates::new().categorical("level", (0..5000).map(|row| Some(row % 100)));
    let mut is_informative = || {
        let p = family((0..5000).map(|_| rng.random()));
        let information = CovariateCheck::of_each(x.columns(), &p).unwrap()[0].information;
        matches!(information, Information::Informative { .. })
    };
    // At a rate of 1 in 1,000, more than 8 have a chance of 1 in 4,200.
    assert!((0..2000).filter(|_| is_informative()).count() <= 8);
}
