use approx::assert_relative_eq;
use mixture::{Boundary, Bum, Stop};
use mt_core::{PValues, Prob};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::{family, formula, grid};

fn draw(n: usize, w: f64, a: f64, rng: &mut impl RngExt) -> Vec<f64> {
    (0..n)
        .map(|_| rng.random::<f64>().powf(if rng.random_bool(w) { 1.0 } else { 1.0 / a }))
        .collect()
}

fn log_likelihood(p: impl Iterator<Item = f64>, w: f64, a: f64) -> f64 {
    p.map(|p| (w + (1.0 - w) * a * p.powf(a - 1.0)).ln()).sum()
}

#[test]
fn both_solvers_match_class_comparison() {
    for solver in [Bum::QuasiNewton, Bum::Em] {
        let fit = solver.fit(&family(formula())).unwrap();
        assert_eq!((fit.stop(), fit.boundary()), (Stop::Converged, None));
        assert_relative_eq!(fit.shape(), 0.256736, max_relative = 1e-4);
        assert_relative_eq!(fit.weight(), 0.795057, max_relative = 1e-4);
        assert_relative_eq!(fit.pi0(), 0.847673, max_relative = 1e-4);
    }
}

#[test]
fn no_point_of_a_grid_beats_the_fit() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    for (w, a) in [(1.0, 1.0), (0.9, 0.1), (0.5, 0.7), (0.0, 0.3)].into_iter().cycle().take(40) {
        let p = draw(100, w, a, &mut rng);
        let fit = Bum::QuasiNewton.fit(&family(p.clone())).unwrap();
        assert_eq!(fit.stop(), Stop::Converged);
        let ln = |w, a| log_likelihood(p.iter().copied(), w, a);
        let best = grid(20).flat_map(|w| grid(20).map(move |a| ln(w, a))).fold(0.0, f64::max);
        assert!(ln(fit.weight(), fit.shape()) >= best - 1e-3);
    }
}

#[test]
fn standard_errors_match_finite_differences() {
    let fit = Bum::default().fit(&family(formula())).unwrap();
    let (w, a, h) = (fit.weight(), fit.shape(), 1e-4);
    let ln = |i: f64, j: f64| log_likelihood(formula(), w + i * h, a + j * h) / (h * h);
    let ww = 2.0 * ln(0.0, 0.0) - ln(1.0, 0.0) - ln(-1.0, 0.0);
    let aa = 2.0 * ln(0.0, 0.0) - ln(0.0, 1.0) - ln(0.0, -1.0);
    let wa = (ln(1.0, -1.0) + ln(-1.0, 1.0) - ln(1.0, 1.0) - ln(-1.0, -1.0)) / 4.0;
    let errors = fit.standard_errors().unwrap();
    assert_relative_eq!(errors.weight, (aa / (ww * aa - wa * wa)).sqrt(), max_relative = 1e-4);
    assert_relative_eq!(errors.shape, (ww / (ww * aa - wa * wa)).sqrt(), max_relative = 1e-4);
}

#[test]
fn flat_data_sit_on_the_boundary() {
    for solver in [Bum::QuasiNewton, Bum::Em] {
        let fit = solver.fit(&family(grid(500))).unwrap();
        assert_eq!((fit.pi0(), fit.boundary()), (1.0, Some(Boundary::Uniform)));
        assert_eq!(
            (fit.standard_errors(), fit.cutoff(0.1), fit.lfdr(Prob::ZERO)),
            (None, 0.0, 1.0)
        );
        // The pure beta is the least favourable: 2 n (a - 1 - ln a) is about 2.16^2 at 0.907.
        let (lower, upper) = fit.interval(0.95);
        assert_relative_eq!(lower, 0.907, max_relative = 2e-3);
        assert_eq!(upper, 1.0);
    }
}

#[test]
fn the_cutoff_has_the_stated_fdr() {
    let fit = Bum::default().fit(&family(formula())).unwrap();
    let cutoff = fit.cutoff(0.1);
    assert_relative_eq!(fit.pi0() * cutoff / fit.cdf(cutoff), 0.1, max_relative = 1e-12);
    assert_relative_eq!(
        fit.lfdr(Prob::new(0.01).unwrap()),
        fit.pi0() / fit.density(0.01),
        max_relative = 1e-12
    );
    assert_eq!(fit.cutoff(0.9), 1.0);
}

#[test]
fn a_level_outside_the_unit_interval_is_refused() {
    let fit = Bum::default().fit(&family(formula())).unwrap();
    for level in [0.0, -0.05, 5.0, 95.0, f64::NAN] {
        assert!(std::panic::catch_unwind(|| fit.cutoff(level)).is_err(), "{level}");
        assert!(std::panic::catch_unwind(|| fit.interval(level)).is_err(), "{level}");
    }
    assert_eq!((fit.cutoff(1.0), fit.interval(1.0)), (1.0, (0.0, 1.0)));
}

#[test]
fn values_below_f64_count_as_signal() {
    let tiny = (1..=50).map(|i| Prob::from_neg_log10(f64::from(400 * i)));
    let p: PValues = grid(950).map(Prob::new).chain(tiny).collect();
    let fit = Bum::default().fit(&p).unwrap();
    assert_eq!(fit.stop(), Stop::Converged);
    assert_relative_eq!(fit.weight(), 0.95, max_relative = 1e-3);
    assert_relative_eq!(fit.shape(), 1.0 / (400.0 * 25.5 * 10f64.ln()), max_relative = 1e-2);
}
