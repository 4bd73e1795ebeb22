//! Designs beyond one numeric covariate.

use rand::{Rng, SeedableRng, seq::SliceRandom};

use super::prior::{COVARIATE, Prior, SLOPE, ZTest, effect, share};
use crate::numeric::{
    gaussian, intercept, intercept_on_square, logistic, midpoints, uniform, uniforms,
};
use crate::{Column, Design, Generator, Null, Parameter, Random, Regime, Sample, Scenario};
use crate::{Statistics, Values};

pub const SCENARIOS: &[Scenario] = &[
    Scenario {
        name: "interaction",
        about: "Five uniform covariates; the non-null log odds follow the product of the first two.",
        regime: Regime::Guaranteed,
        parameters: &[
            Parameter::n(10_000),
            share(0.1),
            effect(2.5),
            Parameter::count("covariates", 5, [2, 1000], "number of covariates"),
            Parameter::real("product", 4.0, [-20.0, 20.0], "coefficient of the product on [-1, 1]"),
            Parameter::real("main", 0.0, [-20.0, 20.0], "coefficient of each of the two alone"),
        ],
        prepare: interaction,
    },
    Scenario {
        name: "category",
        about: "One categorical covariate whose levels differ in their share of non-nulls.",
        regime: Regime::Guaranteed,
        parameters: &[
            Parameter::n(10_000),
            share(0.1),
            effect(2.5),
            COVARIATE,
            SLOPE,
            Parameter::count("levels", 20, [1, 10_000], "number of levels"),
        ],
        prepare: category,
    },
    Scenario {
        name: "unequal-errors",
        about: "Two-sided tests with standard errors from 0.5 to 2, given as a second covariate.",
        regime: Regime::Guaranteed,
        parameters: &[Parameter::n(3000), share(0.15), effect(3.0), COVARIATE, SLOPE],
        prepare: unequal_errors,
    },
];

/// Names the columns `x1`, `x2` and so on.
pub fn numbered(columns: Vec<Vec<f64>>) -> Vec<Column> {
    columns.into_iter().zip(1..).map(|(x, j)| Column::numeric(format!("x{j}"), x)).collect()
}

fn interaction(design: &Design) -> Generator {
    let (n, covariates) = (design.n(), design.count("covariates"));
    let (product, main) = (design.real("product"), design.real("main"));
    let log_odds = move |x1: f64, x2: f64| {
        let (a, b) = (2.0 * x1 - 1.0, 2.0 * x2 - 1.0);
        product * a * b + main * (a + b)
    };
    let base = intercept_on_square(design.real("share"), log_odds);
    let test = ZTest::shift(Null::OneSided, design.real("effect"));
    Generator::new(move |random| {
        let x: Vec<Vec<f64>> = (0..covariates).map(|_| uniforms(n, random)).collect();
        let priors: Vec<f64> =
            (0..n).map(|i| logistic(base + log_odds(x[0][i], x[1][i]))).collect();
        Sample { covariates: numbered(x), ..test.rows(&priors, random) }
    })
}

fn category(design: &Design) -> Generator {
    let slope = if design.choice("covariate") == "useless" { 0.0 } else { design.real("slope") };
    let mut effects: Vec<f64> = midpoints(0.0, slope, design.count("levels")).collect();
    // Shuffled, so that treating the codes as numbers gains nothing.
    effects.shuffle(&mut Random::seed_from_u64(0));
    let (n, base) = (design.n(), intercept(design.real("share"), &effects));
    let shares: Vec<f64> = effects.iter().map(|effect| logistic(base + effect)).collect();
    let test = ZTest::shift(Null::OneSided, design.real("effect"));
    Generator::new(move |random| {
        let codes: Vec<u32> = (0..n).map(|_| random.gen_range(0..shares.len() as u32)).collect();
        let priors: Vec<f64> = codes.iter().map(|&code| shares[code as usize]).collect();
        let covariates = vec![Column { name: "level".into(), values: Values::Categorical(codes) }];
        Sample { covariates, ..test.rows(&priors, random) }
    })
}

fn unequal_errors(design: &Design) -> Generator {
    let (prior, theta) = (Prior::new(design), design.real("effect"));
    Generator::new(move |random| {
        let se: Vec<f64> = (0..prior.n).map(|_| (2.0 * uniform(random) - 1.0).exp2()).collect();
        let mut z = Vec::with_capacity(prior.n);
        let mut sample = prior.sample(random, |priors, random| {
            let mut sample = Sample::with_capacity(priors.len());
            for (&prior, &se) in priors.iter().zip(&se) {
                let (non_null, mean) = (uniform(random) < prior, theta / se);
                let score = gaussian(random) + if non_null { mean } else { 0.0 };
                let ratio = (mean * score).cosh() * (-0.5 * mean * mean).exp();
                sample.push(Null::Point.p_value(score, 1.0), non_null, prior, ratio);
                z.push(score * se);
            }
            sample
        });
        sample.covariates.push(Column::numeric("se", se.clone()));
        Sample { statistics: Some(Statistics { z, se, null: Null::Point }), ..sample }
    })
}
