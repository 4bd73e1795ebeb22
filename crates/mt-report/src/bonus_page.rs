//! The report on a BONuS run.

use bonus::{Direction, Fit};

use crate::adjust_page::counts;
use crate::charts::histogram;
use crate::charts::levels::{self, Counts};
use crate::charts::scatter::Evidence;
use crate::plot::{Axis, Colour, Layer, Plot, count, number};
use crate::star_page::{dots, path};
use crate::{Figure, Reference, Report, Study, Table};

const BONUS: Reference = Reference(
    "Yang, C.-Y., Lei, L., Ho, N. and Fithian, W. (2021). BONuS: multiple multivariate testing with a data-adaptive \
     test statistic. arXiv:2106.15743.",
);
/// The most directions and statistics in the figure of weights.
const DIRECTIONS: usize = 3;
const STATISTICS: usize = 24;

impl Study<'_> {
    /// The report on a BONuS run. The p-values are those of [`Fit::chi_square`], and the covariates
    /// are the statistics in their order. Without those, the learnt directions are not drawn.
    ///
    /// # Panics
    /// Unless the fit has a row for each p-value, and the level is in (0, 1].
    pub fn bonus(&self, fit: &Fit) -> Report {
        let (alpha, q, rejected) = (self.alpha, fit.q_values(), fit.rejected(self.alpha));
        let (found, bh) = (count(fit.count(alpha)), mt_core::bh(self.p));
        let methods = format!(
            "We tested {} vectors of {} statistics by BONuS (Yang, Lei, Ho and Fithian 2021), as implemented in fdrkit \
             {}, and rejected {found} hypotheses at FDR {}. {} {}",
            count(fit.tested()),
            fit.dimension(),
            env!("CARGO_PKG_VERSION"),
            number(alpha),
            fit.choices().join(" "),
            bonus::ASSUMPTIONS,
        );
        let directions = if self.columns.len() == fit.dimension() { fit.directions() } else { &[] };
        let curves = vec![
            ("BONuS", Counts::new(q.iter().copied(), alpha)),
            ("BH on chi-square", counts(&bh, alpha)),
        ];
        let trials =
            fit.trials().iter().map(|trial| vec![trial.learner.clone(), number(trial.signals)]);
        Report::new("BONuS")
            .fact(found, format!("discoveries at FDR {}", number(alpha)))
            .fact(count(bh.count(alpha)), "by BH on chi-square p-values")
            .fact(count(fit.tested()), self.tests_label())
            .warnings(fit.warnings())
            .findings(fit.choices())
            .findings([bonus::ASSUMPTIONS])
            .section("Discoveries")
            .with_figures(self.projection(directions, &rejected))
            .with_figures(self.weights(directions))
            .figure(levels::figure(alpha, curves))
            .table(self.table(
                "Discoveries, with their chi-square p-values",
                fit.discoveries(alpha).into_iter(),
                &[],
                &[("q-value", &|row| number(q[row]))],
            ))
            .section("The run")
            .figure(path(fit.path().iter().map(|step| (step.real, step.fdp)), alpha))
            .figure(histogram::overall(self, Some(&rejected)))
            .table(Table::new("Double BONuS", ["learner", "signals found in the trial"], trials))
            .methods(methods, &[BONUS])
    }

    /// The rows along the two strongest directions, or along the only one against their p-values.
    fn projection(&self, directions: &[Direction], rejected: &[bool]) -> Option<Figure> {
        /// Rows further out, in standard deviations of a null, are drawn here.
        const EDGE: f64 = 15.0;
        let along = |direction: &Direction, row: usize| {
            let terms = direction.weights.iter().zip(self.columns);
            terms
                .map(|(weight, column)| weight * column.values[row])
                .sum::<f64>()
                .clamp(-EDGE, EDGE)
        };
        let (first, second, scale) = (directions.first()?, directions.get(1), Evidence::new(self));
        let place = |row| {
            let up = second.map_or(scale.y(self.p.get(row)?.value()), |second| along(second, row));
            Some((along(first, row), up))
        };
        let y = second.map_or_else(|| scale.axis("chi-square p"), |_| Axis::linear("direction 2"));
        let plot = Plot::new(Axis::linear("direction 1"), y).layers(dots(self, rejected, place));
        let caption = format!(
            "A direction is a weighted sum of the statistics that is standard normal for a null. Values beyond {EDGE} \
             are drawn there."
        );
        Some(Figure::new("projection", "The tests along what was learnt", caption, plot.svg()))
    }

    /// Bars for the statistics that weigh most, in their given order.
    fn weights(&self, directions: &[Direction]) -> Option<Figure> {
        let directions = &directions[..directions.len().min(DIRECTIONS)];
        let size = |j: usize| directions.iter().map(|d| d.weights[j].abs()).fold(0.0, f64::max);
        let mut shown: Vec<usize> = (0..directions.first()?.weights.len()).collect();
        shown.sort_by(|&a, &b| size(b).total_cmp(&size(a)));
        shown.truncate(STATISTICS);
        shown.sort_unstable();

        let width = 0.8 / directions.len() as f64;
        let bars =
            directions.iter().zip(Colour::SERIES).enumerate().map(|(k, (direction, colour))| {
                let bar = |(slot, &j): (usize, &usize)| {
                    let (top, weight) =
                        (slot as f64 + 0.1 + k as f64 * width, direction.weights[j]);
                    [weight.min(0.0), weight.max(0.0), top, top + width]
                };
                let label = format!("direction {} (ψ = {})", k + 1, number(direction.strength));
                Layer::bars(shown.iter().enumerate().map(bar), colour).label(label)
            });
        let names = shown.iter().map(|&j| self.columns[j].name.clone());
        let plot = Plot::new(Axis::linear("weight"), Axis::levels("", names).reversed())
            .size(420.0, 140.0 + 14.0 * shown.len() as f64)
            .layers(bars);
        let caption = "The statistics that weigh most. ψ is the variance that a signal adds along the direction.";
        Some(Figure::new("weights", "The directions of the signals", caption, plot.svg()))
    }
}
