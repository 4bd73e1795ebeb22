//! A fit that is written and read back gives the same answers.

use approx::assert_relative_eq;
use mixture::{Bum, ConvexDensity, Efron};
use mt_core::normal::upper_quantile;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{family, formula};

fn assert_survives<T: Serialize + DeserializeOwned>(fit: T, answer: impl Fn(&T) -> f64) {
    let read: T = serde_json::from_str(&serde_json::to_string(&fit).unwrap()).unwrap();
    assert_relative_eq!(answer(&read), answer(&fit), max_relative = 1e-9);
}

#[test]
fn every_fit_survives_json() {
    let p = family(formula());
    let z: Vec<f64> = formula().map(upper_quantile).collect();
    assert_survives(Bum::default().fit(&p).unwrap(), |fit| fit.interval(0.9).0);
    assert_survives(ConvexDensity::fit(&p).unwrap(), |fit| fit.density(0.015));
    assert_survives(Efron::Theoretical.fit(&z).unwrap(), |fit| fit.lfdr(3.0));
}
