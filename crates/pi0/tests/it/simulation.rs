//! Coverage and FDR, each allowed three standard errors of simulation.

use mt_core::Outcome;
use pi0::{Bum, Estimate, Estimator, Method, Procedure};
use rand::RngExt;

use crate::{draw, family, seeded};

fn assert_covers(
    runs: u32,
    truth: f64,
    case: &str,
    mut estimate: impl FnMut() -> Option<Estimate>,
) {
    let covers = |found: Estimate| (found.lower.unwrap_or(0.0)..=found.upper).contains(&truth);
    let covered = (0..runs).filter(|_| estimate().is_some_and(covers)).count();
    let (rate, runs) = (covered as f64 / f64::from(runs), f64::from(runs));
    assert!(rate >= 0.95 - 3.0 * (0.95 * 0.05 / runs).sqrt(), "{case}: {rate}");
}

#[test]
fn intervals_cover_when_the_signal_stays_near_zero() {
    let mut rng = seeded(1);
    for method in [Method::NullOnly, Method::Smoother, Method::Bootstrap, Method::PatraSen] {
        for (n, pi0) in [(1, 1.0), (3, 1.0), (10, 1.0), (30, 0.8), (300, 1.0), (300, 0.6)] {
            assert_covers(1000, pi0, &format!("{method}, n = {n}, pi0 = {pi0}"), || {
                let p = (0..n)
                    .map(|_| rng.random::<f64>() * if rng.random_bool(pi0) { 1.0 } else { 0.04 });
                method.estimate(&family(p)).ok()
            });
        }
    }
}

#[test]
fn the_mixture_covers_its_identifiable_bound() {
    let mut rng = seeded(2);
    for n in [5, 50, 1000] {
        for (w, a) in [(1.0, 1.0), (0.9, 0.2), (0.5, 0.6), (0.0, 0.5)] {
            assert_covers(300, w + (1.0 - w) * a, &format!("n = {n}, w = {w}, a = {a}"), || {
                Bum::default().estimate(&family(draw(n, w, a, &mut rng))).ok()
            });
        }
    }
}

/// Signals at 0 are the worst case for these procedures.
#[test]
fn the_guaranteed_procedures_control_fdr_down_to_five_tests() {
    const RUNS: f64 = 20_000.0;
    let mut rng = seeded(3);
    for procedure in [Procedure::Storey, Procedure::Bky] {
        for (n, signals) in [(5, 0), (5, 1), (5, 3), (10, 0), (30, 10)] {
            let non_null: Vec<bool> = (0..n).map(|row| row < signals).collect();
            let fdp = |_| {
                let p =
                    family(non_null.iter().map(|&signal| if signal { 0.0 } else { rng.random() }));
                let rejected = procedure.adjust(&p).map(|result| result.q.rejected(0.1));
                rejected.map_or(0.0, |rejected| Outcome::new(&rejected, &non_null).unwrap().fdp())
            };
            let fdr = (0..RUNS as u32).map(fdp).sum::<f64>() / RUNS;
            assert!(
                fdr <= 0.1 + 3.0 * (0.09 / RUNS).sqrt(),
                "{procedure}, {signals} of {n}: {fdr}"
            );
            assert!(fdr > 0.05, "{procedure} wastes its level on {signals} of {n}: {fdr}");
        }
    }
}
