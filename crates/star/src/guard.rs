//! Guards the estimate of FDP against noise that makes all the nulls a little too wide.
//!
//! The estimate takes each blue candidate for `1 / (1 - p*)` nulls. Shared noise makes fewer nulls
//! blue than that, and no check can tell it from weak signal. The rows that have left the set show
//! how often a null is blue in this sample.
//!
//! The guard is shown revealed p-values alone and can only raise the estimate, so the run still ends
//! at a stopping time at which the paper's estimate is below the level.

/// A p-value below this is all but surely a signal's: nulls that are too wide give few of them.
const SMALL_P: f64 = 0.001;
/// The signals for each such p-value, if their z-scores have mean 2.5: `1 / (1 - Phi(3.09 - 2.5))`.
/// Without it the signals that the shape leaves out would pass for red nulls, and cost power.
const SIGNALS_PER_SMALL_P: f64 = 3.5;
/// The chance that a null is blue is taken to be at least this share of `1 - p*`. A greater shortfall
/// is put down to weak signals that the shape left out.
const LEAST_SHARE: f64 = 0.8;
/// The highest level in common use. What the guard does above it is not reported.
const HIGHEST_USUAL_LEVEL: f64 = 0.2;

/// Counts of the rows that have been revealed.
#[derive(Default)]
pub(crate) struct Guard {
    rows: usize,
    blue: usize,
    small: usize,
    largest_raise: f64,
}

impl Guard {
    pub fn reveal(&mut self, p: f64, p_star: f64) {
        self.rows += 1;
        self.blue += usize::from(p > p_star);
        self.small += usize::from(p < SMALL_P);
    }

    /// The chance that a null is blue: `1 - p*`, or less if the revealed nulls fall short of that by
    /// over a standard error.
    pub fn blue_chance(&self, p_star: f64) -> f64 {
        let uniform = 1.0 - p_star;
        let nulls = (self.rows as f64 - SIGNALS_PER_SMALL_P * self.small as f64).max(1.0);
        let standard_error = (p_star * uniform / nulls).sqrt();
        let observed = (self.blue + 1) as f64 / nulls;
        (observed + standard_error).clamp(LEAST_SHARE * uniform, uniform)
    }

    /// Notes that the run has used the present [`blue_chance`](Self::blue_chance) for this estimate.
    pub fn note(&mut self, fdp: f64, p_star: f64) {
        if fdp <= HIGHEST_USUAL_LEVEL {
            let raise = (1.0 - p_star) / self.blue_chance(p_star) - 1.0;
            self.largest_raise = self.largest_raise.max(raise);
        }
    }

    /// The most by which an estimate at a usual level was raised, as a share of it, if any was.
    pub fn largest_raise(&self) -> Option<f64> {
        (self.largest_raise > 0.0).then_some(self.largest_raise)
    }
}
