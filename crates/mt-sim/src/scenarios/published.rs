//! The designs of Lei and Fithian (2018) and Chao and Fithian (2021).

use mt_core::normal;

use super::prior::{effect, share};
use super::several::numbered;
use crate::numeric::{Curve, gaussian, integral, intercept_on_square, logistic, uniform, uniforms};
use crate::{Column, Design, Generator, Null, Parameter, Regime, Sample, Scenario};

const GRID: &[Parameter] = &[Parameter::n(2500), effect(2.0)];

pub const SCENARIOS: &[Scenario] = &[
    Scenario {
        name: "region-centre",
        about: "Lei and Fithian 2018: a square grid with a disc of signals in the middle.",
        regime: Regime::Guaranteed,
        parameters: GRID,
        prepare: |design| region(design, |x1, x2| x1.hypot(x2) < 30.0),
    },
    Scenario {
        name: "region-corner",
        about: "Lei and Fithian 2018: a square grid with a disc of signals in a corner.",
        regime: Regime::Guaranteed,
        parameters: GRID,
        prepare: |design| region(design, |x1, x2| (x1 - 65.0).hypot(x2 - 65.0) < 30.0),
    },
    Scenario {
        name: "region-ellipse",
        about: "Lei and Fithian 2018: a square grid with a thin diagonal ellipse of signals.",
        regime: Regime::Guaranteed,
        parameters: GRID,
        prepare: |design| {
            region(design, |x1, x2| ((x1 + x2) / 100.0).powi(2) + ((x2 - x1) / 15.0).powi(2) < 2.0)
        },
    },
    Scenario {
        name: "hundred-covariates",
        about: "Lei and Fithian 2018: 100 uniform covariates, of which the first two matter.",
        regime: Regime::Guaranteed,
        parameters: &[
            Parameter::n(2000),
            share(0.3),
            Parameter::count("covariates", 100, [2, 1000], "number of covariates"),
        ],
        prepare: hundred_covariates,
    },
    Scenario {
        name: "logistic",
        about: "Chao and Fithian 2021: a normal covariate, and effects from a logistic law.",
        regime: Regime::Guaranteed,
        parameters: &[
            Parameter::n(3000),
            Parameter::choice(
                "null",
                &["one-sided", "point", "interval"],
                "theta <= 0, theta = 0 or |theta| <= 1",
            ),
        ],
        prepare: logistic_effects,
    },
];

/// The first `n` points of the smallest square grid on [-100, 100]^2 that has as many. The
/// covariates decide the truth, so there is no local fdr worth the name.
fn region(design: &Design, inside: fn(f64, f64) -> bool) -> Generator {
    let (n, effect) = (design.n(), design.real("effect"));
    let side = ((n as f64).sqrt().ceil() as usize).max(2);
    let coordinate = |i: usize| -100.0 + 200.0 * i as f64 / (side - 1) as f64;
    let (x1, x2): (Vec<f64>, Vec<f64>) =
        (0..n).map(|i| (coordinate(i % side), coordinate(i / side))).unzip();
    let non_null = x1.iter().zip(&x2).map(|(&x1, &x2)| inside(x1, x2)).collect();
    let grid = Sample { non_null, covariates: numbered(vec![x1, x2]), ..Sample::default() };
    Generator::new(move |random| {
        let z: Vec<f64> =
            grid.non_null.iter().map(|&h| gaussian(random) + effect * f64::from(h)).collect();
        let p = z.iter().map(|&z| normal::upper_tail(z)).collect();
        Sample { p, ..grid.clone() }.with_z(z, Null::OneSided)
    })
}

fn hundred_covariates(design: &Design) -> Generator {
    let (n, covariates) = (design.n(), design.count("covariates"));
    let base = intercept_on_square(design.real("share"), |x1, x2| 3.0 * (x1 + x2));
    Generator::new(move |random| {
        let x: Vec<Vec<f64>> = (0..covariates).map(|_| uniforms(n, random)).collect();
        let mut sample = Sample::with_capacity(n);
        for (x1, x2) in x[0].iter().zip(&x[1]) {
            let (prior, mu) = (logistic(base + 3.0 * (x1 + x2)), (2.0 * (x1 + x2)).max(1.0));
            let non_null = uniform(random) < prior;
            let p = uniform(random).powf(if non_null { mu } else { 1.0 });
            sample.push(p, non_null, prior, p.powf(1.0 / mu - 1.0) / mu);
        }
        Sample { covariates: numbered(x), ..sample }
    })
}

/// An effect that falls inside the null hypothesis counts as a null.
fn logistic_effects(design: &Design) -> Generator {
    let n = design.n();
    let (null, [low, high]) = match design.choice("null") {
        "one-sided" => (Null::OneSided, [-10.0, 0.0]),
        "point" => (Null::Point, [0.0, 0.0]),
        _ => (Null::Interval(1.0), [-1.0, 1.0]),
    };
    // The density of z from effects between two limits, relative to that from no effect.
    let part = |from: f64, to: f64, z: f64| {
        let joint = |theta: f64| {
            let cdf = logistic(2.0 * (theta - 2.0));
            2.0 * cdf * (1.0 - cdf) * null.folded(z, |z| normal::density(z - theta))
        };
        integral(from, to, joint) / null.folded(z, normal::density)
    };
    let any_effect = Curve::new(-8.0, 12.0, |z| part(-10.0, 18.0, z));
    let null_effect = Curve::new(-8.0, 12.0, |z| part(low, high, z).max(f64::MIN_POSITIVE));
    Generator::new(move |random| {
        let x: Vec<f64> = (0..n).map(|_| gaussian(random)).collect();
        let (mut sample, mut z, mut lfdr) = (Sample::default(), Vec::new(), Vec::new());
        for x in &x {
            let (prior, u) = (0.75 * logistic(6.0 * x - 9.0), uniform(random));
            let active = uniform(random) < prior;
            let theta = if active { 2.0 + 0.5 * (u / (1.0 - u)).ln() } else { 0.0 };
            let value = theta + gaussian(random);
            let seen = if null == Null::OneSided { value } else { value.abs() };
            let [nulls, all] =
                [&null_effect, &any_effect].map(|f| 1.0 - prior + prior * f.at(seen));
            sample.p.push(null.p_value(value, 1.0));
            sample.non_null.push(theta > high || (theta < low && null != Null::OneSided));
            lfdr.push((nulls / all).min(1.0));
            z.push(value);
        }
        Sample { covariates: vec![Column::numeric("x", x)], lfdr: Some(lfdr), ..sample }
            .with_z(z, null)
    })
}
