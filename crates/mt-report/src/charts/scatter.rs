//! Scatter plots whose size does not grow with the number of tests.

use std::f64::consts::LN_10;

use mt_core::Prob;

use crate::Study;
use crate::plot::Axis;

/// The squares across and up a plot, each about as large as a dot. A page stays under 3 MB even
/// if every kind of dot fills them all.
const SQUARES: (usize, usize) = (180, 110);

/// Keeps the first point offered in each small square, so outliers stay and crowds cost little.
pub struct Thinned {
    taken: Vec<bool>,
    pub points: Vec<(f64, f64)>,
}

impl Default for Thinned {
    fn default() -> Self {
        Self { taken: vec![false; SQUARES.0 * SQUARES.1], points: Vec::new() }
    }
}

impl Thinned {
    /// Offers a point that lies `across` and `up` the plot, each from 0 to 1.
    pub fn offer(&mut self, point: (f64, f64), across: f64, up: f64) {
        let square =
            |unit: f64, squares: usize| ((unit * squares as f64) as usize).min(squares - 1);
        let at = square(across, SQUARES.0) * SQUARES.1 + square(up, SQUARES.1);
        if !std::mem::replace(&mut self.taken[at], true) {
            self.points.push(point);
        }
    }
}

/// The scale `-log10 p`, cut off a little past where any method rejects.
#[derive(Clone, Copy)]
pub struct Evidence {
    pub top: f64,
    cut: bool,
}

impl Evidence {
    pub fn new(study: &Study) -> Self {
        let least = study.p.present().map(Prob::value).fold(1.0, f64::min);
        let bonferroni = (study.family().max(1.0) / study.alpha).log10();
        let limit = (2.0 * (bonferroni / 2.0).ceil() + 2.0).clamp(4.0, 300.0);
        let most = -least.log10();
        Self { top: limit.min(most.max(bonferroni).ceil().max(1.0)), cut: most > limit }
    }

    /// The height of a p-value.
    pub fn y(self, p: f64) -> f64 {
        (-p.ln() / LN_10).min(self.top)
    }

    /// The axis for `what`, whose top tick says if values were cut off.
    pub fn axis(self, what: &str) -> Axis {
        let label = format!("−log₁₀ {what}");
        let ticks = Axis::counts("").to(self.top).unit_ticks(6.0).into_iter();
        let below =
            ticks.filter(|&(at, _)| !self.cut || at < 0.93).map(|(at, text)| (at * self.top, text));
        let top = self.cut.then(|| (self.top, format!("≥{}", self.top)));
        Axis::linear(label).from(0.0).to(1.02 * self.top).ticks(below.chain(top))
    }
}
