//! The simulated study that the examples share.

use adapt::{Covariates, PValues};
use mt_sim::Values;

/// 2,500 one-sided tests on a grid, whose signals fill a disc in one corner.
pub fn study() -> (PValues<'static>, Covariates<'static>) {
    let sample = mt_sim::design("region-corner").expect("a known design").generator().draw(0);
    let mut x = Covariates::new();
    for column in &sample.covariates {
        if let Values::Numeric(values) = &column.values {
            x = x.numeric(&column.name, values.clone());
        }
    }
    (sample.p_values().into_owned(), x)
}
