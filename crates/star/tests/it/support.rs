use mt_core::Outcome;
use mt_core::normal::upper_tail;
use mt_sim::{Sample, Values};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Random;
use rayon::prelude::*;
use star::{
    Boxed, Convex, Covariates, Error, Fit, Graph, Heredity, Hierarchy, PValues, Star, Structure,
};

/// The built-in constraints.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Kind {
    Convex,
    Box,
    Graph(Heredity),
}

pub const TREE: Kind = Kind::Graph(Heredity::Tree);
pub const STRONG: Kind = Kind::Graph(Heredity::Strong);
pub const WEAK: Kind = Kind::Graph(Heredity::Weak);

/// Each constraint with a scenario that suits it.
pub const EVERY_KIND: [(Kind, &str); 5] = [
    (Kind::Convex, "star-region"),
    (Kind::Box, "star-box"),
    (TREE, "star-tree"),
    (STRONG, "star-dag"),
    (WEAK, "star-dag"),
];

pub fn random(seed: u64) -> Random {
    Random::seed_from_u64(seed)
}

/// A one-sided p-value whose z-score has this mean.
pub fn p_value(mean: f64, random: &mut Random) -> f64 {
    upper_tail(mean + random.sample::<f64, _>(rand_distr::StandardNormal))
}

pub fn draw(design: &str, seed: u64) -> Sample {
    mt_sim::design(design).unwrap().generator().draw(seed)
}

pub fn coordinates(sample: &Sample) -> Covariates<'_> {
    sample.covariates.iter().fold(Covariates::new(), |x, column| match &column.values {
        Values::Numeric(values) => x.numeric(&column.name, values),
        Values::Categorical(codes) => x.categorical(&column.name, codes.iter().map(Some)),
    })
}

pub fn structure(kind: Kind, sample: &Sample) -> Box<dyn Structure + '_> {
    match kind {
        Kind::Convex => Box::new(Convex::new(coordinates(sample)).unwrap()),
        Kind::Box => Box::new(Boxed::new(coordinates(sample)).unwrap()),
        Kind::Graph(heredity) => {
            Box::new(hierarchy(sample.p.len(), sample.edges.as_ref().unwrap(), heredity))
        }
    }
}

pub fn hierarchy(nodes: usize, edges: &[(usize, usize)], heredity: Heredity) -> Hierarchy {
    Hierarchy::new(Graph::new(nodes, edges.iter().copied()).unwrap(), heredity).unwrap()
}

pub fn chain(nodes: usize) -> Hierarchy {
    hierarchy(nodes, &Vec::from_iter((1..nodes).map(|node| (node - 1, node))), Heredity::Tree)
}

pub fn run(star: Star, p: &[f64], structure: &dyn Structure) -> Fit {
    star.run(&PValues::new(p).unwrap(), structure).unwrap()
}

/// The rejected set at every level that has one of its own.
pub fn every_answer(fit: &Fit) -> Vec<Vec<bool>> {
    let mut levels: Vec<f64> = fit.q_values().iter().copied().filter(|&q| q < 1.0).collect();
    levels.sort_by(f64::total_cmp);
    levels.dedup();
    levels.into_iter().map(|alpha| fit.rejected(alpha)).collect()
}

const LEVELS: [f64; 3] = [0.05, 0.1, 0.2];

/// The outcomes of each replicate at the [`LEVELS`], or `None` where the run was refused.
pub struct Study(Vec<Option<[Outcome; 3]>>);

impl Study {
    pub fn of(star: Star, kind: Kind, design: &str, replicates: u64) -> Self {
        let generator = mt_sim::design(design).unwrap().generator();
        let outcomes = |seed| {
            let sample = generator.draw(seed);
            match star.seed(seed).run(&sample.p_values(), &*structure(kind, &sample)) {
                Ok(fit) => Some(LEVELS.map(|alpha| sample.outcome(&fit.rejected(alpha)))),
                Err(Error::Assumption(_)) => None,
                Err(error) => panic!("{design}, seed {seed}: {error}"),
            }
        };
        Self((0..replicates).into_par_iter().map(outcomes).collect())
    }

    /// The mean over the replicates, in which a refusal counts as 0.
    fn mean(&self, value: impl Fn(&[Outcome; 3]) -> f64) -> f64 {
        self.0.iter().flatten().map(value).sum::<f64>() / self.0.len() as f64
    }

    /// Whether FDR is within three standard errors of every level.
    pub fn holds_fdr(&self) -> bool {
        LEVELS.into_iter().enumerate().all(|(level, alpha)| {
            let fdr = self.mean(|outcomes| outcomes[level].fdp());
            let variance = self.mean(|outcomes| outcomes[level].fdp().powi(2)) - fdr * fdr;
            fdr <= alpha + 3.0 * (variance / self.0.len() as f64).sqrt()
        })
    }

    /// The power at 0.1.
    pub fn power(&self) -> f64 {
        self.mean(|outcomes| outcomes[1].power())
    }

    /// The share of the runs that were refused.
    pub fn refused(&self) -> f64 {
        1.0 - self.mean(|_| 1.0)
    }
}
