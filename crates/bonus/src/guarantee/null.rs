//! The distribution of a null row, and draws from it.

use std::sync::Arc;

use mt_core::hash::mix;
use rand::{Rng, SeedableRng};
use rand_distr::StandardNormal;
use rayon::prelude::*;

use super::points::{Points, stored};
use crate::rounding::Rounding;
use crate::{Covariance, Error};

/// The random-number generator that a null sampler draws from.
pub type Random = rand_xoshiro::Xoshiro256PlusPlus;

pub(crate) type Sampler = dyn Fn(&mut Random, &mut [f64]) + Send + Sync;

/// The distribution of a null row.
pub(crate) enum Null {
    Normal(Normal),
    Sampled(Arc<Sampler>),
}

/// A normal null with mean zero. Rows are whitened, so that the bag is standard normal but for rounding.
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
