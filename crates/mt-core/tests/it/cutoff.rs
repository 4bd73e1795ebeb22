//! Lists that were cut off, and complete ones that stop short of 1.

use mt_core::PValues;
use mt_core::normal::{upper_quantile, upper_tail};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

const RUNS: u64 = 100;

/// The runs in which the list made from `n` standard normals is refused.
fn refusals(n: usize, list: impl Fn(Vec<f64>) -> Vec<f64>) -> u64 {
    let is_refused = |&seed: &u64| {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
        let noise = (0..n).map(|_| upper_quantile(random.random())).collect();
        PValues::new(list(noise)).unwrap().check_complete().is_err()
    };
    (0..RUNS).filter(is_refused).count() as u64
}

/// Two-sided p-values in ascending order, of which one in `every` has this effect.
fn sorted(noise: Vec<f64>, every: usize, effect: f64) -> Vec<f64> {
    let z = |(row, z): (usize, f64)| if row % every == 0 { z + effect } else { z };
    let mut p: Vec<f64> =
        noise.into_iter().enumerate().map(z).map(|z| 2.0 * upper_tail(z.abs())).collect();
    p.sort_by(f64::total_cmp);
    p
}

#[test]
fn a_list_cut_at_a_p_value_or_a_rank_is_refused() {
    for (every, effect) in [(10, 3.0), (2, 4.0)] {
        for limit in [0.05, 0.1, 0.5] {
            let cut =
                |noise| sorted(noise, every, effect).into_iter().filter(|&p| p < limit).collect();
            assert!(refusals(3000, cut) >= RUNS - 2, "p < {limit}, one in {every}");
        }
        let top = |noise| sorted(noise, every, effect)[..200].to_vec();
        assert!(refusals(3000, top) >= RUNS - 2, "the top 200, one in {every}");
    }
}

#[test]
fn one_sided_tests_that_share_a_factor_are_complete() {
    // With correlation 0.8 the factor shifts every z-score by `sqrt(0.8)` times its value.
    for factor in [0.0, 0.5, 1.0, 2.0] {
        let p = |own: f64| upper_tail(0.8_f64.sqrt() * factor + 0.2_f64.sqrt() * own);
        assert!(refusals(2000, |noise| noise.into_iter().map(p).collect()) <= 2, "{factor}");
    }
}

#[test]
fn top_hits_that_span_many_decades_are_refused() {
    for (n, decades) in [(10, 5.0), (14, 7.0), (30, 40.0), (100, 200.0)] {
        let hit = |i: usize| 0.003 * 10f64.powf(-decades * i as f64 / n as f64);
        let mut p: Vec<f64> = (0..n).map(hit).collect();
        assert_eq!(PValues::new(&p[..]).unwrap().check_complete().unwrap_err().largest, 0.003);
        p.push(0.4);
        assert!(PValues::new(p).unwrap().check_complete().is_ok(), "{n} hits and a null");
    }
}

#[test]
fn the_top_of_a_short_study_is_refused() {
    for kept in [12, 20, 40] {
        // Every fourth test has an effect, between 0 and 8.
        let top = |noise: Vec<f64>| {
            let effect = |row: usize| if row.is_multiple_of(4) { row as f64 / 50.0 } else { 0.0 };
            let z = noise.iter().enumerate().map(|(row, z)| z + effect(row)).collect();
            sorted(z, 1, 0.0)[..kept].to_vec()
        };
        assert!(refusals(400, top) >= RUNS * 9 / 10, "the top {kept}: {}", refusals(400, top));
    }
}

#[test]
fn complete_lists_that_are_mostly_signal_pass() {
    for n in [5, 10, 14, 30, 100] {
        for nulls in [1, 2, n / 2] {
            let list = |mut z: Vec<f64>| {
                z[nulls..].iter_mut().for_each(|z| *z += 6.0);
                sorted(z, 1, 0.0)
            };
            assert!(refusals(n, list) <= 3, "{nulls} nulls among {n}: {}", refusals(n, list));
        }
    }
    for n in [9, 300] {
        assert!(refusals(n, |noise| sorted(noise, 1, 6.0)) <= 3, "{n} signals and no null");
    }
    assert!(PValues::new(vec![0.0; 50]).unwrap().check_complete().is_ok());
}
