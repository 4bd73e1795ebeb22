//! Inputs at the edges: tiny, huge, deep, incomplete.

use rand::RngExt;
use star::{Convex, Covariates, Finding, Heredity, PValues, Star, View};

use crate::support::{
    EVERY_KIND, chain, coordinates, draw, hierarchy, p_value, random, run, structure,
};

/// P-values with clear signal in the first rows.
fn leading(signals: usize, n: usize, seed: u64) -> Vec<f64> {
    let random = &mut random(seed);
    (0..n).map(|row| p_value(if row < signals { 6.0 } else { 0.0 }, random)).collect()
}

#[test]
fn q_values_follow_the_published_estimate() {
    // A chain leaves no choice, so the sets are its prefixes. With `p* = 1/2` the prefix of length
    // `s` with `b` values above 1/2 has the estimate `2 (1 + b) / (1 + s)`.
    let p = [0.1, 0.2, 0.1, 0.3, 0.1, 0.9, 0.2, 0.4, 0.8, 0.7];
    let fit = run(Star::new().p_star(0.5), &p, &chain(10));
    let (five, eight) = (2.0 / 6.0, 4.0 / 9.0);
    let expected = [five, five, five, five, five, eight, eight, eight, 6.0 / 10.0, 8.0 / 11.0];
    assert_eq!(fit.q_values(), expected);
    assert_eq!((fit.count(0.4), fit.smallest_answer(0.4), fit.tested()), (5, 4, 10));
}

#[test]
fn every_size_from_one_up_gives_an_answer() {
    for (kind, scenario) in EVERY_KIND {
        for n in 1..25 {
            let sample = draw(&format!("{scenario}:n={n}:share=0.5"), n);
            let fit = run(Star::new(), &sample.p, &*structure(kind, &sample));
            assert!(fit.q_values().iter().all(|q| (0.0..=1.0).contains(q)));
        }
    }
}

#[test]
fn a_few_strong_signals_get_a_low_p_star_and_are_found() {
    let edges: Vec<_> = (1..1000).map(|child| ((child - 1) / 2, child)).collect();
    let tree = hierarchy(1000, &edges, Heredity::Tree);
    let found = |&seed: &u64| run(Star::new(), &leading(15, 1000, seed), &tree).count(0.1) >= 15;
    assert!((0..20).filter(found).count() >= 17);
}

#[test]
fn a_deep_chain_and_a_wide_fan_need_no_stack() {
    let n = 200_000;
    let fan: Vec<_> = (1..n).map(|child| (0, child)).collect();
    for shape in [chain(n), hierarchy(n, &fan, Heredity::Weak)] {
        let rejected = run(Star::new(), &leading(500, n, 1), &shape).rejected(0.1);
        assert!(rejected[..500].iter().filter(|&&rejected| rejected).count() > 480);
    }
}

#[test]
fn a_small_region_in_a_long_input_is_found_at_any_thread_count() {
    let sample = draw("star-region:n=40000:share=0.003:effect=3", 1);
    let with = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| run(Star::new(), &sample.p, &Convex::new(coordinates(&sample)).unwrap()))
    };
    let fit = with(1);
    assert_eq!(fit.q_values(), with(3).q_values());
    assert!(sample.outcome(&fit.rejected(0.1)).power() > 0.9);
}

#[test]
fn an_untested_root_blocks_nothing() {
    let mut p = leading(60, 300, 2);
    (p[0], p[30]) = (f64::NAN, f64::NAN);
    let fit = run(Star::new(), &p, &chain(300));
    assert!(fit.q_values()[0].is_nan() && fit.q_values()[30].is_nan());
    assert_eq!((fit.tested(), fit.discoveries(0.1)[57]), (298, 59));
}

#[test]
fn rows_without_a_position_are_never_rejected() {
    let random = &mut random(3);
    let mut x: Vec<f64> = (0..400).map(f64::from).collect();
    let y: Vec<f64> = (0..400).map(|_| random.random()).collect();
    (x[3], x[7]) = (f64::NAN, f64::NEG_INFINITY);
    let region = Convex::new(Covariates::new().numeric("x", x).numeric("y", y)).unwrap();
    let fit = run(Star::new(), &leading(100, 400, 4), &region);
    assert_eq!([fit.q_values()[3], fit.q_values()[7]], [1.0, 1.0]);
    assert!(fit.count(0.1) >= 98 && fit.findings().contains(&Finding::NoPosition { rows: 2 }));
}

#[test]
fn zeros_and_ones_are_ordinary_p_values() {
    let p: Vec<f64> = (0..200).map(|row| if row < 50 { 0.0 } else { 1.0 }).collect();
    let found = run(Star::new(), &p, &chain(200)).count(0.1);
    assert!((50..=55).contains(&found), "{found}");
}

#[test]
fn a_users_score_can_use_side_information_and_what_was_revealed() {
    let p = leading(80, 400, 5);
    let hint: Vec<f64> = (0..400).map(|row| -f64::from(row)).collect();
    let mut sizes = Vec::new();
    let score = |view: &View| {
        let given = view.arrange(&p);
        let revealed = (0..400).filter(|&row| view.revealed(row) == Some(given[row])).count();
        assert_eq!(revealed + view.size(), 400);
        sizes.push(view.size());
        view.arrange(&hint)
    };
    let free = hierarchy(400, &[], Heredity::Tree);
    let fit = Star::new().run_with(&PValues::new(&p).unwrap(), &free, score).unwrap();
    assert_eq!(fit.discoveries(0.1), Vec::from_iter(0..fit.count(0.1).max(80)));
    assert_eq!(sizes[..3], [400, 200, 100]);
}

#[cfg(feature = "serde")]
#[test]
fn a_fit_with_an_untested_row_comes_back_from_json() {
    let mut p = leading(20, 100, 6);
    p[50] = f64::NAN;
    let fit = run(Star::new().p_star(0.5), &p, &chain(100));
    let back: star::Fit = serde_json::from_str(&serde_json::to_string(&fit).unwrap()).unwrap();
    assert!(back.q_values()[50].is_nan());
    assert_eq!(back.discoveries(0.2), fit.discoveries(0.2));
    assert_eq!(back.findings()[0], Finding::PStar { p_star: 0.5, chosen: false });
}
