//! The few values from which the grid of a family is judged.

use rayon::prelude::*;

use crate::PValues;
use crate::hash::mix;

/// The size of each half of a sample.
const SIZE: usize = 256;

/// Distinct p-values strictly between 0 and 1. The order of the rows does not change them.
pub(super) struct Sample {
    /// Those that were drawn, with the smallest of the family, in ascending order. The smallest say
    /// most about a zero, and are printed with the least absolute error.
    values: Vec<f64>,
    /// A draw from the whole range.
    drawn: Vec<f64>,
}

impl Sample {
    /// `None` if there are no such values, or if one is below `finest`.
    pub fn of(p: &PValues, finest: f64) -> Option<Self> {
        // A value that is stored as a logarithm is negative, and so counts as below.
        if p.codes().par_iter().with_min_len(1 << 16).any(|&code| code != 0.0 && code < finest) {
            return None;
        }
        let drawn = first_by(p, |bits| mix(0, bits));
        let mut values = first_by(p, |bits| bits);
        values.extend(&drawn);
        values.sort_unstable_by(f64::total_cmp);
        values.dedup();
        (!values.is_empty()).then_some(Self { values, drawn })
    }

    pub fn values(&self) -> &[f64] {
        &self.values
    }

    pub fn drawn(&self) -> &[f64] {
        &self.drawn
    }

    /// The least positive p-value of the family.
    pub fn least(&self) -> f64 {
        self.values[0]
    }
}

/// The distinct values whose bits have the least keys, in order of key.
fn first_by(p: &PValues, key: impl Fn(u64) -> u64 + Sync) -> Vec<f64> {
    let mut first = p.tally(
        || First { keyed: Vec::new(), limit: u64::MAX },
        |first, _, p| {
            let value = p.value();
            if value > 0.0 && value < 1.0 {
                first.offer(key(value.to_bits()), value);
            }
        },
        |first, other| first.keyed.extend(other.keyed),
    );
    first.trim();
    first.keyed.into_iter().map(|(_, value)| value).collect()
}

/// The values with the least keys so far.
struct First {
    keyed: Vec<(u64, f64)>,
    /// No key from this up can be among them.
    limit: u64,
}

impl First {
    #[inline]
    fn offer(&mut self, key: u64, value: f64) {
        if key < self.limit {
            self.keyed.push((key, value));
            if self.keyed.len() == 4 * SIZE {
                self.trim();
            }
        }
    }

    fn trim(&mut self) {
        self.keyed.sort_unstable_by_key(|&(key, _)| key);
        self.keyed.dedup();
        self.keyed.truncate(SIZE);
        if let Some(&(key, _)) = self.keyed.get(SIZE - 1) {
            self.limit = key;
        }
    }
}
