//! Guards the count of nulls against noise that makes all of them a little too wide.
//!
//! The estimate takes each blue candidate for `1 / (1 - p*)` nulls. Shared noise makes fewer nulls
//! blue than that, and no check can tell it from weak signal. The rows that have left the set show
//! how often a null is blue in this sample.
//!
//! The guard uses revealed p-values alone and never lowers the estimate, so the run still ends at a
//! stopping time at which the paper's estimate is below the level.

/// A p-value below this is strong. Nulls that are too wide give few of them.
const STRONG: f64 = 0.001;
/// Each strong p-value vouches for this many signals, as it does if their z-scores have mean 2.5.
const VOUCHED: f64 = 3.5;
/// The share of blue nulls is believed to be at least this part of `1 - p*`. Anything beyond is put
/// down to weak signals that the shape left out.
const LEAST_PART: f64 = 0.8;

/// What has been revealed.
#[derive(Default)]
pub(super) struct Revealed {
    rows: usize,
    blue: usize,
    strong: usize,
}

impl Revealed {
    pub fn add(&mut self, p: f64, p_star: f64) {
        self.rows += 1;
        self.blue += usize::from(p > p_star);
        self.strong += usize::from(p < STRONG);
    }

    /// The chance that a null is blue: `1 - p*`, or less if the revealed nulls fall short of that by
    /// over a standard error.
    pub fn blue_chance(&self, p_star: f64) -> f64 {
        let uniform = 1.0 - p_star;
        let nulls = (self.rows as f64 - VOUCHED * self.strong as f64).max(1.0);
        let standard_error = (p_star * uniform / nulls).sqrt();
        let seen = (self.blue + 1) as f64 / nulls;
        (seen + standard_error).clamp(LEAST_PART * uniform, uniform)
    }
}
