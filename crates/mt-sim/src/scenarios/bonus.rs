//! Designs with a vector of statistics for each hypothesis. The p-values are those of the chi-square test.

use mt_core::PValues;
use rand_distr::{Distribution, StudentT};

use super::prior::share;
use crate::numeric::{gaussian, uniform};
use crate::{Design, Generator, Parameter, Random, Regime, Sample, Scenario, Vectors};

const DIMENSION: Parameter = Parameter::count("dimension", 20, [1, 500], "statistics in a row");
const fn strength(default: f64) -> Parameter {
    Parameter::real("strength", default, [0.0, 1e4], "mean squared length of a non-null's mean")
}

pub const SCENARIOS: &[Scenario] = &[
    Scenario {
        name: "bonus-low-rank",
        about: "Normal rows; a non-null's mean is normal within a random subspace.",
        regime: Regime::Guaranteed,
        parameters: &[
            Parameter::n(2000),
            share(0.1),
            DIMENSION,
            strength(9.0),
            Parameter::count("rank", 1, [1, 500], "dimension of the subspace, up to that of a row"),
        ],
        prepare: low_rank,
    },
    Scenario {
        name: "bonus-sparse",
        about: "Normal rows; a non-null has a heavy-tailed mean in one random statistic, so no low rank fits.",
        regime: Regime::Guaranteed,
        parameters: &[Parameter::n(2000), share(0.1), DIMENSION, strength(25.0)],
        prepare: sparse,
    },
];

/// Standard normal rows, to the non-nulls of which `add_mean` adds a mean.
fn rows(
    design: &Design,
    random: &mut Random,
    add_mean: impl Fn(&mut [f64], &mut Random),
) -> Sample {
    let (n, dimension, share) = (design.n(), design.count("dimension"), design.real("share"));
    let mut values: Vec<f64> = (0..n * dimension).map(|_| gaussian(random)).collect();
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

fn low_rank(design: &Design) -> Generator {
    let (design, dimension) = (design.clone(), design.count("dimension"));
    let rank = design.count("rank").min(dimension);
    let deviation = (design.real("strength") / rank as f64).sqrt();
    Generator::new(move |random| {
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
        rows(&design, random, |row, random| {
            axes.iter().for_each(|axis| add_scaled(row, deviation * gaussian(random), axis));
        })
    })
}

fn sparse(design: &Design) -> Generator {
    // Student's t with three degrees of freedom has variance 3.
    let (design, scale) = (design.clone(), (design.real("strength") / 3.0).sqrt());
    let law = StudentT::new(3.0).expect("three degrees of freedom are valid");
    Generator::new(move |random| {
        rows(&design, random, |row, random| {
            row[(uniform(random) * row.len() as f64) as usize] += scale * law.sample(random);
        })
    })
}
