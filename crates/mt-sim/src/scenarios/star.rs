//! Designs whose signals have a shape, or fail to have the shape that a method expects.

use mt_core::normal::upper_tail;
use rand::Rng;

use super::dependent::SIDES;
use super::prior::{effect, share};
use super::several::numbered;
use crate::numeric::{gaussian, uniform, uniforms};
use crate::{Column, Design, Generator, Null, Parameter, Random, Regime, Sample, Scenario, Values};

const NULL_MEAN: Parameter =
    Parameter::real("null-mean", 0.0, [-20.0, 0.0], "mean z-value of a null");
const REGION: &[Parameter] = &[
    Parameter::n(2000),
    share(0.1),
    effect(2.5),
    NULL_MEAN,
    Parameter::choice(
        "truth",
        &["disc", "ring", "two-discs", "scattered"],
        "where the signals lie",
    ),
];
const BRANCHING: Parameter =
    Parameter::count("branching", 2, [1, 1_000_000], "children of a node; 1 gives a chain");
const TREE: &[Parameter] = &[
    Parameter::n(2000),
    share(0.1),
    effect(2.5),
    NULL_MEAN,
    BRANCHING,
    Parameter::choice("truth", &["strong", "scattered"], "whether a signal's parent is a signal"),
];

pub const SCENARIOS: &[Scenario] = &[
    Scenario {
        name: "star-region",
        about: "Uniform points in the unit square, with signals in a disc or in a shape that is not convex.",
        regime: Regime::Guaranteed,
        parameters: REGION,
        prepare: |design| region(design, upper_tail),
    },
    Scenario {
        name: "star-region-discrete",
        about: "The same, with p-values that take seven values, half of the nulls at 1.",
        regime: Regime::Discrete,
        parameters: REGION,
        prepare: |design| region(design, discrete),
    },
    Scenario {
        name: "star-box",
        about: "Three uniform coordinates and six levels, with signals in a box over two coordinates and three levels.",
        regime: Regime::Guaranteed,
        parameters: &[Parameter::n(2000), share(0.1), effect(2.5), NULL_MEAN],
        prepare: boxed,
    },
    Scenario {
        name: "star-tree",
        about: "A complete tree, with signals on a random rooted subtree or scattered.",
        regime: Regime::Guaranteed,
        parameters: TREE,
        prepare: |design| graph(design, 1, upper_tail),
    },
    Scenario {
        name: "star-tree-discrete",
        about: "The same, with p-values that take seven values, half of the nulls at 1.",
        regime: Regime::Discrete,
        parameters: TREE,
        prepare: |design| graph(design, 1, discrete),
    },
    Scenario {
        name: "star-dag",
        about: "A tree with further random parents, and signals that keep strong or weak heredity, or neither.",
        regime: Regime::Guaranteed,
        parameters: &[
            Parameter::n(2000),
            share(0.1),
            effect(2.5),
            NULL_MEAN,
            BRANCHING,
            Parameter::count("parents", 3, [1, 100], "most parents of a node"),
            Parameter::choice("truth", &["strong", "weak", "scattered"], "the signals' heredity"),
        ],
        prepare: |design| graph(design, design.count("parents"), upper_tail),
    },
    Scenario {
        name: "tree-pooled",
        about: "A complete tree in which a parent's test pools its children's data, with signal in the first leaves.",
        regime: Regime::Dependent,
        parameters: &[Parameter::n(2047), share(0.1), effect(2.0), BRANCHING, SIDES],
        prepare: pooled,
    },
    Scenario {
        name: "tree-factor",
        about: "A complete tree with signals on a rooted subtree, and one factor of noise that all the tests share.",
        regime: Regime::Dependent,
        parameters: &[
            Parameter::n(2000),
            share(0.1),
            effect(2.5),
            BRANCHING,
            SIDES,
            Parameter::real("rho", 0.3, [0.0, 1.0], "correlation of any two z-values"),
        ],
        prepare: factor,
    },
    Scenario {
        name: "tree-hollow",
        about: "The same tree, with independent nulls that are uniform up to 0.5 and otherwise just under 1.",
        regime: Regime::FallingDensity,
        parameters: &[Parameter::n(2000), share(0.1), effect(2.5), BRANCHING],
        prepare: hollow,
    },
];

/// The exact p-value of a z-value that is seen only in steps of 0.6, from 0 to 3.
fn discrete(z: f64) -> f64 {
    if z < 0.0 { 1.0 } else { upper_tail(0.6 * (z / 0.6).floor().min(5.0)) }
}

/// One-sided tests of the given truth.
fn tests(
    design: &Design,
    p_value: fn(f64) -> f64,
) -> impl Fn(Vec<bool>, &mut Random) -> Sample + use<> {
    let means = [design.real("null-mean"), design.real("effect")];
    move |non_null, random| {
        let p = non_null.iter().map(|&h| p_value(gaussian(random) + means[usize::from(h)]));
        Sample { p: p.collect(), non_null, ..Sample::default() }
    }
}

fn region(design: &Design, p_value: fn(f64) -> f64) -> Generator {
    let (n, share, truth) = (design.n(), design.real("share"), design.choice("truth"));
    let tests = tests(design, p_value);
    Generator::new(move |random| {
        let (x, y) = (uniforms(n, random), uniforms(n, random));
        let signal = |(x, y): (&f64, &f64)| {
            let area = |a: f64, b: f64| std::f64::consts::PI * ((x - a).powi(2) + (y - b).powi(2));
            match truth {
                "disc" => area(0.4, 0.6) < share,
                "ring" => (0.2..0.2 + share).contains(&area(0.5, 0.5)),
                "two-discs" => area(0.25, 0.3).min(area(0.75, 0.7)) < share / 2.0,
                _ => uniform(random) < share,
            }
        };
        let non_null = x.iter().zip(&y).map(signal).collect();
        Sample { covariates: numbered(vec![x, y]), ..tests(non_null, random) }
    })
}

fn boxed(design: &Design) -> Generator {
    let (n, reach) = (design.n(), (design.real("share") / 2.0).sqrt());
    let tests = tests(design, upper_tail);
    Generator::new(move |random| {
        let x: Vec<Vec<f64>> = (0..3).map(|_| uniforms(n, random)).collect();
        let codes: Vec<u32> = (0..n).map(|_| random.gen_range(0..6)).collect();
        let within = |x: f64| (x - 0.45).abs() < reach;
        let signal = |i: usize| within(x[0][i]) && within(x[1][i]) && codes[i].is_multiple_of(2);
        let sample = tests((0..n).map(signal).collect(), random);
        let mut covariates = numbered(x);
        covariates.push(Column { name: "level".into(), values: Values::Categorical(codes) });
        Sample { covariates, ..sample }
    })
}

fn graph(design: &Design, most_parents: usize, p_value: fn(f64) -> f64) -> Generator {
    let (n, share, truth) = (design.n(), design.real("share"), design.choice("truth"));
    let (branching, tests) = (design.count("branching"), tests(design, p_value));
    Generator::new(move |random| {
        let mut edges = Vec::new();
        for child in 1..n {
            let first = (child - 1) / branching;
            let others = random.gen_range(0..most_parents);
            let mut parents: Vec<usize> =
                (0..others).map(|_| random.gen_range(first / 2..=first)).chain([first]).collect();
            parents.sort_unstable();
            parents.dedup();
            edges.extend(parents.into_iter().map(|parent| (parent, child)));
        }
        let non_null = match truth {
            "scattered" => (0..n).map(|_| uniform(random) < share).collect(),
            _ => grow(n, &edges, truth == "strong", (share * n as f64) as usize, random),
        };
        Sample { edges: Some(edges), ..tests(non_null, random) }
    })
}

/// The edges of a complete tree, in the order of the children.
fn complete_tree(design: &Design) -> Vec<(usize, usize)> {
    let branching = design.count("branching");
    (1..design.n()).map(|child| ((child - 1) / branching, child)).collect()
}

fn sides(design: &Design) -> Null {
    if design.choice("sides") == "one" { Null::OneSided } else { Null::Point }
}

/// A node's z-value is Stouffer's, of the leaves below it. It is a signal if any of them is.
fn pooled(design: &Design) -> Generator {
    let (n, effect, null) = (design.n(), design.real("effect"), sides(design));
    let edges = complete_tree(design);
    let first_leaf = edges.last().map_or(0, |&(parent, _)| parent + 1);
    let signals = (design.real("share") * (n - first_leaf) as f64) as usize;
    Generator::new(move |random| {
        let (mut sum, mut leaves, mut non_null) = (vec![0.0; n], vec![0.0; n], vec![false; n]);
        for leaf in first_leaf..n {
            non_null[leaf] = leaf < first_leaf + signals;
            sum[leaf] = gaussian(random) + effect * f64::from(non_null[leaf]);
            leaves[leaf] = 1.0;
        }
        for &(parent, child) in edges.iter().rev() {
            sum[parent] += sum[child];
            leaves[parent] += leaves[child];
            non_null[parent] |= non_null[child];
        }
        let p = (0..n).map(|node| null.p_value(sum[node] / f64::sqrt(leaves[node]), 1.0)).collect();
        Sample { p, non_null, edges: Some(edges.clone()), ..Sample::default() }
    })
}

/// A complete tree with signals on a random rooted subtree. `p_values` gets which nodes those are.
fn on_subtree(
    design: &Design,
    p_values: impl Fn(&[bool], &mut Random) -> Vec<f64> + Send + Sync + 'static,
) -> Generator {
    let (n, edges) = (design.n(), complete_tree(design));
    let signals = (design.real("share") * n as f64) as usize;
    Generator::new(move |random| {
        let non_null = grow(n, &edges, true, signals, random);
        let p = p_values(&non_null, random);
        Sample { p, non_null, edges: Some(edges.clone()), ..Sample::default() }
    })
}

fn factor(design: &Design) -> Generator {
    let (effect, rho, null) = (design.real("effect"), design.real("rho"), sides(design));
    on_subtree(design, move |non_null, random| {
        let shared = rho.sqrt() * gaussian(random);
        let z = |&h: &bool| shared + (1.0 - rho).sqrt() * gaussian(random) + effect * f64::from(h);
        non_null.iter().map(z).map(|z| null.p_value(z, 1.0)).collect()
    })
}

fn hollow(design: &Design) -> Generator {
    let effect = design.real("effect");
    let raised = |u: f64| if u < 0.5 { u } else { 1.0 - (1.0 - u) / 100.0 };
    on_subtree(design, move |non_null, random| {
        let p = |&h: &bool| match h {
            true => upper_tail(gaussian(random) + effect),
            false => raised(uniform(random)),
        };
        non_null.iter().map(p).collect()
    })
}

/// Grows a set from node 0 by adding a random one of the nodes that heredity allows.
fn grow(
    n: usize,
    edges: &[(usize, usize)],
    strong: bool,
    size: usize,
    random: &mut Random,
) -> Vec<bool> {
    let mut by_parent = edges.to_vec();
    by_parent.sort_unstable();
    let mut needed = vec![0i32; n];
    edges.iter().for_each(|&(_, child)| needed[child] = if strong { needed[child] + 1 } else { 1 });
    let (mut inside, mut allowed) = (vec![false; n], vec![0]);
    for _ in 0..size {
        let node = allowed.swap_remove(random.gen_range(0..allowed.len()));
        inside[node] = true;
        let from = by_parent.partition_point(|edge| edge.0 < node);
        for &(_, child) in by_parent[from..].iter().take_while(|edge| edge.0 == node) {
            needed[child] -= 1;
            if needed[child] == 0 {
                allowed.push(child);
            }
        }
    }
    inside
}
