//! Pooling adjacent violators.
//!
//! Violators may be pooled in any order. On noisy data the usual stack spends its time on branches
//! that cannot be predicted, so short stretches are first shrunk by branch-free sweeps that pool
//! every falling run. The stack gets what is left.

use std::ops::Range;

use rayon::prelude::*;

use crate::Error;

/// Points in a stretch, few enough to stay in the fastest cache.
const STRETCH: usize = 1024;
/// Sweeps stop at this many blocks.
const FEW: usize = 8;
/// Points that a thread takes at a time, a whole number of stretches.
pub(crate) const SHARE: usize = 32 * STRETCH;
/// Points shared out at a time, which bounds the memory for what their sweeps leave.
const BATCH: usize = 64 * SHARE;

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
        weight: impl Fn(usize) -> f64 + Sync,
        sign: f64,
    ) -> Result<(), Error> {
        let Self { blocks, stretch } = self;
        blocks.clear();
        let mut keep = |pools: &[Pool]| pools.iter().try_for_each(|&pool| push(blocks, pool));
        if y.len() <= 2 * SHARE {
            pieces(0..y.len(), STRETCH)
                .try_for_each(|at| keep(shrink(y, &weight, sign, at, stretch)))?;
        } else {
            let left_of = |share: Range<usize>| {
                let (mut stretch, mut left) = (Vec::new(), Vec::new());
                for at in pieces(share, STRETCH) {
                    left.extend_from_slice(shrink(y, &weight, sign, at, &mut stretch));
                }
                left
            };
            for batch in pieces(0..y.len(), BATCH) {
                let shares = Vec::from_iter(pieces(batch, SHARE)).into_par_iter();
                shares.map(left_of).collect::<Vec<_>>().iter().try_for_each(|left| keep(left))?;
            }
        }
        if blocks.is_empty() && !y.is_empty() { Err(Error::NoWeight) } else { Ok(()) }
    }
}

fn pieces(whole: Range<usize>, length: usize) -> impl Iterator<Item = Range<usize>> {
    whole.clone().step_by(length).map(move |start| start..whole.end.min(start + length))
}

/// Sweeps one stretch for as long as that pays, and returns what is left of it.
fn shrink<'a>(
    y: &[f64],
    weight: &impl Fn(usize) -> f64,
    sign: f64,
    at: Range<usize>,
    pools: &'a mut Vec<Pool>,
) -> &'a [Pool] {
    let (start, y) = (at.start, &y[at.clone()]);
    pools.resize(y.len(), Pool::default());
    let point = |i: usize| {
        let weight = weight(start + i);
        (sign * y[i], Pool { sum: sign * y[i] * weight, weight, end: start + i + 1 })
    };
    let (mut before, mut len) = (usize::MAX, y.len());
    if at.fold(true, |all, i| all & (weight(i) > 0.0)) {
        len = sweep(pools, len, |_, i| point(i));
    } else {
        pools.iter_mut().zip(0..len).for_each(|(pool, i)| *pool = point(i).1);
        before = len;
    }
    while len > FEW && len < before / 8 * 7 {
        before = len;
        len = sweep(pools, len, |pools, i| (pools[i].sum / pools[i].weight, pools[i]));
    }
    &pools[..len]
}

/// Pools each run of `len` items whose levels do not rise. Returns the number of pools.
#[inline]
fn sweep(pools: &mut [Pool], len: usize, item: impl Fn(&[Pool], usize) -> (f64, Pool)) -> usize {
    // Masks that keep or clear a sum. If the compiler could see them, it would branch instead.
    const MASKS: [f64; 2] = [f64::from_bits(u64::MAX), 0.0];
    let masks = std::hint::black_box(&MASKS);
    let masked = |x: f64, mask: f64| f64::from_bits(x.to_bits() & mask.to_bits());
    let (mut previous, mut open) = item(pools, 0);
    let mut at = 0;
    for i in 1..len {
        let (level, next) = item(pools, i);
        let rises = usize::from(level > previous);
        pools[at] = open;
        at += rises;

        open = Pool {
            sum: masked(open.sum, masks[rises]) + next.sum,
            weight: masked(open.weight, masks[rises]) + next.weight,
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
