//! Inputs that trouble other tools, and the worked example.

use adapt::{Adapt, Covariates, Error, Finding, Learner, Mask, PValues, adapt};

use crate::support::draw;

/// A perfect null.
fn grid(n: usize) -> impl Iterator<Item = f64> + Clone {
    (0..n).map(move |i| (i as f64 + 0.5) / n as f64)
}

fn useless(n: usize) -> Vec<f64> {
    (1..=n).map(|i| (0.618_033_988_7 * i as f64).fract()).collect()
}

fn run(p: impl Iterator<Item = f64>) -> Result<adapt::Fit, Error> {
    let p: Vec<f64> = p.collect();
    adapt(&p, &useless(p.len()))
}

fn signals_then(nulls: impl Iterator<Item = f64>) -> Vec<f64> {
    grid(100).map(|p| p * 1e-4).chain(nulls).collect()
}

#[test]
fn a_perfect_null_has_no_discoveries() {
    let fit = run(grid(1000)).unwrap();
    assert_eq!(fit.count(0.1), 0);
    assert!(fit.thresholds(0.1).iter().all(|&s| s == 0.0));
}

#[test]
fn a_handful_of_clear_signals_is_found() {
    let fit = run((1..=15).map(|i| f64::from(i) * 1e-12).chain(grid(985))).unwrap();
    assert!(fit.rejected(0.05)[..15].iter().all(|&rejected| rejected));
}

#[test]
fn a_pile_of_ones_hides_nothing_and_is_not_dropped() {
    let fit = run(signals_then(grid(850).chain([1.0; 50])).into_iter()).unwrap();
    assert!(fit.rejected(0.1)[..100].iter().all(|&rejected| rejected));
    assert_eq!(fit.tested(), 1000);
}

#[test]
fn a_list_cut_off_is_refused() {
    let error = run(grid(1000).take(500)).unwrap_err();
    assert!(matches!(error, Error::CutOff(_)), "{error}");
}

#[test]
fn every_length_and_extreme_gets_an_answer() {
    for n in 0..40 {
        for first in [0.0, 5e-324, 1e-6, 1.0] {
            let p = PValues::new([first].into_iter().chain(grid(n)).collect::<Vec<_>>()).unwrap();
            let x = Covariates::new().numeric("a", useless(n + 1));
            let both = x.clone().categorical("b", (0..=n).map(|i| Some(i % 3)));
            for (x, mask) in [(&x, Mask::Auto), (&both, Mask::Auto), (&x, Mask::Classic)] {
                let fit = Adapt::new().mask(mask).run(&p, x).unwrap();
                let columns = [fit.q_values().to_vec(), fit.lfdr(), fit.thresholds(0.1)];
                assert!(columns.iter().flatten().all(|x| (0.0..=1.0).contains(x)), "n = {n}");
            }
        }
    }
    assert_eq!(run([1.0; 500].into_iter()).unwrap().count(0.5), 0);
}

#[test]
fn awkward_covariates_leave_every_row_tested() {
    let p = signals_then(grid(900));
    let odd = [f64::NAN, f64::NEG_INFINITY, f64::INFINITY, -0.0, 1e300];
    let x: Vec<f64> = (0..1000).map(|i| *odd.get(i % 9).unwrap_or(&(i as f64).sin())).collect();
    let fit = adapt(&p, &x).unwrap();
    assert!(fit.tested() == 1000 && fit.count(0.1) >= 100);
    for constant in [3.0, f64::NAN] {
        let fit = adapt(&p, &[constant; 1000]).unwrap();
        assert!(fit.count(0.1) >= 100);
        assert!(matches!(fit.findings()[0], Finding::ConstantCovariate { .. }));
    }
}

#[test]
fn being_missing_is_a_level_of_its_own() {
    // Weak signals, which only their missing covariate sets apart.
    let p: Vec<f64> = grid(200).map(|p| 0.03 * p).chain(grid(4800)).collect();
    let mut x = useless(5000);
    x[..200].fill(f64::NAN);
    assert!(adapt(&p, &x).unwrap().rejected(0.1)[..200].iter().all(|&rejected| rejected));
}

#[test]
fn a_missing_p_value_keeps_its_place() {
    let mut p = signals_then(grid(900));
    p[3] = f64::NAN;
    let fit = run(p.into_iter()).unwrap();
    assert!(fit.q_values()[3].is_nan() && fit.lfdr()[3].is_nan() && !fit.rejected(0.1)[3]);
    assert!(fit.tested() == 999 && fit.rejected(0.1)[4]);
}

#[test]
fn bad_input_is_named() {
    let message = |p: &[f64], x: &[f64]| adapt(p, x).unwrap_err().to_string();
    assert!(message(&[0.1, 7.3], &[1.0, 2.0]).contains("7.3"));
    assert!(message(&[0.1, 0.2], &[1.0]).contains("has 1 values for 2 rows"));
    assert!(message(&[], &[]).contains("no p-values"));
    assert!(message(&[f64::NAN], &[1.0]).contains("no p-values"));
    assert!("tent".parse::<Mask>().unwrap_err().to_string().contains("auto, classic, gmm"));

    let discrete = draw("fisher", 0);
    let error = Adapt::new().mask(Mask::Gmm).run(&discrete.p_values(), &Covariates::new());
    assert!(matches!(error, Err(Error::TiedForGmm { .. })));
}

#[test]
fn a_covariate_made_from_the_statistic_is_refused() {
    let p: Vec<f64> = grid(2000).collect();
    let z = |(i, &p): (usize, &f64)| mt_core::normal::upper_quantile(p / 2.0) * [1.0, -1.0][i % 2];
    let z: Vec<f64> = p.iter().enumerate().map(z).collect();
    // An effect size is the statistic times a standard error that varies tenfold.
    let effect: Vec<f64> = z.iter().zip(useless(2000)).map(|(z, u)| z * 10f64.powf(u)).collect();
    for x in [&p, &z, &effect] {
        assert!(matches!(adapt(&p, x), Err(Error::RevealingCovariate { .. })));
    }
    let (p, x) = (PValues::new(&p[..]).unwrap(), Covariates::new().numeric("z", z));
    let fit = Adapt::new().allow_revealing_covariates(true).run(&p, &x).unwrap();
    assert!(matches!(fit.findings()[0], Finding::RevealingCovariate { .. }));
}

#[test]
fn a_watcher_sees_progress_and_can_cancel() {
    let (p, x) = (PValues::new(signals_then(grid(900))).unwrap(), Covariates::new());
    for learner in [Learner::Auto, Learner::Glm] {
        let mut seen = Vec::new();
        let outcome = Adapt::new().learner(learner).run_watching(&p, &x, |hidden| {
            seen.push(hidden);
            if seen.len() < 2 { Ok(()) } else { Err(Box::<dyn std::error::Error>::from("stop")) }
        });
        assert!(outcome.is_err_and(|error| error.to_string() == "stop") && seen[1] < seen[0]);
    }
}

/// The R package adaptMT finds 1,605 genes at 0.05 and 2,152 at 0.1, and IHW 1,282 and 1,743. The
/// textbook procedure must reach 97% of the first, and the default 109% of the second.
#[test]
fn bottomly_matches_the_reference_implementation() {
    let rows = include_str!("../../../../examples/data/bottomly.csv").lines().skip(1);
    let number = |text: &str| text.parse::<f64>().unwrap();
    let (p, x): (Vec<f64>, Vec<f64>) =
        rows.map(|row| row.split_once(',').unwrap()).map(|(p, x)| (number(p), number(x))).unzip();
    let (p, x) = (PValues::new(p).unwrap(), Covariates::new().numeric("count", x));
    for (assume, bars) in [(true, [1560, 2090]), (false, [1400, 1900])] {
        let fit = Adapt::new().assume_independent(assume).run(&p, &x).unwrap();
        let counts = [0.05, 0.1].map(|alpha| fit.count(alpha));
        assert!(counts[0] >= bars[0] && counts[1] >= bars[1], "{counts:?}");
        assert_eq!(fit.dependence(), []);
    }
}
