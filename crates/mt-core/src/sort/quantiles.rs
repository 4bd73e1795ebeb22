/// Bits of a position that lie below the bucket number.
const FRACTION: u32 = 16;

/// A piecewise linear estimate of the keys' distribution function, which sends them to buckets
/// of about equal size. Whatever the sample, a larger key never gets an earlier bucket.
pub struct Quantiles {
    low: u64,
    span: u64,
    /// Shifts the span up to fill 64 bits.
    stretch: u32,
    cell_bits: u32,
    /// Where each equal cell of the span starts and how far it reaches, in buckets.
    cells: Vec<(u32, u32)>,
}

impl Quantiles {
    /// Needs at least 16 items, and from 1 to 65,535 buckets.
    pub fn new<T>(items: &[T], key: &impl Fn(&T) -> u64, buckets: usize) -> Self {
        let size = (items.len() / 16).clamp(16, 1 << 15);
        let stride = items.len() / size;
        // The jitter keeps periodic input from fooling the sample.
        let jitter =
            |i: usize| (((i as u64).wrapping_mul(0x9E37_79B9) & 0xFFFF_FFFF) * stride as u64) >> 32;
        let sample: Vec<u64> =
            (0..size).map(|i| key(&items[i * stride + jitter(i) as usize])).collect();
        let (low, high) =
            sample.iter().fold((u64::MAX, 0), |(low, high), &k| (low.min(k), high.max(k)));
        // A margin gives the keys just outside the sample buckets of their own.
        let margin = (high - low) / size as u64 + 1;
        let low = low.saturating_sub(margin);
        let span = high.saturating_add(margin) - low;
        let cell_bits = (size.ilog2() - 2).min(12);
        let cells = vec![(0, 0); 1 << cell_bits];
        let mut this = Self { low, span, stretch: span.leading_zeros(), cell_bits, cells };
        for &key in &sample {
            let (cell, _) = this.locate(key);
            this.cells[cell].1 += 1;
        }
        let unit = (((buckets << FRACTION) - 1) / size) as u32;
        let mut start = 0;
        for cell in &mut this.cells {
            *cell = (start, cell.1 * unit);
            start += cell.1;
        }
        this
    }

    /// The key's cell, and its place in that cell out of 2^32.
    #[inline]
    fn locate(&self, key: u64) -> (usize, u64) {
        let x = key.saturating_sub(self.low).min(self.span) << self.stretch;
        ((x >> (64 - self.cell_bits)) as usize, (x << self.cell_bits) >> 32)
    }

    /// The bucket of any key.
    #[inline]
    pub fn bucket(&self, key: u64) -> usize {
        let (cell, within) = self.locate(key);
        let (start, width) = self.cells[cell];
        ((u64::from(start) + ((u64::from(width) * within) >> 32)) >> FRACTION) as usize
    }
}
