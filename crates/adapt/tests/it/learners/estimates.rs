//! The Gaussian mixture for estimates with standard errors.

use adapt::models::{Estimates, EstimatesError, GaussianMixture, Null};
use adapt::{Adapt, Covariates, Fit, Learner, Mask};
use mt_sim::{Sample, Statistics};

use super::control::assert_controls_fdr;
use crate::support::{covariates, draw, fdr};

fn statistics(sample: &Sample) -> (&[f64], &[f64], Null) {
    let Statistics { z, se, null } = sample.statistics.as_ref().unwrap();
    let null = match *null {
        mt_sim::Null::OneSided => Null::OneSided,
        mt_sim::Null::Point => Null::Point,
        mt_sim::Null::Interval(d) => Null::Interval(d),
    };
    (z, se, null)
}

fn run(sample: &Sample) -> Fit {
    let (z, se, null) = statistics(sample);
    let estimates = Estimates::new(z, null).standard_errors(se);
    let fit = Adapt::new().run_estimates(estimates, &covariates(sample)).unwrap();
    assert_eq!(fit.warnings(), [""; 0]);
    fit
}

#[test]
fn fdr_holds_for_each_null() {
    for design in ["inside-null:n=400", "logistic:n=600:null=point", "unequal-errors:n=300"] {
        assert_controls_fdr("gmm", design, 0.2, run);
    }
}

/// No signal, and every effect on the edge of the null interval.
const BOUNDARY: &str = "interval-boundary:n=150";

#[test]
fn fdr_holds_on_the_boundary_of_an_interval_null() {
    assert_controls_fdr("gmm", BOUNDARY, 0.2, run);
    assert_controls_fdr("gmm", "interval-boundary:share=0.1", 0.1, run);
}

/// Why the sign stays hidden: on the boundary it is nearly always positive, so a flipped one betrays a blue row.
#[test]
fn showing_signs_for_an_interval_null_would_break_fdr() {
    let (fdr, _) = fdr(BOUNDARY, 10, 0.2, |sample| {
        let (p, x, (z, _, null)) = (sample.p_values(), covariates(sample), statistics(sample));
        let positive: Vec<bool> = z.iter().map(|&z| z > 0.0).collect();
        Adapt::new()
            .mask(Mask::Gmm)
            .start_signed(&p, &positive, &x)
            .unwrap()
            .finish(&mut GaussianMixture::new(null))
    });
    assert!(fdr > 0.5, "FDR is {fdr}");
}

#[test]
fn signs_add_power_when_effects_lean_one_way() {
    let found = |seed| {
        let sample = draw("logistic:null=point", seed);
        let unsigned =
            Adapt::new().learner(Learner::Gam).run(&sample.p_values(), &covariates(&sample));
        [run(&sample), unsigned.unwrap()].map(|fit| sample.outcome(&fit.rejected(0.1)).power())
    };
    let [signed, unsigned] = (0..6).map(found).fold([0.0; 2], |a, b| [a[0] + b[0], a[1] + b[1]]);
    assert!(signed > 1.05 * unsigned, "{signed} against {unsigned}");
}

#[test]
fn the_unit_of_the_estimates_does_not_matter() {
    let sample = draw("unequal-errors:n=600", 0);
    let (z, varying, _) = statistics(&sample);
    for se in [varying, &[0.5; 600]] {
        let q = |unit: f64| {
            let [z, se] =
                [z, se].map(|values| values.iter().map(|x| x * unit).collect::<Vec<f64>>());
            let estimates = Estimates::new(&z, Null::Interval(0.25 * unit)).standard_errors(&se);
            Adapt::new().run_estimates(estimates, &Covariates::new()).unwrap().rejected(0.1)
        };
        assert!(q(1.0).contains(&true));
        assert_eq!(q(1.0), q(1.0 / 1024.0));
    }
}

/// Tools write a standard error of 0, Inf or -9 beside an estimate that they could not make.
#[test]
fn rows_without_an_estimate_change_nothing() {
    let sample = draw("unequal-errors:n=400", 0);
    let (z, varying, _) = statistics(&sample);
    let nan = f64::NAN;
    let skipped =
        [(nan, 0.0), (nan, f64::INFINITY), (nan, -9.0), (nan, nan), (0.0, nan), (9.0, nan)];
    for null in [Null::OneSided, Null::Point, Null::Interval(0.25)] {
        for se in [varying, &[0.5; 400]] {
            let q_values = |extra: &[(f64, f64)]| {
                let rows = extra.iter().copied().chain(z.iter().copied().zip(se.iter().copied()));
                let (z, se): (Vec<f64>, Vec<f64>) = rows.unzip();
                let estimates = Estimates::new(&z, null).standard_errors(&se);
                let fit = Adapt::new().run_estimates(estimates, &Covariates::new()).unwrap();
                fit.q_values().to_vec()
            };
            let padded = q_values(&skipped);
            let (of_skipped, of_tested) = padded.split_at(skipped.len());
            assert!(of_skipped.iter().all(|q| q.is_nan()));
            assert_eq!(of_tested, q_values(&[]), "{null:?}");
        }
    }
}

#[test]
fn missing_values_are_skipped_and_bad_ones_named() {
    let z = [5.0, f64::NAN, 0.1, -0.3, f64::INFINITY];
    let run = |null, se: &[f64]| {
        Adapt::new().run_estimates(Estimates::new(&z, null).standard_errors(se), &Covariates::new())
    };
    assert_eq!(run(Null::Point, &[1.0, 1.0, f64::NAN, 2.0, 1.0]).unwrap().tested(), 3);
    let error = run(Null::Point, &[1.0, 1.0, 0.0, 1.0, 1.0]).unwrap_err();
    assert_eq!(error, EstimatesError::StandardError { row: 2, value: 0.0 });
    assert_eq!(run(Null::Interval(-1.0), &[1.0; 5]).unwrap_err(), EstimatesError::Interval(-1.0));
    assert!(run(Null::Point, &[1.0]).unwrap_err().to_string().contains("1 values for 5 rows"));
}
