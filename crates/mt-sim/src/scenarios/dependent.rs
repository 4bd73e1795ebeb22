//! Correlated test statistics. The local fdr is the marginal one, which ignores the neighbours.

use super::prior::{COVARIATE, Prior, SLOPE, ZTest, effect, share};
use crate::numeric::{gaussian, midpoints};
use crate::{Column, Design, Generator, Null, Parameter, Random, Regime, Sample, Scenario};

const BLOCK: Parameter = Parameter::count("block", 20, [1, 100_000_000], "tests in each block");
pub const SIDES: Parameter = Parameter::choice("sides", &["two", "one"], "tails of the test");
const COVARIATE_OR_POSITION: Parameter = Parameter::choice(
    "covariate",
    &["informative", "useless", "position"],
    "an independent covariate that tells the non-null share or does not, or the position itself",
);

pub const fn rho(default: f64, about: &'static str) -> Parameter {
    Parameter::real("rho", default, [0.0, 1.0], about)
}

pub const SCENARIOS: &[Scenario] = &[
    Scenario {
        name: "dependent-non-nulls",
        about: "Non-nulls correlated in blocks, nulls independent.",
        regime: Regime::Guaranteed,
        parameters: &[
            Parameter::n(2000),
            share(0.15),
            effect(2.5),
            COVARIATE,
            SLOPE,
            SIDES,
            Parameter::count("block", 200, [1, 100_000_000], "tests in each block"),
            rho(0.8, "correlation of the non-nulls in a block"),
        ],
        prepare: |design| correlated(design, declared_blocks(design), false),
    },
    Scenario {
        name: "block-correlated",
        about: "All z-values equicorrelated within blocks of neighbours, like linked variants.",
        regime: Regime::Dependent,
        parameters: &[
            Parameter::n(5000),
            share(0.05),
            effect(3.0),
            COVARIATE_OR_POSITION,
            SLOPE,
            SIDES,
            BLOCK,
            rho(0.5, "correlation within a block"),
        ],
        prepare: |design| correlated(design, declared_blocks(design), true),
    },
    Scenario {
        name: "autocorrelated",
        about: "All z-values from one AR(1) series, like neighbouring voxels.",
        regime: Regime::Dependent,
        parameters: &[
            Parameter::n(5000),
            share(0.05),
            effect(3.0),
            COVARIATE_OR_POSITION,
            SLOPE,
            SIDES,
            rho(0.9, "correlation of neighbours"),
        ],
        prepare: |design| correlated(design, autoregression(design), true),
    },
];

/// The null hypothesis that the parameter `sides` chooses.
pub fn hypothesis(design: &Design) -> Null {
    if design.choice("sides") == "one" { Null::OneSided } else { Null::Point }
}

fn declared_blocks(design: &Design) -> impl Fn(&mut Random) -> Vec<f64> + use<> {
    blocks(design.n(), design.count("block"), design.real("rho"))
}

/// Draws `n` standard normals, with the correlation `rho` within each run of `size`.
pub fn blocks(n: usize, size: usize, rho: f64) -> impl Fn(&mut Random) -> Vec<f64> {
    move |random| {
        let shared: Vec<f64> = (0..n.div_ceil(size)).map(|_| gaussian(random)).collect();
        (0..n)
            .map(|i| rho.sqrt() * shared[i / size] + (1.0 - rho).sqrt() * gaussian(random))
            .collect()
    }
}

fn autoregression(design: &Design) -> impl Fn(&mut Random) -> Vec<f64> + use<> {
    let (n, rho) = (design.n(), design.real("rho"));
    move |random| {
        let mut last = gaussian(random);
        let next = |_| {
            last = rho * last + (1.0 - rho * rho).sqrt() * gaussian(random);
            last
        };
        (0..n).map(next).collect()
    }
}

/// Adds `noise`, which is standard normal row by row, to the non-nulls and perhaps the nulls.
fn correlated(
    design: &Design,
    noise: impl Fn(&mut Random) -> Vec<f64> + Send + Sync + 'static,
    nulls_too: bool,
) -> Generator {
    let (prior, effect) = (Prior::new(design), design.real("effect"));
    let test = ZTest::shift(hypothesis(design), effect);
    let by_position = design.choice("covariate") == "position";
    Generator::new(move |random| {
        let noise = noise(random);
        let rows = |priors: &[f64], random: &mut Random| {
            test.rows_from(priors, random, |row, non_null, random| match (non_null, nulls_too) {
                (true, _) => effect + noise[row],
                (false, true) => noise[row],
                (false, false) => gaussian(random),
            })
        };
        if !by_position {
            return prior.sample(random, rows);
        }
        let priors: Vec<f64> = midpoints(0.0, 1.0, prior.n).map(|x| prior.at(x)).collect();
        let position = Column::numeric("position", (0..prior.n).map(|i| i as f64).collect());
        Sample { covariates: vec![position], ..rows(&priors, random) }
    })
}
