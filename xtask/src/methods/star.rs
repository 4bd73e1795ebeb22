//! STAR under each constraint.

use anyhow::{Context, Result};
use mt_sim::Sample;
use star::{Boxed, Convex, Graph, Heredity, Hierarchy, Score, Star, Structure};

use super::Method;

/// Design, replicates and methods for the validation page.
pub const VALIDATION: &[(&str, usize, &[&str])] = &[
    ("region-centre", 200, &["star-convex", "star-convex-free"]),
    ("region-corner", 200, &["star-convex", "star-convex-free"]),
    ("region-ellipse", 200, &["star-convex", "star-convex-free"]),
    ("star-region:n=500:share=0.2", 1000, &["star-convex"]),
    ("star-region:n=500:share=0", 1000, &["star-convex"]),
    ("star-region:n=500:share=0.4:truth=two-discs", 1000, &["star-convex", "star-box"]),
    ("star-region-discrete:n=500:share=0.2", 1000, &["star-convex"]),
    ("star-box:n=500:share=0.2", 1000, &["star-box"]),
    ("star-tree:n=500:share=0.2", 1000, &["star-tree", "star-tree-free"]),
    ("star-tree:n=500:share=0.5:truth=scattered", 1000, &["star-tree"]),
    ("star-tree-discrete:n=500:share=0.2", 1000, &["star-tree"]),
    ("star-dag:n=500:share=0.2", 1000, &["star-strong", "star-weak"]),
    ("star-dag:n=500:share=0.2:truth=weak", 1000, &["star-strong", "star-weak"]),
    ("star-dag:n=500:share=0.5:truth=scattered", 1000, &["star-strong", "star-weak"]),
    ("smooth-field:n=900:sides=one:share=0", 200, CONVEX_BOTH_WAYS),
    ("smooth-field:n=900:width=0.6", 200, CONVEX_BOTH_WAYS),
    (
        "block-correlated:n=2000:covariate=position:block=100",
        200,
        &["star-box", "star-box-independent"],
    ),
    ("tree-pooled:n=511:sides=one", 1000, TREE_BOTH_WAYS),
    ("tree-factor:n=1000:sides=one", 1000, TREE_BOTH_WAYS),
    ("tree-factor:n=1000", 1000, TREE_BOTH_WAYS),
    ("tree-hollow:n=1000", 1000, TREE_BOTH_WAYS),
];

/// Where the assumptions fail, the default is shown beside the procedure of the paper.
const CONVEX_BOTH_WAYS: &[&str] = &["star-convex", "star-convex-independent"];
const TREE_BOTH_WAYS: &[&str] = &["star-tree", "star-tree-independent"];

/// A constraint: its name in methods, the scenarios it suits, and how a sample gives it.
type Constraint = (&'static str, fn(&str) -> bool, fn(&Sample) -> Result<Box<dyn Structure + '_>>);

const CONSTRAINTS: [Constraint; 5] = [
    (
        "convex",
        |name| name.starts_with("region-") || name.starts_with("star-region"),
        |sample| Ok(Box::new(Convex::new(super::adapt::covariates(sample))?)),
    ),
    (
        "box",
        |name| name == "star-box",
        |sample| Ok(Box::new(Boxed::new(super::adapt::covariates(sample))?)),
    ),
    (
        "tree",
        |name| name.starts_with("star-tree") || name.starts_with("tree-"),
        |sample| hierarchy(sample, Heredity::Tree),
    ),
    ("strong", |name| name == "star-dag", |sample| hierarchy(sample, Heredity::Strong)),
    ("weak", |name| name == "star-dag", |sample| hierarchy(sample, Heredity::Weak)),
];

fn hierarchy(sample: &Sample, heredity: Heredity) -> Result<Box<dyn Structure>> {
    let edges = sample.edges.as_ref().context("the scenario has no edges")?;
    let graph = Graph::new(sample.p.len(), edges.iter().copied())?;
    Ok(Box::new(Hierarchy::new(graph, heredity)?))
}

pub fn methods() -> Vec<Method> {
    let variants = |(name, usual, structure): Constraint| {
        let method = |suffix: &str, about: &str, star: Star| {
            let about = format!("STAR with the {name} constraint{about}.");
            Method::q_values(format!("star-{name}{suffix}"), about, move |sample, seed| {
                let fit = star.seed(seed).run(&sample.p_values(), &*structure(sample)?)?;
                Ok(fit.q_values().to_vec())
            })
        };
        let free = Star::new().score(Score::ModelFree).p_star(0.5);
        [
            method("", ", at its defaults", Star::new()).guaranteed().usual_for(usual),
            method("-free", ", the model-free score and p* = 0.5", free).usual_for(usual),
            method("-independent", ", assuming independence", Star::new().assume_independent(true)),
        ]
    };
    CONSTRAINTS.into_iter().flat_map(variants).collect()
}
