//! Shared factors, clusters, copies and falling densities, against their derived laws.

use mt_core::normal;
use mt_sim::{Sample, Values, design};

use crate::draw;

fn samples(text: &str, count: u64) -> Vec<Sample> {
    let generator = design(text).unwrap().generator();
    (0..count).map(|seed| generator.draw(seed)).collect()
}

fn z(sample: &Sample) -> &[f64] {
    &sample.statistics.as_ref().unwrap().z
}

/// Asserts that independent `values` average `expected`, to four standard errors, and that they are
/// enough to tell it from 0.
#[track_caller]
fn assert_mean(values: impl IntoIterator<Item = f64>, expected: f64, what: &str) {
    let values = Vec::from_iter(values);
    let n = values.len() as f64;
    let mean = values.iter().sum::<f64>() / n;
    let se = (values.iter().map(|x| (x - mean).powi(2)).sum::<f64>() / (n * (n - 1.0))).sqrt();
    assert!((mean - expected).abs() < 4.0 * se, "{what}: {mean} ± {se}, not {expected}");
    assert!(4.0 * se < 0.5 * expected, "{what}: {se} is too large an error");
}

#[test]
fn each_null_row_is_uniform() {
    for text in
        ["shared-factors", "shared-factors:sides=one:strength=0.5", "clusters", "copies:sides=two"]
    {
        let samples = samples(&format!("{text}:n=2:share=0"), 40_000);
        for (row, level) in [(0, 0.05), (1, 0.01), (1, 0.3), (1, 0.9)] {
            assert_mean(samples.iter().map(|s| f64::from(s.p[row] <= level)), level, text);
        }
    }
}

/// For standard normals `Cov(z1², z2²) = 2 rho²`. The loadings have independent random signs, so
/// `E rho² = sum_k v_k(x1) v_k(x2)`, where `v_k(x)` is the mean share of factor `k`.
#[test]
fn shared_factors_widen_the_nulls_together_and_most_where_the_covariate_is_high() {
    let samples = samples("shared-factors:n=200:share=0:strength=0.3", 20_000);
    // The mean shares over x < 0.5 and x > 0.5, relative to the strength.
    for (high, shares) in [(false, [0.8, 0.48, 0.2]), (true, [1.2, 0.32, 0.2])] {
        let mean_over_pairs = |sample: &Sample| {
            let rows = z(sample).iter().zip(sample.coordinates()[0]);
            let half = rows.filter(|&(_, &x)| (x > 0.5) == high);
            let excess: Vec<f64> = half.map(|(z, _)| z * z - 1.0).collect();
            let n = excess.len() as f64;
            let squares: f64 = excess.iter().map(|e| e * e).sum();
            (excess.iter().sum::<f64>().powi(2) - squares) / (n * (n - 1.0))
        };
        let expected = 2.0 * shares.map(|share: f64| (0.3 * share).powi(2)).iter().sum::<f64>();
        assert_mean(samples.iter().map(mean_over_pairs), expected, "covariance of squares");
    }
}

#[test]
fn clusters_are_correlated_within_their_level_alone() {
    let sample = draw("clusters:n=120000:size=3:share=0", 0);
    assert_mean(z(&sample).chunks(3).map(|z| z[0] * z[2]), 0.3, "within a cluster");
    let across = z(&sample).chunks(6).map(|z| (z[2] - z[3]).powi(2));
    assert_mean(across, 2.0, "squared difference across clusters");

    let ids = &draw("clusters:n=7:size=3", 0).covariates[0].values;
    assert_eq!(*ids, Values::Categorical(vec![0, 0, 0, 1, 1, 1, 2]));
}

#[test]
fn copies_share_their_signal_and_clusters_do_not() {
    for (name, both_non_null) in [("copies", 0.1), ("clusters", 0.01)] {
        let sample = draw(&format!("{name}:n=80000:size=2"), 0);
        let both = sample.non_null.chunks(2).map(|pair| f64::from(pair[0] && pair[1]));
        assert_mean(both, both_non_null, name);
    }
    let sample = draw("copies:n=7:size=3", 0);
    assert_eq!(Vec::from_iter(sample.p.chunk_by(|a, b| a == b).map(<[f64]>::len)), [3, 3, 1]);
    assert_eq!(sample.covariates[0].values, Values::Categorical(vec![0, 0, 0, 1, 1, 1, 2]));
}

/// Given the part `u` that a gene's tests share, they are independent. So the chance that all 100
/// lie within the critical value is an integral over `u`.
#[test]
fn sidak_has_the_law_of_the_largest_of_equicorrelated_normals() {
    let (shared, own) = (0.6f64.sqrt(), 0.4f64.sqrt());
    for (share, mean) in [(0, 0.0), (1, 3.0)] {
        let p = draw(&format!("sidak:n=20000:share={share}"), 0).p;
        for level in [0.05, 0.5, 0.9] {
            let critical = normal::upper_quantile(0.5 * (1.0 - f64::powf(1.0 - level, 0.01)));
            let all_within = |u: f64| {
                let above = |limit: f64| normal::upper_tail((limit - mean - shared * u) / own);
                (above(-critical) - above(critical)).powi(100) * normal::density(u)
            };
            let integral: f64 = (-800..=800).map(|i| 0.01 * all_within(0.01 * f64::from(i))).sum();
            assert_mean(p.iter().map(|&p| f64::from(p <= level)), 1.0 - integral, "sidak");
        }
    }
}

#[test]
fn hollow_nulls_are_uniform_up_to_a_half_and_then_absent() {
    let p = draw("hollow:n=40000:share=0", 0).p;
    for (level, expected) in [(0.05, 0.05), (0.5, 0.5), (0.9975, 0.75)] {
        assert_mean(p.iter().map(|&p| f64::from(p <= level)), expected, "hollow");
    }
    assert!(!p.iter().any(|p| (0.5..0.995).contains(p)));

    let signals = draw("hollow:n=10000:share=1", 0).p;
    assert_mean(signals.into_iter().map(normal::upper_quantile), 2.5, "mean z of a signal");
}
