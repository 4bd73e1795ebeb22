//! The quantile plot of the p-values.

use mt_core::Prob;

use super::scatter::Evidence;
use crate::plot::{Axis, Colour, Layer, Plot};
use crate::{Figure, Study};

/// Observed against expected `-log10 p`, with any discoveries marked.
pub fn quantiles(study: &Study, rejected: Option<&[bool]>) -> Figure {
    let (sorted, scale) = (study.p.sorted(), Evidence::new(study));
    let found = rejected.map(|rejected| study.tests().filter(|&(row, _)| rejected[row]).count());
    // A weighted method can pass over smaller p-values, and then no rank divides the two kinds.
    let found = found.filter(|&found| {
        let is_first = |(row, p): (usize, Prob)| {
            !rejected.is_some_and(|r| r[row]) || p.key() <= sorted[found - 1].key()
        };
        found > 0 && study.tests().all(is_first)
    });
    let n = study.family();
    // Every one of the first ranks, and then ranks half a percent apart.
    let ranks = std::iter::successors(Some(0), |rank| Some(rank + 1 + rank / 200));
    let (mut rejections, mut others) = (Vec::new(), Vec::new());
    for rank in ranks.take_while(|&rank| rank < sorted.len()) {
        let point = (((n + 1.0) / (rank + 1) as f64).log10(), scale.y(sorted[rank].value()));
        if rank < found.unwrap_or(0) { &mut rejections } else { &mut others }.push(point);
    }
    let end = (n + 1.0).log10();
    let plot = Plot::new(Axis::linear("expected −log₁₀ p").from(0.0), scale.axis("p"))
        .layer(
            Layer::line([(0.0, 0.0), (end, end)], Colour::INK)
                .weight(1.2)
                .dashed()
                .label("if every test were null"),
        )
        .layer(Layer::points(others, Colour::GREY).weight(3.5))
        .layers(
            found.map(|_| Layer::points(rejections, Colour::RED).weight(3.5).label("discoveries")),
        );
    let caption = "Signal lifts the right end above the line. Points that leave the line from the very start mean either \
                   widespread signal or inflated test statistics.";
    Figure::new("quantiles", "Observed against expected p-values", caption, plot.svg())
}
