//! The learners as regressions.

mod against_r;
mod regression;
mod sample;
mod stopping;
mod weights;

use linfa::DatasetBase;
use mt_learn::{Loss, Weighted};
use ndarray::{Array1, Array2, Axis, stack};

type Table = DatasetBase<Array2<f64>, Weighted>;

/// Each loss that every learner takes, with the name of its target in the fixture.
const LOSSES: [(Loss, &str); 4] = [
    (Loss::Squared, "squared"),
    (Loss::Logistic, "logistic"),
    (Loss::Poisson, "poisson"),
    (Loss::Gamma, "gamma"),
];

/// A column of the file that `regressions.R` writes.
fn column(name: &str) -> Array1<f64> {
    let mut lines = include_str!("../fixtures/regressions.csv").lines();
    let at = lines.next().unwrap().split(',').position(|header| header == name).unwrap();
    lines.map(|line| line.split(',').nth(at).unwrap().parse().unwrap()).collect()
}

/// The fixture's three numeric features and its level codes, with one of its targets.
fn fixture(target: &str) -> Table {
    let columns = ["x1", "x2", "x3", "level"].map(column);
    let x = stack(Axis(1), &columns.each_ref().map(Array1::view)).unwrap();
    table(x, column(target), column("weight"))
}

fn table(x: Array2<f64>, values: Array1<f64>, weights: Array1<f64>) -> Table {
    mt_learn::weighted(x, values, weights)
}

/// Asserts that the values differ by at most `tolerance` times the largest one expected.
#[track_caller]
fn assert_close(found: &Array1<f64>, expected: &Array1<f64>, tolerance: f64, case: &str) {
    let largest = |values: &Array1<f64>| values.fold(0.0, |most, value| value.abs().max(most));
    let error = largest(&(found - expected)) / largest(expected);
    assert!(error <= tolerance && found.sum().is_finite(), "{case}: off by {error:e}");
}
