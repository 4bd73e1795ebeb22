//! Chooses `p*` by the true discoveries that the model predicts for each value.
//!
//! A low `p*` lets a small set be rejected. A high one hides less, and takes fewer weak signals
//! for nulls. The numbers here affect the power alone, and `docs/star.md` has what they buy.

use mt_core::normal::upper_tail;
use mt_core::sort::sort_by_key;

use super::Model;
use super::effects::{blue_chance, dot};

/// The values to choose from. None is a round number, so that no rounded p-value equals one.
const GRID: [f64; 4] = [0.1003, 0.3007, 0.5503, 0.8009];
/// The estimate counts a p-value of 1 as `1 / (1 - p*)` nulls. So where over this share of the
/// p-values is 1, as from a discrete test, only the lowest values of the grid are offered.
const MANY_ONES: f64 = 0.1;
const OFFERED_WITH_MANY_ONES: usize = 2;
/// A value is offered only if so many rows would be blue among nulls. With fewer, little can be rejected.
const LEAST_BLUE: f64 = 25.0;

/// The levels over which the predicted discoveries are averaged.
const LEVELS: [f64; 3] = [0.05, 0.1, 0.2];
/// With so many predicted discoveries the highest `p*` is best, and the fits between can be spared.
const MANY_DISCOVERIES: f64 = 1000.0;
/// A higher `p*` also ranks the rows better, which the present mask cannot show. It is credited
/// with this factor more discoveries.
const GAIN_FROM_RANKING: f64 = 1.15;
/// The prediction ignores the shape, which lets a run reach only about this share of a set's size.
const REACHABLE_SHARE: f64 = 0.9;
/// Each set for which discoveries are predicted is larger than the last by one part in this many.
const SET_SPACING: usize = 32;
/// Added to the variance of the count of blue rows, which may be 0.
const LEAST_VARIANCE: f64 = 0.05;

/// The values of `p*` on offer, in ascending order, for so many p-values of which `ones` are 1.
/// A continuous null is never 1, so they say nothing of any null's colour.
pub(crate) fn grid(tested: usize, ones: usize) -> Vec<f64> {
    let many_ones = ones as f64 > MANY_ONES * tested as f64;
    let most = if many_ones { OFFERED_WITH_MANY_ONES } else { GRID.len() };
    let useful = GRID.partition_point(|p_star| (1.0 - p_star) * tested as f64 >= LEAST_BLUE);
    GRID[..useful.clamp(1, most)].to_vec()
}

/// What is expected of the `size` rows that are likeliest to be signals.
struct Top {
    size: f64,
    signals: f64,
    /// The blue signals, per unit of a signal's chance to be blue.
    exposure: f64,
}

impl Model {
    /// How many places to go up the `grid` from its first value, at which the model was fitted.
    ///
    /// There is no way down, so it goes one place at a time unless the best is plain.
    pub fn advance(&self, grid: &[f64]) -> usize {
        let [current, higher @ ..] = grid else { return 0 };
        if higher.is_empty() {
            return 0;
        }
        let tops = self.tops();
        let here = self.true_discoveries(*current, &tops);
        let above = higher.iter().map(|&p_star| self.true_discoveries(p_star, &tops));
        let above = above.fold(0.0, f64::max);
        if above > MANY_DISCOVERIES {
            return higher.len();
        }
        // Less than one discovery is no reason to stay.
        usize::from(here < GAIN_FROM_RANKING * above || here < 1.0)
    }

    /// Nested sets of the rows likeliest to be signals.
    fn tops(&self) -> Vec<Top> {
        let mut ranked = self.rows.clone();
        sort_by_key(&mut ranked, |row| (!row.posterior.to_bits()).into());
        let mut tops = Vec::new();
        let (mut signals, mut exposure) = (0.0, 0.0);
        let mut next_size = 1;
        for (size, row) in (1..).zip(&ranked) {
            signals += f64::from(row.posterior);
            exposure += f64::from(row.posterior / row.ratio);
            if size == next_size || size == ranked.len() {
                tops.push(Top { size: size as f64, signals, exposure });
                next_size += 1 + size / SET_SPACING;
            }
        }
        tops
    }

    /// The true discoveries expected at `p_star`, averaged over the levels.
    fn true_discoveries(&self, p_star: f64, tops: &[Top]) -> f64 {
        let blue_signal = dot(&blue_chance(p_star), &self.strengths);
        let found = |alpha: f64, top: &Top| {
            let blue = (top.size - top.signals) * (1.0 - p_star) + top.exposure * blue_signal;
            let size = REACHABLE_SHARE * top.size;
            let allowed = (alpha * (1.0 - p_star) * (1.0 + size) - 1.0).floor();
            // The chance that a Poisson count is at most that, with a continuity correction.
            let stops = upper_tail((blue - allowed - 0.5) / (blue + LEAST_VARIANCE).sqrt());
            if allowed < 0.0 { 0.0 } else { top.signals * stops }
        };
        let best = |alpha| tops.iter().map(|top| found(alpha, top)).fold(0.0, f64::max);
        LEVELS.map(best).iter().sum::<f64>() / LEVELS.len() as f64
    }
}
