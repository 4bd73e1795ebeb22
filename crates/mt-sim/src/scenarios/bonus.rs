//! Designs with a vector of statistics for each hypothesis. The p-values are those of the chi-square test.

use mt_core::PValues;
use rand_distr::{Distribution, StudentT};

use super::prior::share;
use crate::numeric::{gaussian, uniform};
use crate::{Design, Generator, Parameter, Random, Regime, Sample, Scenario, Vectors};

const DIMENSION: Parameter = Parameter::count("dimension", 20, [1, 500], "statistics in a row");
const RANK: Parameter =
    Parameter::count("rank", 1, [1, 500], "dimension of the subspace, up to that of a row");
const fn strength(default: f64) -> Parameter {
    Parameter::real("strength", default, [0.0, 1e4], "mean squared length of a non-null's mean")
}

pub const SCENARIOS: &[Scenario] = &[
    Scenario {
        name: "bonus-low-rank",
        about: "Normal rows; a non-null's mean is normal within a random subspace.",
        regime: Regime::Guaranteed,
        parameters: &[Parameter::n(2000), share(0.1), DIMENSION, strength(9.0), RANK],
        prepare: |design| low_rank(design, independent),
    },
    Scenario {
        name: "bonus-sparse",
        about: "Normal rows; a non-null has a heavy-tailed mean in one random statistic, so no low rank fits.",
        regime: Regime::Guaranteed,
        parameters: &[Parameter::n(2000), share(0.1), DIMENSION, strength(25.0)],
        prepare: sparse,
    },
    Scenario {
        name: "bonus-correlated",
        about: "Low-rank signals in rows whose noise is equicorrelated within blocks; one long block is a shared factor.",
        regime: Regime::Dependent,
        parameters: &[
            Parameter::n(2000),
            share(0.1),
            DIMENSION,
            strength(9.0),
            RANK,
            Parameter::count("block", 100_000_000, [1, 100_000_000], "rows in each block"),
            Parameter::real("rho", 0.05, [0.0, 1.0], "correlation within a block; 1 gives copies"),
        ],
        prepare: |design| low_rank(design, blocks),
    },
    Scenario {
        name: "bonus-rounded",
        about: "Low-rank signals in rows of rounded z-scores. The p-values are those before rounding.",
        regime: Regime::Guaranteed,
        parameters: &[
            Parameter::n(2000),
            share(0.1),
            DIMENSION,
            strength(9.0),
            RANK,
            Parameter::real("step", 1.0, [0.001, 2.0], "the z-scores are multiples of this"),
        ],
        prepare: rounded,
    },
];

/// Draws rows end to end, each of them standard normal.
type Noise = fn(&Design, &mut Random) -> Vec<f64>;

fn independent(design: &Design, random: &mut Random) -> Vec<f64> {
    (0..design.n() * design.count("dimension")).map(|_| gaussian(random)).collect()
}

fn blocks(design: &Design, random: &mut Random) -> Vec<f64> {
    let (dimension, rho) = (design.count("dimension"), design.real("rho"));
    let mut values = independent(design, random);
    for block in values.chunks_mut(design.count("block") * dimension) {
        let shared: Vec<f64> = (0..dimension).map(|_| gaussian(random)).collect();
        for (own, shared) in block.iter_mut().zip(shared.iter().cycle()) {
            *own = rho.sqrt() * shared + (1.0 - rho).sqrt() * *own;
        }
    }
    values
}

/// Rows of noise, to the non-nulls of which `add_mean` adds a mean.
fn rows(
    design: &Design,
    noise: Noise,
    random: &mut Random,
    add_mean: impl Fn(&mut [f64], &mut Random),
) -> Sample {
    let (n, dimension, share) = (design.n(), design.count("dimension"), design.real("share"));
    let mut values = noise(design, random);
    let non_null: Vec<bool> = (0..n).map(|_| uniform(random) < share).collect();
    for (row, _) in values.chunks_mut(dimension).zip(&non_null).filter(|row| *row.1) {
        add_mean(row, random);
    }
    let lengths: Vec<f64> = values.chunks(dimension).map(|row| dot(row, row)).collect();
    let p = PValues::from_chi_square(&lengths, dimension as f64).expect("lengths are not negative");
    let vectors = Some(Vectors { dimension, values });
    Sample { p: p.values().into_owned(), non_null, vectors, ..Sample::default() }
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn add_scaled(to: &mut [f64], scale: f64, axis: &[f64]) {
    to.iter_mut().zip(axis).for_each(|(x, along)| *x += scale * along);
}

fn low_rank(design: &Design, noise: Noise) -> Generator {
    Generator::new(low_rank_sampler(design, noise))
}

fn rounded(design: &Design) -> Generator {
    let (draw, step) = (low_rank_sampler(design, independent), design.real("step"));
    Generator::new(move |random| {
        let mut sample = draw(random);
        for value in sample.vectors.iter_mut().flat_map(|vectors| &mut vectors.values) {
            *value = (*value / step).round() * step;
        }
        sample
    })
}

fn low_rank_sampler(design: &Design, noise: Noise) -> impl Fn(&mut Random) -> Sample + use<> {
    let (design, dimension) = (design.clone(), design.count("dimension"));
    let rank = design.count("rank").min(dimension);
    let deviation = (design.real("strength") / rank as f64).sqrt();
    move |random| {
        let mut axes: Vec<Vec<f64>> = Vec::new();
        for _ in 0..rank {
            let mut axis: Vec<f64> = (0..dimension).map(|_| gaussian(random)).collect();
            for earlier in &axes {
                let overlap = dot(&axis, earlier);
                add_scaled(&mut axis, -overlap, earlier);
            }
            let length = dot(&axis, &axis).sqrt();
            axes.push(axis.iter().map(|x| x / length).collect());
        }
        rows(&design, noise, random, |row, random| {
            axes.iter().for_each(|axis| add_scaled(row, deviation * gaussian(random), axis));
        })
    }
}

fn sparse(design: &Design) -> Generator {
    // Student's t with three degrees of freedom has variance 3.
    let (design, scale) = (design.clone(), (design.real("strength") / 3.0).sqrt());
    let law = StudentT::new(3.0).expect("three degrees of freedom are valid");
    Generator::new(move |random| {
        rows(&design, independent, random, |row, random| {
            row[(uniform(random) * row.len() as f64) as usize] += scale * law.sample(random);
        })
    })
}
