//! Tests of the public interface. The comparison with R's Iso and fdrtool is among `pi0`'s tests.

use approx::assert_relative_eq;
use isotonic::{Error, Isotonic, Majorant, Workspace};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

fn assert_close(found: &[f64], expected: &[f64]) {
    assert_relative_eq!(found, expected, epsilon = 1e-12, max_relative = 1e-10);
}

/// The fit as slopes of the greatest convex minorant of the cumulative sums, in quadratic time.
fn by_definition(y: &[f64], w: &[f64]) -> Vec<f64> {
    let mut fitted = Vec::new();
    while fitted.len() < y.len() {
        let (mut sum, mut weight, mut best) = (0.0, 0.0, (f64::INFINITY, 0));
        for i in fitted.len()..y.len() {
            (sum, weight) = (sum + w[i] * y[i], weight + w[i]);
            if sum / weight <= best.0 {
                best = (sum / weight, i + 1);
            }
        }
        fitted.resize(best.1, best.0);
    }
    fitted
}

#[test]
fn follows_the_definition_in_both_directions() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    let (mut workspace, mut fitted) = (Workspace::default(), Vec::new());
    for n in [1, 2, 9, 100, 1024, 1025, 3000] {
        for trend in [-0.01, 0.0, 0.01, 10.0] {
            let y: Vec<f64> =
                (0..n).map(|i| trend * i as f64 + f64::from(rng.random_range(0..5))).collect();
            let w: Vec<f64> = (0..n).map(|_| rng.random_range(0.1..3.0)).collect();
            Isotonic::increasing().fit_into(&y, Some(&w), &mut workspace, &mut fitted).unwrap();
            assert!(fitted.is_sorted());
            assert_close(&fitted, &by_definition(&y, &w));

            let reversed: Vec<f64> = y.iter().rev().copied().collect();
            let mut falling = Isotonic::decreasing().fit(&reversed, None).unwrap();
            falling.reverse();
            assert_close(&falling, &by_definition(&y, &vec![1.0; n]));
        }
    }
}

#[test]
fn long_input_pools_across_the_shares_of_threads() {
    // Each tooth falls from `2 k + 1` to `2 k`, so its fit is its mean.
    const TOOTH: u32 = 50_001;
    let floor = |i: u32| f64::from(2 * (i / TOOTH));
    let y = (0..45 * TOOTH).map(|i| floor(i) + 1.0 - f64::from(i % TOOTH) / f64::from(TOOTH - 1));
    let fitted = Isotonic::increasing().fit(&Vec::from_iter(y), None).unwrap();
    assert_close(&fitted, &Vec::from_iter((0..45 * TOOTH).map(|i| floor(i) + 0.5)));
}

#[test]
fn data_in_order_are_only_clamped() {
    let fit = |y: &[f64]| Isotonic::decreasing().bounds(0.0, 2.0).fit(y, None);
    assert_eq!(fit(&[3.0, 1.0, 1.0, -1.0]).unwrap(), [2.0, 1.0, 1.0, 0.0]);
    assert!(fit(&[f64::INFINITY, 1.0]).is_err() && fit(&[f64::NAN]).is_err());
}

#[test]
fn a_weight_of_zero_deletes_and_two_duplicates() {
    let fit = |y: &[f64], w| Isotonic::increasing().fit(y, w).unwrap();
    assert_eq!(fit(&[3.0, 1.0, 2.0], Some(&[1.0, 0.0, 1.0])), [2.5; 3]);
    assert_eq!(fit(&[9.0, 1.0, -9.0, 2.0], Some(&[0.0, 1.0, 0.0, 1.0])), [1.0, 1.0, 1.0, 2.0]);
    assert_eq!(fit(&[4.0, 1.0], Some(&[2.0, 1.0])), fit(&[4.0, 4.0, 1.0], None)[1..]);
    assert!(fit(&[], None).is_empty());
}

#[test]
fn only_exact_ties_pool_and_their_weights_add() {
    let fit = |x: &[f64], y: &[f64]| Isotonic::increasing().fit_xy(x, y, None).unwrap();
    let curve = fit(&[1.0, 1.0, 1.0, 2.0], &[1.0, 1.0, 1.0, 0.0]);
    assert_eq!(curve.knots(), [(1.0, 0.75), (2.0, 0.75)]);
    assert_eq!(fit(&[1e-200, 1e-300], &[1.0, 0.0]).knots(), [(1e-300, 0.0), (1e-200, 1.0)]);
}

#[test]
fn predicts_between_and_beyond_the_points() {
    let bounded = Isotonic::increasing().bounds(0.0, 3.0);
    let curve = bounded.fit_xy(&[0.0, 1.0, 2.0, 4.0], &[-5.0, 3.0, 1.0, 9.0], None).unwrap();
    let x = [-1.0, 0.5, 1.5, 3.0, 4.0, f64::INFINITY];
    assert_eq!(x.map(|x| curve.predict(x)), [0.0, 1.0, 2.0, 2.5, 3.0, 3.0]);
    assert_eq!(x.map(|x| curve.predict_step(x)), [0.0, 0.0, 2.0, 2.0, 3.0, 3.0]);
}

#[test]
fn bad_input_is_named() {
    let error = |y: &[f64], w| Isotonic::increasing().fit(y, w).unwrap_err();
    for bad in [f64::NAN, f64::INFINITY, f64::NEG_INFINITY] {
        for index in [0, 17, 1999] {
            let mut y: Vec<f64> = (0..2000).map(|i| f64::from(i * 37 % 101)).collect();
            y[index] = bad;
            assert!(matches!(error(&y, None), Error::Value { index: found, .. } if found == index));
        }
    }
    assert!(matches!(error(&[1.0], Some(&[-1.0])), Error::Value { what: "the weight", .. }));
    assert!(matches!(error(&[1.0], Some(&[])), Error::Length { .. }));
    assert_eq!(error(&[1.0], Some(&[0.0])), Error::NoWeight);
    assert_eq!(error(&[f64::MAX, 0.9 * f64::MAX], None), Error::Overflow);
    assert_eq!(
        Isotonic::increasing().bounds(1.0, 0.0).fit(&[], None),
        Err(Error::Bounds(1.0, 0.0))
    );
}

#[test]
fn the_majorant_skips_points_below_it() {
    let majorant = Majorant::new(&[3.0, 0.0, 1.0, 2.0, 2.0], &[4.0, 0.0, 1.0, 4.0, 0.0]).unwrap();
    assert_eq!(majorant.curve().knots(), [(0.0, 0.0), (2.0, 4.0), (3.0, 4.0)]);
    assert_eq!([-1.0, 0.0, 2.0, 2.5].map(|x| majorant.slope(x)), [0.0, 2.0, 2.0, 0.0]);
}

#[test]
fn grenander_keeps_an_atom_at_zero() {
    let density = Majorant::grenander(&[0.0, 0.5, 0.5, 1.0]).unwrap();
    assert_eq!([0.0, 0.5, 0.7, 2.0].map(|x| density.slope(x)), [f64::INFINITY, 1.0, 0.5, 0.0]);
}
