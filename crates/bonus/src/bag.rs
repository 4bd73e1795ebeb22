//! The bag of null statistics: how it is drawn, and how large it is.

use std::sync::Arc;

use mt_core::Prob;
use mt_core::hash::mix;
use ndarray::ArrayView2;
use rand::{Rng, SeedableRng};
use rand_distr::StandardNormal;
use rayon::prelude::*;

use crate::points::{Points, stored};
use crate::rounding::Rounding;
use crate::{Covariance, Error};

/// The random-number generator that a null sampler draws from.
pub type Random = rand_xoshiro::Xoshiro256PlusPlus;

type Sampler = dyn Fn(&mut Random, &mut [f64]) + Send + Sync;

/// The distribution of a null row.
#[derive(Clone)]
pub(crate) enum Null {
    Normal(Normal),
    Sampled(Arc<Sampler>),
}

/// A normal null with mean zero. Rows are whitened, so that the bag is standard normal but for rounding.
#[derive(Clone, Default)]
pub(crate) struct Normal {
    pub covariance: Option<Covariance>,
    pub rounding: Rounding,
}

impl Normal {
    /// Turns a row of statistics into one of the pool.
    pub fn standardise(&self, row: &mut [f64]) {
        self.rounding.apply(row);
        if let Some(covariance) = &self.covariance {
            covariance.whiten(row);
        }
    }

    /// The step of each whitened statistic given those before it, which is 0 without rounding.
    pub fn whitened_steps(&self) -> impl Iterator<Item = f64> {
        let deviation = |j| self.covariance.as_ref().map_or(1.0, |c| c.conditional_deviation(j));
        let steps = self.rounding.steps().iter().enumerate();
        steps.map(move |(j, step)| step.unwrap_or(0.0) / deviation(j))
    }

    /// Draws a row of the pool.
    fn fill(&self, random: &mut Random, row: &mut [f64]) {
        row.fill_with(|| random.sample(StandardNormal));
        if self.rounding.any() {
            if let Some(covariance) = &self.covariance {
                covariance.unwhiten(row);
            }
            self.standardise(row);
        }
    }
}

/// Rows drawn from one stream, so that the bag is the same at any number of threads.
const BLOCK: usize = 1024;

impl Null {
    pub fn normal(&self) -> Option<&Normal> {
        match self {
            Self::Normal(normal) => Some(normal),
            Self::Sampled(_) => None,
        }
    }

    pub fn covariance(&self) -> Option<&Covariance> {
        self.normal()?.covariance.as_ref()
    }

    /// This null, rounded as the columns of `x` are. A user's sampler does its own rounding.
    pub fn rounded_like(&self, x: ArrayView2<f64>) -> Self {
        let mut null = self.clone();
        if let Self::Normal(normal) = &mut null {
            normal.rounding = Rounding::of(x, normal.covariance.as_ref());
        }
        null
    }

    /// Draws a bag. Each `key` gives another, and a smaller bag is the start of a larger one.
    pub fn draw(&self, rows: usize, dimension: usize, key: u64) -> Result<Points, Error> {
        let mut values = vec![0.0; rows * dimension];
        values.par_chunks_mut(BLOCK * dimension).enumerate().for_each(|(block, values)| {
            let mut random = Random::seed_from_u64(mix(key, block as u64));
            let mut buffer = vec![0.0; dimension];
            for row in values.chunks_mut(dimension) {
                match self {
                    Self::Normal(normal) => normal.fill(&mut random, &mut buffer),
                    Self::Sampled(sampler) => {
                        buffer.fill(f64::NAN);
                        sampler(&mut random, &mut buffer);
                    }
                }
                row.iter_mut().zip(&buffer).for_each(|(to, &value)| *to = stored(value));
            }
        });
        match values.iter().any(|value| value.is_nan()) {
            true => Err(Error::Sampler),
            false => Ok(Points { dimension, values }),
        }
    }
}

/// The usual and the generous bag are these multiples of the input, as far as so many numbers allow.
const MULTIPLES: [usize; 2] = [2, 8];
const SPARE_VALUES: usize = 20_000_000;
/// No bag is smaller than this, or than the input.
const LEAST: usize = 1000;
/// A row stands out if a pool of nulls has one as long with at most this probability.
const STANDS_OUT: f64 = 0.1;
/// With this many such rows the usual bag may be too coarse to reject them.
const FEW: std::ops::RangeInclusive<usize> = 3..=12;

/// The usual and the generous size of the bag for `n` rows.
pub(crate) fn sizes(n: usize, dimension: usize) -> [usize; 2] {
    MULTIPLES.map(|multiple| (multiple * n).min(SPARE_VALUES / dimension).max(n).max(LEAST))
}

/// Whether the generous bag should be kept, given the squared lengths in its pool.
///
/// The smallest answer at level `alpha` has about `n / (k alpha)` rows, so a few strong signals need
/// a large bag. Weak ones need a small bag, which dilutes them less. The choice is valid because it
/// sees only the unlabelled generous pool, which is the usual pool with independent rows added.
pub(crate) fn has_few_strong_rows(mut lengths: Vec<f32>, dimension: usize) -> bool {
    let (pool, top) = (lengths.len() as f64, *FEW.end());
    lengths.select_nth_unstable_by(top, |a, b| b.total_cmp(a));
    let stands_out = |&&length: &&f32| {
        let p = Prob::from_chi_square(length.into(), dimension as f64);
        p.is_some_and(|p| p.value() * pool < STANDS_OUT)
    };
    FEW.contains(&lengths[..=top].iter().filter(stands_out).count())
}
