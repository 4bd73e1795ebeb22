//! Agreement with R on inputs with ties, zeros and ones. `tests/fixtures/generate.R` wrote the file.

use approx::assert_relative_eq;
use isotonic::{Isotonic, Majorant};
use pi0::{Estimator, Method, Null, Options, PValues, PatraSenFit, Procedure};

use crate::assert_close;

fn values(case: &str, quantity: &str) -> Vec<f64> {
    let prefix = format!("{case},{quantity},");
    let mut lines = include_str!("../fixtures/expected.csv").lines();
    let line = lines.find_map(|line| line.strip_prefix(&prefix)).unwrap();
    line.split(',').map(|value| value.parse().unwrap()).collect()
}

/// Each input with R's answer. R takes even rounded zeros as they are.
fn cases(quantity: &str) -> [(PValues<'static>, Vec<f64>); 3] {
    let exact = |case| PValues::exact(values(case, "p")).unwrap();
    ["smooth", "tied", "ends"].map(|case| (exact(case), values(case, quantity)))
}

#[test]
fn adjustments_match_p_adjust_and_qvalue() {
    for name in ["bh", "by", "bonferroni", "holm", "hochberg", "hommel", "qvalue"] {
        for (p, expected) in cases(name) {
            let q = name.parse::<Procedure>().unwrap().adjust(&p).unwrap().q;
            assert_close(&q.to_vec(), &expected, 1e-9);
        }
    }
    for (p, expected) in cases("bh-of-1000") {
        let options = Options { total: Some(1000), weights: None };
        assert_close(&Procedure::BH.adjust_with(&p, options).unwrap().q.to_vec(), &expected, 1e-9);
    }
}

#[test]
fn estimates_match_qvalue_limma_and_iso() {
    for (method, tolerance) in [
        (Method::Smoother, 1e-9),
        (Method::Bootstrap, 1e-9),
        (Method::PatraSen, 1e-8),
        (Method::Convex, 2e-3),
    ] {
        for (p, expected) in cases(method.name()) {
            assert_close(&[method.estimate(&p).unwrap().pi0], &expected, tolerance);
        }
    }
}

#[test]
fn the_null_only_interval_matches_prop_test() {
    for (p, expected) in cases("null-only") {
        let found = Method::NullOnly.estimate(&p).unwrap();
        let expected: Vec<f64> = expected.iter().map(|value| value.min(1.0)).collect();
        assert_close(&[found.pi0, found.lower.unwrap(), found.upper], &expected, 1e-9);
    }
}

#[test]
fn the_criterion_matches_its_definition() {
    for (p, expected) in cases("criterion") {
        let curve = PatraSenFit::new(&p).unwrap().criterion_curve();
        assert_close(&[0, 10, 20, 50, 100].map(|step| curve[step].1), &expected, 1e-9);
    }
}

#[test]
fn pava_matches_iso() {
    for (p, expected) in cases("pava-decreasing") {
        let point = |(p, i): (&f64, u32)| (p - f64::from(i) / 100.0, f64::from(i % 3 + 1));
        let (y, weights): (Vec<f64>, Vec<f64>) = p.values().iter().zip(1..).map(point).unzip();
        assert_close(&Isotonic::decreasing().fit(&y, Some(&weights)).unwrap(), &expected, 1e-9);
    }
}

#[test]
fn the_grenander_density_and_its_local_fdr_match_fdrtool() {
    for (p, density) in cases("grenander") {
        let majorant = Majorant::grenander(&p.values()).unwrap();
        let lfdr = Null::Theoretical.local_fdr(&p, None).unwrap();
        for ((&p, density), found) in p.values().iter().zip(density).zip(lfdr.values) {
            assert_relative_eq!(majorant.slope(p), density, max_relative = 1e-9);
            assert_relative_eq!(found, (lfdr.pi0 / density).min(1.0), max_relative = 1e-9);
        }
    }
}
