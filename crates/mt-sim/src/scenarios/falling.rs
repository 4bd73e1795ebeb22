//! Independent, valid nulls whose density falls somewhere, so that a count of large p-values
//! understates the number of small ones. The covariate is useless.

use super::dependent::{blocks, rho};
use super::prior::{effect, share};
use crate::numeric::{gaussian, uniform, uniforms};
use crate::{Column, Design, Generator, Null, Parameter, Random, Regime, Sample, Scenario};

pub const SCENARIOS: &[Scenario] = &[
    Scenario {
        name: "sidak",
        about: "Independent genes, each with the Sidak-corrected least p-value of its correlated tests.",
        regime: Regime::FallingDensity,
        parameters: &[
            Parameter::n(5000),
            share(0.1),
            effect(3.0),
            Parameter::count("tests", 100, [1, 10_000], "two-sided z-tests for each gene"),
            rho(0.6, "correlation of a gene's tests"),
        ],
        prepare: sidak,
    },
    Scenario {
        name: "hollow",
        about: "One-sided z-tests whose null p-values are uniform up to 0.5 and otherwise just under 1.",
        regime: Regime::FallingDensity,
        parameters: &[Parameter::n(3000), share(0.1), effect(2.5)],
        prepare: hollow,
    },
];

/// The null p-values of `hollow` that would lie above this are moved toward 1.
const HOLLOW_FROM: f64 = 0.5;

/// How many times closer to 1 they are moved. This empties all but the top 0.005 of the range.
const HOLLOW_SQUEEZE: f64 = 100.0;

/// `p = 1 - (1 - min p)^tests`, which is valid for any correlation (Sidak 1967).
fn sidak(design: &Design) -> Generator {
    let (tests, effect) = (design.count("tests"), design.real("effect"));
    let noise = blocks(tests, tests, design.real("rho"));
    independent_rows(design, move |non_null, random| {
        let mean = effect * f64::from(non_null);
        let largest = noise(random).into_iter().map(|z| (mean + z).abs()).fold(0.0, f64::max);
        let least_p = Null::Point.p_value(largest, 1.0);
        -(tests as f64 * (-least_p).ln_1p()).exp_m1()
    })
}

fn hollow(design: &Design) -> Generator {
    let effect = design.real("effect");
    independent_rows(design, move |non_null, random| {
        if non_null {
            return Null::OneSided.p_value(effect + gaussian(random), 1.0);
        }
        let p = uniform(random);
        if p < HOLLOW_FROM { p } else { 1.0 - (1.0 - p) / HOLLOW_SQUEEZE }
    })
}

/// Rows whose p-values come from `p_value(non_null, _)`.
fn independent_rows(
    design: &Design,
    p_value: impl Fn(bool, &mut Random) -> f64 + Send + Sync + 'static,
) -> Generator {
    let (n, share) = (design.n(), design.real("share"));
    Generator::new(move |random| {
        let non_null: Vec<bool> = (0..n).map(|_| uniform(random) < share).collect();
        let p = non_null.iter().map(|&non_null| p_value(non_null, random)).collect();
        let covariates = vec![Column::numeric("x", uniforms(n, random))];
        Sample { p, non_null, covariates, ..Sample::default() }
    })
}
