/// The values that fell in one narrow bin.
///
/// Two points with the same mean and variance stand in for them in any smooth sum, so a
/// likelihood costs the same at every sample size. Up to two values are kept exactly.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Bin {
    count: u64,
    sum: u64,
    squares: u128,
}

/// Places in a bin are counted in integers, so that the order of the rows cannot matter.
pub(crate) const PLACE_BITS: u32 = 28;

impl Bin {
    /// Adds a value that lies `place / 2^PLACE_BITS` of the way through the bin.
    #[inline]
    pub(crate) fn add(&mut self, place: u64) {
        self.count += 1;
        self.sum += place;
        self.squares += u128::from(place * place);
    }

    /// Adds each bin of `other` to the same bin of `bins`.
    pub(crate) fn merge(bins: &mut [Self], other: &[Self]) {
        for (bin, other) in bins.iter_mut().zip(other) {
            bin.count += other.count;
            bin.sum += other.sum;
            bin.squares += other.squares;
        }
    }

    /// The stand-ins as `(value, count)`, for a bin that runs from `low` to `high`.
    pub(crate) fn nodes(self, low: f64, high: f64) -> impl Iterator<Item = (f64, f64)> {
        let full = f64::from(1 << PLACE_BITS);
        let count = self.count as f64;
        let mean = self.sum as f64 / count;
        let scatter = self.squares * u128::from(self.count) - u128::from(self.sum).pow(2);
        let variance = scatter as f64 / (count * count);
        // Near an end of the bin the pair turns lopsided instead of leaving it.
        let below = variance.sqrt().max(variance / (full - mean)).min(mean);
        let above = variance / below;
        let nodes = match (self.count, scatter) {
            (0, _) => [None, None],
            (_, 0) => [Some((mean, 1.0)), None],
            _ => [(mean - below, above), (mean + above, below)]
                .map(|(at, share)| Some((at, share / (above + below)))),
        };
        nodes
            .into_iter()
            .flatten()
            .map(move |(at, share)| (low + (high - low) * (at / full), count * share))
    }
}
