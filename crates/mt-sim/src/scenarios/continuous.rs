//! Hard cases with one covariate and independent, continuous nulls.

use super::prior::{COVARIATE, Prior, SLOPE, ZTest, effect, share};
use crate::numeric::Normals;
use crate::{Design, Generator, Null, Parameter, Regime, Scenario};

const fn plain(name: &'static str, about: &'static str, with: &'static [Parameter]) -> Scenario {
    Scenario { name, about, regime: Regime::Guaranteed, parameters: with, prepare: normal_shift }
}

const fn sizes(n: usize, non_nulls: f64, mean: f64) -> [Parameter; 5] {
    [Parameter::n(n), share(non_nulls), effect(mean), COVARIATE, SLOPE]
}

pub const SCENARIOS: &[Scenario] = &[
    plain("all-null", "Uniform p-values and no signal.", &sizes(1000, 0.0, 2.5)),
    plain("very-sparse", "One-sided z-tests, 0.2% non-null.", &sizes(5000, 0.002, 4.0)),
    plain("sparse", "One-sided z-tests, 3% non-null.", &sizes(2000, 0.03, 3.0)),
    plain("dense", "One-sided z-tests, 30% non-null.", &sizes(2000, 0.3, 2.5)),
    plain("weak", "Many weak signals: 20% non-null, mean 1.5.", &sizes(5000, 0.2, 1.5)),
    plain("tiny", "Fifty one-sided z-tests, 20% non-null.", &sizes(50, 0.2, 3.0)),
    plain("half-signal", "200 one-sided z-tests, half non-null.", &sizes(200, 0.5, 2.5)),
    Scenario {
        name: "inside-null",
        about: "One-sided z-tests whose nulls lie partly below zero, so p-values crowd near 1.",
        regime: Regime::Guaranteed,
        parameters: &[
            Parameter::n(2000),
            share(0.1),
            effect(3.0),
            COVARIATE,
            SLOPE,
            Parameter::real("inside", 0.5, [0.0, 1.0], "share of nulls below zero"),
            Parameter::real("depth", 2.0, [0.0, 10.0], "how far below zero they lie"),
        ],
        prepare: |design| {
            let (inside, depth) = (design.real("inside"), design.real("depth"));
            let null = Normals(vec![(inside, -depth, 1.0), (1.0 - inside, 0.0, 1.0)]);
            generator(design, ZTest { null, ..ZTest::shift(Null::OneSided, design.real("effect")) })
        },
    },
    Scenario {
        name: "conservative",
        about: "Two-sided z-tests that overstate the standard error, so null p-values lean to 1.",
        regime: Regime::Guaranteed,
        parameters: &[
            Parameter::n(2000),
            share(0.1),
            effect(3.0),
            COVARIATE,
            SLOPE,
            Parameter::real("sd", 0.8, [0.2, 1.0], "true standard deviation of a null z-value"),
        ],
        prepare: |design| {
            let null = Normals(vec![(1.0, 0.0, design.real("sd"))]);
            generator(design, ZTest { null, ..ZTest::shift(Null::Point, design.real("effect")) })
        },
    },
    Scenario {
        name: "misspecified",
        about: "Non-nulls unlike any working model: a narrow bump, a wide tail and wrong signs.",
        regime: Regime::Guaranteed,
        parameters: &sizes(2000, 0.2, 2.2),
        prepare: |design| {
            let mean = design.real("effect");
            let signal = Normals(vec![(0.6, mean, 0.3), (0.3, mean + 1.0, 3.0), (0.1, -1.0, 0.2)]);
            generator(design, ZTest { signal, ..ZTest::shift(Null::OneSided, mean) })
        },
    },
    Scenario {
        name: "interval-boundary",
        about: "Tests of |theta| <= d with every null at theta = d, where the sign of z is telling.",
        regime: Regime::Guaranteed,
        parameters: &[
            Parameter::n(500),
            share(0.0),
            effect(4.0),
            COVARIATE,
            SLOPE,
            Parameter::real("d", 1.0, [0.0, 10.0], "half-width of the null interval"),
        ],
        prepare: |design| {
            let d = design.real("d");
            let test = ZTest::shift(Null::Interval(d), design.real("effect").max(d));
            generator(design, ZTest { null: Normals::shifted(d), ..test })
        },
    },
];

fn normal_shift(design: &Design) -> Generator {
    generator(design, ZTest::shift(Null::OneSided, design.real("effect")))
}

fn generator(design: &Design, test: ZTest) -> Generator {
    let prior = Prior::new(design);
    Generator::new(move |random| prior.sample(random, |priors, random| test.rows(priors, random)))
}
