//! One regression tree, grown best leaf first from histograms of the loss's derivatives.

use std::ops::Range;

use rayon::prelude::*;

use super::Boost;
use super::binning::{Binning, MISSING};

/// A gradient and a Hessian.
pub(super) type Pair = [f64; 2];
/// The sums in each bin of each feature.
type Histogram = Vec<[Pair; 256]>;

/// Rows summed by one task. It is fixed, so that sums do not depend on the number of threads.
pub(super) const CHUNK: usize = 1 << 14;
/// The most tasks for one histogram, each of which needs a histogram of its own.
const MOST_TASKS: usize = 16;
/// Rows that descend a tree in step.
const LANES: usize = 64;

// A histogram is found by subtracting its sibling from their parent, which leaves rounding errors.
/// A bin with less than this share of a node's Hessian is empty.
const EMPTY_BIN: f64 = 1e-12;
/// A leaf needs this share of it, so that no run of empty bins makes one.
const LEAST_LEAF: f64 = 1e-9;
/// A split must beat the best so far by this factor, so that the first of tied splits wins.
const TIE_MARGIN: f64 = 1.0 + 1e-10;

#[inline]
fn plus(a: Pair, b: Pair) -> Pair {
    [a[0] + b[0], a[1] + b[1]]
}

#[inline]
fn minus(a: Pair, b: Pair) -> Pair {
    [a[0] - b[0], a[1] - b[1]]
}

/// Sends a row to the right if the bit of its code is set.
#[derive(Debug, Clone, Copy, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Test {
    feature: usize,
    right: [u64; 4],
}

impl Test {
    #[inline]
    fn goes_right(&self, code: u8) -> usize {
        (self.right[usize::from(code >> 6)] >> (code & 63)) as usize & 1
    }
}

/// A leaf is its own first child and sends every row there.
#[derive(Debug, Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Node {
    test: Test,
    first_child: usize,
    value: f64,
}

#[derive(Debug, Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Tree {
    nodes: Vec<Node>,
    depth: usize,
}

impl Tree {
    /// The value of a tree with no split.
    pub fn constant(&self) -> Option<f64> {
        (self.depth == 0).then(|| self.nodes[0].value)
    }

    /// Adds the tree to `eta`. Rows descend in step, which hides the latency of each look-up.
    pub fn add_to(&self, codes: &[u8], features: usize, eta: &mut [f64]) {
        for (codes, eta) in codes.chunks(LANES * features).zip(eta.chunks_mut(LANES)) {
            let mut at = [0; LANES];
            for _ in 0..self.depth {
                for (at, row) in at.iter_mut().zip(codes.chunks_exact(features)) {
                    let node = &self.nodes[*at];
                    *at = node.first_child + node.test.goes_right(row[node.test.feature]);
                }
            }
            eta.iter_mut().zip(at).for_each(|(eta, at)| *eta += self.nodes[at].value);
        }
    }
}

struct Split {
    test: Test,
    gain: f64,
    left: Pair,
}

struct Leaf {
    node: usize,
    depth: usize,
    rows: Range<usize>,
    sum: Pair,
    split: Option<(Split, Histogram)>,
}

pub(super) struct Grower<'a> {
    settings: &'a Boost,
    binnings: &'a [Binning],
    /// The codes row by row for histograms, and column by column for partitions.
    by_row: &'a [u8],
    by_column: Vec<Vec<u8>>,
    /// The rows, with each leaf's together.
    order: Vec<u32>,
    spare: Vec<u32>,
}

impl<'a> Grower<'a> {
    pub fn new(settings: &'a Boost, binnings: &'a [Binning], by_row: &'a [u8]) -> Self {
        let (features, rows) = (binnings.len(), by_row.len() / binnings.len());
        let column = |j| by_row.chunks_exact(features).map(|row| row[j]).collect();
        let by_column = (0..features).into_par_iter().map(column).collect();
        Self { settings, binnings, by_row, by_column, order: vec![0; rows], spare: vec![0; rows] }
    }

    /// Grows a tree, adds it to `eta`, and adds each split's gain to its feature's.
    pub fn grow(&mut self, pairs: &[Pair], eta: &mut [f64], gains: &mut [f64]) -> Tree {
        self.order.iter_mut().zip(0..).for_each(|(row, i)| *row = i);
        let histogram = self.histogram(0..pairs.len(), pairs);
        let sum = histogram[0].iter().copied().fold([0.0; 2], plus);
        let split = self.best_split(histogram, sum);
        let mut leaves = vec![Leaf { node: 0, depth: 0, rows: 0..pairs.len(), sum, split }];
        let leaf_node = |node| Node { test: Test::default(), first_child: node, value: 0.0 };
        let mut nodes = vec![leaf_node(0)];
        while leaves.len() < self.settings.max_leaves {
            let gain = |leaf: &Leaf| leaf.split.as_ref().map_or(0.0, |(split, _)| split.gain);
            let best =
                (0..leaves.len()).max_by(|&a, &b| gain(&leaves[a]).total_cmp(&gain(&leaves[b])));
            let Some((best, (split, mut rest))) =
                best.and_then(|i| Some((i, leaves[i].split.take()?)))
            else {
                break;
            };
            let parent = leaves.swap_remove(best);
            gains[split.test.feature] += split.gain;
            let (node, depth) = (nodes.len(), parent.depth + 1);
            nodes[parent.node] = Node { test: split.test, first_child: node, value: 0.0 };
            nodes.extend([leaf_node(node), leaf_node(node + 1)]);
            let middle = self.partition(parent.rows.clone(), &split.test);
            let mut children = [
                (node, parent.rows.start..middle, split.left),
                (node + 1, middle..parent.rows.end, minus(parent.sum, split.left)),
            ]
            .map(|(node, rows, sum)| Leaf { node, depth, rows, sum, split: None });
            if depth < self.settings.max_depth && leaves.len() + 2 < self.settings.max_leaves {
                children.sort_by_key(|child| child.rows.len());
                let smaller = self.histogram(children[0].rows.clone(), pairs);
                let bins = rest.as_flattened_mut().iter_mut().zip(smaller.as_flattened());
                bins.for_each(|(rest, &part)| *rest = minus(*rest, part));
                children[0].split = self.best_split(smaller, children[0].sum);
                children[1].split = self.best_split(rest, children[1].sum);
            }
            leaves.extend(children);
        }
        for leaf in &leaves {
            let value = self.settings.leaf_value(leaf.sum);
            nodes[leaf.node].value = value;
            self.order[leaf.rows.clone()].iter().for_each(|&row| eta[row as usize] += value);
        }
        Tree { nodes, depth: leaves.iter().map(|leaf| leaf.depth).max().unwrap_or(0) }
    }

    fn histogram(&self, rows: Range<usize>, pairs: &[Pair]) -> Histogram {
        let features = self.binnings.len();
        let of_rows = |rows: &[u32]| {
            let mut histogram = vec![[[0.0; 2]; 256]; features];
            for &row in rows {
                let pair = pairs[row as usize];
                let codes = &self.by_row[row as usize * features..][..features];
                for (bins, &code) in histogram.iter_mut().zip(codes) {
                    bins[usize::from(code)] = plus(bins[usize::from(code)], pair);
                }
            }
            histogram
        };
        let rows = &self.order[rows];
        if rows.len() <= CHUNK {
            return of_rows(rows);
        }
        let tasks = rows.len().div_ceil(CHUNK).next_power_of_two().min(MOST_TASKS);
        let size = rows.len().div_ceil(tasks);
        let mut parts: Vec<Histogram> = rows.par_chunks(size).map(of_rows).collect();
        let mut total = parts.swap_remove(0);
        for part in parts {
            let bins = total.as_flattened_mut().iter_mut().zip(part.as_flattened());
            bins.for_each(|(total, &part)| *total = plus(*total, part));
        }
        total
    }

    /// The split of highest score, the sum of `gradient^2 / (hessian + ridge)` over its two sides.
    /// Its gain is half of what that adds to the node's own score.
    fn best_split(&self, histogram: Histogram, sum: Pair) -> Option<(Split, Histogram)> {
        let Boost { ridge, min_leaf_weight, min_gain, .. } = *self.settings;
        let least = min_leaf_weight.max(LEAST_LEAF * sum[1]);
        if sum[1] < 2.0 * least {
            return None;
        }
        let whole = sum[0] * sum[0] / (sum[1] + ridge);
        let mut bar = (whole + 2.0 * min_gain) * TIE_MARGIN;
        let mut best = None;
        let mut order: Vec<u8> = Vec::with_capacity(256);
        for (feature, (bins, binning)) in histogram.iter().zip(self.binnings).enumerate() {
            let at = |code: u8| bins[usize::from(code)];
            let filled = |code: &u8| at(*code)[1] > EMPTY_BIN * sum[1];
            order.clear();
            order.extend(0..binning.bins() as u8);
            if let Binning::Categorical(_) = binning {
                order.retain(filled);
                let effect = |code: u8| at(code)[0] / (at(code)[1] + ridge);
                order.sort_by(|&a, &b| effect(a).total_cmp(&effect(b)));
            }
            let has_missing = filled(&MISSING);
            for missing_left in [false, true].into_iter().take(1 + usize::from(has_missing)) {
                let mut left = if missing_left { at(MISSING) } else { [0.0; 2] };
                let mut found = None;
                for (position, &code) in order.iter().enumerate() {
                    left = plus(left, at(code));
                    let right = minus(sum, left);
                    let (a, b) = (left[1] + ridge, right[1] + ridge);
                    // The score times `a b`, which saves two divisions.
                    let scaled = left[0] * left[0] * b + right[0] * right[0] * a;
                    if scaled > bar * a * b && left[1] >= least && right[1] >= least {
                        bar = scaled / (a * b) * TIE_MARGIN;
                        found = Some((position, left));
                    }
                }
                let Some((position, left)) = found else { continue };
                // Codes that this node has not seen follow the missing values or the heavier side.
                let others_left = if has_missing { missing_left } else { 2.0 * left[1] >= sum[1] };
                let (left_codes, right_codes) = order.split_at(position + 1);
                let mut right = [0; 4];
                for &code in if others_left { right_codes } else { left_codes } {
                    right[usize::from(code >> 6)] |= 1 << (code & 63);
                }
                let right = if others_left { right } else { right.map(|bits: u64| !bits) };
                best =
                    Some(Split { test: Test { feature, right }, gain: 0.5 * (bar - whole), left });
            }
        }
        Some((best?, histogram))
    }

    /// Moves the rows that go left to the front, keeping their order, and returns where they end.
    fn partition(&mut self, rows: Range<usize>, test: &Test) -> usize {
        let (order, codes) = (&mut self.order[rows.clone()], &self.by_column[test.feature]);
        let sides: [u8; 256] = std::array::from_fn(|code| test.goes_right(code as u8) as u8);
        let (spare, mut right) = (&mut self.spare[..order.len()], 0);
        for i in 0..order.len() {
            let row = order[i];
            // Writing to both sides and advancing only one needs no branch.
            order[i - right] = row;
            spare[right] = row;
            right += usize::from(sides[usize::from(codes[row as usize])]);
        }
        let left = order.len() - right;
        order[left..].copy_from_slice(&spare[..right]);
        rows.start + left
    }
}
