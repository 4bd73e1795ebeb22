//! Isotonic regression on a forest (Pardalos and Xue 1999), in `O(n log n)` and without recursion.

/// Stands for no node.
pub(super) const NONE: u32 = u32::MAX;

/// A connected piece of the forest that shares one value, and a node of a skew heap of such pieces.
#[derive(Clone, Copy)]
struct Block {
    mean: f64,
    weight: f64,
    heap: [u32; 2],
}

/// The weighted least-squares fit to `values` under which no child exceeds its parent.
///
/// Each level set of the fit is the rooted subforest with the greatest total of `value - level`. So
/// removing nodes in ascending order of the fit keeps the best subforest of each size on the way.
/// A parent must come before its children.
pub(super) fn pool(parent: &[u32], values: impl Iterator<Item = (f64, f64)>) -> Vec<f64> {
    let mut blocks: Vec<Block> =
        values.map(|(mean, weight)| Block { mean, weight, heap: [NONE; 2] }).collect();
    // For each node, the heap of the blocks under it, and the node whose block took in its own.
    let mut under = vec![NONE; parent.len()];
    let mut joined = vec![NONE; parent.len()];
    for node in (0..parent.len()).rev() {
        let mut top = under[node];
        while top != NONE && blocks[top as usize].mean > blocks[node].mean {
            let Block { mean, weight, heap: [left, right] } = blocks[top as usize];
            let block = &mut blocks[node];
            block.weight += weight;
            block.mean += (mean - block.mean) * (weight / block.weight);
            joined[top as usize] = node as u32;
            top = meld(&mut blocks, left, right);
        }
        blocks[node].heap = [top, NONE];
        if let Some(siblings) = under.get_mut(parent[node] as usize) {
            *siblings = meld(&mut blocks, *siblings, node as u32);
        }
    }
    let mut fit: Vec<f64> = Vec::with_capacity(parent.len());
    for (node, block) in blocks.iter().enumerate() {
        let value = fit.get(joined[node] as usize).copied().unwrap_or(block.mean);
        // Rounding must not lift a child above its parent.
        fit.push(fit.get(parent[node] as usize).map_or(value, |&above| value.min(above)));
    }
    fit
}

/// Melds two skew heaps with the greatest mean on top.
fn meld(blocks: &mut [Block], mut a: u32, mut b: u32) -> u32 {
    let (mut root, mut last) = (NONE, NONE);
    loop {
        if a == NONE || (b != NONE && blocks[b as usize].mean > blocks[a as usize].mean) {
            (a, b) = (b, a);
        }
        *blocks.get_mut(last as usize).map_or(&mut root, |block| &mut block.heap[0]) = a;
        if b == NONE {
            return root;
        }
        let heap = &mut blocks[a as usize].heap;
        (last, a, heap[1]) = (a, heap[1], heap[0]);
    }
}

#[cfg(test)]
mod tests {
    use mt_core::hash::{mix, unit};

    use super::*;

    /// The greatest total of `value - level` over rooted subforests, by dynamic programming.
    fn best_total(parent: &[u32], values: &[f64], level: f64) -> f64 {
        let (mut gain, mut total): (Vec<f64>, _) =
            (values.iter().map(|v| v - level).collect(), 0.0);
        for node in (0..parent.len()).rev() {
            let kept = gain[node].max(0.0);
            *gain.get_mut(parent[node] as usize).unwrap_or(&mut total) += kept;
        }
        total
    }

    #[test]
    fn every_level_set_is_the_best_subforest() {
        for seed in 0..200 {
            let draw = |node: u32, k| mix(mix(seed, node.into()), k);
            let reach = 1 + seed % 7;
            let parent: Vec<u32> = (0..60u32)
                .map(|node| node.checked_sub(1 + (draw(node, 0) % reach) as u32).unwrap_or(NONE))
                .collect();
            let values: Vec<f64> =
                (0..60).map(|node| (5.0 * unit(draw(node, 1))).floor()).collect();
            let fit = pool(&parent, values.iter().map(|&value| (value, 1.0)));
            for level in [0.37, 1.21, 1.93, 2.41, 3.3] {
                let kept = values.iter().zip(&fit).filter(|(_, fit)| **fit > level);
                let total: f64 = kept.map(|(value, _)| value - level).sum();
                assert!((total - best_total(&parent, &values, level)).abs() < 1e-9);
            }
        }
    }
}
