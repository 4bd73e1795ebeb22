use mt_core::{PValues, Prob};

/// Slots of the table that spots tied values.
const SLOTS: usize = 1 << 12;
/// Ties up to here are signals that met the test's floor, and say nothing of the nulls.
const TIES_FROM: f64 = 0.01;
/// A tied value matters from this share of the tests up.
const HEAVY: f64 = 0.002;

/// P-values counted in one pass. Bin `k` is `(k / BINS, (k + 1) / BINS]`, and the first holds 0.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Histogram {
    /// The number of p-values up to each edge, but 0 at the first.
    cumulative: Vec<u64>,
    ones: u64,
    tied: u64,
}

struct Tally {
    bins: [u64; Histogram::BINS],
    slots: [u32; SLOTS],
    ones: u64,
}

impl Histogram {
    /// The number of bins.
    pub const BINS: usize = 1000;

    /// Counts the p-values that are not missing.
    pub fn new(p: &PValues) -> Self {
        let edges: Vec<f64> = (0..=Self::BINS).map(Self::edge).collect();
        let add = |tally: &mut Box<Tally>, _, p: Prob| {
            let p = p.value();
            let guess = ((p * Self::BINS as f64) as u32 as usize).min(Self::BINS - 1);
            tally.bins[guess.saturating_sub(usize::from(p <= edges[guess]))] += 1;
            tally.ones += u64::from(p == 1.0);
            let hash = p.to_bits().wrapping_mul(0x9E37_79B9_7F4A_7C15) >> (64 - SLOTS.ilog2());
            tally.slots[hash as usize] += u32::from((TIES_FROM < p) & (p < 1.0));
        };
        let tally = p.tally(
            || Box::new(Tally { bins: [0; Self::BINS], slots: [0; SLOTS], ones: 0 }),
            add,
            |tally, other| {
                tally.bins.iter_mut().zip(other.bins).for_each(|(sum, count)| *sum += count);
                tally.slots.iter_mut().zip(other.slots).for_each(|(sum, count)| *sum += count);
                tally.ones += other.ones;
            },
        );
        // Distinct values share slots too, so a slot must stand well above that background.
        let n = p.tested() as f64;
        let heavy = ((HEAVY * n).max(2.5) + 2.0 * n / SLOTS as f64) as u32;
        let tied = tally.slots.iter().filter(|&&count| count > heavy).map(|&c| u64::from(c)).sum();
        let mut cumulative = vec![0];
        cumulative.extend(tally.bins.iter().scan(0, |sum, count| {
            *sum += count;
            Some(*sum)
        }));
        Self { cumulative, ones: tally.ones, tied }
    }

    /// The number of p-values.
    pub fn tested(&self) -> u64 {
        self.cumulative[Self::BINS]
    }

    /// The counts in fewer bins, which are equally wide if `bins` divides [`BINS`](Self::BINS).
    ///
    /// ```
    /// let p = pi0::PValues::new(vec![0.0, 0.25, 0.26, 1.0])?;
    /// assert_eq!(pi0::Histogram::new(&p).counts(4), [2, 1, 0, 1]);
    /// # Ok::<(), pi0::Error>(())
    /// ```
    pub fn counts(&self, bins: usize) -> Vec<u64> {
        let up_to = |bin: usize| self.cumulative[bin * Self::BINS / bins];
        (0..bins).map(|bin| up_to(bin + 1) - up_to(bin)).collect()
    }

    /// The number of p-values in `(low, high]`, with each limit taken to the nearest edge.
    pub fn between(&self, low: f64, high: f64) -> u64 {
        let up_to =
            |p: f64| self.cumulative[(p.clamp(0.0, 1.0) * Self::BINS as f64).round() as usize];
        up_to(high).saturating_sub(up_to(low))
    }

    /// The number of p-values that are exactly 1.
    pub fn ones(&self) -> u64 {
        self.ones
    }

    /// About how many p-values between 0.01 and 1 sit on a value that at least 0.2% of the tests,
    /// and at least three, share.
    pub fn tied(&self) -> u64 {
        self.tied
    }

    /// The p-value that has `share` of them below it, with each bin taken as flat.
    pub(crate) fn quantile(&self, share: f64) -> f64 {
        place_of(&self.cumulative, share) / Self::BINS as f64
    }

    fn edge(k: usize) -> f64 {
        k as f64 / Self::BINS as f64
    }
}

/// Where running counts that start at 0 reach `share` of their total, in bins.
pub(crate) fn place_of(cumulative: &[u64], share: f64) -> f64 {
    let rank = share * cumulative[cumulative.len() - 1] as f64;
    let end = cumulative.partition_point(|&count| (count as f64) < rank).max(1);
    let (before, after) = (cumulative[end - 1] as f64, cumulative[end] as f64);
    (end - 1) as f64 + (rank - before) / (after - before).max(1.0)
}
