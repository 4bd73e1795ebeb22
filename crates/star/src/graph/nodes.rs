use std::collections::HashMap;

use mt_core::hash::mix;
use mt_core::sort::sort_by_key;

use super::lists::Lists;
use crate::Error;

/// A directed acyclic graph with one node for each row.
#[derive(Debug, Clone)]
pub struct Graph {
    pub(super) parents: Lists,
    /// Empty if the nodes are known by their row numbers.
    ids: Vec<String>,
}

impl Graph {
    /// From `(parent, child)` pairs of row numbers. An edge given twice counts once.
    ///
    /// # Errors
    /// [`Error::UnknownId`] for a row that does not exist, and [`Error::Cycle`].
    pub fn new(
        nodes: usize,
        edges: impl IntoIterator<Item = (usize, usize)>,
    ) -> Result<Self, Error> {
        let edges = resolve(edges, |&row| (row < nodes).then_some(row), usize::to_string)?;
        Self::checked(nodes, edges, Vec::new())
    }

    /// From the id of each row and `(parent, child)` pairs of ids. An edge given twice counts once.
    ///
    /// ```
    /// let ids = ["root", "a", "b"].map(String::from).to_vec();
    /// let error = star::Graph::from_ids(ids, [("root", "a"), ("a", "b"), ("b", "a")]).unwrap_err();
    /// assert!(error.to_string().contains("a -> b -> a"));
    /// ```
    ///
    /// # Errors
    /// [`Error::DuplicateId`], [`Error::UnknownId`] and [`Error::Cycle`].
    pub fn from_ids<S: AsRef<str>>(
        ids: Vec<String>,
        edges: impl IntoIterator<Item = (S, S)>,
    ) -> Result<Self, Error> {
        let mut row_of = HashMap::with_capacity(ids.len());
        for (row, id) in ids.iter().enumerate() {
            if let Some(first) = row_of.insert(id.as_str(), row) {
                return Err(Error::DuplicateId { id: id.clone(), rows: [first, row] });
            }
        }
        let edges = resolve(edges, |id| row_of.get(id.as_ref()).copied(), |id| id.as_ref().into())?;
        Self::checked(ids.len(), edges, ids)
    }

    fn checked(nodes: usize, mut edges: Vec<(u32, u32)>, ids: Vec<String>) -> Result<Self, Error> {
        Error::check_size(nodes.max(edges.len()))?;
        sort_by_key(&mut edges, |&(parent, child)| u64::from(child) << 32 | u64::from(parent));
        edges.dedup();
        let parents = Lists::new(nodes, edges.iter().map(|&(parent, child)| (child, parent)));
        let graph = Self { parents, ids };
        match graph.cycle() {
            Some(cycle) => {
                Err(Error::Cycle(cycle.into_iter().map(|node| graph.id(node)).collect()))
            }
            None => Ok(graph),
        }
    }

    /// The number of nodes.
    pub fn nodes(&self) -> usize {
        self.parents.nodes()
    }

    /// The parents of a node, in ascending order.
    pub fn parents(&self, node: usize) -> impl ExactSizeIterator<Item = usize> {
        self.parents.of(node).iter().map(|&parent| parent as usize)
    }

    /// A node's id, or its row number if the graph has no ids.
    pub fn id(&self, node: usize) -> String {
        self.ids.get(node).cloned().unwrap_or_else(|| node.to_string())
    }

    /// For each node, the length of the longest path to it from a root.
    pub fn depths(&self) -> Vec<usize> {
        let mut depths = vec![0; self.nodes()];
        for node in self.parents.reversed().topological_order() {
            let below = self.parents(node as usize).map(|parent| depths[parent] + 1);
            depths[node as usize] = below.max().unwrap_or(0);
        }
        depths
    }

    pub(super) fn identity(&self, node: usize) -> u64 {
        let hash = |id: &String| id.bytes().fold(0, |state, byte| mix(state, byte.into()));
        self.ids.get(node).map_or(node as u64, hash)
    }

    pub(super) fn check_tree(&self) -> Result<(), Error> {
        (0..self.nodes()).try_for_each(|node| match *self.parents.of(node) {
            [first, second, ..] => Err(Error::TwoParents {
                child: self.id(node),
                parents: [first, second].map(|parent| self.id(parent as usize)),
            }),
            _ => Ok(()),
        })
    }

    /// The nodes of some cycle, each a parent of the next, starting from its first row.
    fn cycle(&self) -> Option<Vec<usize>> {
        let mut stuck = vec![true; self.nodes()];
        for node in self.parents.reversed().topological_order() {
            stuck[node as usize] = false;
        }
        // A stuck node has a stuck parent, so walking up must come round.
        let up = |&node: &usize| self.parents(node).find(|&parent| stuck[parent]);
        let walk = |start| std::iter::successors(Some(start), up);
        let mut seen = vec![false; self.nodes()];
        let start = walk(stuck.iter().position(|&stuck| stuck)?)
            .find(|&node| std::mem::replace(&mut seen[node], true))?;
        let mut cycle = vec![start];
        cycle.extend(walk(start).skip(1).take_while(|&node| node != start));
        cycle.reverse();
        let first = (0..cycle.len()).min_by_key(|&at| cycle[at])?;
        cycle.rotate_left(first);
        Some(cycle)
    }
}

/// The edges as pairs of rows.
fn resolve<T>(
    edges: impl IntoIterator<Item = (T, T)>,
    row: impl Fn(&T) -> Option<usize>,
    name: impl Fn(&T) -> String,
) -> Result<Vec<(u32, u32)>, Error> {
    let ends = |(edge, (parent, child)): (usize, (T, T))| {
        let unknown = |id| Error::UnknownId {
            id: name(id),
            parent: name(&parent),
            child: name(&child),
            edge,
        };
        let end = |id| row(id).map(|row| row as u32).ok_or_else(|| unknown(id));
        Ok((end(&parent)?, end(&child)?))
    };
    edges.into_iter().enumerate().map(ends).collect()
}
