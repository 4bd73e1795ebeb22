//! The engine behind `simulate` and `validate`: run replicates, keep them, summarise them.

mod design;
mod journal;
mod record;
mod run;
mod summary;

use anyhow::Result;

pub use design::{Design, Samples};
pub use journal::{Journal, Records};
pub use record::Record;
pub use run::Shard;
pub use summary::{Mean, Summary};

use crate::methods::Method;

/// What to simulate. Every method of a design sees the same samples.
pub struct Study {
    pub seed: u32,
    /// The target FDR levels, in increasing order.
    pub levels: Vec<f64>,
    pub arms: Vec<Arm>,
}

/// A design and its methods, each with its number of replicates.
#[derive(Clone)]
pub struct Arm {
    pub design: Design,
    pub methods: Vec<(&'static Method, usize)>,
}

/// The finished replicates of one method on one design.
pub struct Cell<'a> {
    pub design: &'a Design,
    pub method: &'static Method,
    /// The number of replicates that the study asks for.
    pub wanted: usize,
    /// In order of replicate.
    pub records: Vec<&'a Record>,
}

/// The `--threads` option.
#[derive(clap::Args)]
pub struct Threads {
    /// Threads to use; the results do not depend on it [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
}

impl Threads {
    pub fn install(&self) -> Result<()> {
        let threads = self.threads.map_or(0, usize::from);
        Ok(rayon::ThreadPoolBuilder::new().num_threads(threads).build_global()?)
    }
}

impl Study {
    /// The seed of a replicate's sample and of the methods run on it.
    pub fn seed_of(&self, replicate: usize) -> u64 {
        u64::from(self.seed) << 32 | replicate as u64
    }

    /// Every pair of design and method in order, with what `records` holds of it.
    pub fn cells<'a>(&'a self, records: &'a Records) -> Vec<Cell<'a>> {
        let of_arm = |Arm { design, methods }: &'a Arm| {
            methods.iter().map(move |&(method, wanted)| {
                let records = records.of(design, method).range(..wanted).map(|(_, r)| r).collect();
                Cell { design, method, wanted, records }
            })
        };
        self.arms.iter().flat_map(of_arm).collect()
    }
}
