use std::hint::select_unpredictable as select;
use std::sync::Arc;

use mt_core::sort::{Quantiles, sort_by_key, value_key};
use rayon::prelude::*;

use crate::{Column, Kind};
use mt_core::parallel::{self, GRAIN};

/// The most bins of a numeric covariate, the missing one included.
const NUMERIC_BINS: usize = 255;
/// The bucket of a missing value.
const MISSING: u16 = u16::MAX;

/// A covariate as small integers: bins of nearly equal size by rank, or the levels of a category.
///
/// Equal values share a bin, and missing values have the last bin to themselves.
#[derive(Debug, Clone)]
pub struct Bins {
    codes: Arc<Vec<u16>>,
    kind: Kind,
    /// Tested rows in each bin.
    sizes: Vec<usize>,
    centres: Vec<f64>,
    missing: Option<u16>,
}

impl Bins {
    /// Bins a column over the rows whose p-value is not NaN. The other rows get some valid code.
    /// The column must have passed [`Column::check`].
    pub fn new(column: &Column, p: &[f64]) -> Self {
        Self::at_most(NUMERIC_BINS - 1, column, p)
    }

    /// Like [`new`](Self::new), with up to `most` bins for the values of a numeric column. It is taken
    /// to be at least 1, and at most what the codes can hold.
    pub fn at_most(most: usize, column: &Column, p: &[f64]) -> Self {
        let most = most.clamp(1, usize::from(MISSING) - 1);
        let values = &column.values[..];
        let (mut codes, buckets) = match column.kind {
            Kind::Numeric => spread(values),
            Kind::Categorical => (
                parallel::map(values, |x| if x.is_nan() { MISSING } else { x as u16 }),
                column.levels.len(),
            ),
        };
        // One count for each bucket, then for the missing values, then for the untested rows.
        let chunks = codes.par_chunks(4 * GRAIN).zip(p.par_chunks(4 * GRAIN));
        let counts = parallel::tally(chunks, buckets + 2, |(codes, p), counts| {
            for (&code, p) in codes.iter().zip(p) {
                counts[select(p.is_nan(), buckets + 1, usize::from(code).min(buckets))] += 1;
            }
        });
        let mut ends = Vec::with_capacity(buckets);
        ends.extend(counts[..buckets].iter().scan(0, |end, &count| {
            *end += count as usize;
            Some(*end)
        }));
        let present = ends.last().copied().unwrap_or(0);
        let mut cuts = match column.kind {
            Kind::Numeric => cuts(values, p, &codes, &ends, most),
            Kind::Categorical => {
                let cut = |(level, &end)| Cut { key: value_key(level as f64), bucket: level, end };
                ends.iter().enumerate().map(cut).collect()
            }
        };
        cuts.retain(|cut| cut.end > 0);
        cuts.dedup_by_key(|cut| cut.end);

        let starts = std::iter::once(0).chain(cuts.iter().map(|cut| cut.end));
        let bin = |(start, cut): (usize, &Cut)| {
            (cut.end - start, (start + cut.end) as f64 / (2 * present) as f64)
        };
        let (mut sizes, mut centres): (Vec<usize>, Vec<f64>) = starts.zip(&cuts).map(bin).unzip();
        let missing = (counts[buckets] > 0).then_some(sizes.len() as u16);
        sizes.extend(missing.map(|_| counts[buckets] as usize));
        centres.extend(missing.map(|_| 0.5));

        // A row starts from the first bin that its bucket reaches, which is seldom the wrong one.
        let last = cuts.len().saturating_sub(1);
        let first = |bucket| cuts[..last].partition_point(|cut| cut.bucket < bucket) as u16;
        let firsts: Vec<u16> = (0..buckets).map(first).chain([missing.unwrap_or(0)]).collect();
        let mut keys: Vec<u64> = cuts[..last].iter().map(|cut| cut.key).collect();
        keys.resize(sizes.len().max(1), u64::MAX);
        codes.par_chunks_mut(GRAIN).zip(values.par_chunks(GRAIN)).for_each(|(codes, values)| {
            for (code, &x) in codes.iter_mut().zip(values) {
                *code = firsts[usize::from(*code).min(buckets)];
                while keys[usize::from(*code)] < value_key(x) {
                    *code += 1;
                }
            }
        });
        Self { codes: Arc::new(codes), kind: column.kind, sizes, centres, missing }
    }

    /// The same bins for the given rows, in their order.
    pub fn select(&self, rows: &[u32]) -> Self {
        let codes = parallel::map(rows, |row| self.codes[row as usize]);
        Self { codes: Arc::new(codes), ..self.clone() }
    }

    /// For each bin, one of at most `strata` groups of neighbouring bins, or `strata` itself if missing.
    pub fn strata(&self, strata: usize) -> Vec<usize> {
        let stratum = |(bin, centre): (usize, &f64)| match self.missing {
            Some(missing) if usize::from(missing) == bin => strata,
            _ => (centre * strata as f64) as usize,
        };
        self.centres.iter().enumerate().map(stratum).collect()
    }

    /// Whether the bins are in order, or the levels of a category.
    pub fn kind(&self) -> Kind {
        self.kind
    }

    /// The tested rows in each bin.
    pub fn sizes(&self) -> &[usize] {
        &self.sizes
    }

    /// The tested rows in all the bins.
    pub fn tested(&self) -> usize {
        self.sizes.iter().sum()
    }

    /// The bin of each row.
    pub fn codes(&self) -> &[u16] {
        &self.codes
    }

    /// [`codes`](Self::codes), for a holder that outlives the bins.
    pub fn shared_codes(&self) -> Arc<Vec<u16>> {
        self.codes.clone()
    }

    /// The number of bins.
    pub fn len(&self) -> usize {
        self.sizes.len()
    }

    /// Whether there are no bins, which happens only without rows.
    pub fn is_empty(&self) -> bool {
        self.sizes.is_empty()
    }

    /// The bin of the missing values, if there are any.
    pub fn missing(&self) -> Option<u16> {
        self.missing
    }

    /// The mid-rank of each bin, in (0, 1). The missing bin has 0.5.
    pub fn centres(&self) -> &[f64] {
        &self.centres
    }
}

/// The upper end of a bin: its largest key, that key's bucket, and the tested rows up to it.
struct Cut {
    key: u64,
    bucket: usize,
    end: usize,
}

/// Sends the values to buckets that keep their order and are roughly even, and counts those.
fn spread(values: &[f64]) -> (Vec<u16>, usize) {
    let buckets = (values.len() / 2).clamp(1, 1 << 14);
    let filler = values.iter().find(|x| !x.is_nan()).map_or(0, |&x| value_key(x));
    let key = |x: &f64| if x.is_nan() { filler } else { value_key(*x) };
    let quantiles = (values.len() >= 16).then(|| Quantiles::new(values, &key, buckets));
    let bucket = |x: f64| quantiles.as_ref().map_or(0, |quantiles| quantiles.bucket(value_key(x)));
    (parallel::map(values, |x| select(x.is_nan(), MISSING, bucket(x) as u16)), buckets)
}

/// Cuts at evenly spaced ranks, found exactly by sorting only the buckets that hold those ranks.
/// `ends` has the tested rows up to the end of each bucket.
fn cuts(values: &[f64], p: &[f64], buckets: &[u16], ends: &[usize], most: usize) -> Vec<Cut> {
    let present = ends[ends.len() - 1];
    let ranks = (1..=most).filter_map(|bin| (bin * present).div_ceil(most).checked_sub(1));
    let ranks: Vec<(usize, usize)> =
        ranks.map(|rank| (rank, ends.partition_point(|&end| end <= rank))).collect();
    let mut wanted = vec![false; ends.len() + 1];
    ranks.iter().for_each(|&(_, bucket)| wanted[bucket] = true);
    let mut sorted = parallel::keep(values.len(), |row| {
        let wanted = wanted[usize::from(buckets[row]).min(ends.len())];
        (wanted & !p[row].is_nan(), value_key(values[row]))
    });
    sort_by_key(&mut sorted, |&key| key);

    let (mut cuts, mut rest) = (Vec::<Cut>::new(), &sorted[..]);
    for ranks in ranks.chunk_by(|a, b| a.1 == b.1) {
        let bucket = ranks[0].1;
        let start = bucket.checked_sub(1).map_or(0, |before| ends[before]);
        let (keys, later) = rest.split_at(ends[bucket] - start);
        let end = |key: u64| start + keys.partition_point(|&other| other <= key);
        for same in ranks.chunk_by(|a, b| keys[a.0 - start] == keys[b.0 - start]) {
            let key = keys[same[0].0 - start];
            // A value that would swamp its smaller neighbours gets a bin of its own.
            let bounds = (same.len() > 1).then_some(key - 1).into_iter().chain([key]);
            cuts.extend(bounds.map(|key| Cut { key, bucket, end: end(key) }));
        }
        rest = later;
    }
    cuts
}
