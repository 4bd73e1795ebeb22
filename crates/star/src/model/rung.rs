//! Chooses `p*` by the yield that the model predicts for each value.
//!
//! A low `p*` lets a small set be rejected. A high one hides less, and takes fewer weak signals
//! for nulls.

use mt_core::normal::upper_tail;
use mt_core::sort::sort_by_key;

use super::Model;
use super::effects::{blue_chance, dot};

/// The levels to serve.
const LEVELS: [f64; 3] = [0.05, 0.1, 0.2];
/// A yield this large will not change the choice when seen more clearly.
const PLENTY: f64 = 1000.0;
/// A higher rung also ranks the rows better, which this view cannot show.
const SHARPER: f64 = 1.15;
/// The prediction ignores the shape, which lets a run reach only about this share of a set's size.
const REACHED: f64 = 0.9;
/// A yield this small is no reason to stay.
const NOTHING: f64 = 1.0;

/// What is expected of the most promising `size` rows.
struct Top {
    size: f64,
    signals: f64,
    /// The blue signals, per unit of a signal's chance to be blue.
    exposure: f64,
}

impl Model {
    /// How many of the `rungs` to go up from the first, on which the model was fitted.
    ///
    /// There is no way down, so it goes one at a time unless the best rung is plain.
    pub fn climb(&self, rungs: &[f64]) -> usize {
        if rungs.len() == 1 {
            return 0;
        }
        let tops = self.tops();
        let yields: Vec<f64> = rungs.iter().map(|&p_star| self.yield_at(p_star, &tops)).collect();
        let higher = yields[1..].iter().copied().fold(0.0, f64::max);
        if higher > PLENTY {
            rungs.len() - 1
        } else {
            usize::from(yields[0] < SHARPER * higher || yields[0] < NOTHING)
        }
    }

    /// Nested sets of the rows likeliest to be signals, each a few percent larger than the last.
    fn tops(&self) -> Vec<Top> {
        let mut ranked = self.rows.clone();
        sort_by_key(&mut ranked, |row| (!row.posterior.to_bits()).into());
        let (mut tops, mut signals, mut exposure, mut due) = (Vec::new(), 0.0, 0.0, 1);
        for (size, row) in (1..).zip(&ranked) {
            signals += f64::from(row.posterior);
            exposure += f64::from(row.posterior / row.ratio);
            if size == due || size == ranked.len() {
                tops.push(Top { size: size as f64, signals, exposure });
                due += 1 + size / 32;
            }
        }
        tops
    }

    /// The true discoveries expected, averaged over the levels.
    fn yield_at(&self, p_star: f64, tops: &[Top]) -> f64 {
        let blue_signal = dot(&blue_chance(p_star), &self.strengths);
        let found = |alpha: f64, top: &Top| {
            let blue = (top.size - top.signals) * (1.0 - p_star) + top.exposure * blue_signal;
            let allowed = (alpha * (1.0 - p_star) * (1.0 + REACHED * top.size) - 1.0).floor();
            let stops = upper_tail((blue - allowed - 0.5) / (blue + 0.05).sqrt());
            if allowed < 0.0 { 0.0 } else { top.signals * stops }
        };
        let best = |alpha| tops.iter().map(|top| found(alpha, top)).fold(0.0, f64::max);
        LEVELS.map(best).iter().sum::<f64>() / LEVELS.len() as f64
    }
}
