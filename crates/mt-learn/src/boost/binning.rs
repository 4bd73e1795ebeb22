//! Features as one byte each.

use std::hint::select_unpredictable;

use ndarray::{ArrayView1, ArrayView2, Axis};
use rayon::prelude::*;

use crate::Error;
use crate::data::Data;

/// The code of a missing value, and of a level that training did not see.
pub(super) const MISSING: u8 = 255;

/// Quantiles come from an evenly spaced sample of at most this many rows.
const SAMPLE: usize = 100_000;
/// Values coded together.
const LANES: usize = 8;
/// About the values coded by one task, which fit in the cache.
const BLOCK_VALUES: usize = 1 << 14;

#[derive(Debug, Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) enum Binning {
    /// The upper edge of every bin but the last.
    Numeric(Vec<f64>),
    /// The number of levels.
    Categorical(usize),
}

impl Binning {
    pub fn of_columns(data: &Data, categorical: &[usize], bins: usize) -> Result<Vec<Self>, Error> {
        categorical.iter().try_for_each(|&column| data.check_levels(column))?;
        let of_column = |j| match data.x.column(j) {
            x if categorical.contains(&j) => {
                Self::Categorical(x.fold(0.0, |top, x| x.max(top)) as usize + 1)
            }
            x => Self::quantiles(x, &data.weights, bins),
        };
        Ok((0..data.x.ncols()).into_par_iter().map(of_column).collect())
    }

    /// A bin for each distinct value if there are few enough, else bins of equal weight.
    fn quantiles(x: ArrayView1<f64>, weights: &[f64], bins: usize) -> Self {
        struct Mass {
            value: f64,
            weight: f64,
        }
        let rows = (0..x.len()).step_by(x.len().div_ceil(SAMPLE)).filter(|&row| !x[row].is_nan());
        let mut masses: Vec<Mass> =
            rows.map(|row| Mass { value: x[row], weight: weights[row] }).collect();
        masses.sort_unstable_by(|a, b| a.value.total_cmp(&b.value));
        masses.dedup_by(|next, kept| {
            let tied = next.value == kept.value;
            kept.weight += if tied { next.weight } else { 0.0 };
            tied
        });
        // A bin closes once it has its share of the weight that the closed ones have left.
        let mut unbinned: f64 = masses.iter().map(|mass| mass.weight).sum();
        let mut filled = 0.0;
        let mut edges = Vec::new();
        for [last, next] in masses.array_windows() {
            filled += last.weight;
            let open = bins - edges.len();
            if open > 1 && (masses.len() <= bins || filled * open as f64 >= unbinned) {
                let middle = last.value.midpoint(next.value);
                edges.push(if middle < next.value { middle } else { last.value });
                unbinned -= filled;
                filled = 0.0;
            }
        }
        Self::Numeric(edges)
    }

    /// The number of bins, not counting [`MISSING`].
    pub fn bins(&self) -> usize {
        match self {
            Self::Numeric(edges) => edges.len() + 1,
            Self::Categorical(levels) => *levels,
        }
    }

    /// The codes of a few values. Their searches go in step, which hides the latency of each look-up.
    #[inline]
    fn codes(&self, values: [f64; LANES]) -> [u8; LANES] {
        let edges = match self {
            Self::Numeric(edges) => edges,
            Self::Categorical(levels) => {
                return values
                    .map(|x| if (0.0..*levels as f64).contains(&x) { x as u8 } else { MISSING });
            }
        };
        let (mut below, mut span) = ([0; LANES], edges.len() + 1);
        while span > 1 {
            let half = span / 2;
            for (below, &x) in below.iter_mut().zip(&values) {
                *below = select_unpredictable(edges[*below + half - 1] < x, *below + half, *below);
            }
            span -= half;
        }
        std::array::from_fn(|i| if values[i].is_nan() { MISSING } else { below[i] as u8 })
    }
}

/// The codes of `x`, row by row. Columns that are not `wanted` are left at 0.
pub(super) fn encode(
    binnings: &[Binning],
    x: ArrayView2<f64>,
    wanted: impl Fn(usize) -> bool + Sync,
) -> Vec<u8> {
    let mut codes = vec![0; x.len()];
    let width = binnings.len();
    let block = (BLOCK_VALUES / width + 1).next_multiple_of(LANES);
    let blocks: Vec<_> = x.axis_chunks_iter(Axis(0), block).collect();
    codes.par_chunks_mut(block * width).zip(blocks).for_each(|(codes, x)| {
        for (j, binning) in binnings.iter().enumerate().filter(|&(j, _)| wanted(j)) {
            let column = x.column(j);
            for (at, codes) in (0..).step_by(LANES).zip(codes.chunks_mut(LANES * width)) {
                let values = std::array::from_fn(|i| column[(at + i).min(column.len() - 1)]);
                let rows = codes.chunks_exact_mut(width).zip(binning.codes(values));
                rows.for_each(|(row, code)| row[j] = code);
            }
        }
    });
    codes
}
