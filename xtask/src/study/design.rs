//! Where an arm's samples come from: a scenario, or data on disk.

use std::fmt;
use std::sync::Arc;

use mt_sim::{Generator, Parameter, Regime, Sample};

/// A source of samples. It prints as the name under which the journal keeps its replicates.
#[derive(Clone)]
pub enum Design {
    Simulated(mt_sim::Design),
    Real { name: String, samples: Arc<Samples> },
}

/// The samples of a design, ready to be drawn.
pub enum Samples {
    /// Any number of them, each with `n` tests and fixed by its seed.
    Seeded { n: usize, generator: Generator },
    /// One for each replicate, made by another program.
    Stored(Vec<Sample>),
}

impl Samples {
    /// The sample of a replicate, which must be among those [available](Design::available).
    pub fn draw(&self, replicate: usize, seed: u64) -> Sample {
        match self {
            Self::Seeded { generator, .. } => generator.draw(seed),
            Self::Stored(samples) => samples[replicate].clone(),
        }
    }
}

impl Design {
    pub fn real(name: impl Into<String>, samples: Samples) -> Self {
        Self::Real { name: name.into(), samples: Arc::new(samples) }
    }

    /// Does the work that all samples share, so keep the result.
    pub fn samples(&self) -> Arc<Samples> {
        match self {
            Self::Simulated(design) => {
                Arc::new(Samples::Seeded { n: design.n(), generator: design.generator() })
            }
            Self::Real { samples, .. } => Arc::clone(samples),
        }
    }

    /// As many of the `wanted` replicates as there are.
    pub fn available(&self, wanted: usize) -> usize {
        match self {
            Self::Real { samples, .. } if let Samples::Stored(stored) = &**samples => {
                wanted.min(stored.len())
            }
            _ => wanted,
        }
    }

    /// The number of tests; of stored samples, the most that one has.
    pub fn n(&self) -> usize {
        match self {
            Self::Simulated(design) => design.n(),
            Self::Real { samples, .. } => match &**samples {
                Samples::Seeded { n, .. } => *n,
                Samples::Stored(stored) => stored.iter().map(|s| s.p.len()).max().unwrap_or(0),
            },
        }
    }

    /// Real nulls are taken to be correlated.
    pub fn regime(&self) -> Regime {
        self.simulated().map_or(Regime::Dependent, |design| design.scenario().regime)
    }

    /// The parameters of its scenario. Real data have none.
    pub fn parameters(&self) -> &'static [Parameter] {
        self.simulated().map_or(&[], |design| design.scenario().parameters)
    }

    /// The value of a parameter, if it has that one.
    pub fn value(&self, name: &str) -> Option<String> {
        self.simulated()?.value(name)
    }

    pub fn simulated(&self) -> Option<&mt_sim::Design> {
        match self {
            Self::Simulated(design) => Some(design),
            Self::Real { .. } => None,
        }
    }
}

impl PartialEq for Design {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Simulated(one), Self::Simulated(other)) => one == other,
            (Self::Real { name: one, .. }, Self::Real { name: other, .. }) => one == other,
            _ => false,
        }
    }
}

impl fmt::Display for Design {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Simulated(design) => design.fmt(f),
            Self::Real { name, .. } => name.fmt(f),
        }
    }
}
