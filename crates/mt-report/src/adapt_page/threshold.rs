//! The threshold at the chosen level, and what it gains and loses against BH.

use super::Run;
use super::model::Profile;
use crate::Figure;
use crate::charts::scatter::Thinned;
use crate::plot::{Axis, Colour, Layer, Plot, count};

/// The kinds of row, indexed by whether BH rejects it plus twice whether AdaPT does.
const KINDS: [(&str, Colour); 4] = [
    ("neither", Colour::PALE),
    ("BH only", Colour::BLUE),
    ("AdaPT only", Colour::RED),
    ("both", Colour::GREY),
];

impl Run<'_> {
    /// A layer for each kind of row in `kinds`. `place` gives a row's coordinates, and how far across and up they lie.
    fn dots(
        &self,
        kinds: &[usize],
        weight: f64,
        place: impl Fn(usize, f64) -> ((f64, f64), f64, f64),
    ) -> Vec<Layer> {
        let mut dots: [(Thinned, usize); 4] = Default::default();
        for (row, p) in self.study.tests() {
            let kind = usize::from(self.bh_rejected[row]) + 2 * usize::from(self.rejected[row]);
            if kinds.contains(&kind) {
                let (point, across, up) = place(row, p.value());
                dots[kind].0.offer(point, across, up);
                dots[kind].1 += 1;
            }
        }
        let layer = |&kind: &usize| {
            let ((name, colour), (thinned, rows)) = (KINDS[kind], std::mem::take(&mut dots[kind]));
            (rows > 0).then(|| {
                Layer::points(thinned.points, colour)
                    .weight(weight)
                    .label(format!("{name} ({})", count(rows)))
            })
        };
        kinds.iter().filter_map(layer).collect()
    }

    /// The threshold of each row, if there is one to draw.
    fn thresholds(&self) -> Option<Vec<f64>> {
        (self.thresholded && self.rejected.contains(&true))
            .then(|| self.fit.thresholds(self.study.alpha))
    }
}

/// The figure of p against the leading covariate, and a map if there are two or more.
pub fn figures(run: &Run) -> (Figure, Option<Figure>) {
    let thresholds = run.thresholds();
    (scatter(run, thresholds.as_deref()), thresholds.and_then(|thresholds| map(run, &thresholds)))
}

fn scatter(run: &Run, thresholds: Option<&[f64]>) -> Figure {
    let (layout, evidence) = (&run.layouts[0], run.evidence);
    let weight = if run.study.p.tested() > 3000 { 2.6 } else { 3.6 };
    let dots = run.dots(&[0, 3, 2, 1], weight, |row, p| {
        let y = evidence.y(p);
        ((layout.x(row), y), layout.unit(row), y / evidence.top)
    });
    let mut plot = Plot::new(layout.axis(), evidence.axis("p")).layers(dots);
    let mut caption = "Each dot is a test, coloured by which method rejects it.".to_owned();
    let bh = run.bh.count(run.study.alpha);
    if bh > 0 {
        let cutoff = run.study.alpha * bh as f64 / run.study.p.tested() as f64;
        plot =
            plot.layer(Layer::horizontal(evidence.y(cutoff), Colour::BLUE).label("BH threshold"));
    }
    if let Some(thresholds) = thresholds {
        let profile = Profile::new(run, layout, |row| evidence.y(thresholds[row]));
        let (band, line) = (profile.spread(Colour::GREEN), profile.mean(Colour::INK));
        plot = match run.columns.len() {
            0 | 1 => plot.layer(band).layer(line.label("AdaPT threshold")),
            _ => plot.layer(band.label("AdaPT threshold")),
        };
        caption += match run.columns.len() {
            0 => " AdaPT rejects the tests above its threshold.",
            1 => {
                " AdaPT rejects the tests above its threshold, which is most lenient where signal is common."
            }
            _ => {
                " AdaPT's threshold depends on the other covariates too: the band holds that of 80% of the tests."
            }
        };
    } else if !run.rejected.contains(&true) {
        caption += " AdaPT makes no discovery at this level, so it has no threshold to draw.";
    }
    let title = if run.columns.is_empty() {
        "The p-values".into()
    } else {
        format!("P-values against {}", layout.name)
    };
    Figure::new("threshold", title, caption, plot.svg())
}

fn map(run: &Run, thresholds: &[f64]) -> Option<Figure> {
    let [x, y] = run.plane()?;
    let wanted = ((run.study.p.tested() / 8).isqrt()).clamp(3, 48);
    let (across, up) = (x.cells(wanted), y.cells(wanted));
    let mut sums = vec![(0.0, 0usize); across.len() * up.len()];
    for (row, _) in run.study.tests() {
        let (sum, rows) = &mut sums[across.of(row) * up.len() + up.of(row)];
        (*sum, *rows) = (*sum + thresholds[row], *rows + 1);
    }
    let highest = sums.iter().map(|&(sum, rows)| sum / rows as f64).fold(0.0, f64::max);
    let cell = |(at, &(sum, rows)): (usize, &(f64, usize))| {
        let ((left, right), (bottom, top)) = (across.edges(at / up.len()), up.edges(at % up.len()));
        (rows > 0).then(|| ([left, right, bottom, top], (sum / rows as f64).max(highest / 1e3)))
    };
    let plane = || Plot::new(x.axis(), y.axis());
    let shaded = plane()
        .layer(Layer::cells(sums.iter().enumerate().filter_map(cell)))
        .colour_bar(Axis::log("threshold on p").to(highest))
        .title("Threshold")
        .size(458.0, 370.0);
    let weight = if run.study.p.tested() > 10_000 { 2.6 } else { 4.5 };
    let dots =
        run.dots(&[3, 2, 1], weight, |row, _| ((x.x(row), y.x(row)), x.unit(row), y.unit(row)));
    let found = plane().layers(dots).title("Discoveries").size(384.0, 370.0);
    let mut caption = "Left: the mean threshold of the tests in each cell. A darker cell accepts a larger p-value as a \
                       discovery. Right: where the discoveries lie."
        .to_owned();
    if run.study.columns.len() > 2 {
        caption += " The two covariates that mattered most are shown.";
    }
    let title = format!("The threshold over {} and {}", x.name, y.name);
    Some(Figure::new("map", title, caption, crate::plot::grid(&[shaded, found], 2)))
}
