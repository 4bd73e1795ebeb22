//! A regressor from linfa-linear, which ignores weights, drives the two-groups model.

mod common;

use adapt::Adapt;
use adapt::models::{Features, Regression, TwoGroups};
use linfa_linear::LinearRegression;

fn main() -> Result<(), adapt::Error> {
    let (p, x) = common::study();
    let regression = Regression::linfa(LinearRegression::new()).features(Features::Splines);
    let fit = Adapt::new().run_with(&p, &x, &mut TwoGroups::new(regression))?;

    println!("{} discoveries at 0.1", fit.count(0.1));
    for (covariate, share) in fit.importance() {
        println!("{covariate} has {:.0}% of the importance", 100.0 * share);
    }
    fit.choices().iter().chain(&fit.warnings()).for_each(|note| println!("{note}"));
    Ok(())
}
