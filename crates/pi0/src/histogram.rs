use mt_core::{PValues, Prob};

/// P-values counted in one pass. Bin `k` is `(k / BINS, (k + 1) / BINS]`, and the first holds 0.
#[derive(Debug, Clone, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Histogram {
    /// The number of p-values up to each edge, but 0 at the first.
    cumulative: Vec<u64>,
    ones: u64,
    on_floor: u64,
}

struct Tally {
    bins: [u64; Histogram::BINS],
    ones: u64,
    /// The least p-value, and the tests that have it.
    floor: f64,
    on_floor: u64,
}

impl Tally {
    #[inline]
    fn add_floor(&mut self, floor: f64, tests: u64) {
        if floor < self.floor {
            (self.floor, self.on_floor) = (floor, tests);
        } else if floor == self.floor {
            self.on_floor += tests;
        }
    }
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
            tally.add_floor(p, 1);
        };
        let tally = p.tally(
            || Box::new(Tally { bins: [0; Self::BINS], ones: 0, floor: 1.0, on_floor: 0 }),
            add,
            |tally, other| {
                tally.bins.iter_mut().zip(other.bins).for_each(|(sum, count)| *sum += count);
                tally.ones += other.ones;
                tally.add_floor(other.floor, other.on_floor);
            },
        );
        let mut cumulative = vec![0];
        cumulative.extend(tally.bins.iter().scan(0, |sum, count| {
            *sum += count;
            Some(*sum)
        }));
        Self { cumulative, ones: tally.ones, on_floor: tally.on_floor }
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

    /// The number of p-values that equal the least, as `f64`.
    pub(crate) fn on_floor(&self) -> u64 {
        self.on_floor
    }

    /// The one of the counted p-values `p` that has `share` of them below it. A bin is taken as
    /// flat, but the two at the ends span every z beyond 3.1, and are searched.
    pub(crate) fn quantile(&self, p: &PValues, share: f64) -> f64 {
        let place = place_of(&self.cumulative, share);
        let (low, high) = match place {
            _ if place <= 1.0 => (f64::NEG_INFINITY, Self::edge(1)),
            _ if place > (Self::BINS - 1) as f64 => (Self::edge(Self::BINS - 1), 1.0),
            _ => return place / Self::BINS as f64,
        };
        let in_bin = |&p: &f64| low < p && p <= high;
        let mut bin: Vec<f64> = p.present().map(Prob::value).filter(in_bin).collect();
        let within = place - (place.ceil() - 1.0).max(0.0);
        let rank = ((within * bin.len() as f64) as usize).min(bin.len() - 1);
        *bin.select_nth_unstable_by(rank, f64::total_cmp).1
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
