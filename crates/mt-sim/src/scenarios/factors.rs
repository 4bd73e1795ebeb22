//! Noise that all tests share, as the genes of an expression study do.

use rand::Rng;
use rand_distr::Gamma;

use super::dependent::{SIDES, hypothesis};
use super::prior::{COVARIATE, Prior, SLOPE, ZTest, effect, share};
use crate::numeric::{gaussian, uniforms};
use crate::{Column, Design, Generator, Parameter, Random, Regime, Sample, Scenario};

pub const SCENARIOS: &[Scenario] = &[Scenario {
    name: "shared-factors",
    about: "All z-values load on three factors, so one sample's nulls are all too wide or too narrow.",
    regime: Regime::Dependent,
    parameters: &[
        Parameter::n(5000),
        share(0.05),
        effect(3.0),
        COVARIATE,
        SLOPE,
        SIDES,
        // Up to 0.5, every row keeps some noise of its own.
        Parameter::real("strength", 0.3, [0.0, 0.5], "share of the variance in the first factor"),
    ],
    prepare: shared_factors,
}];

struct Factor {
    /// Its mean share of the variance, as a multiple of `strength`.
    size: f64,
    /// The rise in that share across the covariate, as a multiple of its mean.
    trend: f64,
}

/// The sizes make the standard deviation of one sample's nulls about 1 ± 0.14 at a strength of 0.2
/// and 1 ± 0.24 at 0.35, the range of real expression data. There, a factor's share also changes
/// about twofold from the least to the most expressed genes, which is what the trends give.
const FACTORS: [Factor; 3] = [
    Factor { size: 1.0, trend: 0.8 },
    Factor { size: 0.4, trend: -0.8 },
    Factor { size: 0.2, trend: 0.0 },
];

/// The concentration of the Dirichlet law that splits a row's variance among the factors and its
/// own noise. Squared loadings on the first component of real expression data vary as for 2 to 3.
const CONCENTRATION: f64 = 3.0;

/// The local fdr is the marginal one, which ignores the factors.
fn shared_factors(design: &Design) -> Generator {
    let (prior, effect, strength) =
        (Prior::new(design), design.real("effect"), design.real("strength"));
    let test = ZTest::shift(hypothesis(design), effect);
    Generator::new(move |random| {
        let scores = FACTORS.map(|_| gaussian(random));
        let x = uniforms(prior.n, random);
        let priors: Vec<f64> = x.iter().map(|&x| prior.at(x)).collect();
        let rows = test.rows_from(&priors, random, |row, non_null, random| {
            effect * f64::from(non_null) + noise(scores, mean_shares(strength, x[row]), random)
        });
        Sample { covariates: vec![Column::numeric("x", x)], ..rows }
    })
}

/// The share of the variance that each factor holds, on average, in a row with the covariate `x`.
fn mean_shares(strength: f64, x: f64) -> [f64; FACTORS.len()] {
    FACTORS.map(|factor| strength * factor.size * (1.0 + factor.trend * (x - 0.5)))
}

/// One row's noise. Its squared loadings sum to 1, so whatever they are it is standard normal.
fn noise(scores: [f64; FACTORS.len()], shares: [f64; FACTORS.len()], random: &mut Random) -> f64 {
    let mut variance = dirichlet_weight(1.0 - shares.iter().sum::<f64>(), random);
    let mut sum = variance.sqrt() * gaussian(random);
    for (score, share) in scores.into_iter().zip(shares) {
        let weight = dirichlet_weight(share, random);
        let sign = if random.gen_bool(0.5) { 1.0 } else { -1.0 };
        sum += sign * weight.sqrt() * score;
        variance += weight;
    }
    sum / variance.sqrt()
}

/// Such weights, divided by their sum, are Dirichlet with these means. A mean of 0 gives 0.
fn dirichlet_weight(mean: f64, random: &mut Random) -> f64 {
    Gamma::new(CONCENTRATION * mean, 1.0).map_or(0.0, |gamma| random.sample(gamma))
}
