//! The screen's error rates. `-- --nocapture` prints them.

use mt_core::normal::upper_quantile;
use mt_core::{PValues, Tail};
use mt_covariates::Covariates;
use mt_sim::Values;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Random;

const RUNS: u64 = 200;

fn reveals(x: &[f64], p: &[f64]) -> bool {
    let x = Covariates::new().numeric("x", x);
    x.revealing(&PValues::new(p).unwrap()).unwrap().is_some()
}

/// The share of the runs in which the covariate is refused. `row` makes a covariate and a z-value
/// from a uniform draw, normal noise and the row's number.
fn refused(name: &str, n: usize, tail: Tail, row: impl Fn(f64, f64, usize) -> (f64, f64)) -> f64 {
    let is_refused = |&seed: &u64| {
        let mut random = Random::seed_from_u64(seed);
        let draw = |i| row(random.random(), upper_quantile(random.random()), i);
        let (x, z): (Vec<f64>, Vec<f64>) = (0..n).map(draw).unzip();
        reveals(&x, &PValues::from_z(&z, tail).values())
    };
    let share = (0..RUNS).filter(is_refused).count() as f64 / RUNS as f64;
    println!("{name}, {n} tests, {tail:?}: {share}");
    share
}

/// A z-value with signal in a tenth of the rows.
fn sparse(noise: f64, row: usize) -> f64 {
    if row.is_multiple_of(10) { noise + 3.0 } else { noise }
}

#[test]
fn the_usual_forms_of_the_p_value_are_seen_in_the_shortest_lists() {
    let forms: [fn(f64, f64) -> f64; 5] =
        [|p, _| p, |p, _| -p.log10(), |p, _| 1.0 - p, |_, z| z, |_, z| z * z];
    let mut random = Random::seed_from_u64(0);
    for n in 2..10 {
        let z: Vec<f64> = (0..n).map(|_| upper_quantile(random.random())).collect();
        let p = PValues::from_z(&z, Tail::TwoSided).into_values();
        for (index, form) in forms.iter().enumerate() {
            let x: Vec<f64> = p.iter().zip(&z).map(|(&p, &z)| form(p, z)).collect();
            assert!(reveals(&x, &p), "form {index}, {n} tests");
        }
    }
}

#[test]
fn any_monotone_function_is_seen_from_seven_tests_up() {
    let mut random = Random::seed_from_u64(0);
    for n in [7, 20, 300, 50_000] {
        // Mostly signal, so that the upper histogram says little.
        let p: Vec<f64> = (0..n).map(|_| random.random::<f64>().powi(20)).collect();
        let falling: Vec<f64> = p.iter().map(|p| 3.0 - p.powf(0.01)).collect();
        let signed: Vec<f64> =
            falling.iter().map(|x| if random.random() { *x } else { -x }).collect();
        assert!(reveals(&falling, &p) && reveals(&signed, &p), "{n} tests");
    }
}

#[test]
fn ties_and_gaps_on_either_side_do_not_hide_a_function() {
    let mut random = Random::seed_from_u64(0);
    let p: Vec<f64> = (0..60).map(|_| random.random()).collect();
    let rounded: Vec<f64> = p.iter().map(|p| (p * 20.0).ceil() / 20.0).collect();
    let change = |values: &[f64], to: f64| {
        Vec::from_iter(values.iter().enumerate().map(|(row, &x)| if row % 3 == 0 { to } else { x }))
    };
    assert!(reveals(&rounded, &p) && reveals(&p, &rounded));
    assert!(reveals(&change(&rounded, f64::NAN), &p));
    assert!(reveals(&rounded, &change(&p, f64::NAN)) && reveals(&rounded, &change(&p, 1.0)));
}

#[test]
fn a_label_of_significance_is_told_from_one_that_knows_the_signals() {
    let is_signal = |row: usize| row.is_multiple_of(10);
    for seed in 0..20 {
        let mut random = Random::seed_from_u64(seed);
        let z = |row| upper_quantile(random.random()) + if is_signal(row) { 8.0 } else { 0.0 };
        let z: Vec<f64> = (0..1000).map(z).collect();
        let p = PValues::from_z(&z, Tail::TwoSided);
        let call = |&z: &f64| {
            Some(if z > 2.0 {
                "up"
            } else if z < -2.0 {
                "down"
            } else {
                "ns"
            })
        };
        let x = Covariates::new()
            .categorical("truth", (0..1000).map(|row| Some(is_signal(row))))
            .categorical("call", z.iter().map(call));
        assert_eq!(x.revealing(&p).unwrap(), Some("call"));
    }
}

#[test]
fn a_fair_covariate_of_a_short_list_is_hardly_ever_refused() {
    for n in [2, 3, 5, 7, 10, 30, 100] {
        assert!(refused("unrelated", n, Tail::TwoSided, |u, e, i| (u - 0.5, sparse(e, i))) <= 0.01);
    }
}

#[test]
fn a_fold_change_is_refused() {
    // Standard errors vary tenfold.
    let fold_change = |u: f64, e, i| (sparse(e, i) * 10f64.powf(u), sparse(e, i));
    for tail in [Tail::TwoSided, Tail::Upper] {
        assert!(refused("fold change", 100, tail, fold_change) >= 0.3);
        assert!(refused("fold change", 300, tail, fold_change) >= 0.95);
        assert!(refused("fold change", 2000, tail, fold_change) >= 0.99);
    }
    let with_empty_rows =
        |u, e, i: usize| if i % 3 == 1 { fold_change(u, e, i) } else { (0.0, 0.0) };
    assert!(refused("fold change, most rows empty", 3000, Tail::TwoSided, with_empty_rows) >= 0.9);
}

#[test]
fn signal_and_conservative_nulls_along_a_fair_covariate_pass() {
    type Design = (&'static str, Tail, fn(f64, f64) -> f64);
    let designs: [Design; 5] = [
        ("dense signal", Tail::Upper, |x, e| if x > 0.4 { e + 2.0 } else { e }),
        ("low counts", Tail::TwoSided, |x, e| if x < 0.2 { 0.2 * e } else { e }),
        ("untestable rows", Tail::TwoSided, |x, e| if x < 0.2 { 0.0 } else { e }),
        ("effect changes sign", Tail::Upper, |x, e| e + 4.0 * x - 2.0),
        ("conservative to signal", Tail::Upper, |x, e| if x > 0.3 { e + 1.8 } else { e - 0.3 }),
    ];
    for (name, tail, z) in designs {
        assert!(refused(name, 300, tail, |x, e, _| (x, z(x, e))) <= 0.06, "{name}");
        assert!(refused(name, 3000, tail, |x, e, _| (x, z(x, e))) <= 0.01, "{name}");
    }
}

#[test]
fn the_counts_of_discrete_tests_and_the_positions_of_correlated_ones_pass() {
    for design in [
        "fisher",
        "poisson",
        "clusters",
        "copies",
        "copies:n=2000:size=10:sides=two",
        "block-correlated:covariate=position:sides=one:block=250:rho=0.8",
        "autocorrelated:covariate=position:sides=one:rho=0.99",
    ] {
        let generator = mt_sim::design(design).unwrap().generator();
        let is_refused = |&seed: &u64| {
            let sample = generator.draw(seed);
            let x = sample.covariates.iter().fold(Covariates::new(), |x, column| {
                match &column.values {
                    Values::Numeric(values) => x.numeric(&column.name, &values[..]),
                    Values::Categorical(codes) => {
                        x.categorical(&column.name, codes.iter().map(Some))
                    }
                }
            });
            x.revealing(&sample.p_values()).unwrap().is_some()
        };
        let refused = (0..RUNS).filter(is_refused).count();
        println!("{design}: {}", refused as f64 / RUNS as f64);
        // At a rate of 1 in 200, more than 5 refusals have a chance of 1 in 1,800.
        assert!(refused <= 5, "{design}: {refused}");
    }
}
