use approx::assert_relative_eq;
use mixture::{ConvexDensity, Stop};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::{family, formula, grid};

#[test]
fn reaches_the_exact_maximum() {
    assert_relative_eq!(
        ConvexDensity::fit(&family(formula())).unwrap().pi0(),
        0.8493,
        max_relative = 1e-4
    );
}

/// At the maximum, moving weight to any component lowers the likelihood, up to the error of binning.
#[test]
fn no_component_can_improve_the_fit() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    for (n, power) in
        [1, 2, 5, 30, 2000].into_iter().flat_map(|n| [0.5, 1.0, 3.0, 40.0].map(|k| (n, k)))
    {
        let p: Vec<f64> = (0..n).map(|_| rng.random::<f64>().powf(power)).collect();
        let fit = ConvexDensity::fit(&family(p.clone())).unwrap();
        assert_eq!(fit.stop(), Stop::Converged, "n = {n}, power {power}");
        assert_relative_eq!(
            grid(100).map(|p| fit.density(p)).sum::<f64>(),
            100.0,
            max_relative = 1e-9
        );
        for t in (1..=100).map(|k| f64::from(k) / 100.0) {
            let ratios = p.iter().map(|&p| 2.0 * (t - p).max(0.0) / (t * t) / fit.density(p));
            assert!(ratios.sum::<f64>() / f64::from(n) < 1.01, "n = {n}, power {power}, t = {t}");
        }
    }
}
