//! The report on a STAR run.

mod graph;
mod map;

use star::{Fit, Graph};

use crate::adjust_page::counts;
use crate::charts::histogram;
use crate::charts::levels::{self, Counts};
use crate::plot::{Axis, Colour, Layer, Plot, count, number};
use crate::{Figure, Reference, Report, Study};

const STAR: Reference = Reference(
    "Lei, L., Ramdas, A. and Fithian, W. (2021). A general interactive framework for false discovery rate control \
     under structural constraints. Biometrika 108, 253–267.",
);
/// The most coordinates in the table of discoveries.
const LISTED: usize = 4;

impl Study<'_> {
    /// The report on a STAR run. The covariates are the coordinates of a region or a box, and
    /// `graph` is that of a tree or a DAG.
    ///
    /// # Panics
    /// Unless the fit and the graph have a row for each p-value, and the level is in (0, 1].
    pub fn star(&self, fit: &Fit, graph: Option<&Graph>) -> Report {
        let (alpha, q, rejected) = (self.alpha, fit.q_values(), fit.rejected(self.alpha));
        let found = count(fit.count(alpha));
        let methods = format!(
            "We tested {} hypotheses by STAR (Lei, Ramdas and Fithian 2021) with p* = {}, as implemented in fdrkit {}, \
             requiring the rejections to form a {}, and rejected {found} at FDR {}. {}",
            count(fit.tested()),
            number(fit.p_star()),
            env!("CARGO_PKG_VERSION"),
            fit.shape(),
            number(alpha),
            star::ASSUMPTIONS,
        );
        let shape = match graph {
            Some(graph) => Some(graph::figure(self, graph, &rejected)),
            None => map::figure(self, &rejected),
        };
        let curves = vec![
            ("STAR", Counts::new(q.iter().copied(), alpha)),
            ("BH, with no shape", counts(&mt_core::bh(self.p), alpha)),
        ];
        let id = graph.map(|graph| |row| graph.id(row));
        let named = id.as_ref().map_or(*self, |id| self.names(id));
        let listed = Vec::from_iter(self.columns.iter().take(LISTED));
        Report::new(format!("STAR: a {}", fit.shape()))
            .fact(found, format!("discoveries at FDR {}", number(alpha)))
            .fact(count(fit.tested()), self.tests_label())
            .warnings(fit.warnings())
            .findings(fit.choices())
            .findings([
                "The guarantee is for the rejected set as a whole. To keep its shape, the set can hold tests with \
                 large p-values and leave out some with small ones.",
                star::ASSUMPTIONS,
            ])
            .section("The rejected set")
            .with_figures(shape)
            .table(named.table(
                "Discoveries",
                fit.discoveries(alpha).into_iter(),
                &listed,
                &[("q-value", &|row| number(q[row]))],
            ))
            .section("The run")
            .figure(path(fit.path().iter().map(|step| (step.size, step.fdp)), alpha))
            .figure(levels::figure(alpha, curves))
            .figure(histogram::overall(self, Some(&rejected)))
            .methods(methods, &[STAR])
    }
}

/// The estimate of FDP against the number of candidates left.
pub(crate) fn path(steps: impl Iterator<Item = (usize, f64)>, alpha: f64) -> Figure {
    let line = steps.map(|(size, fdp)| (size as f64, fdp.min(1.0)));
    let plot = Plot::new(
        Axis::log("candidates left").reversed(),
        Axis::linear("estimated FDP").from(0.0).to(1.02),
    )
    .layer(Layer::horizontal(alpha, Colour::GREY))
    .layer(Layer::line(line, Colour::RED));
    let caption = format!(
        "The candidates shrink from left to right. Those left when the estimate first reaches the dashed line, {}, \
         are rejected.",
        number(alpha)
    );
    Figure::new("path", "The estimated false discovery proportion", caption, plot.svg())
}

/// Dots for the rows that have a `place`: pale if kept, blue if kept despite a small p-value, red if rejected.
pub(crate) fn dots(
    study: &Study,
    rejected: &[bool],
    place: impl Fn(usize) -> Option<(f64, f64)>,
) -> [Layer; 3] {
    const SMALL: f64 = 0.01;
    let mut groups = [Vec::new(), Vec::new(), Vec::new()];
    for (row, p) in study.tests() {
        let group = if rejected[row] { 2 } else { usize::from(p.value() <= SMALL) };
        groups[group].extend(place(row));
    }
    let [kept, small, rejected] = groups;
    [
        Layer::points(kept, Colour::PALE).label("not rejected"),
        Layer::points(small, Colour::BLUE).label(format!("not rejected, p ≤ {SMALL}")),
        Layer::points(rejected, Colour::RED).label("rejected"),
    ]
}
