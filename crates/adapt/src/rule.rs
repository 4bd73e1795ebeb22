//! What an update rule must provide.

use std::sync::Arc;

use rayon::prelude::*;

use crate::{Observed, View};

/// Why an update rule could not rank the rows.
pub type RuleError = Box<dyn std::error::Error + Send + Sync>;

/// Decides which hidden rows to reveal next. With independent, continuous nulls no rule can
/// break FDR control.
///
/// Any `FnMut(&View) -> Vec<f64>` is a rule that returns [`Ranking::Rows`].
///
/// ```
/// # let p: Vec<f64> = (0..1000).map(|i| (i as f64 + 0.5) / if i < 50 { 1e7 } else { 1e3 }).collect();
/// use adapt::{Adapt, Covariates, PValues, View};
///
/// let mut largest_first = |view: &View| view.masked();
/// let fit = Adapt::new().run_with(&PValues::new(p)?, &Covariates::new(), &mut largest_first)?;
/// assert!(fit.count(0.1) >= 50);
/// # Ok::<(), adapt::Error>(())
/// ```
pub trait Rule {
    /// Ranks the hidden rows.
    ///
    /// A rule that returns surfaces is called once more at the end with every row revealed, and that
    /// surface gives the local fdr.
    ///
    /// # Errors
    /// Any. The run records it and goes on with a simpler rule.
    fn update(&mut self, view: &View) -> Result<Ranking, RuleError>;

    /// How many rows to reveal by the ranking just given: by default 15% of those hidden.
    fn batch(&self, view: &View) -> usize {
        view.hidden().len() * 15 / 100
    }

    /// The rule's name in messages.
    fn name(&self) -> String {
        "custom".into()
    }

    /// Whether the rule returns surfaces that it fits to the [usable](View::usable) covariates of
    /// the [training rows](View::trains_on) alone, as the built-in models do.
    ///
    /// The run then allows for correlated rows: it updates the rule once for each fold of blocks,
    /// and adds what the other covariates say. With any other rule it can only warn.
    fn holds_out(&self) -> bool {
        false
    }

    /// What the rule chose and why, a sentence each.
    fn choices(&self) -> Vec<String> {
        Vec::new()
    }

    /// How much each of the view's covariates mattered, on any non-negative scale.
    fn importance(&self) -> Option<Vec<f64>> {
        None
    }
}

impl<F: FnMut(&View) -> Vec<f64>> Rule for F {
    fn update(&mut self, view: &View) -> Result<Ranking, RuleError> {
        Ok(Ranking::Rows(self(view)))
    }
}

/// An order of the hidden rows. The highest score is revealed first, and of equal scores the larger masked value.
#[derive(Clone)]
pub enum Ranking {
    /// One score for each of [`View::hidden`].
    Rows(Vec<f64>),
    /// A fitted model, from which thresholds and local fdr follow too.
    Surface(Arc<dyn Surface>),
}

/// A model fitted to a [`View`], whose row numbers it uses.
pub trait Surface: Send + Sync {
    /// The score that `row` would have with this masked value, best the log odds that it is blue.
    /// It should not decrease in `masked`, and is compared in single precision.
    fn score(&self, row: usize, masked: f64) -> f64;

    /// The probability that `row` would be null with this p-value.
    fn lfdr(&self, row: usize, p: f64) -> f64;

    /// The probability that `row` is not null, from its covariates alone.
    fn non_null_share(&self, row: usize) -> f64;

    /// Whether the score is sure never to decrease in the masked value.
    /// If not, the run makes it so on tied p-values, at some cost in time.
    fn is_monotone(&self) -> bool {
        false
    }

    /// Writes the scores of some hidden rows.
    fn score_hidden(&self, view: &View, rows: &[u32], scores: &mut [f32]) {
        for (&row, score) in rows.iter().zip(scores) {
            if let Observed::Hidden { masked } = view.observed(row as usize) {
                *score = self.score(row as usize, masked) as f32;
            }
        }
    }

    /// The largest masked value up to `limit` at which the score of `row` is at most `cut`, or 0.
    fn threshold(&self, row: usize, cut: f64, limit: f32) -> f32 {
        crossing(limit, |masked| self.score(row, masked) <= cut)
    }

    /// Lowers each row's threshold to where its score is at most `cut`.
    fn lower_thresholds(&self, cut: f64, thresholds: &mut [f32]) {
        let rows = thresholds.par_iter_mut().enumerate().with_min_len(256);
        rows.for_each(|(row, threshold)| *threshold = self.threshold(row, cut, *threshold));
    }
}

/// The largest value up to `limit`, to about three digits, at which `holds`, or 0 if there is none.
fn crossing(limit: f32, holds: impl Fn(f64) -> bool) -> f32 {
    if limit <= f32::MIN_POSITIVE || holds(limit.into()) {
        return limit;
    }
    // A round seldom lowers a threshold by more than this factor, so the search looks there first.
    const USUAL_FALL: f32 = 16.0;
    // Bisecting the bits is bisecting the logarithm. This leaves 11 bits of the mantissa.
    const RESOLUTION: u32 = 1 << 12;
    let (mut low, mut high) = (f32::MIN_POSITIVE.to_bits(), limit.to_bits());
    let near = (limit / USUAL_FALL).max(f32::MIN_POSITIVE);
    if holds(near.into()) {
        low = near.to_bits();
    } else if holds(f32::MIN_POSITIVE.into()) {
        high = near.to_bits();
    } else {
        return 0.0;
    }
    while high - low > RESOLUTION {
        let middle = low.midpoint(high);
        if holds(f32::from_bits(middle).into()) {
            low = middle;
        } else {
            high = middle;
        }
    }
    f32::from_bits(low)
}
