//! Histograms of p-values, whole and by covariate.

use adapt::Column;

use super::layout::Layout;
use crate::plot::{Axis, Colour, Layer, Plot, count, grid};
use crate::{Figure, Study};

/// The most histograms of one covariate.
const STRATA: usize = 8;

/// Counts of p-values in equal bins, each closed on the right.
#[derive(Clone)]
pub struct Histogram(Vec<usize>);

impl Histogram {
    fn empty(tests: usize) -> Self {
        Self(vec![
            0;
            if tests < 200 {
                10
            } else if tests < 5000 {
                20
            } else {
                50
            }
        ])
    }

    /// The histogram of the tested rows that `keep` accepts, on bins that suit all of them.
    pub fn of(study: &Study, keep: impl Fn(usize) -> bool) -> Self {
        let mut histogram = Self::empty(study.p.tested());
        study.tests().filter(|&(row, _)| keep(row)).for_each(|(_, p)| histogram.add(p.value()));
        histogram
    }

    fn add(&mut self, p: f64) {
        // Rounding must not move a p-value on an edge, such as 0.14, to the next bin.
        let bin = (p * self.0.len() as f64 - 1e-9) as usize;
        self.0[bin] += 1;
    }

    fn total(&self) -> usize {
        self.0.iter().sum()
    }

    fn densities(&self, total: usize) -> impl Iterator<Item = f64> {
        self.0.iter().map(move |&size| (size * self.0.len()) as f64 / total.max(1) as f64)
    }

    /// The height of the tallest bar.
    pub fn peak(&self) -> f64 {
        self.densities(self.total()).fold(0.0, f64::max)
    }

    /// Bars on the scale of a density of `total` tests.
    pub fn bars(&self, total: usize, colour: Colour) -> Layer {
        let edge = |bin: usize| bin as f64 / self.0.len() as f64;
        let bars = self.densities(total).enumerate();
        Layer::bars(bars.map(|(bin, density)| [edge(bin), edge(bin + 1), 0.0, density]), colour)
    }

    /// The bars on their axes, which reach a density of `top`.
    pub fn plot(&self, top: f64) -> Plot {
        let y = Axis::linear("density").from(0.0).to(1.04 * top.max(1.2));
        Plot::new(Axis::linear("p-value").from(0.0).to(1.0), y)
            .layer(self.bars(self.total(), Colour::PALE))
    }
}

fn uniform() -> Layer {
    Layer::horizontal(1.0, Colour::INK).label("if every test were null")
}

/// The histogram of all the tests, with any discoveries marked.
pub fn overall(study: &Study, rejected: Option<&[bool]>) -> Figure {
    let all = Histogram::of(study, |_| true);
    let found = rejected.map(|rejected| Histogram::of(study, |row| rejected[row]));
    let found = found.filter(|found| found.total() > 0);
    let plot = all
        .plot(all.peak())
        .layers(found.map(|found| found.bars(all.total(), Colour::RED).label("discoveries")))
        .layer(uniform());
    let caption = "Valid null p-values lie flat or rise towards 1, and signal piles up near 0. A hump in the middle \
                   or a gap at the top points to a problem with the tests or the list.";
    Figure::new("histogram", "Distribution of the p-values", caption, plot.svg())
}

/// A histogram for each stratum of a covariate, on one scale. `place` counts these figures from 0.
pub fn stratified(study: &Study, column: &Column, layout: &Layout, place: usize) -> Figure {
    let (labels, stratum) = layout.strata(column);
    let mut histograms =
        vec![
            Histogram::empty(study.p.tested().min(4000 * labels.len()) / labels.len());
            labels.len()
        ];
    study.tests().for_each(|(row, p)| histograms[stratum(row)].add(p.value()));

    let mut strata: Vec<_> =
        labels.iter().zip(&histograms).filter(|(_, h)| h.total() > 0).collect();
    let mut caption = "An informative covariate changes the height of the peak near 0. Valid null p-values leave every \
                       panel flat or rising on the right."
        .to_owned();
    if strata.len() > STRATA {
        strata.sort_by_key(|(_, histogram)| std::cmp::Reverse(histogram.total()));
        strata.truncate(STRATA);
        caption += &format!(" The {STRATA} largest groups are shown.");
    }
    let top = strata.iter().map(|(_, histogram)| histogram.peak()).fold(0.0, f64::max);
    let columns = if matches!(strata.len(), 5 | 6) { 3 } else { 4 };
    let panel = |(label, histogram): &(&String, &Histogram)| {
        let title =
            format!("{} (n = {})", crate::plot::shortened(label, 18), count(histogram.total()));
        histogram
            .plot(top)
            .layer(uniform())
            .title(title)
            .size(916.0 / f64::from(columns as u8), 180.0)
    };
    let svg = grid(&strata.iter().map(panel).collect::<Vec<_>>(), columns);
    Figure::new(
        format!("strata-{}", place + 1),
        format!("P-values by {}", layout.name),
        caption,
        svg,
    )
}
