//! The designs of Korthauer et al. (2019), "A practical guide to methods controlling false
//! discoveries in computational biology".

use std::f64::consts::{FRAC_PI_2, SQRT_2, TAU};

use mt_core::{PValues, Tail};
use rand::Rng;
use rand_distr::ChiSquared;

use super::prior::{COVARIATE, ZTest, effect};
use crate::numeric::{Curve, Normals, integral, uniform, uniforms};
use crate::{Column, Design, Generator, Null, Parameter, Random, Regime, Sample, Scenario};

const PARAMETERS: &[Parameter] = &[
    Parameter::n(20_000),
    Parameter::real("share", 0.1, [0.0, 0.25], "mean share of non-nulls"),
    effect(3.0),
    COVARIATE,
    Parameter::choice("test", &["z", "t5", "t11", "chi-square"], "the test statistic"),
];

const fn shaped(
    name: &'static str,
    about: &'static str,
    prepare: fn(&Design) -> Generator,
) -> Scenario {
    Scenario { name, about, regime: Regime::Guaranteed, parameters: PARAMETERS, prepare }
}

pub const SCENARIOS: &[Scenario] = &[
    shaped("korthauer-sine", "Korthauer et al. 2019: the null share follows a sine.", |design| {
        generator(design, |x| 1.0 - (TAU * x).sin())
    }),
    shaped(
        "korthauer-cosine",
        "Korthauer et al. 2019: the null share follows a cosine.",
        |design| generator(design, |x| 1.0 - (TAU * x).cos()),
    ),
    shaped("korthauer-cubic", "Korthauer et al. 2019: the null share is a cube root.", |design| {
        generator(design, |x| 4.0 - 4.0 * (1.0 - x).cbrt())
    }),
    shaped("korthauer-step", "Korthauer et al. 2019: the null share has four steps.", |design| {
        generator(design, |x| [1.5, 1.25, 0.75, 0.5][(4.0 * x) as usize])
    }),
];

/// `shape` is the non-null share at `x` over its mean.
fn generator(design: &Design, shape: fn(f64) -> f64) -> Generator {
    let (n, share) = (design.n(), design.real("share"));
    let shape: fn(f64) -> f64 =
        if design.choice("covariate") == "useless" { |_| 1.0 } else { shape };
    // theta ~ N(effect, 1) plus unit noise.
    let signal = Normals(vec![(1.0, design.real("effect"), SQRT_2)]);
    let test = ZTest { signal, ..ZTest::shift(Null::Point, 0.0) };
    let rows = match design.choice("test") {
        "z" => Box::new(move |priors: &[f64], random: &mut Random| test.rows(priors, random)),
        "t5" => student(test, 5.0),
        "t11" => student(test, 11.0),
        _ => chi_square(test),
    };
    Generator::new(move |random| {
        let x = uniforms(n, random);
        let priors: Vec<f64> = x.iter().map(|&x| share * shape(x)).collect();
        Sample { covariates: vec![Column::numeric("x", x)], ..rows(&priors, random) }
    })
}

type Rows = Box<dyn Fn(&[f64], &mut Random) -> Sample + Send + Sync>;

/// Rows whose `statistic(z, s)`, with `s` an independent chi-square on `df` degrees of freedom,
/// comes with its likelihood ratio. The statistics stand where the p-values belong.
fn statistics(
    test: &ZTest,
    df: f64,
    priors: &[f64],
    random: &mut Random,
    statistic: impl Fn(f64, f64) -> (f64, f64),
) -> Sample {
    let noise = ChiSquared::new(df).expect("the degrees of freedom are positive");
    let mut sample = Sample::with_capacity(priors.len());
    for &prior in priors {
        let non_null = uniform(random) < prior;
        let z = if non_null { &test.signal } else { &test.null }.draw(random);
        let (value, ratio) = statistic(z, random.sample(noise));
        sample.push(value, non_null, prior, ratio);
    }
    sample
}

/// `t = z / sqrt(s / df)` depends on the direction of a normal vector alone, and under the null
/// its radius is an independent chi variable: the ratio of `t` averages that of `z` over radii.
fn student(test: ZTest, df: f64) -> Rows {
    let chi = |radius: f64| radius.powf(df) * (-0.5 * radius * radius).exp();
    let ratio = Curve::new(0.0, 1.0, |cosine| {
        integral(0.0, 25.0, |radius| chi(radius) * test.ratio(radius * cosine))
            / integral(0.0, 25.0, chi)
    });
    Box::new(move |priors, random| {
        let sample = statistics(&test, df, priors, random, |z, s| {
            (z / (s / df).sqrt(), ratio.at(z.abs() / (z * z + s).sqrt()))
        });
        let p = PValues::from_t(&sample.p, df, Tail::TwoSided).expect("df is positive");
        Sample { p: p.values().into_owned(), ..sample }
    })
}

/// Four degrees of freedom with non-centrality `theta^2`. The statistic is a squared radius, so
/// its ratio averages that of `z` over directions.
fn chi_square(test: ZTest) -> Rows {
    let weight = |angle: f64| angle.sin().powi(2);
    let ratio = Curve::new(0.0, 25.0, |radius| {
        integral(0.0, FRAC_PI_2, |angle| weight(angle) * test.ratio(radius * angle.cos()))
            / integral(0.0, FRAC_PI_2, weight)
    });
    Box::new(move |priors, random| {
        statistics(&test, 3.0, priors, random, |z, s| {
            let half = 0.5 * (z * z + s);
            (((1.0 + half) * (-half).exp()).min(1.0), ratio.at((2.0 * half).sqrt()))
        })
    })
}
