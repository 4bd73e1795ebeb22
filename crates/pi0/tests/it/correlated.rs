//! The position of correlated tests is not a covariate that knows the statistic.

use mt_core::normal::upper_quantile;
use mt_core::{PValues, Tail};
use pi0::diagnose::Covariate;
use rand::RngExt;

use crate::seeded;

#[test]
fn the_position_of_long_one_sided_blocks_is_hardly_ever_condemned() {
    let position: Vec<f64> = (0..5000).map(f64::from).collect();
    let is_condemned = |&seed: &u64| {
        let mut rng = seeded(seed);
        let mut normal = || upper_quantile(rng.random());
        let shared: Vec<f64> = (0..20).map(|_| normal()).collect();
        let z: Vec<f64> = (0..5000).map(|row| 0.8 * shared[row / 250] + 0.6 * normal()).collect();
        let p = PValues::from_z(&z, Tail::Upper);
        Covariate::Numeric(&position).check(&p).unwrap().independence.threatens_fdr()
    };
    assert!((0..100).filter(is_condemned).count() <= 4);
}
