//! Zeros from rounding and from counting permutations, and zeros from underflow.

use approx::assert_relative_eq;
use mt_core::{Finding, Grid, PValues, PValuesBuilder, Prob, Severity, WeightedBh, bh};
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Random;

/// A way to store a p-value.
type Print = fn(f64) -> f64;

const IN_FULL: Print = |p| p;
const SINGLE: Print = |p| f64::from(p as f32);
const SINGLE_AS_TEXT: Print = |p| (p as f32).to_string().parse().unwrap();

fn decimals<const N: usize>(p: f64) -> f64 {
    format!("{p:.N$}").parse().unwrap()
}

fn digits<const N: usize>(p: f64) -> f64 {
    format!("{p:.*e}", N - 1).parse().unwrap()
}

/// A null's share of `total` permutations that are as extreme.
fn share(random: &mut Random, total: u32) -> f64 {
    f64::from(random.random_range(0..=total)) / f64::from(total)
}

/// A zero, and `n` draws.
fn with_zero(n: usize, seed: u64, draw: impl Fn(&mut Random) -> f64) -> PValues<'static> {
    let mut random = Random::seed_from_u64(seed);
    let draws = (0..n).map(|_| draw(&mut random));
    PValues::new([0.0].into_iter().chain(draws).collect::<Vec<_>>()).unwrap()
}

fn grid(p: &PValues) -> Option<Grid> {
    p.zeros().map(|zeros| zeros.grid)
}

/// Takes the rows for the equally likely outcomes of a null, and checks `P(p <= t) <= t` at every `t`.
fn assert_valid(outcomes: Vec<f64>, what: &str) {
    assert_valid_within(1e-9, outcomes, what);
}

fn assert_valid_within(slack: f64, outcomes: Vec<f64>, what: &str) {
    let p = PValues::new(outcomes).unwrap();
    for (below, value) in p.sorted().into_iter().enumerate() {
        let chance = (below + 1) as f64 / p.tested() as f64;
        assert!(chance <= value.value() * (1.0 + slack), "{what}: {value} has chance {chance}");
    }
}

#[test]
fn rounded_and_truncated_nulls_are_valid() {
    let uniform = || (0..20_000).map(|i| (f64::from(i) + 0.5) / 20_000.0);
    let prints: [Print; 6] = [
        decimals::<1>,
        decimals::<3>,
        |p| (p * 1000.0).floor() / 1000.0,
        |p| 1.0 - decimals::<3>(1.0 - p),
        |p| SINGLE(decimals::<3>(p)),
        |p| digits::<2>(decimals::<4>(p)),
    ];
    for (case, print) in prints.into_iter().enumerate() {
        assert_valid(uniform().map(print).collect(), &format!("case {case}"));
    }
}

#[test]
fn counts_of_permutations_are_valid_however_they_are_printed() {
    let prints: [Print; 8] = [
        IN_FULL,
        SINGLE,
        SINGLE_AS_TEXT,
        decimals::<2>,
        decimals::<3>,
        decimals::<4>,
        decimals::<6>,
        digits::<3>,
    ];
    for total in [19, 20, 99, 100, 200, 300, 499, 500, 999, 1000, 2000, 4999, 10_000] {
        for (case, print) in prints.into_iter().enumerate() {
            let outcomes = (0..=total).map(|b| print(f64::from(b) / f64::from(total)));
            assert_valid(outcomes.collect(), &format!("b / {total}, case {case}"));
        }
    }
    // These pass for plain rounding. At worst, 3 of 1335 outcomes are raised to 0.002 or less.
    for total in [1024, 1334, 1500] {
        let outcomes = (0..=total).map(|b| decimals::<3>(f64::from(b) / f64::from(total)));
        assert_valid_within(0.125, outcomes.collect(), &format!("b / {total}"));
    }
    let doubled = (0..=999).map(|b: u32| f64::from(2 * b.min(999 - b)) / 999.0);
    assert_valid(doubled.collect(), "a doubled tail");
}

#[test]
fn counts_with_a_denominator_for_each_row_are_valid() {
    // Each denominator has the same weight, whatever its number of outcomes.
    let outcomes = |totals: &[u32], print: Print| {
        let quantiles = |&total: &u32| {
            let b = move |i: u32| i * (total + 1) / 5000;
            (0..5000).map(move |i| print(f64::from(b(i)) / f64::from(total)))
        };
        totals.iter().flat_map(quantiles).collect::<Vec<_>>()
    };
    let narrow: Vec<u32> = (460..540).step_by(7).collect();
    let wide: Vec<u32> = (150..950).step_by(53).collect();
    let prints = [IN_FULL, SINGLE_AS_TEXT, decimals::<6>, decimals::<4>, decimals::<3>];
    for (case, print) in prints.into_iter().enumerate() {
        assert_valid(outcomes(&narrow, print), &format!("narrow, case {case}"));
    }
    for (case, print) in prints.into_iter().take(3).enumerate() {
        assert_valid_within(1.0 / 5000.0, outcomes(&wide, print), &format!("wide, case {case}"));
    }
}

#[test]
fn a_count_becomes_that_of_phipson_and_smyth() {
    let counts = [0.0, 3.0, f64::NAN, 412.0, 0.0, 77.0, 999.0];
    let p = PValues::new(counts.map(|b| b / 999.0).to_vec()).unwrap();
    let expected = counts.map(|b| Prob::new((b + 1.0) / 1000.0));
    assert!(p.iter().eq(expected), "{p:?}");
    let zeros = p.zeros().unwrap();
    assert_eq!((zeros.count, zeros.grid, zeros.taken_as), (2, Grid::Permutations(999), 0.001));
    assert_eq!((zeros.name(), zeros.severity()), ("zeros", Severity::Caution));
}

#[test]
fn the_grid_is_found_in_random_samples() {
    for seed in 0..20 {
        for n in [60, 3000] {
            let found = |draw: fn(&mut Random) -> f64| grid(&with_zero(n, seed, draw));
            assert_eq!(found(|r| decimals::<3>(r.random())), Some(Grid::Decimals(3)));
            assert_eq!(found(|r| decimals::<10>(r.random())), Some(Grid::Decimals(10)));
            assert_eq!(found(|r| share(r, 100)), Some(Grid::Decimals(2)));
            assert_eq!(found(|r| share(r, 200)), Some(Grid::Permutations(200)));
            assert_eq!(found(|r| share(r, 99_999)), Some(Grid::Permutations(99_999)));
            assert_eq!(found(|r| decimals::<4>(share(r, 999))), Some(Grid::Permutations(999)));
            let by_row = found(|r| {
                let total = r.random_range(450..550);
                SINGLE_AS_TEXT(share(r, total))
            });
            assert!(matches!(by_row, Some(Grid::PermutationsByRow(150..450))), "{by_row:?}");
        }
    }
}

#[test]
fn a_zero_from_underflow_stays_overwhelming() {
    for seed in 0..20 {
        for print in [IN_FULL, SINGLE, SINGLE_AS_TEXT, digits::<3>, digits::<6>] {
            for power in [1, 3] {
                let p = with_zero(2000, seed, |r| print(r.random::<f64>().powi(power)));
                assert_eq!(grid(&p), None, "seed {seed}, power {power}");
                assert_eq!(bh(&p).get(0), Some(Prob::ZERO));
            }
        }
    }
    for tiny in ["1e-30", "1e-400"] {
        let rounded = (0..100).map(|b| Prob::new(f64::from(b) / 100.0));
        assert_eq!(grid(&rounded.chain([tiny.parse().ok()]).collect()), None);
    }
}

#[test]
fn other_families_are_left_as_they_are() {
    let midpoints = (0..985).map(|i| (f64::from(i) + 0.5) / 985.0);
    for values in [
        (1..=100).map(|b| f64::from(b) / 100.0).collect(),
        midpoints.chain([0.0]).collect(),
        vec![0.0, 0.012, 0.25, 0.5, 1.0],
        vec![0.0, 1.0 / 3.0, 2.0 / 3.0],
        [0.0, 1.0].repeat(50),
    ] {
        let p = PValues::new(&values[..]).unwrap();
        assert_eq!(p.zeros(), None);
        assert_eq!(p.values().as_ptr(), values.as_ptr());
    }
}

#[test]
fn conservative_nulls_do_not_look_like_a_floor() {
    let p = with_zero(5000, 0, |r| decimals::<4>(r.random::<f64>().powf(0.2)));
    assert_eq!(grid(&p), Some(Grid::Decimals(4)));
}

#[test]
fn every_way_to_build_a_family_raises_it_once() {
    let values: Vec<f64> = (0..=299).map(|b| f64::from(b) / 299.0).collect();
    let probs: Vec<Prob> = values.iter().map(|&p| Prob::new(p).unwrap()).collect();
    let logs: Vec<f64> = values.iter().map(|p| -p.log10()).collect();
    let mut rows = PValuesBuilder::default();
    probs.iter().for_each(|&p| rows.push(Some(p)));
    let first = PValues::new(&values[..]).unwrap();
    for p in [
        first.clone().into_owned(),
        first.subset(|_, _| true),
        probs.iter().copied().map(Some).collect(),
        probs.into(),
        rows.finish(),
        PValues::from_neg_log10(&logs).unwrap(),
    ] {
        assert!(p.iter().eq((1..=300).map(|b| Prob::new(f64::from(b) / 300.0))));
        assert_eq!(p.zeros(), first.zeros());
    }
    assert_eq!(PValues::new(first.values()).unwrap().values(), first.values());
    assert_eq!(PValues::exact(&values[..]).unwrap().values(), values);
}

#[test]
fn adjusted_values_report_the_zeros() {
    let p = with_zero(500, 0, |r| decimals::<3>(r.random()));
    let weighted = WeightedBh { weights: &[2.0; 501] }.adjust(&p).unwrap();
    for q in [bh(&p), weighted] {
        assert_eq!(q.findings(), [p.zeros().unwrap()]);
        assert!(q.warnings()[0].contains("rounded to 3 decimals"), "{:?}", q.warnings());
        assert_eq!(q.count(0.1), 0);
    }
}

#[test]
fn joined_families_keep_their_own_grids() {
    let mut p = with_zero(50, 0, |r| share(r, 9999));
    let coarse = with_zero(50, 1, |r| share(r, 99));
    p.try_append(&coarse).unwrap();
    assert_relative_eq!(p.values()[0], 1e-4, epsilon = 0.0);
    assert_relative_eq!(p.values()[51], 1e-2, epsilon = 0.0);
    assert_eq!(grid(&p), Some(Grid::Permutations(99)));
    assert_eq!(p.zeros().unwrap().count, 1 + coarse.zeros().unwrap().count);
}

#[test]
fn neither_the_order_nor_the_threads_change_the_repair() {
    let mut random = Random::seed_from_u64(0);
    let draw = |_| {
        let total = random.random_range(300..700);
        share(&mut random, total)
    };
    let mut values: Vec<f64> = (0..200_000).map(draw).collect();
    let on_threads = |values: &[f64], threads: usize| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| PValues::new(values).unwrap().zeros().unwrap())
    };
    let expected = on_threads(&values, 1);
    values.shuffle(&mut random);
    assert_eq!(on_threads(&values, 3), expected);
}
