//! Zeros that are not evidence.
//!
//! A zero from underflow stands for a p-value below 1e-308. A zero in a rounded column, or from
//! `b / B` with no permutation as extreme as the data, is only the first point of a coarse grid,
//! and nulls land there too. The other p-values tell which it is.

mod fractions;
mod precision;
mod sample;

use std::fmt;

use crate::{Finding, PValues, Prob, Severity};
use fractions::CommonDenominator;
use precision::Precision;
use sample::Sample;

/// Fewer p-values may lie on a coarse grid by chance, or as an example that someone typed.
const LONG: usize = 20;
/// A zero on a finer grid is overwhelming in any family, whatever made it.
const MOST_DECIMALS: i32 = 12;
/// A density that does not rise leaves a gap empty, and puts this many rows in the same length
/// above it, less than once in a thousand times.
const CROWD_ABOVE_GAP: usize = 10;

/// The finding that a family's zeros are the first point of a grid, and not overwhelming evidence.
///
/// Every p-value of such a family was raised to a valid one, as its [`Grid`] describes.
///
/// ```
/// use mt_core::{Grid, PValues};
///
/// // A perfect null, from 999 permutations.
/// let p = PValues::new((0..=999).map(|b| f64::from(b) / 999.0).collect::<Vec<_>>())?;
/// let zeros = p.zeros().unwrap();
/// assert_eq!((zeros.grid, zeros.taken_as), (Grid::Permutations(999), 0.001));
/// assert_eq!(mt_core::bh(&p).count(0.5), 0);
/// # Ok::<(), mt_core::Error>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Zeros {
    /// The number of p-values that were 0.
    pub count: usize,
    /// What the p-values lay on.
    pub grid: Grid,
    /// The p-value that a zero became.
    pub taken_as: f64,
}

/// The values that a coarse column of p-values can take.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "kebab-case")
)]
#[non_exhaustive]
pub enum Grid {
    /// Numbers with this many decimals. Each is raised by one unit of its last place.
    ///
    /// Half a unit would undo rounding. But three decimals are also what `b / 1000` gives, whose
    /// nulls are 0 twice as often, and no column can show which of the two it is. Only for a `B`
    /// between 1000 and 2000, rounded to three decimals, does a unit fall short, by an eighth at most.
    Decimals(u8),
    /// `b / B` with this `B`. Each becomes `(b + 1) / (B + 1)` (Phipson and Smyth 2010), or
    /// `(b + 2) / (B + 1)` if one tail was doubled.
    Permutations(u32),
    /// `b / B` with a `B` for each row, as in GSEA. A zero does not show its own, so every row is
    /// treated as if it had this many permutations, about half the usual number.
    PermutationsByRow(u32),
}

impl Zeros {
    /// The finding for two families taken as one, which names the coarser grid.
    pub(crate) fn joined(self, other: Self) -> Self {
        let coarser = if other.taken_as > self.taken_as { other } else { self };
        Self { count: self.count + other.count, ..coarser }
    }
}

impl Finding for Zeros {
    fn name(&self) -> &'static str {
        "zeros"
    }

    fn severity(&self) -> Severity {
        Severity::Caution
    }
}

impl fmt::Display for Zeros {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { count, grid, taken_as } = *self;
        let verb = if count == 1 { "is" } else { "are" };
        let (cause, remedy) = match grid {
            Grid::Decimals(decimals) => (
                format!(
                    "are rounded to {decimals} decimal{}",
                    if decimals == 1 { "" } else { "s" }
                ),
                "For full power give them unrounded, or as (b + 1) / (B + 1) if they count permutations",
            ),
            Grid::Permutations(total) => (
                format!("are counts of permutations, b / {total}"),
                "More permutations would give more power",
            ),
            Grid::PermutationsByRow(_) => (
                "are counts of permutations, b / B with a B for each row".into(),
                "For full power give (b + 1) / (B + 1)",
            ),
        };
        let two_digits: f64 = format!("{taken_as:.1e}").parse().map_err(|_| fmt::Error)?;
        write!(
            f,
            "The p-values {cause}, and {count} of them {verb} 0, which is then not overwhelming evidence. \
             Each is raised by one step to make it valid, 0 to {}. {remedy}.",
            Prob(two_digits)
        )
    }
}

/// How to make the p-values of one family valid.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Repair {
    grid: Grid,
    precision: Precision,
    /// What one permutation adds to `b`: 2 if one tail was doubled, else 1.
    stride: f64,
}

impl Repair {
    /// The repair for a family that holds zeros, or `None` if they are overwhelming evidence.
    pub fn of(p: &PValues) -> Option<Self> {
        let sample = Sample::of(p, 10f64.powi(-MOST_DECIMALS))?;
        let precision = Precision::of(sample.values());
        let repair = |grid| Self { grid, precision, stride: 1.0 };
        let is_long = p.tested() >= LONG;

        if let Some(common) = CommonDenominator::of(sample.values(), precision) {
            let CommonDenominator { total, stride, reaches_zero } = common;
            let repair = Self { stride: stride.into(), ..repair(Grid::Permutations(total)) };
            return (reaches_zero && (is_long || total as usize >= LONG)).then_some(repair);
        }
        if !is_long {
            return None;
        }
        if let Some(total) = fractions::low_denominator(&sample, precision) {
            return Some(repair(Grid::PermutationsByRow(total)));
        }
        let decimals = precision.fixed_decimals().filter(|&decimals| decimals <= MOST_DECIMALS)?;
        let least = sample.least();
        Some(repair(if is_floor(p, least, precision.unit(least)) {
            // The least value is 1 / B for the row with the most permutations.
            Grid::PermutationsByRow((0.5 / least).ceil() as u32)
        } else {
            Grid::Decimals(decimals as u8)
        }))
    }

    /// The valid p-value that `p` stands for.
    pub fn raise(&self, p: f64) -> f64 {
        let error = self.precision.error(p);
        let highest = p + error;
        let raised = match self.grid {
            Grid::Decimals(decimals) => {
                let scale = 10f64.powi(decimals.into());
                ((p + self.precision.unit(p)) * scale).round() / scale
            }
            Grid::Permutations(total) => {
                let total = f64::from(total);
                let shows_count = 2.0 * error * total < 1.0;
                let count = if shows_count { (highest * total).floor() } else { highest * total };
                (count + self.stride) / (total + 1.0)
            }
            Grid::PermutationsByRow(total) => {
                let total = f64::from(total);
                (highest * total + 1.0) / (total + 1.0)
            }
        };
        raised.min(1.0)
    }

    /// The finding for a family with `count` zeros.
    pub fn finding(&self, count: usize) -> Zeros {
        Zeros { count, grid: self.grid, taken_as: self.raise(0.0) }
    }
}

/// Whether rows crowd at the `least` positive value, though the decimals could show smaller ones.
///
/// That is all that is left of a denominator for each row once the p-values are rounded.
fn is_floor(p: &PValues, least: f64, unit: f64) -> bool {
    let gap = least - unit;
    let above_gap = least..least + gap - 0.5 * unit;
    let crowd = p.tally(
        || 0,
        |crowd, _, p| *crowd += usize::from(above_gap.contains(&p.value())),
        |crowd, other| *crowd += other,
    );
    // Conservative nulls leave a gap too, but stay well below the uniform density just above it.
    let is_dense = crowd as f64 >= 0.5 * gap * p.tested() as f64;
    crowd >= CROWD_ABOVE_GAP && is_dense
}
