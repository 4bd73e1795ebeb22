use approx::assert_relative_eq;
use mixture::{Efron, Error, Normal, Region, bayes_fdr};
use mt_core::normal::{density, upper_quantile};

use crate::grid;

fn normal(n: u32, mean: f64, sd: f64) -> impl Iterator<Item = f64> {
    grid(n).map(move |u| mean + sd * upper_quantile(u))
}

#[test]
fn the_local_fdr_is_near_the_truth() {
    let z: Vec<f64> = normal(9000, 0.0, 1.0).chain(normal(1000, 3.5, 1.0)).collect();
    let fit = Efron::Theoretical.fit(&z).unwrap();
    assert_relative_eq!(fit.pi0(), 0.9, max_relative = 0.02);
    for z in [-1.0, 1.0, 2.0, 3.0, 4.0] {
        let truth = 0.9 * density(z) / (0.9 * density(z) + 0.1 * density(z - 3.5));
        assert_relative_eq!(fit.lfdr(z), truth, max_relative = 0.1);
    }
    assert!(fit.lfdr(f64::NAN).is_nan());
}

#[test]
fn finds_a_shifted_wide_null_despite_outliers() {
    let odd = [45.0, f64::INFINITY, -1e9, f64::NAN];
    let z: Vec<f64> = normal(9500, 0.3, 1.4).chain(normal(500, 7.0, 1.0)).chain(odd).collect();
    // Central matching inherits the bias of a spline that must also follow the far peak.
    for (method, error) in [(Efron::MaximumLikelihood, 0.03), (Efron::CentralMatching, 0.1)] {
        let fit = method.fit(&z).unwrap();
        assert_relative_eq!(fit.null().mean, 0.3, epsilon = error);
        assert_relative_eq!(fit.null().sd, 1.4, max_relative = error);
        assert_relative_eq!(fit.pi0(), 0.95, max_relative = 0.04);
        assert!(fit.lfdr(45.0) < 1e-100 && fit.lfdr(f64::INFINITY) == 0.0);
    }
}

#[test]
fn what_cannot_be_fitted_is_named() {
    let two_peaks: Vec<f64> = normal(400, -2.0, 1.0).chain(normal(400, 2.0, 1.0)).collect();
    for method in [Efron::MaximumLikelihood, Efron::CentralMatching] {
        assert_eq!(method.fit(&two_peaks).unwrap_err(), Error::NoCentralPeak);
    }
    let error = |z: Vec<f64>| Efron::Theoretical.fit(&z).unwrap_err();
    assert_eq!(error(vec![0.0; 15]), Error::TooFew { found: 15, needed: 100 });
    assert_eq!(error(vec![f64::INFINITY; 200]), Error::Tied);
    assert_eq!(error(normal(500, 0.0, 1.0).map(f64::round).collect()), Error::Tied);
}

#[test]
fn bayes_fdr_compares_expected_with_seen() {
    let z: Vec<f64> = normal(900, 0.0, 1.0).chain([9.0; 100]).chain([f64::NAN]).collect();
    let fdr = |region| bayes_fdr(&z, region, 0.9, Normal::STANDARD);
    let limit = upper_quantile(0.01);
    assert_relative_eq!(fdr(Region::Above(limit)).unwrap(), 9.0 / 109.0, max_relative = 1e-9);
    assert_relative_eq!(
        fdr(Region::Outside(-limit, limit)).unwrap(),
        18.0 / 118.0,
        max_relative = 1e-9
    );
    assert_relative_eq!(fdr(Region::Between(limit, 8.0)).unwrap(), 1.0, max_relative = 1e-9);
    assert_eq!(fdr(Region::Below(-9.0)), None);
}
