//! Pooling adjacent violators.
//!
//! Violators may be pooled in any order. On noisy data the usual stack spends its time on branches
//! that cannot be predicted, so short stretches are first shrunk by branch-free sweeps that pool
//! every falling run. The stack gets what is left.

use crate::Error;

/// Points in a stretch, few enough to stay in the fastest cache.
const STRETCH: usize = 1024;
/// Sweeps stop at this many blocks.
const FEW: usize = 8;

/// A run of points that share one fitted value.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Block {
    /// The index after its last point. It starts where the block before ends.
    pub end: usize,
    /// The fitted value.
    pub value: f64,
    /// The sum of its weights.
    pub weight: f64,
}

/// Memory that successive fits can share.
#[derive(Debug, Clone, Default)]
pub struct Workspace {
    pub(crate) blocks: Vec<Block>,
    stretch: Vec<Pool>,
}

/// A block in the making.
#[derive(Debug, Clone, Copy, Default)]
struct Pool {
    sum: f64,
    weight: f64,
    end: usize,
}

impl Workspace {
    /// Leaves in `blocks` the increasing fit to `sign * y`. A weight of 0 joins the block before.
    pub(crate) fn pool(
        &mut self,
        y: &[f64],
        weight: impl Fn(usize) -> f64,
        sign: f64,
    ) -> Result<(), Error> {
        self.blocks.clear();
        self.stretch.resize(STRETCH.min(y.len()), Pool::default());
        for (start, y) in (0..).step_by(STRETCH).zip(y.chunks(STRETCH)) {
            let point = |i: usize| {
                let weight = weight(start + i);
                (sign * y[i], Pool { sum: sign * y[i] * weight, weight, end: start + i + 1 })
            };
            let (mut before, mut len) = (usize::MAX, y.len());
            if (start..start + len).fold(true, |all, i| all & (weight(i) > 0.0)) {
                len = sweep(&mut self.stretch, len, |_, i| point(i));
            } else {
                self.stretch.iter_mut().zip(0..len).for_each(|(pool, i)| *pool = point(i).1);
                before = len;
            }
            while len > FEW && len < before / 8 * 7 {
                before = len;
                len = sweep(&mut self.stretch, len, |pools, i| {
                    (pools[i].sum / pools[i].weight, pools[i])
                });
            }
            for &pool in &self.stretch[..len] {
                push(&mut self.blocks, pool)?;
            }
        }
        if self.blocks.is_empty() && !y.is_empty() { Err(Error::NoWeight) } else { Ok(()) }
    }
}

/// Pools each run of `len` items whose levels do not rise. Returns the number of pools.
#[inline]
fn sweep(pools: &mut [Pool], len: usize, item: impl Fn(&[Pool], usize) -> (f64, Pool)) -> usize {
    const KEEP: [f64; 2] = [1.0, 0.0];
    let (mut previous, mut open) = item(pools, 0);
    let mut at = 0;
    for i in 1..len {
        let (level, next) = item(pools, i);
        let rises = usize::from(level > previous);
        pools[at] = open;
        at += rises;
        let keep = KEEP[rises];
        open = Pool {
            sum: open.sum * keep + next.sum,
            weight: open.weight * keep + next.weight,
            end: next.end,
        };
        previous = level;
    }
    pools[at] = open;
    at + 1
}

#[inline]
fn push(blocks: &mut Vec<Block>, Pool { mut sum, mut weight, end }: Pool) -> Result<(), Error> {
    if weight == 0.0 {
        if let Some(last) = blocks.last_mut() {
            last.end = end;
        }
        return Ok(());
    }
    let mut value = sum / weight;
    while let Some(last) = blocks.pop_if(|last| last.value >= value) {
        sum += last.value * last.weight;
        weight += last.weight;
        value = sum / weight;
    }
    blocks.push(Block { end, value, weight });
    if value.is_finite() && weight.is_finite() { Ok(()) } else { Err(Error::Overflow) }
}
