//! The report on the share of true nulls.

use pi0::{Comparison, Estimate};

use crate::charts::histogram::Histogram;
use crate::plot::{Axis, Colour, Layer, Plot, count, number};
use crate::study::sentence;
use crate::{Figure, Reference, Report, Study, Table};

/// The name and colour of each of a comparison's estimates, in its order.
const METHODS: [(&str, Colour); 3] =
    [("null-only", Colour::BLUE), ("beta-uniform", Colour::RED), ("Patra–Sen", Colour::GREEN)];

fn share(x: f64) -> String {
    format!("{x:.3}")
}

impl Study<'_> {
    /// The report on the three estimates of pi0.
    pub fn pi0(&self, comparison: &Comparison) -> Report {
        let estimates = comparison.estimates();
        let mut report = Report::new("The share of true nulls, π₀");
        for (estimate, (name, _)) in estimates.iter().zip(METHODS) {
            report = report.fact(share(estimate.pi0), format!("{name} estimate"));
        }
        let spread =
            format!("The three estimates lie within {} of each other.", share(comparison.spread()));
        let [null_only, bum, patra_sen] = estimates.each_ref().map(|estimate| share(estimate.pi0));
        let methods = format!(
            "We estimated the share of true nulls among {} tests in three ways, with fdrkit {}: from the p-values in a \
             region taken to hold only nulls (Efron 2010; estimate {null_only}), from a beta-uniform mixture fitted by \
             maximum likelihood (Pounds and Morris 2003; {bum}), and as the complement of the least share of signal \
             that fits the empirical distribution (Patra and Sen 2016; {patra_sen}). Signal that looks like noise \
             cannot be told from it, so each estimates an upper bound on the true share.",
            count(self.p.tested()),
            env!("CARGO_PKG_VERSION"),
        );
        report
            .fact(count(self.p.tested()), self.tests_label())
            .warnings(comparison.notes().into_iter().map(sentence))
            .findings([spread].into_iter().chain(comparison.reasons().iter().map(sentence)))
            .section("Estimates")
            .table(table(estimates))
            .figure(mixture(self, comparison))
            .figure(null_only_curve(comparison))
            .section("The Patra–Sen fit")
            .figure(criterion(comparison))
            .with_figures(signal(comparison))
            .methods(methods, &[Reference::EFRON, Reference::BUM, Reference::PATRA_SEN])
    }
}

fn table(estimates: &[Estimate; 3]) -> Table {
    let row = |(estimate, (name, _)): (&Estimate, (&str, Colour))| {
        let details = estimate
            .details
            .iter()
            .map(|(name, value)| format!("{} = {}", name.replace('_', " "), number(*value)));
        let (lower, details) =
            (estimate.lower.map_or("none".into(), share), details.collect::<Vec<_>>());
        vec![name.into(), share(estimate.pi0), lower, share(estimate.upper), details.join(", ")]
    };
    let header = ["method", "π₀", "lower limit", "upper limit", "fitted or chosen"];
    Table::new("Estimates with confidence limits", header, estimates.iter().zip(METHODS).map(row))
}

fn mixture(study: &Study, comparison: &Comparison) -> Figure {
    let histogram = Histogram::of(study, |_| true);
    // A taller axis would squeeze the three estimates into one line.
    let top = histogram.peak().min(3.0);
    let density =
        (1..=400).map(|i| (f64::from(i) / 400.0).powi(2)).map(|p| (p, comparison.bum().density(p)));
    let level = |(estimate, (name, colour)): (&Estimate, (&str, Colour))| {
        Layer::horizontal(estimate.pi0, colour)
            .weight(1.6)
            .label(format!("{name} {}", share(estimate.pi0)))
    };
    let plot = histogram
        .plot(top)
        .layers(comparison.estimates().iter().zip(METHODS).map(level))
        .layer(Layer::line(density, Colour::INK).label("fitted beta-uniform density"));
    let mut caption =
        "Null p-values form a flat floor of height π₀, and what stands above it is signal."
            .to_owned();
    if histogram.peak() > top {
        caption +=
            &format!(" The axis is cut: the tallest bar reaches {}.", number(histogram.peak()));
    }
    Figure::new("histogram", "The p-values and the three estimates", caption, plot.svg())
}

fn null_only_curve(comparison: &Comparison) -> Figure {
    let (estimate, colour) = (&comparison.estimates()[0], METHODS[0].1);
    // Narrower regions hold so few p-values that their band would swamp the plot.
    let curve = comparison.null_only_curve().iter().filter(|band| band.at < 0.951);
    let plot =
        Plot::new(Axis::linear("t").from(0.0).to(1.0), Axis::linear("estimate of π₀ from p > t"))
            .layer(
                Layer::band(curve.clone().map(|band| (band.at, band.lower, band.upper)), colour)
                    .label("pointwise limits"),
            )
            .layer(Layer::horizontal(1.0, Colour::GREY))
            .layer(Layer::line(curve.map(|band| (band.at, band.pi0)), colour).label("estimate"))
            .layer(
                Layer::points(estimate.detail("t").map(|t| (t, estimate.pi0)), colour)
                    .weight(8.0)
                    .label("reported"),
            );
    let caption = "Signal in the region biases the estimate upward, and a narrow region makes it noisy. A curve that levels \
                   off has left the signal behind; one that rises again shows a surplus of large p-values.";
    Figure::new("null-only", "The null-only estimate for each region", caption, plot.svg())
}

fn criterion(comparison: &Comparison) -> Figure {
    let (estimate, colour) = (&comparison.estimates()[2], METHODS[2].1);
    let x = Axis::linear("trial share of signal, γ")
        .from(0.0)
        .to((2.0 * (1.0 - estimate.pi0) + 0.1).min(1.0));
    let plot = Plot::new(x, Axis::linear("distance D(γ)").from(0.0))
        .layer(Layer::line(comparison.patra_sen().criterion_curve(), colour))
        .layer(Layer::vertical(1.0 - estimate.upper, Colour::GREY).label("lower confidence bound"))
        .layer(Layer::vertical(1.0 - estimate.pi0, Colour::INK).label("estimate, 1 − π₀"));
    let caption = "The distance from the data to the nearest mixture of nulls and a share γ of anything else. It falls \
                   until γ is large enough to explain the data, and the estimate is where it comes close to 0.";
    Figure::new("patra-sen", "The Patra–Sen criterion", caption, plot.svg())
}

/// None if the estimate leaves no signal.
fn signal(comparison: &Comparison) -> Option<Figure> {
    let cdf = comparison.patra_sen().signal_cdf(comparison.estimates()[2].pi0).ok()?;
    let points = |values: &[f64]| {
        let kept = (0..cdf.u.len()).step_by(cdf.u.len().div_ceil(1500)).chain([cdf.u.len() - 1]);
        [(0.0, 0.0)].into_iter().chain(kept.map(|at| (cdf.u[at], values[at]))).collect::<Vec<_>>()
    };
    let plot = Plot::new(Axis::linear("p-value").from(0.0).to(1.0), Axis::linear("F₁(p)"))
        .layer(Layer::line(points(&cdf.raw), Colour::GREY).weight(1.0).label("data less the nulls"))
        .layer(
            Layer::line(points(&cdf.projected), METHODS[2].1)
                .label("nearest distribution function"),
        );
    let caption = "The distribution function of the p-values that are not null. Real signal rises steeply near 0. A rise \
                   near 1 is a pile of large p-values, which this method also counts as signal.";
    Some(Figure::new("signal", "The distribution of the signal", caption, plot.svg()))
}
