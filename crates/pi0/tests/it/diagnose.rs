use mt_core::Tail;
use mt_core::normal::upper_quantile;
use pi0::PValues;
use pi0::diagnose::{
    Cause, CovariateCheck, Covariates, Finding, Group, Independence, Information, NoDiscoveries,
    Shape,
};
use rand::RngExt;

use crate::{draw, family, grid, seeded};

pub fn normal(n: u32, mean: f64, sd: f64) -> impl Iterator<Item = f64> {
    grid(n).map(move |u| mean + sd * upper_quantile(u))
}

pub fn check(x: &[f64], p: &PValues) -> CovariateCheck {
    CovariateCheck::of_each(Covariates::new().numeric("x", x).columns(), p).unwrap().remove(0)
}

pub fn shape_of_z(z: impl Iterator<Item = f64>, tail: Tail) -> [Shape; 2] {
    let z: Vec<f64> = z.collect();
    let p = PValues::from_z(&z, tail);
    [Shape::of(&p), Shape::with_z(&p, &z).unwrap()]
}

#[test]
fn each_shape_is_named() {
    let name = |p: Vec<f64>| Shape::of(&family(p)).name();
    assert_eq!(name(vec![]), "fine");
    assert_eq!(name(grid(1000).take(50).collect()), "cut-off");
    assert_eq!(name(grid(950).chain([1.0; 50]).collect()), "pile-at-1");
    assert_eq!(name(grid(5000).map(|u| (u * 100.0).ceil() / 100.0).collect()), "discrete");
    let names = |z, tail| shape_of_z(z, tail).map(|shape| shape.name());
    assert_eq!(names(normal(3000, 0.0, 0.75), Tail::TwoSided), ["conservative"; 2]);
    assert_eq!(names(normal(3000, 0.6, 1.0), Tail::Upper), ["shifted"; 2]);
    assert_eq!(names(normal(3000, -0.4, 1.0), Tail::TwoSided), ["fine", "shifted"]);
}

#[test]
fn inflation_is_measured_beneath_sparse_signal() {
    for truth in [1.15, 1.4, 2.0] {
        let z = normal(20_000, 0.0, truth).chain(normal(100, 7.0, 1.0));
        for shape in shape_of_z(z, Tail::TwoSided) {
            let [Finding::Inflated { sd }] = shape.findings[..] else {
                panic!("{:?}", shape.findings)
            };
            approx::assert_relative_eq!(sd, truth, max_relative = 0.02);
        }
    }
}

#[test]
fn honest_p_values_seldom_raise_an_alarm() {
    let mut rng = seeded(1);
    let (mut runs, mut alarms) = (0, Vec::new());
    for n in [5, 30, 200, 1000, 10_000] {
        for (share, effect) in [(0.0, 0.0), (0.05, 2.0), (0.1, 3.0), (0.2, 2.5), (0.5, 3.0)] {
            for tail in [Tail::Upper, Tail::TwoSided].repeat(6) {
                let x: Vec<f64> = (0..n).map(|_| rng.random()).collect();
                let z = |x: &f64| {
                    upper_quantile(rng.random())
                        + effect * f64::from(rng.random_bool(2.0 * share * x))
                };
                let z: Vec<f64> = x.iter().map(z).collect();
                let check = check(&x, &PValues::from_z(&z, tail));
                let mut raised: Vec<&str> =
                    shape_of_z(z.into_iter(), tail).map(|shape| shape.name()).into();
                raised.push(check.independence.name());
                raised.extend((share == 0.0).then_some(check.information.name()));
                raised.retain(|name| {
                    !["fine", "plausible", "unknown", "no-sign", "too-few"].contains(name)
                });
                alarms.extend(raised.first().map(|&name| (name, n, share, tail)));
                runs += 1;
            }
        }
    }
    assert!(alarms.len() * 50 <= runs, "{alarms:?}");
}

#[test]
fn a_covariate_is_informative_through_its_levels_or_its_missing_values() {
    let mut rng = seeded(1);
    let p = family([draw(1000, 0.5, 0.2, &mut rng), draw(3000, 1.0, 1.0, &mut rng)].concat());
    let column = |signal: f64, rest: fn(u32) -> f64| {
        (0..4000).map(|row| if row < 1000 { signal } else { rest(row) }).collect::<Vec<_>>()
    };
    let skewed = column(f64::NEG_INFINITY, |row| f64::from(row % 700).exp());
    let missing = column(f64::NAN, |_| 7.0);
    let levels = column(2.0, |row| f64::from(3 + row % 2000));
    let x = Covariates::new()
        .numeric("skewed", &skewed)
        .numeric("missing", &missing)
        .categorical("levels", levels.iter().map(|&level| Some(level as u32)));
    let checks = CovariateCheck::of_each(x.columns(), &p).unwrap();
    for check in &checks {
        assert!(matches!(check.information, Information::Informative { .. }));
        assert_eq!(check.independence, Independence::Plausible);
        assert_eq!(check.strata.iter().map(|stratum| stratum.tested()).sum::<u64>(), 4000);
    }
    let groups = |j: usize| Vec::from_iter(checks[j].strata.iter().map(|stratum| stratum.group));
    assert_eq!(groups(1), [Group::Range { from: None, to: None }, Group::Missing]);
    assert_eq!(groups(2), [Group::Level(0), Group::RareLevels]);
    assert_eq!(check(&column(1.0, |_| 1.0), &p).information, Information::Constant);
    assert_eq!(check(&draw(4000, 1.0, 1.0, &mut rng), &p).information, Information::NoSign);
    let short = Covariates::new().numeric("short", vec![1.0]);
    assert!(matches!(CovariateCheck::of_each(short.columns(), &p), Err(pi0::Error::Covariates(_))));
}

#[test]
fn each_range_holds_the_tests_between_its_ends() {
    let mut rng = seeded(2);
    let p = family((0..3000).map(|row| if row % 7 == 0 { f64::NAN } else { rng.random() }));
    // A third of the values are 0, and the others are rounded.
    let x: Vec<f64> =
        (0..3000).map(|_| (rng.random_range(-50.0..100.0f64)).max(0.0).round()).collect();
    let strata = check(&x, &p).strata;
    assert!((7..=10).contains(&strata.len()), "{strata:?}");
    for stratum in strata {
        let Group::Range { from, to } = stratum.group else { panic!("{stratum:?}") };
        let range = from.unwrap_or(f64::NEG_INFINITY)..to.unwrap_or(f64::INFINITY);
        let inside = (0..3000).filter(|&row| p.get(row).is_some() && range.contains(&x[row]));
        assert_eq!(inside.count() as u64, stratum.tested());
    }
}

#[test]
fn a_null_is_found_however_wide_or_far_off() {
    for truth in [3.0, 4.0, 6.0, 20.0] {
        for tail in [Tail::TwoSided, Tail::Upper] {
            for shape in shape_of_z(normal(2000, 0.0, truth), tail) {
                let [Finding::Inflated { sd }, ..] = shape.findings[..] else {
                    panic!("{truth}, {tail:?}: {:?}", shape.findings)
                };
                approx::assert_relative_eq!(sd, truth, max_relative = 0.02);
            }
        }
    }
    for shape in shape_of_z(normal(2000, 4.0, 1.0), Tail::Upper) {
        let [Finding::Shifted { median }] = shape.findings[..] else { panic!("{shape:?}") };
        approx::assert_relative_eq!(median, 4.0, max_relative = 0.01);
    }
}

#[test]
fn a_wide_null_is_found_in_short_rounded_and_floored_lists() {
    let mut rng = seeded(3);
    let written: [fn(f64) -> f64; 3] = [|p| p, |p| (p * 1e4).round() / 1e4, |p| p.max(0.001)];
    for write in written {
        let mut is_found = || {
            let z: Vec<f64> = (0..400).map(|_| 4.0 * upper_quantile(rng.random())).collect();
            let p = PValues::from_z(&z, Tail::TwoSided).into_values();
            Shape::of(&family(p.into_iter().map(write))).name() == "inflated"
        };
        assert!((0..50).filter(|_| is_found()).count() >= 45);
    }
}

#[test]
fn a_discrete_test_is_named_whenever_masking_takes_it_for_one() {
    for design in [
        "fisher",
        "poisson",
        "rank-sum",
        "permutation-99",
        "permutation-999",
        "pile-at-one",
        "dense",
    ] {
        let generator = mt_sim::design(design).unwrap().generator();
        for seed in 0..5 {
            let p = generator.draw(seed).p;
            let is_discrete = mt_core::ties::Ties::count(&p).are_discrete();
            let findings = Shape::of(&family(p)).findings;
            let has = |name: &str| findings.iter().any(|finding| finding.name() == name);
            assert_eq!(has("discrete"), is_discrete && design != "pile-at-one", "{design}");
        }
    }
    // A long list is sampled.
    let long = grid(400_000).enumerate().map(|(row, u)| if row % 4 == 0 { 0.75 } else { u });
    let findings = Shape::of(&family(long)).findings;
    let Some(&Finding::Discrete { share }) = findings.last() else { panic!("{findings:?}") };
    approx::assert_relative_eq!(share, 0.25, max_relative = 0.02);
}

#[test]
#[should_panic(expected = "not in (0, 1]")]
fn an_empty_result_is_not_explained_at_a_level_of_five() {
    let p = family(grid(10));
    NoDiscoveries::explain(&p, &Shape::of(&p), 5.0, None);
}

#[test]
fn a_covariate_made_from_the_statistic_is_told_from_low_counts() {
    let mut rng = seeded(1);
    let z: Vec<f64> = (0..5000).map(|_| upper_quantile(rng.random())).collect();
    let p = PValues::from_z(&z, Tail::TwoSided);
    let fold_change: Vec<f64> = z.iter().map(|z| z * rng.random_range(0.5..2.0)).collect();
    for x in [&p.values()[..], &z, &fold_change] {
        assert_eq!(check(x, &p).independence, Independence::Violated);
    }
    // The lowest fifth of the covariate has a null that is too narrow.
    let x: Vec<f64> = grid(5000).collect();
    let z: Vec<f64> = z.iter().zip(&x).map(|(z, &x)| if x < 0.2 { 0.4 * z } else { *z }).collect();
    let check = check(&x, &PValues::from_z(&z, Tail::TwoSided));
    let Independence::Uneven { share } = check.independence else { panic!("{check:?}") };
    // Strata are made of whole bins, each 1/254 of the tests.
    approx::assert_relative_eq!(share, 0.2, max_relative = 0.02);
}

#[test]
fn an_empty_result_is_explained() {
    let explain = |p: Vec<f64>, total| {
        let p = family(p);
        NoDiscoveries::explain(&p, &Shape::of(&p), 0.05, total)
    };
    let cause = |p| explain(p, None).cause;
    assert_eq!(cause(vec![f64::NAN]), Cause::NoTests);
    assert_eq!(cause(grid(1000).collect()), Cause::NoSignal);
    assert_eq!(cause(grid(1000).map(|u| u.powf(1.3)).collect()), Cause::WeakSignal);
    assert_eq!(cause(grid(1000).chain([1e-5]).collect()), Cause::StricterThanBh(1));
    let permutations = grid(1000).map(|u| (u * 100.0).ceil() / 100.0).chain([0.01; 50]);
    assert_eq!(cause(permutations.collect()), Cause::Floor(60));
    assert!(matches!(cause(grid(1000).map(f64::sqrt).collect()), Cause::Conservative(_)));
    let hits = explain(vec![1e-5, 1e-4], Some(1_000_000));
    assert_eq!(hits.cause, Cause::NoneStandsOut);
    assert!(hits.to_string().ends_with("1.00e-5, and one alone would need 5.00e-8"), "{hits}");
}
