//! Worked examples, inputs at the edges, and errors.

use std::assert_matches;
use std::panic::catch_unwind;
use std::sync::atomic::{AtomicUsize, Ordering};

use approx::assert_relative_eq;
use bonus::{Bonus, Covariance, Error, Estimate, Finding, Fixed, LowRank, Selection};
use ndarray::{Array2, array};

use crate::support::normal_rows;

#[track_caller]
fn assert_says<T>(result: Result<T, Error>, words: &str) {
    let message = result.err().expect("an error").to_string();
    assert!(message.contains(words), "{message}");
}

#[test]
fn q_values_follow_the_published_estimates() {
    // In descending order the pool is real 12, 11, 10, synthetic 9, real 8, 7, and then
    // synthetic 6, 5, 4, 3, real 2, synthetic 1.
    let real = array![[12.0], [11.0], [10.0], [8.0], [7.0], [2.0]];
    let q = |estimate| {
        let next = AtomicUsize::new(0);
        let deal = move |_: &mut _, row: &mut [f64]| {
            row[0] = [9.0, 6.0, 5.0, 4.0, 3.0, 1.0][next.fetch_add(1, Ordering::Relaxed)];
        };
        let bonus = Bonus::new().sampler(deal).synthetic(6).estimate(estimate);
        let fit = bonus.learner(Fixed("value", |row: &[f32]| row[0].into())).run(real.view());
        fit.unwrap().q_values().to_vec()
    };
    // n / (k + 1) is 6/7. The lower half holds 1 real and 5 synthetic rows, so (N_A + 1) / M_A is 2/5.
    for (estimate, scale, last) in
        [(Estimate::Bh, 6.0 / 7.0, 6.0 / 7.0), (Estimate::Storey, 0.4, 1.0)]
    {
        let (top, next) = (scale / 3.0, scale * 2.0 / 5.0);
        assert_relative_eq!(
            q(estimate)[..],
            [top, top, top, next, next, last][..],
            max_relative = 1e-12
        );
    }
}

#[test]
fn the_baseline_is_the_chi_square_test_of_the_whitened_row() {
    // (2, 1) has squared length 4 under this covariance, and with two degrees of freedom p = exp(-x / 2).
    let covariance = Covariance::new(array![[1.0, 0.5], [0.5, 1.0]].view()).unwrap();
    let fit = Bonus::new().covariance(covariance).run(array![[2.0, 1.0], [f64::NAN, 1.0]].view());
    let p = fit.unwrap().chi_square().unwrap();
    assert_relative_eq!(p.get(0).unwrap().value(), (-2f64).exp(), max_relative = 1e-6);
    assert_eq!(p.get(1), None);
}

#[test]
fn every_small_shape_gives_an_answer() {
    for (n, dimension) in [1, 2, 3, 30].into_iter().flat_map(|n| [1, 2, 7].map(|d| (n, d))) {
        for bonus in [Bonus::new(), Bonus::new().synthetic(1), Bonus::new().rank(dimension)] {
            let fit = bonus.run(normal_rows((n, dimension), 1, |_, _| 0.0).view()).unwrap();
            assert!(fit.q_values().iter().all(|q| (0.0..=1.0).contains(q)));
        }
    }
    assert_eq!(Bonus::new().run(Array2::zeros((200, 3)).view()).unwrap().count(0.5), 0);
}

#[test]
fn a_few_huge_rows_get_a_larger_bag_and_are_found() {
    let mut x = normal_rows((3000, 5), 2, |row, j| if row == j { 12.0 } else { 0.0 });
    (x[[0, 0]], x[[1, 1]], x[[9, 2]]) = (f64::INFINITY, -1e300, f64::NAN);
    let fit = Bonus::new().run(x.view()).unwrap();
    assert_eq!(fit.discoveries(0.05)[..5], [0, 1, 2, 3, 4]);
    assert!(fit.q_values()[9].is_nan());
    assert_eq!((fit.tested(), fit.synthetic(), fit.warnings().len()), (2999, 23_992, 0));
}

#[test]
fn a_bad_covariance_is_named() {
    let named = |matrix: Array2<f64>| Covariance::named(matrix.view(), &["a", "b", "c"]);
    let sum = array![[1.0, 0.0, 1.0], [0.0, 1.0, 1.0], [1.0, 1.0, 2.0]];
    assert_says(named(sum.clone()), "not positive definite: it leaves 'c'");
    assert_says(named(-&sum), "'a' a variance of -1");
    assert_says(
        named(array![[1.0, 0.0, 0.0], [0.3, 1.0, 0.0], [0.0, 0.0, 1.0]]),
        "0.3 for 'b' with 'a'",
    );
    assert_says(named(sum * f64::NAN), "'a' and 'a' is NaN");
    assert_says(named(Array2::eye(2)), "2 by 2 for 3");
    let two = Bonus::new().covariance(Covariance::new(Array2::eye(2).view()).unwrap());
    assert_says(two.run(Array2::zeros((5, 3)).view()), "2 by 2 for 3");
}

#[test]
fn rows_that_contradict_the_null_are_refused_or_flagged() {
    let white = normal_rows((2000, 2), 3, |_, _| 0.0);
    let correlated = white.dot(&array![[1.0, 0.6], [0.0, 0.8]]);
    assert_matches!(Bonus::new().run(correlated.view()), Err(Error::NullMismatch { .. }));
    assert_matches!(Bonus::new().run((&white * 6.0).view()), Err(Error::NoNulls { .. }));
    let threats = |x: Array2<f64>| {
        Bonus::new().allow_null_mismatch(true).run(x.view()).unwrap().findings()[2..].to_vec()
    };
    // The least eigenvalue of a correlation of 0.6 is 0.4.
    let Some(&Finding::NullMismatch { narrow }) = threats(correlated).last() else { panic!() };
    assert_relative_eq!(narrow, 0.4, max_relative = 0.1);
    // The median squared length is 2 ln 2, and a share 1 - 2^(-1 / 1.3^2) of these rows is below it.
    let [Finding::FewNulls { share }] = threats(&white * 1.3)[..] else { panic!() };
    assert_relative_eq!(share, 2.0 * (1.0 - 0.5f64.powf(1.0 / 1.69)), max_relative = 0.1);
    let mut one_wide = normal_rows((2000, 50), 3, |_, _| 0.0);
    one_wide.column_mut(7).mapv_inplace(|z| 2.0 * z);
    let Some(&Finding::WideAxis { wide }) = threats(one_wide).last() else { panic!() };
    assert_relative_eq!(wide, 2.0, max_relative = 0.1);
    assert_matches!(threats(&white * 0.7)[..], [Finding::NarrowAxis { .. }]);
    assert!(Bonus::new().run((&white * 0.7).view()).is_ok());
    assert_eq!(threats(white), []);
}

#[test]
fn unusable_settings_are_refused() {
    let x = normal_rows((20, 2), 4, |_, _| 0.0);
    assert_says(Bonus::new().run(Array2::zeros((0, 2)).view()), "nothing to test");
    assert_says(Bonus::new().run(Array2::zeros((3, 501)).view()), "from 1 to 500");
    assert_says(Bonus::new().synthetic(0).run(x.view()), "at least one synthetic");
    assert_says(Bonus::new().synthetic(usize::MAX).run(x.view()), "use fewer");
    assert_says(Bonus::new().learners(Vec::new()).run(x.view()), "no learner");
    assert_says(Bonus::new().sampler(|_, row| row[0] = 1.0).run(x.view()), "whole row");
    assert_says(Bonus::new().learner(Fixed("odd", |_: &[f32]| f64::NAN)).run(x.view()), "'odd'");
}

#[test]
fn no_setting_is_silently_ignored() {
    let x = normal_rows((20, 2), 4, |_, _| 0.0);
    let error = |bonus: Bonus| bonus.run(x.view()).unwrap_err();
    for bonus in [Bonus::new().rank(3), Bonus::new().learner(LowRank(3))] {
        assert_eq!(error(bonus), Error::Rank { rank: 3, dimension: 2 });
    }
    let identity = Covariance::new(Array2::eye(2).view()).unwrap();
    let both = Bonus::new().covariance(identity).sampler(|_, row| row.fill(0.0));
    assert_eq!(error(both), Error::TwoNulls);
    assert_eq!(Bonus::new().rank(0).run(x.view()).unwrap().learner(), "chi-square");
}

#[test]
fn a_number_that_is_no_level_panics() {
    let fit = Bonus::new().run(normal_rows((20, 2), 4, |_, _| 0.0).view()).unwrap();
    for alpha in [0.0, 5.0, f64::NAN] {
        assert!(catch_unwind(|| fit.rejected(alpha)).is_err());
    }
    assert_eq!(fit.count(1.0), 20);
}

#[test]
fn a_covariance_is_matched_by_name_where_it_has_names() {
    let find =
        |shape, rows: &[&str], columns: &[&str]| Selection::new(shape, rows, columns, &["a", "b"]);
    let found = find((3, 2), &["b", "c", "A"], &["a", "b"]).unwrap();
    assert_eq!(found, Selection { rows: vec![2, 0], columns: vec![0, 1], by_name: true });
    assert_eq!(find((2, 2), &["0", "1"], &["b", "a"]).unwrap().rows, [1, 0]);
    assert!(!find((2, 2), &["1", "2"], &["V1", "V2"]).unwrap().by_name);
    assert_eq!(find((2, 2), &[], &["a", "c"]), Err(Error::NotInCovariance("b".into())));
    assert_matches!(find((3, 2), &[], &["a", "b"]), Err(Error::CovarianceShape { .. }));
}

#[cfg(feature = "serde")]
#[test]
fn a_fit_with_an_untested_row_comes_back_from_json() {
    let mut x = normal_rows((300, 3), 5, |row, _| if row < 40 { 3.0 } else { 0.0 });
    x[[50, 1]] = f64::NAN;
    let fit = Bonus::new().run(x.view()).unwrap();
    let back: bonus::Fit = serde_json::from_str(&serde_json::to_string(&fit).unwrap()).unwrap();
    assert!(back.q_values()[50].is_nan() && back.chi_square().unwrap().get(50).is_none());
    assert_eq!((back.discoveries(0.1), back.findings()), (fit.discoveries(0.1), fit.findings()));
}
