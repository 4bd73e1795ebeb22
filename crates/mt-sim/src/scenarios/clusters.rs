//! Tests that move together within the levels of a category, which is also the covariate.

use super::dependent::{blocks, hypothesis, rho};
use super::prior::{ZTest, effect, share};
use crate::numeric::{gaussian, uniform};
use crate::{Column, Design, Generator, Parameter, Regime, Sample, Scenario};

const SIDES: Parameter = Parameter::choice("sides", &["one", "two"], "tails of the test");

const fn size(default: usize, about: &'static str) -> Parameter {
    Parameter::count("size", default, [1, 100_000_000], about)
}

pub const SCENARIOS: &[Scenario] = &[
    Scenario {
        name: "clusters",
        about: "Z-values equicorrelated within clusters, whose id is the covariate; signal ignores them.",
        regime: Regime::Dependent,
        parameters: &[
            Parameter::n(5000),
            share(0.1),
            effect(3.0),
            SIDES,
            size(20, "tests in each cluster"),
            rho(0.3, "correlation within a cluster"),
        ],
        prepare: clusters,
    },
    Scenario {
        name: "copies",
        about: "Independent z-tests, each repeated in several rows, with its id as the covariate.",
        regime: Regime::Dependent,
        parameters: &[
            Parameter::n(5000),
            share(0.1),
            effect(3.0),
            SIDES,
            size(2, "rows for each test"),
        ],
        prepare: copies,
    },
];

/// The local fdr is the marginal one, which ignores the rest of the cluster.
fn clusters(design: &Design) -> Generator {
    let (n, size, effect) = (design.n(), design.count("size"), design.real("effect"));
    let noise = blocks(n, size, design.real("rho"));
    let test = ZTest::shift(hypothesis(design), effect);
    let priors = vec![design.real("share"); n];
    Generator::new(move |random| {
        let noise = noise(random);
        let z = |row: usize, non_null, _: &mut _| effect * f64::from(non_null) + noise[row];
        Sample { covariates: vec![ids(n, size)], ..test.rows_from(&priors, random, z) }
    })
}

fn copies(design: &Design) -> Generator {
    let (n, size) = (design.n(), design.count("size"));
    let (share, effect) = (design.real("share"), design.real("effect"));
    let test = ZTest::shift(hypothesis(design), effect);
    Generator::new(move |random| {
        let mut sample = Sample::with_capacity(n);
        let mut z_values = Vec::with_capacity(n);
        for first in (0..n).step_by(size) {
            let non_null = uniform(random) < share;
            let z = effect * f64::from(non_null) + gaussian(random);
            for _ in first..n.min(first + size) {
                sample.push(test.hypothesis.p_value(z, 1.0), non_null, share, test.ratio(z));
                z_values.push(z);
            }
        }
        Sample { covariates: vec![ids(n, size)], ..sample }.with_z(z_values, test.hypothesis)
    })
}

/// A level for each run of `size` rows.
fn ids(n: usize, size: usize) -> Column {
    Column::categorical("cluster", (0..n).map(|row| (row / size) as u32).collect())
}
