use mt_core::normal::upper_tail;
use mt_sim::{Random, Sample, Values};
use rand::{Rng, SeedableRng};
use star::{Boxed, Convex, Covariates, Fit, Graph, Heredity, Hierarchy, PValues, Star, Structure};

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
