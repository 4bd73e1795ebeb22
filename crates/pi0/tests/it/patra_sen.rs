use approx::assert_relative_eq;
use isotonic::Isotonic;
use pi0::{Confidence, PatraSen, PatraSenFit};

use crate::{assert_close, draw, family, formula, grid, seeded};

#[test]
fn the_criterion_and_the_bound_match_mixmodel() {
    let fit = PatraSenFit::new(&formula()).unwrap();
    let curve = fit.criterion_curve();
    assert_close(&[curve[10].1, curve[20].1], &[0.039985201, 0.014712022], 1e-7);
    let estimate = fit.estimate(PatraSen::Threshold, Confidence::P95);
    assert_eq!(estimate.lower, None);
    assert_relative_eq!(1.0 - estimate.upper, 0.035684988, max_relative = 1e-7);
}

/// `D(g)` with no pooling or thinning.
fn distance(sorted: &[f64], g: f64) -> f64 {
    let n = sorted.len() as f64;
    let excess = |&u: &f64| sorted.partition_point(|&other| other <= u) as f64 / n - (1.0 - g) * u;
    let y: Vec<f64> = sorted.iter().map(excess).collect();
    let fit = Isotonic::increasing().bounds(0.0, g).fit(&y, None).unwrap();
    (y.iter().zip(fit).map(|(y, fit)| (y - fit).powi(2)).sum::<f64>() / n).sqrt()
}

#[test]
fn pooling_leaves_the_roots_exact() {
    let mut rng = seeded(1);
    for n in [300, 4097, 30_000] {
        for (w, a, steps) in
            [(1.0, 1.0, 1e15), (0.9, 0.2, 1e15), (0.1, 0.1, 1e15), (0.7, 0.5, 30.0)]
        {
            let mut p = draw(n, w, a, &mut rng);
            p.iter_mut().for_each(|p| *p = (*p * steps).ceil() / steps);
            p.sort_by(f64::total_cmp);
            let fit = PatraSenFit::new(&family(p.clone())).unwrap();
            let estimate = fit.estimate(PatraSen::Threshold, Confidence::P95);
            for (pi0, c) in
                [(estimate.pi0, estimate.detail("c").unwrap()), (estimate.upper, 0.6792)]
            {
                let scaled = distance(&p, 1.0 - pi0) * (n as f64).sqrt();
                assert_relative_eq!(
                    if pi0 == 1.0 { scaled.max(c) } else { scaled },
                    c,
                    max_relative = 1e-6
                );
            }
        }
    }
}

#[test]
fn the_signal_distribution_is_recovered() {
    // Three parts null, and one part uniform on (0, 0.1).
    let fit = PatraSenFit::new(&family(grid(3000).chain(grid(1000).map(|u| u / 10.0)))).unwrap();
    let signal = fit.signal_cdf(0.75).unwrap();
    assert!(signal.projected.is_sorted() && signal.u.is_sorted_by(|a, b| a < b));
    for ((u, raw), projected) in signal.u.iter().zip(&signal.raw).zip(&signal.projected) {
        assert_relative_eq!(*raw, (10.0 * u).min(1.0), epsilon = 2e-3);
        assert_relative_eq!(*projected, raw.min(1.0), epsilon = 2e-3);
    }
    assert_close(&[signal.lfdr(0.05), signal.lfdr(0.5)], &[0.75 / 3.25, 1.0], 0.01);
    // Too high a pi0 makes the raw curve overshoot 1; the projection stays a distribution.
    let strained = fit.signal_cdf(0.9).unwrap();
    assert!(strained.raw.iter().any(|&raw| raw > 2.0));
    assert!(strained.projected.iter().all(|value| (0.0..=1.0).contains(value)));
    assert!(fit.signal_cdf(1.0).is_err());
}
