//! What the working model learned, and what masking cost it.

use super::Run;
use crate::Figure;
use crate::charts::layout::Layout;
use crate::plot::{Axis, Colour, Layer, Plot};

/// The most bars of importance.
const BARS: usize = 12;

/// The 10% quantile, the mean and the 90% quantile of a value along a covariate.
pub struct Profile(Vec<(f64, [f64; 3])>);

impl Profile {
    pub fn new(run: &Run, layout: &Layout, value: impl Fn(usize) -> f64) -> Self {
        // With other covariates in play a bin needs many rows for a steady summary.
        let several = run.layouts.len() > 1;
        let bins =
            layout.cells(if several { (run.study.p.tested() / 200).clamp(5, 40) } else { 100 });
        let summary = |rows: Vec<usize>| {
            let mut values: Vec<f64> = rows.into_iter().map(&value).collect();
            values.sort_unstable_by(f64::total_cmp);
            let (n, sum) = (values.len(), values.iter().sum::<f64>());
            (n > 0).then(|| [values[n / 10], sum / n as f64, values[9 * n / 10]])
        };
        let rows = bins.sample(run.study.tests().map(|(row, _)| row), |row| row, 1000);
        Self(bins.curve(rows.into_iter().map(summary)))
    }

    pub fn mean(&self, colour: Colour) -> Layer {
        Layer::line(self.0.iter().map(|&(x, [_, mean, _])| (x, mean)), colour)
    }

    pub fn spread(&self, colour: Colour) -> Layer {
        Layer::band(self.0.iter().map(|&(x, [low, _, high])| (x, low, high)), colour)
    }
}

pub fn figures(run: &Run) -> Vec<Figure> {
    let mut figures = Vec::new();
    if !run.columns.is_empty() {
        let shares = run.fit.non_null_share();
        figures.extend(
            run.layouts
                .iter()
                .enumerate()
                .map(|(place, layout)| share(run, &shares, layout, place)),
        );
    }
    figures.extend(importance(run));
    figures.extend(information_loss(run));
    figures
}

fn share(run: &Run, shares: &[f64], layout: &Layout, place: usize) -> Figure {
    let profile = Profile::new(run, layout, |row| shares[row]);
    let highest = profile.0.iter().map(|(_, [_, mean, high])| high.max(*mean)).fold(0.01, f64::max);
    let mut plot = Plot::new(
        layout.axis(),
        Axis::linear("share of tests not null").from(0.0).to((1.1 * highest).min(1.0)),
    );
    let mut caption = "The model's estimate from the covariates alone. A flat curve means that this covariate says little \
                       about where the signal is."
        .to_owned();
    if run.layouts.len() > 1 {
        plot = plot.layer(profile.spread(Colour::GREEN));
        caption +=
            " The line is the mean over the other covariates, and the band holds 80% of the tests.";
    }
    let title = format!("Estimated non-null share by {}", layout.name);
    Figure::new(
        format!("non-null-{}", place + 1),
        title,
        caption,
        plot.layer(profile.mean(Colour::GREEN)).svg(),
    )
}

fn importance(run: &Run) -> Option<Figure> {
    let mut shares = run.fit.importance().to_vec();
    if shares.len() < 2 || shares.iter().all(|(_, share)| *share == 0.0) {
        return None;
    }
    shares.sort_by(|a, b| b.1.total_cmp(&a.1));
    shares.truncate(BARS);
    let bars = shares
        .iter()
        .zip(0..)
        .map(|((_, share), i)| [0.0, *share, f64::from(i) + 0.2, f64::from(i) + 0.8]);
    let y = Axis::levels("", shares.iter().map(|(name, _)| name.clone())).reversed();
    let plot = Plot::new(Axis::linear("share of what the model learned").from(0.0), y)
        .layer(Layer::bars(bars, Colour::GREEN));
    let caption = "The shares of all the covariates sum to 1.";
    Some(Figure::new("importance", "Importance of the covariates", caption, plot.svg()))
}

fn information_loss(run: &Run) -> Option<Figure> {
    let points = run.fit.information_loss();
    let lowest = points.iter().map(|point| point.1).reduce(f64::min)?;
    let bottom = (lowest - 0.02).min(0.9);
    let y = Axis::linear("correlation with the unmasked fit")
        .from(bottom)
        .to(1.0 + 0.02 * (1.0 - bottom));
    let plot = Plot::new(Axis::linear("estimated FDP at the refit").from(0.0).reversed(), y)
        .layer(Layer::vertical(run.study.alpha, Colour::GREY))
        .layer(Layer::line(points.clone(), Colour::GREEN))
        .layer(Layer::points(points, Colour::GREEN).weight(5.0));
    let caption = "For each refit, the correlation of its local fdr with that of a fit to the fully revealed data. Near 1, \
                   hiding the p-values cost the model little. The dashed line marks the level.";
    Some(Figure::new("information-loss", "Information lost to masking", caption, plot.svg()))
}
