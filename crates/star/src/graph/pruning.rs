//! Shrinks a set of nodes from the leaves up.

use mt_core::sort::{float_key, sort_by_key};

use super::Graph;
use super::family::Family;
use super::lists::{Lists, positions};
use super::pool::{NONE, pool};
use crate::Error;
use crate::guarantee::Candidates;
use crate::structure::{Evidence, Shape};

/// The weight of an untested node, which takes the value of whatever hangs from it.
const UNTESTED: f64 = 1e-9;

/// A graph whose nodes are numbered with parents first, in an order that follows from the view's.
pub(super) struct Pruning {
    parents: Lists,
    /// The view's row for each node. It is `tested` or more if the node has no p-value.
    row: Vec<u32>,
    tested: usize,
    weak: bool,
    /// The nodes left, untested ones included, in ascending order.
    left: Vec<u32>,
    /// The position of each node in `left`, or [`NONE`].
    slot: Vec<u32>,
}

impl Pruning {
    pub fn new(graph: &Graph, source: &[u32], tested: usize, weak: bool) -> Self {
        let (nodes, row_of) = (source.len(), positions(source));
        let edges = (0..nodes as u32).zip(source).flat_map(|(child, &input)| {
            let (parents, row_of) = (graph.parents.of(input as usize), &row_of);
            parents.iter().map(move |&parent| (row_of[parent as usize], child))
        });
        let children = Lists::new(nodes, edges.collect::<Vec<_>>().into_iter());
        let row = children.topological_order();
        let node_of = positions(&row);
        let edges = (0..nodes as u32).zip(&row).flat_map(|(parent, &row)| {
            let node_of = &node_of;
            children.of(row as usize).iter().map(move |&child| (node_of[child as usize], parent))
        });
        let parents = Lists::new(nodes, edges.collect::<Vec<_>>().into_iter());
        let left: Vec<u32> = (0..nodes as u32).collect();
        Self { parents, row, tested, weak, slot: left.clone(), left }
    }

    fn family(&self) -> Family<'_> {
        Family { parents: &self.parents, weak: self.weak }
    }

    /// Values of the view's rows in the order of the nodes.
    fn by_node(&self, values: &[f32], untested: f32) -> Vec<f32> {
        self.row.iter().map(|&row| *values.get(row as usize).unwrap_or(&untested)).collect()
    }

    /// Values of the nodes in the order of the view's rows.
    fn by_row(&self, values: &[f32]) -> Vec<f32> {
        let mut rows = vec![0.0; self.row.len()];
        self.row.iter().zip(values).for_each(|(&row, &value)| rows[row as usize] = value);
        rows.truncate(self.tested);
        rows
    }

    /// The slots of the parents that are left to the node in a slot.
    fn parents_left(&self, slot: usize) -> impl Iterator<Item = usize> {
        let parents = self.parents.of(self.left[slot] as usize).iter();
        parents.map(|&node| self.slot[node as usize]).filter(|&s| s != NONE).map(|s| s as usize)
    }

    /// Ties each node to one parent: under weak heredity the one with the best line of ancestors,
    /// and under strong heredity the one with the worst, which is the one that binds.
    fn forest(&self, scores: &[Option<f64>]) -> Vec<u32> {
        let sign = if self.weak { 1.0 } else { -1.0 };
        // For each node, how far its line of ancestors falls short of the best score.
        let best = scores.iter().flatten().copied().fold(f64::NEG_INFINITY, f64::max);
        let mut line: Vec<f64> = Vec::with_capacity(scores.len());
        let choose = |(slot, score): (usize, &Option<f64>)| {
            let merit = |parent: usize| sign * line[parent];
            let parent = self.parents_left(slot).max_by(|&a, &b| merit(a).total_cmp(&merit(b)));
            line.push(score.map_or(0.0, |s| s - best) + parent.map_or(0.0, |p| line[p]));
            parent.map_or(NONE, |parent| parent as u32)
        };
        scores.iter().enumerate().map(choose).collect()
    }

    /// Makes values that fall along a forest fall along every edge: the mean of the nearest such
    /// values below and above.
    fn respect_all_parents(&self, values: &mut [f64]) {
        let mut raised = values.to_vec();
        for slot in (0..values.len()).rev() {
            self.parents_left(slot).for_each(|p| raised[p] = raised[p].max(raised[slot]));
        }
        for slot in 0..values.len() {
            values[slot] = self.parents_left(slot).map(|p| values[p]).fold(values[slot], f64::min);
        }
        values.iter_mut().zip(raised).for_each(|(lowered, raised)| *lowered += raised);
    }
}

impl Shape for Pruning {
    fn surroundings(&self, evidence: &Evidence) -> Vec<Vec<f32>> {
        let centred = self.by_node(&evidence.centred, 0.0);
        let ratio = self.by_node(&evidence.ratio, 1.0);
        let columns = self.family().columns(&centred, &ratio);
        columns.iter().map(|column| self.by_row(column)).collect()
    }

    fn neighbour_sums(&self, values: &[f32]) -> Vec<Vec<f32>> {
        let columns = self.family().relatives(&self.by_node(values, 0.0));
        columns.iter().map(|column| self.by_row(column)).collect()
    }

    fn shrink(&mut self, scores: &[f64], candidates: &mut Candidates) -> Result<(), Error> {
        let row = |slot: usize| self.row[self.left[slot] as usize];
        let scores: Vec<Option<f64>> =
            (0..self.left.len()).map(|slot| scores.get(row(slot) as usize).copied()).collect();
        let least = scores.iter().flatten().copied().fold(f64::INFINITY, f64::min);
        let weighted = scores.iter().map(|score| score.map_or((least, UNTESTED), |s| (s, 1.0)));
        let mut values = pool(&self.forest(&scores), weighted);
        if !self.weak {
            self.respect_all_parents(&mut values);
        }

        // Of equal values the later node goes first, so a child always goes before its parent.
        let mut order: Vec<(u64, u32)> =
            values.iter().map(|v| float_key(v + 0.0)).zip(0..).collect();
        sort_by_key(&mut order, |entry| entry.0);
        for equal in order.chunk_by_mut(|a, b| a.0 == b.0) {
            equal.sort_unstable_by_key(|entry| !entry.1);
        }
        let target = candidates.size() / 2;
        for (_, slot) in order {
            if candidates.size() <= target {
                break;
            }
            candidates.remove([row(slot as usize)]);
            self.slot[self.left[slot as usize] as usize] = NONE;
        }
        self.left.retain(|&node| self.slot[node as usize] != NONE);
        (0..).zip(&self.left).for_each(|(slot, &node)| self.slot[node as usize] = slot);
        Ok(())
    }
}
