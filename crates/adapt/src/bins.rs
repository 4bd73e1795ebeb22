use std::sync::Arc;

use mt_core::sort::{float_key, sort_by_key};
use rayon::prelude::*;

use crate::covariates::{Column, Kind};

/// Rows below which a parallel pass costs more than it saves.
pub(crate) const GRAIN: usize = 1 << 15;
/// The most bins of a numeric covariate, the missing one included.
const NUMERIC_BINS: usize = 255;

/// A covariate as small integers: bins of nearly equal size by rank, or the levels of a category.
///
/// Equal values share a bin, and missing values have the last bin to themselves.
#[derive(Debug, Clone)]
pub struct Bins {
    pub(crate) codes: Arc<Vec<u16>>,
    pub(crate) kind: Kind,
    /// Tested rows in each bin.
    pub(crate) sizes: Vec<usize>,
    centres: Vec<f64>,
    missing: Option<u16>,
}

/// An integer with the order of the values, in which both zeros agree and missing comes last.
#[inline]
pub(crate) fn value_key(value: f64) -> u64 {
    if value.is_nan() { u64::MAX } else { float_key(value + 0.0) }
}

impl Bins {
    /// Bins a column over the rows where `tested` holds. The other rows get some valid code.
    pub(crate) fn new(column: &Column, tested: impl Fn(usize) -> bool) -> Self {
        let mut keys = Vec::with_capacity(column.values.len());
        keys.extend(
            column
                .values
                .iter()
                .enumerate()
                .filter(|&(row, _)| tested(row))
                .map(|(_, &x)| value_key(x)),
        );
        sort_by_key(&mut keys, |&key| key);
        let present = keys.partition_point(|&key| key < u64::MAX);
        let most = if column.kind == Kind::Numeric { NUMERIC_BINS - 1 } else { usize::MAX };
        let mut ends = bin_ends(&keys[..present], most);
        let missing = (present < keys.len()).then_some(ends.len() as u16);
        ends.extend(missing.map(|_| keys.len()));

        let starts = || std::iter::once(0).chain(ends.iter().copied()).zip(&ends);
        let sizes = starts().map(|(start, end)| end - start).collect();
        let centre = |start: usize, end: usize| {
            if end > present { 0.5 } else { (start + end) as f64 / (2 * present) as f64 }
        };
        let centres = starts().map(|(start, &end)| centre(start, end)).collect();
        let cuts: Vec<u64> =
            ends[..ends.len().saturating_sub(1)].iter().map(|&end| keys[end - 1]).collect();
        drop(keys);
        let code = |&x: &f64| {
            let key = value_key(x);
            cuts.partition_point(|&cut| cut < key) as u16
        };
        let codes = column.values.par_iter().with_min_len(GRAIN).map(code).collect();
        Self { codes: Arc::new(codes), kind: column.kind, sizes, centres, missing }
    }

    /// The same bins for the given rows, in their order.
    pub(crate) fn select(&self, rows: &[u32]) -> Self {
        let codes =
            rows.par_iter().with_min_len(GRAIN).map(|&row| self.codes[row as usize]).collect();
        Self { codes: Arc::new(codes), ..self.clone() }
    }

    /// For each bin, one of at most `strata` groups of neighbouring bins, or `strata` itself if missing.
    pub(crate) fn strata(&self, strata: usize) -> Vec<usize> {
        let stratum = |(bin, centre): (usize, &f64)| match self.missing {
            Some(missing) if usize::from(missing) == bin => strata,
            _ => (centre * strata as f64) as usize,
        };
        self.centres.iter().enumerate().map(stratum).collect()
    }

    /// The bin of each row.
    pub fn codes(&self) -> &[u16] {
        &self.codes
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

/// Where each of at most `most` bins of the sorted keys ends. Few distinct values get a bin each.
fn bin_ends(sorted: &[u64], most: usize) -> Vec<usize> {
    let run_end = |at: usize| at + sorted[at..].partition_point(|&key| key == sorted[at]);
    let first = (!sorted.is_empty()).then(|| run_end(0));
    let runs = std::iter::successors(first, |&end| (end < sorted.len()).then(|| run_end(end)));
    let mut ends: Vec<usize> = runs.take(most.saturating_add(1)).collect();
    if ends.len() > most {
        ends.clear();
        let mut start = 0;
        while start < sorted.len() {
            let left = most - ends.len();
            let last = start + (sorted.len() - start).div_ceil(left) - 1;
            let (from, to) = (sorted.partition_point(|&key| key < sorted[last]), run_end(last));
            // A value that would swamp its smaller neighbours starts the next bin.
            start =
                if left > 1 && from > start && to - from > last + 1 - start { from } else { to };
            ends.push(start);
        }
    }
    ends
}
