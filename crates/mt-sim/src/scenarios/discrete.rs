//! Exact tests, permutation tests and piles at 1.

use rand::Rng;
use rand_distr::WeightedAliasIndex;

use super::exact_tests::{self, Atom};
use super::prior::{COVARIATE, Prior, SLOPE, ZTest, effect, share};
use crate::numeric::{uniform, uniforms};
use crate::{Column, Design, Generator, Null, Parameter, Random, Regime, Sample, Scenario};

const LEVELS: Parameter =
    Parameter::count("levels", 0, [0, 10_000], "distinct covariate values; 0 for continuous");

const COVARIATE_OR_DEPTH: Parameter = Parameter::choice(
    "covariate",
    &["informative", "useless", "depth"],
    "what the covariate tells: the non-null share, nothing, or also how coarse the test is",
);

pub const SCENARIOS: &[Scenario] = &[
    Scenario {
        name: "fisher",
        about: "Two-sided Fisher tests of two equal groups, with base rates from 2% to 40%.",
        regime: Regime::Discrete,
        parameters: &[
            Parameter::n(3000),
            share(0.1),
            COVARIATE_OR_DEPTH,
            SLOPE,
            LEVELS,
            Parameter::count("size", 30, [2, 300], "observations in each group"),
            Parameter::real("odds", 7.0, [1.0, 1000.0], "odds ratio of a non-null"),
        ],
        prepare: |design| {
            let test = |rate| exact_tests::fisher(design.count("size"), rate, design.real("odds"));
            tabulated(design, [0.02, 0.05, 0.1, 0.2, 0.4].map(test).into())
        },
    },
    Scenario {
        name: "rank-sum",
        about: "Exact two-sided rank-sum tests of two small groups.",
        regime: Regime::Discrete,
        parameters: &[
            Parameter::n(3000),
            share(0.1),
            COVARIATE,
            SLOPE,
            LEVELS,
            Parameter::count("size", 8, [2, 50], "observations in each group"),
            Parameter::real("hazard", 8.0, [1.0, 1000.0], "hazard ratio of a non-null"),
        ],
        prepare: |design| {
            tabulated(
                design,
                vec![exact_tests::rank_sum(design.count("size"), design.real("hazard"))],
            )
        },
    },
    Scenario {
        name: "poisson",
        about: "Exact two-sided comparisons of two Poisson counts, with means from 0.5 to 20.",
        regime: Regime::Discrete,
        parameters: &[
            Parameter::n(3000),
            share(0.1),
            COVARIATE_OR_DEPTH,
            SLOPE,
            LEVELS,
            Parameter::real("fold", 3.5, [1.0, 20.0], "fold change of a non-null"),
        ],
        prepare: |design| {
            let test = |mean| exact_tests::poisson(mean, design.real("fold"));
            tabulated(design, [0.5, 2.0, 5.0, 10.0, 20.0].map(test).into())
        },
    },
    permutations("permutation-99", "P-values from 99 permutations.", &permuted(500, 0.2, 99)),
    permutations("permutation-999", "P-values from 999 permutations.", &permuted(3000, 0.1, 999)),
    Scenario {
        name: "pile-at-one",
        about: "Two-sided z-tests, with a share of the nulls reported as exactly 1.",
        regime: Regime::Discrete,
        parameters: &[
            Parameter::n(3000),
            share(0.1),
            effect(3.0),
            COVARIATE,
            SLOPE,
            Parameter::real("ones", 0.2, [0.0, 0.99], "share of nulls equal to 1"),
        ],
        prepare: pile_at_one,
    },
];

const fn permuted(n: usize, non_nulls: f64, draws: usize) -> [Parameter; 7] {
    let draws = Parameter::count("draws", draws, [1, 20_000], "permutations for each test");
    [Parameter::n(n), share(non_nulls), effect(3.0), COVARIATE, SLOPE, LEVELS, draws]
}

const fn permutations(
    name: &'static str,
    about: &'static str,
    with: &'static [Parameter],
) -> Scenario {
    let prepare = |design: &Design| {
        tabulated(
            design,
            vec![exact_tests::permutation(design.count("draws"), design.real("effect"))],
        )
    };
    Scenario { name, about, regime: Regime::Discrete, parameters: with, prepare }
}

/// The distinct p-values of a test, drawn in constant time.
struct Table {
    atoms: Vec<Atom>,
    /// For a null, then for a non-null.
    laws: [WeightedAliasIndex<f64>; 2],
}

impl Table {
    fn new(mut atoms: Vec<Atom>) -> Self {
        atoms.sort_by(|a, b| a.p.total_cmp(&b.p));
        // Equal fractions reached by different sums differ in their last bits.
        atoms.dedup_by(|next, kept| {
            let same = next.p <= kept.p * (1.0 + 1e-10);
            if same {
                kept.null += next.null;
                kept.signal += next.signal;
            }
            same
        });
        let law = |mass: fn(&Atom) -> f64| {
            WeightedAliasIndex::new(atoms.iter().map(mass).collect()).expect("masses are finite")
        };
        Self { laws: [law(|atom| atom.null), law(|atom| atom.signal)], atoms }
    }

    fn push_row(&self, sample: &mut Sample, prior: f64, random: &mut Random) {
        let non_null = uniform(random) < prior;
        let atom = self.atoms[random.sample(&self.laws[usize::from(non_null)])];
        sample.push(atom.p, non_null, prior, atom.signal / atom.null);
    }
}

/// Each row is one of `tests`: by its covariate if that is `depth`, and otherwise at random.
fn tabulated(design: &Design, tests: Vec<Vec<Atom>>) -> Generator {
    let (prior, levels) = (Prior::new(design), design.count("levels") as f64);
    let tests = if design.choice("covariate") == "depth" { tests } else { vec![tests.concat()] };
    let tables: Vec<Table> = tests.into_iter().map(Table::new).collect();
    Generator::new(move |random| {
        let mut x = uniforms(prior.n, random);
        let mut sample = Sample::with_capacity(prior.n);
        for x in &mut x {
            if levels > 0.0 {
                *x = ((*x * levels).floor() + 0.5) / levels;
            }
            tables[(*x * tables.len() as f64) as usize].push_row(&mut sample, prior.at(*x), random);
        }
        Sample { covariates: vec![Column::numeric("x", x)], ..sample }
    })
}

fn pile_at_one(design: &Design) -> Generator {
    let (prior, ones) = (Prior::new(design), design.real("ones"));
    let test = ZTest::shift(Null::Point, design.real("effect"));
    Generator::new(move |random| {
        prior.sample(random, |priors, random| {
            let mut sample = Sample::with_capacity(priors.len());
            for &prior in priors {
                let non_null = uniform(random) < prior;
                if !non_null && uniform(random) < ones {
                    sample.push(1.0, false, prior, 0.0);
                } else {
                    let z = if non_null { &test.signal } else { &test.null }.draw(random);
                    sample.push(
                        Null::Point.p_value(z, 1.0),
                        non_null,
                        prior,
                        test.ratio(z) / (1.0 - ones),
                    );
                }
            }
            sample
        })
    })
}
