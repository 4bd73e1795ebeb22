//! Checks the p-values against the assumptions of the guarantee.
//!
//! Each check looks for something that independent signals among nulls do not cause. They read
//! hidden p-values, so their verdict may only refuse a run, which adds no false discovery.
//!
//! `docs/star.md` has, for each threshold, the design that goes wrong without it.

mod cliff;
mod patches;
mod spread;

use mt_core::hash::{mix, unit};
use mt_core::sort::{float_key, sort_by_key};

use crate::structure::Shape;

/// How the p-values contradict the [`ASSUMPTIONS`](crate::ASSUMPTIONS). It prints as a clause.
#[derive(Debug, Clone, Copy, PartialEq, thiserror::Error)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "kebab-case")
)]
#[non_exhaustive]
pub enum Violation {
    /// Large p-values gather in patches.
    #[error(
        "large p-values gather in patches, as when neighbouring tests are correlated or a parent's test reuses its \
         children's data, and a patch of small ones then passes for signal"
    )]
    CorrelatedNeighbours,
    /// The tests have all moved towards significance together.
    #[error(
        "the z-scores have all shifted towards significance, with only {spread:.2} times the spread of nulls, as when \
         all the tests share a source of noise"
    )]
    SharedNoise {
        /// The spread of the z-scores, relative to that of independent nulls.
        spread: f64,
    },
    /// The histogram drops abruptly and rises again.
    #[error(
        "the p-values thin out abruptly above {at:.2} and gather again further up, as when the density of the nulls \
         falls, and nulls then go uncounted"
    )]
    FallingDensity {
        /// About where the density drops.
        at: f64,
    },
}

/// The first violation found in `p`, which is in the order of the shape's rows.
pub(crate) fn violation(p: &[f64], tied: bool, shape: &dyn Shape) -> Option<Violation> {
    let mut ascending: Vec<(f64, u32)> = p.iter().copied().zip(0..).collect();
    sort_by_key(&mut ascending, |entry| float_key(entry.0));
    if tied {
        break_ties(&mut ascending);
    }
    let mut by_row = vec![0.0; p.len()];
    ascending.iter().for_each(|&(p, row)| by_row[row as usize] = p);
    if patches::large_p_values_gather(&by_row, shape) {
        return Some(Violation::CorrelatedNeighbours);
    }

    let ascending: Vec<f64> = ascending.into_iter().map(|entry| entry.0).collect();
    if let Some(spread) = spread::too_narrow(&ascending) {
        return Some(Violation::SharedNoise { spread });
    }
    // Tied p-values are masked by uniform draws, which a falling density cannot mislead.
    let cliff = if tied { None } else { cliff::find(&ascending) };
    cliff.map(|at| Violation::FallingDensity { at })
}

/// Randomises the p-values: each is drawn from the gap down to the next smaller one. That makes the
/// nulls of an exact discrete test uniform. The list stays in ascending order.
fn break_ties(ascending: &mut [(f64, u32)]) {
    let mut below = 0.0;
    for same in ascending.chunk_by_mut(|a, b| a.0 == b.0) {
        let value = same[0].0;
        for (p, row) in same.iter_mut() {
            *p = below + (value - below) * unit(mix(value.to_bits(), (*row).into()));
        }
        sort_by_key(same, |entry| float_key(entry.0));
        below = value;
    }
}
