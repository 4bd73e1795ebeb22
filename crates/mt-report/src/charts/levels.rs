//! Discoveries against the level.

use crate::Figure;
use crate::plot::{Axis, Colour, Layer, Plot, number};

const STEPS: usize = 400;

/// The number of discoveries at each level from 0 to some way past `alpha`.
pub struct Counts(Vec<(f64, f64)>);

fn highest(alpha: f64) -> f64 {
    (4.0 * alpha).min((1.5 * alpha).clamp(0.2, 1.0))
}

impl Counts {
    /// From adjusted p-values or q-values, NaN where not tested.
    pub fn new(q: impl Iterator<Item = f64>, alpha: f64) -> Self {
        let (step, mut new) = (highest(alpha) / STEPS as f64, [0usize; STEPS + 1]);
        for q in q.filter(|&q| q <= highest(alpha)) {
            new[((q / step - 1e-9).ceil() as usize).min(STEPS)] += 1;
        }
        let mut total = 0;
        let point = |(at, new): (usize, &usize)| {
            total += new;
            (at as f64 * step, total as f64)
        };
        Self(new.iter().enumerate().map(point).collect())
    }
}

/// A curve for each method. The first is the report's own.
pub fn figure(alpha: f64, methods: Vec<(&str, Counts)>) -> Figure {
    let most = methods.iter().map(|(_, counts)| counts.0[STEPS].1).fold(5.0, f64::max);
    let curves =
        methods.into_iter().zip(Colour::SERIES).enumerate().map(|(i, ((name, counts), colour))| {
            let line = Layer::line(counts.0, colour).label(name);
            match i {
                0 => line.weight(2.4),
                1 => line,
                // It often lies on the second.
                _ => line.dashed(),
            }
        });
    let x = Axis::linear("level α").from(0.0).to(highest(alpha));
    let plot = Plot::new(x, Axis::counts("discoveries").to(1.04 * most))
        .layer(Layer::vertical(alpha, Colour::GREY))
        .layers(curves);
    let caption = format!(
        "The dashed line marks the level used here, {}. The guarantee holds for a method and a level that were chosen \
         before these curves were seen.",
        number(alpha)
    );
    Figure::new("discoveries", "Discoveries at each level", caption, plot.svg())
}
