//! The one-covariate prior that the hard cases share, and the normal test on top of it.

use crate::numeric::{Normals, intercept, logistic, midpoints, uniform, uniforms};
use crate::{Column, Design, Null, Parameter, Random, Sample};

pub const COVARIATE: Parameter = Parameter::choice(
    "covariate",
    &["informative", "useless"],
    "whether the share of non-nulls depends on the covariate",
);

pub const SLOPE: Parameter = Parameter::real(
    "slope",
    6.0,
    [-50.0, 50.0],
    "rise in the log odds of a non-null across an informative covariate",
);

pub const fn share(default: f64) -> Parameter {
    Parameter::real("share", default, [0.0, 1.0], "mean share of non-nulls")
}

pub const fn effect(default: f64) -> Parameter {
    Parameter::real("effect", default, [0.0, 20.0], "mean z-value of a non-null")
}

/// `P(non-null | x) = logistic(intercept + slope x)`, with `x` uniform on (0, 1).
pub struct Prior {
    pub n: usize,
    intercept: f64,
    slope: f64,
}

impl Prior {
    /// Reads `n`, `share`, `covariate` and `slope`.
    pub fn new(design: &Design) -> Self {
        let flat = design.choice("covariate") == "useless";
        let slope = if flat { 0.0 } else { design.real("slope") };
        let effects: Vec<f64> = midpoints(0.0, slope, 200).collect();
        Self { n: design.n(), intercept: intercept(design.real("share"), &effects), slope }
    }

    pub fn at(&self, x: f64) -> f64 {
        logistic(self.intercept + self.slope * x)
    }

    /// Draws the covariate, then has `rows` draw the tests from their prior probabilities.
    pub fn sample(
        &self,
        random: &mut Random,
        rows: impl FnOnce(&[f64], &mut Random) -> Sample,
    ) -> Sample {
        let x = uniforms(self.n, random);
        let priors: Vec<f64> = x.iter().map(|&x| self.at(x)).collect();
        Sample { covariates: vec![Column::numeric("x", x)], ..rows(&priors, random) }
    }
}

/// A z-test with the laws of its statistic for nulls and non-nulls.
pub struct ZTest {
    pub hypothesis: Null,
    pub null: Normals,
    pub signal: Normals,
}

impl ZTest {
    /// `N(0, 1)` against `N(effect, 1)`.
    pub fn shift(hypothesis: Null, effect: f64) -> Self {
        Self { hypothesis, null: Normals::shifted(0.0), signal: Normals::shifted(effect) }
    }

    /// The likelihood ratio of the p-value that `z` gives.
    pub fn ratio(&self, z: f64) -> f64 {
        let density = |law: &Normals| self.hypothesis.folded(z, |z| law.density(z));
        density(&self.signal) / density(&self.null)
    }

    /// Independent rows.
    pub fn rows(&self, priors: &[f64], random: &mut Random) -> Sample {
        self.rows_from(priors, random, |_, non_null, random| {
            if non_null { &self.signal } else { &self.null }.draw(random)
        })
    }

    /// Rows whose statistics, with this test's marginal laws, come from `draw(row, non_null, _)`.
    pub fn rows_from(
        &self,
        priors: &[f64],
        random: &mut Random,
        mut draw: impl FnMut(usize, bool, &mut Random) -> f64,
    ) -> Sample {
        let mut sample = Sample::with_capacity(priors.len());
        let z = priors.iter().enumerate().map(|(row, &prior)| {
            let non_null = uniform(random) < prior;
            let z = draw(row, non_null, random);
            sample.push(self.hypothesis.p_value(z, 1.0), non_null, prior, self.ratio(z));
            z
        });
        let z = z.collect();
        sample.with_z(z, self.hypothesis)
    }
}
