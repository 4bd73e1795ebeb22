//! Covariates that give away the p-value, and positions that only seem to.

use adapt::Covariates;
use mt_core::normal::upper_quantile;
use mt_core::{PValues, Tail};
use rand::{RngExt, SeedableRng};

use crate::support::{covariates, draw};

#[test]
fn correlated_tests_and_their_positions_are_hardly_ever_refused() {
    for design in [
        "smooth-field:sides=one:width=2",
        "smooth-field:sides=one:width=2:share=0",
        "block-correlated:covariate=position:sides=one:block=250:rho=0.8",
        "autocorrelated:covariate=position:sides=one:rho=0.99",
    ] {
        let is_refused = |&seed: &u64| {
            let sample = draw(design, seed);
            let p = sample.p_values();
            p.check_complete().is_err() || covariates(&sample).revealing(&p).unwrap().is_some()
        };
        // At a rate of 1 in 200, more than 5 refusals have a chance of 1 in 1,800.
        let refused = (0..200).filter(is_refused).count();
        assert!(refused <= 5, "{design}: {refused}");
    }
}

#[test]
fn whatever_is_made_from_the_statistic_is_refused() {
    for seed in 0..10 {
        let mut random = rand_xoshiro::Xoshiro256PlusPlus::seed_from_u64(seed);
        let effect = |row: usize| if row < 300 { 3.0 } else { 0.0 };
        let z: Vec<f64> =
            (0..3000).map(|row| upper_quantile(random.random()) + effect(row)).collect();
        let size: Vec<f64> = z.iter().map(|z| z.abs()).collect();
        let fold_change: Vec<f64> = z.iter().map(|z| z * 10f64.powf(random.random())).collect();
        for tail in [Tail::TwoSided, Tail::Upper] {
            let p = PValues::from_z(&z, tail);
            for (name, x) in [("z", &z), ("size", &size), ("fold change", &fold_change)] {
                let x = Covariates::new().numeric(name, x);
                assert_eq!(x.revealing(&p).unwrap(), Some(name), "{tail:?}, seed {seed}");
            }
        }
        let sign = Covariates::new().categorical("sign", z.iter().map(|&z| Some(z > 0.0)));
        assert_eq!(sign.revealing(&PValues::from_z(&z, Tail::Upper)).unwrap(), Some("sign"));
    }
}
