//! The one check for a covariate that was computed from the p-value or its test statistic.

mod function;
mod profile;
mod separation;

use mt_core::hash::mix;
use mt_core::parallel::keep;
use mt_core::sort::{sort_by_key, value_key};

use crate::{Bins, Column};
use separation::Classed;

/// About the most rows that a verdict rests on. The verdicts settle by 5,000, and sorting this
/// many costs little beside the fit of any model.
const MOST_ROWS: usize = 20_000;

/// Tells whether a covariate gives away the p-value, which would void the guarantee of any method
/// that learns from it.
///
/// It looks for two things:
///
/// - **A function of the p-value**: a column in the order of the p-values, or whose absolute
///   value is, or a label such as "not significant" that marks exactly those above some limit.
///   Fewer than seven values are too often in order by chance, so there it knows only the usual
///   forms: p, 1 - p, log p, z and z².
/// - **A noisy relative**, such as a fold change. It gathers the largest p-values in one place,
///   and leaves none beside the middling ones. This shows from a few hundred tests up.
///
/// The screen reads the p-values, so its verdict may refuse a run but must not steer one. It does
/// not depend on the order of the rows.
///
/// ```
/// use mt_covariates::{Bins, Covariates, Screen};
///
/// let p = [0.61, 0.004, 0.33, 0.92, 0.08, 0.47, 0.75, 0.21];
/// let x = Covariates::new()
///     .numeric("mean count", vec![12.0, 340.0, 7.0, 55.0, 21.0, 90.0, 3.0, 18.0])
///     .numeric("rank", vec![6.0, 1.0, 4.0, 8.0, 2.0, 5.0, 7.0, 3.0]);
/// let screen = Screen::new(&p);
/// let gives_away = |column| screen.gives_away(column, &Bins::new(column, &p));
/// assert!(!gives_away(&x.columns()[0]) && gives_away(&x.columns()[1]));
/// ```
#[derive(Debug, Clone)]
pub struct Screen {
    /// The tests, or a sample of many, in ascending order of p.
    sorted: Vec<Test>,
    /// The rows on which a noisy relative is judged.
    classed: Vec<Classed>,
}

#[derive(Debug, Clone, Copy, Default)]
struct Test {
    p: f64,
    row: u32,
}

impl Screen {
    /// Prepares the p-values, NaN if missing, for any number of covariates.
    pub fn new(p: &[f64]) -> Self {
        // Sampling by value keeps ties together, and does not depend on the order of the rows.
        let limit = (u64::MAX / p.len().max(1) as u64).saturating_mul(MOST_ROWS as u64);
        let mut sorted = keep(p.len(), |row| {
            let is_sampled = !p[row].is_nan() & (mix(0, p[row].to_bits()) <= limit);
            (is_sampled, Test { p: p[row], row: row as u32 })
        });
        sort_by_key(&mut sorted, |test| value_key(test.p));
        Self { classed: separation::rows(p, &sorted), sorted }
    }

    /// Whether the covariate, with its `bins` over the same p-values, gives those away.
    ///
    /// # Panics
    /// If the column is shorter than the list of p-values.
    pub fn gives_away(&self, column: &Column, bins: &Bins) -> bool {
        bins.len() > 1
            && (function::is_function(&self.sorted, column)
                || separation::separates(&self.classed, bins))
    }
}
