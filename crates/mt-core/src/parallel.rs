//! Passes over many rows whose result is the same at any thread count.

use rayon::prelude::*;

/// Rows below which a parallel pass costs more than it saves.
pub const GRAIN: usize = 1 << 15;

/// The sum of a table of `size` counts that `count` fills for each chunk.
pub fn tally<C: Send>(
    chunks: impl IndexedParallelIterator<Item = C>,
    size: usize,
    count: impl Fn(C, &mut [u32]) + Sync,
) -> Vec<u32> {
    let fill = |mut counts: Vec<u32>, chunk| {
        count(chunk, &mut counts);
        counts
    };
    let add = |mut a: Vec<u32>, b: Vec<u32>| {
        a.iter_mut().zip(b).for_each(|(a, b)| *a += b);
        a
    };
    chunks.fold(|| vec![0; size], fill).reduce_with(add).unwrap_or_else(|| vec![0; size])
}

/// `map` of each item, in loops plain enough to be vectorised.
pub fn map<T: Copy + Sync, U: Copy + Default + Send>(
    items: &[T],
    map: impl Fn(T) -> U + Sync,
) -> Vec<U> {
    let mut mapped = vec![U::default(); items.len()];
    mapped.par_chunks_mut(GRAIN).zip(items.par_chunks(GRAIN)).for_each(|(mapped, items)| {
        mapped.iter_mut().zip(items).for_each(|(mapped, &item)| *mapped = map(item));
    });
    mapped
}

/// The flagged items of `0..rows` in order, filtered without a branch since the flags are as good as random.
pub fn keep<T: Copy + Default + Send + Sync>(
    rows: usize,
    item: impl Fn(usize) -> (bool, T) + Sync,
) -> Vec<T> {
    let chunk = |scratch: &mut Vec<T>, chunk: usize| {
        let rows = chunk * GRAIN..rows.min((chunk + 1) * GRAIN);
        scratch.resize(rows.len() + 1, T::default());
        let mut next = 0;
        for row in rows {
            let (wanted, item) = item(row);
            scratch[next] = item;
            next += usize::from(wanted);
        }
        scratch[..next].to_vec()
    };
    // A few chunks at a time, so that the kept items are never held twice.
    let (mut kept, chunks) = (Vec::new(), rows.div_ceil(GRAIN));
    for first in (0..chunks).step_by(64) {
        let some = (first..chunks.min(first + 64)).into_par_iter();
        let parts: Vec<Vec<T>> = some.map_init(Vec::new, chunk).collect();
        kept.reserve(parts.iter().map(Vec::len).sum());
        parts.iter().for_each(|part| kept.extend_from_slice(part));
    }
    kept
}
