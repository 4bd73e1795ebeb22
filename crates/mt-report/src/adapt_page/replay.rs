//! The figure whose slider replays the masking.

use std::ops::Range;

use super::Run;
use super::frames::{Frame, frames, is_red, masked};
use crate::Figure;
use crate::plot::{Axis, Colour, Layer, Plot, count, grid, number};

/// The most dots for the rows revealed between two frames.
const DOTS: usize = 600;
/// The most pale dots, which stand for every row.
const BACKGROUND: usize = 10_000;
/// The most hidden rows among which to look for one in each bin of the covariate.
const SEARCHED: usize = 200_000;
/// The most corners on one side of the mirror's bands in a frame.
const CORNERS: usize = 1200;
const PANEL: (f64, f64) = (305.0, 300.0);

struct Replay<'a> {
    run: &'a Run<'a>,
    frames: Vec<Frame>,
    first: usize,
    /// The threshold along the covariate in each frame. Empty unless it depends on one at most.
    curves: Vec<Vec<(f64, f64)>>,
}

pub fn figure(run: &Run) -> Figure {
    let (frames, first) = frames(run.fit, run.study.alpha);
    let replay = Replay { curves: curves(run, &frames), run, frames, first };
    let panels = [replay.unfolded(), replay.folded(), replay.estimate()];
    let svg = grid(&panels.map(|plot| plot.size(PANEL.0, PANEL.1)), 3);
    let sentences = (0..replay.frames.len()).map(|frame| replay.sentence(frame)).collect();
    Figure::new("masking", "The masking, replayed", replay.caption(), svg).slider(sentences, first)
}

fn legs(run: &Run) -> usize {
    run.fit.mask().blue_points(0.0).len()
}

fn curves(run: &Run, frames: &[Frame]) -> Vec<Vec<(f64, f64)>> {
    if !run.thresholded || run.layouts.len() > 1 {
        return Vec::new();
    }
    let bins = run.layouts[0].bins((CORNERS / legs(run)).clamp(30, 80));
    let row = |rank| run.fit.masked_row(rank).0;
    let hidden = frames[0].hidden();
    let chosen = bins.sample((0..hidden).step_by(hidden / SEARCHED + 1), row, 9);
    let middle = |mut ranks: Vec<usize>| {
        ranks.sort_by(|&a, &b| run.layouts[0].x(row(a)).total_cmp(&run.layouts[0].x(row(b))));
        ranks.get(ranks.len() / 2).copied()
    };
    let ranks = bins.curve(chosen.into_iter().map(middle));
    let curve = |frame: &Frame| {
        ranks.iter().map(|&(x, rank)| (x, run.fit.masked_threshold(rank, frame.step))).collect()
    };
    frames.iter().map(curve).collect()
}

impl Replay<'_> {
    /// Some of the rows that are hidden in a frame and revealed in the next.
    fn last_hidden_in(&self, frame: usize) -> std::iter::StepBy<Range<usize>> {
        let ranks =
            self.frames.get(frame + 1).map_or(0, |next| next.hidden())..self.frames[frame].hidden();
        let stride = ranks.len().div_ceil(DOTS).max(1);
        ranks.step_by(stride)
    }

    fn only_in(&self, frame: usize, layer: Layer) -> Layer {
        layer.during(frame..frame + 1, self.first)
    }

    /// The red and blue dots, each shown for as long as its row is hidden.
    fn hidden(&self, place: impl Fn(usize) -> (f64, f64)) -> Vec<Layer> {
        let sides = [
            (true, Colour::RED, "hidden, small p (red)"),
            (false, Colour::BLUE, "hidden, large p (blue)"),
        ];
        let mut layers = Vec::new();
        for (red, colour, label) in sides {
            layers.extend((0..self.frames.len()).map(|frame| {
                let ranks =
                    self.last_hidden_in(frame).filter(|&rank| is_red(self.run.fit, rank) == red);
                Layer::points(ranks.map(&place), colour)
                    .weight(self.dot())
                    .label(label)
                    .during(0..frame + 1, self.first)
            }));
        }
        layers
    }

    fn dot(&self) -> f64 {
        if self.run.study.p.tested() > 3000 { 2.2 } else { 3.2 }
    }

    /// The p-values themselves with the threshold and its mirror, or a map if there are two covariates.
    fn unfolded(&self) -> Plot {
        let Run { study, fit, layouts, .. } = self.run;
        let plane = self.run.plane();
        let place = |(row, p): (usize, f64)| {
            plane.map_or((layouts[0].x(row), p), |[x, y]| (x.x(row), y.x(row)))
        };
        let plot = match plane {
            Some([x, y]) => Plot::new(x.axis(), y.axis()).title("Where the hidden tests lie"),
            None => Plot::new(layouts[0].axis(), Axis::linear("p-value").from(0.0).to(1.0))
                .title("The threshold and its mirror"),
        };
        let never = study
            .tests()
            .map(|(row, p)| (row, p.value()))
            .filter(|&(_, p)| fit.mask().fold(p).is_none());
        let stride = study.p.tested().div_ceil(BACKGROUND);
        let masked = (0..self.frames[0].hidden()).step_by(stride).map(|rank| fit.masked_row(rank));
        let all = never.step_by(stride).chain(masked);
        plot.layer(Layer::points(all.map(place), Colour::PALE).weight(self.dot()).label("revealed"))
            .layers((0..self.curves.len()).flat_map(|frame| self.regions(frame)))
            .layers(self.hidden(|rank| place(fit.masked_row(rank))))
    }

    /// The region under the threshold, and its image in each leg of the blue interval.
    fn regions(&self, frame: usize) -> [Layer; 2] {
        let (curve, mask, legs) = (&self.curves[frame], self.run.fit.mask(), legs(self.run));
        let image = |leg, s| mask.blue_points(s).nth(leg).map_or(f64::NAN, |(p, _)| p);
        // Bands too many to draw are too thin to see.
        let drawn = if legs * curve.len() <= 2 * CORNERS { legs } else { 0 };
        let mirror = (0..drawn).flat_map(|leg| {
            let band = curve.iter().map(move |&(x, s)| (x, image(leg, 0.0), image(leg, s)));
            band.chain([(f64::NAN, 0.0, 0.0)])
        });
        [
            Layer::band(curve.iter().map(|&(x, s)| (x, 0.0, s)), Colour::RED),
            Layer::band(mirror, Colour::BLUE),
        ]
        .map(|band| self.only_in(frame, band.opacity(0.3)))
    }

    fn folded(&self) -> Plot {
        let Run { fit, layouts, evidence, .. } = self.run;
        let line = |(frame, curve): (usize, &Vec<(f64, f64)>)| {
            let points = curve.iter().map(|&(x, s)| (x, evidence.y(s)));
            self.only_in(frame, Layer::line(points, Colour::INK).weight(1.4).label("threshold"))
        };
        Plot::new(layouts[0].axis(), evidence.axis("masked value"))
            .title("Blue folded onto red")
            .layers(self.hidden(|rank| {
                (layouts[0].x(fit.masked_row(rank).0), evidence.y(masked(fit, rank)))
            }))
            .layers(self.curves.iter().enumerate().map(line))
    }

    fn estimate(&self) -> Plot {
        let alpha = self.run.study.alpha;
        let path = self.run.fit.path().iter().map(|step| ((step.red + step.blue) as f64, step.fdp));
        let highest = path.clone().map(|(_, fdp)| fdp).fold(1.2 * alpha, f64::max);
        let top = highest.min((1.5 * self.frames[0].fdp).max(1.5));
        let marker = |(i, frame): (usize, &Frame)| {
            let point = (frame.hidden() as f64, frame.fdp.min(top));
            self.only_in(i, Layer::points([point], Colour::INK).weight(8.0))
        };
        Plot::new(
            Axis::log("tests still hidden").reversed(),
            Axis::linear("estimated FDP").from(0.0).to(1.04 * top),
        )
        .title("When to stop")
        .layer(Layer::horizontal(alpha, Colour::GREY).label(format!("level {}", number(alpha))))
        .layer(Layer::line(path, Colour::INK).weight(1.4))
        .layers(self.frames.iter().enumerate().map(marker))
    }

    fn sentence(&self, at: usize) -> String {
        let Frame { red, blue, fdp, .. } = self.frames[at];
        let (alpha, zeta) = (self.run.study.alpha, self.run.fit.mask().zeta());
        let (ending, kept) = match at == self.first {
            true if fdp <= alpha => {
                (" The run stops here, and the red tests are the discoveries.", red)
            }
            true => (" This is as low as it gets.", 0),
            false => ("", usize::MAX),
        };
        let others = match self.run.fit.count(alpha).saturating_sub(kept) {
            0 => String::new(),
            others => format!(" Overwhelming p-values make discoveries of {} more.", count(others)),
        };
        let textbook = (1 + blue) as f64 / (zeta * red.max(1) as f64);
        let raised = match fdp > textbook {
            true => format!(", raised to {} as the methods explain", number(fdp)),
            false => String::new(),
        };
        let (zeta, divisor, textbook) = (number(zeta), count(red.max(1)), number(textbook));
        let (red, blue) = (count(red), count(blue));
        format!(
            "{red} red and {blue} blue: estimated FDP = (1 + {blue}) / ({zeta} × {divisor}) = {textbook}{raised}.{ending}{others}"
        )
    }

    fn caption(&self) -> String {
        let mask = self.run.fit.mask();
        let mut caption = format!(
            "The model sees each hidden test's folded value but never its colour, and reveals the least promising \
             first. A null is {} as likely to be blue as red, so the blue tests count the false discoveries among the \
             red, which gives the estimated false discovery proportion (FDP).",
            if mask.zeta() == 1.0 {
                "at least".into()
            } else {
                format!("at least {} times", number(mask.zeta()))
            }
        );
        if mask.redrawn() {
            caption += " Tied large p-values are shown at the draws that stood in for them.";
        }
        let drawn: usize =
            (0..self.frames.len()).map(|frame| self.last_hidden_in(frame).len()).sum();
        if drawn < self.frames[0].hidden() {
            caption +=
                " Crowded steps show a sample of their dots, and the counts are of all tests.";
        }
        caption
    }
}
