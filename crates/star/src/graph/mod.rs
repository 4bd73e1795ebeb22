//! Constraints on rows that are the nodes of a tree or a DAG.

mod family;
mod lists;
mod nodes;
mod pool;
mod pruning;

use std::fmt;
use std::str::FromStr;

use mt_core::{UnknownName, by_name};

pub use self::nodes::Graph;
use self::pruning::Pruning;
use crate::Error;
use crate::structure::{Layout, Shape};

/// What rejecting a node requires of its parents. A node with no parent requires nothing.
///
/// It prints, and is parsed, as `tree`, `strong` or `weak`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Heredity {
    /// A node has at most one parent, which must be rejected too.
    Tree,
    /// All its parents must be rejected.
    #[default]
    Strong,
    /// At least one of its parents must be rejected.
    Weak,
}

impl fmt::Display for Heredity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Tree => "tree",
            Self::Strong => "strong",
            Self::Weak => "weak",
        })
    }
}

impl FromStr for Heredity {
    type Err = UnknownName;

    fn from_str(name: &str) -> Result<Self, UnknownName> {
        by_name("heredity", name, &[Self::Tree, Self::Strong, Self::Weak])
    }
}

/// The sets of nodes that are closed under a kind of [`Heredity`]. There may be several roots.
///
/// An untested node is never rejected and blocks nothing: it stands for a rejected parent whenever
/// its own parents would let it be rejected.
#[derive(Debug, Clone)]
pub struct Hierarchy {
    graph: Graph,
    heredity: Heredity,
}

impl Hierarchy {
    /// Puts a constraint on a graph.
    ///
    /// # Errors
    /// [`Error::TwoParents`] if a tree is asked for and the graph is not one.
    pub fn new(graph: Graph, heredity: Heredity) -> Result<Self, Error> {
        if heredity == Heredity::Tree {
            graph.check_tree()?;
        }
        Ok(Self { graph, heredity })
    }

    /// The graph.
    pub fn graph(&self) -> &Graph {
        &self.graph
    }
}

impl Layout for Hierarchy {
    fn rows(&self) -> usize {
        self.graph.nodes()
    }

    fn describe(&self) -> String {
        match self.heredity {
            Heredity::Tree => "rooted subtree".into(),
            heredity => format!("subgraph with {heredity} heredity"),
        }
    }

    fn identity(&self, row: usize) -> u64 {
        self.graph.identity(row)
    }

    fn arrange(&self, source: &[u32], tested: usize) -> Result<Box<dyn Shape + '_>, Error> {
        Ok(Box::new(Pruning::new(&self.graph, source, tested, self.heredity == Heredity::Weak)))
    }
}
