//! Lays out panels, axes and ticks.

use maud::{Markup, html};

use super::frame::{Frame, tenths};
use super::layer::Shape;
use super::legend::legend;
use super::number::{fitted, width};
use super::{Axis, Colour, Plot};

const FONT: &str = "Helvetica, Arial, 'Liberation Sans', sans-serif";
const LONGEST_TICK: f64 = 105.0;

pub(super) fn document(plots: &[Plot], columns: usize) -> String {
    let panels: Vec<Panel> = plots.iter().map(Panel::new).collect();
    let widest = |of: fn(&Panel) -> f64| panels.iter().map(of).fold(0.0, f64::max);
    let (left, step_x) = (widest(|panel| panel.left()), widest(|panel| panel.plot.size.0));
    let step_y = widest(|panel| panel.plot.size.1 + panel.top() + panel.slanted_room());
    let width = step_x * columns.min(plots.len()) as f64;
    let (legend, legend_height) = legend(plots, left, width);
    let bottom = step_y * plots.len().div_ceil(columns) as f64;
    let height = bottom + legend_height;
    let markup = html! {
        svg xmlns="http://www.w3.org/2000/svg" width=(width) height=(height)
            viewBox={ "0 0 " (width) " " (height) } font-family=(FONT) font-size="12" fill=(Colour::INK)
            stroke-linecap="round" stroke-linejoin="round" {
            rect width="100%" height="100%" fill="white" {}
            g transform={ "translate(0 " (bottom) ")" } { (legend) }
            @for (i, panel) in panels.iter().enumerate() {
                @let (x, y) = (step_x * (i % columns) as f64, step_y * (i / columns) as f64);
                g transform={ "translate(" (x + left) " " (y + panel.top()) ")" } { (panel.draw(left)) }
            }
        }
    };
    markup.into_string()
}

struct Panel<'a> {
    plot: &'a Plot,
    extent: Vec<(f64, f64)>,
    x_ticks: Vec<(f64, String)>,
    y_ticks: Vec<(f64, String)>,
}

impl<'a> Panel<'a> {
    fn new(plot: &'a Plot) -> Self {
        let extent: Vec<_> = plot.layers.iter().flat_map(|layer| layer.extent()).collect();
        let ticks = |axis: &Axis, value: fn(&(f64, f64)) -> f64, wanted: f64| {
            let ticks =
                axis.place_ticks(&axis.scale(extent.iter().map(value)), wanted.clamp(3.0, 9.0));
            ticks.into_iter().map(|(at, label)| (at, fitted(&label, LONGEST_TICK))).collect()
        };
        let x_ticks = ticks(&plot.x, |point| point.0, plot.size.0 / 65.0);
        let y_ticks = ticks(&plot.y, |point| point.1, plot.size.1 / 42.0);
        Self { plot, extent, x_ticks, y_ticks }
    }

    fn left(&self) -> f64 {
        // A slanted label reaches back from its tick.
        let slanted = self.x_ticks.first().filter(|_| self.slanted_room() > 0.0);
        let reach = slanted.map_or(0.0, |(_, label)| 0.65 * width(label));
        (longest(&self.y_ticks) + 32.0).max(reach).round()
    }

    fn top(&self) -> f64 {
        if self.plot.title.is_some() { 26.0 } else { 10.0 }
    }

    /// The further height that category names need if they do not fit side by side.
    fn slanted_room(&self) -> f64 {
        let longest = longest(&self.x_ticks);
        let crowded = (longest + 4.0) * self.x_ticks.len() as f64 > self.plot.size.0 - 80.0;
        if self.plot.x.categorical && crowded { (0.6 * longest).round().max(1.0) } else { 0.0 }
    }

    fn draw(&self, left: f64) -> Markup {
        let Plot { x, y, layers, title, size, colour_bar } = self.plot;
        let values = layers.iter().flat_map(|layer| match &layer.shape {
            Shape::Cells(cells) => &cells[..],
            _ => &[],
        });
        let right = if colour_bar.is_some() { 92.0 } else { 18.0 };
        let frame = Frame {
            x: x.scale(self.extent.iter().map(|point| point.0)),
            y: y.scale(self.extent.iter().map(|point| point.1)),
            shade: colour_bar
                .as_ref()
                .unwrap_or(&Axis::linear(""))
                .scale(values.map(|cell| cell.1)),
            width: size.0 - left - right,
            height: size.1 - 44.0,
        };
        let (w, h, slant) = (frame.width, frame.height, self.slanted_room());
        let x_ticks =
            spaced(&self.x_ticks, w, |label| if slant > 0.0 { 14.0 } else { width(label) + 2.0 });
        let y_ticks = spaced(&self.y_ticks, h, |_| 11.0);
        let marks = x_ticks.iter().map(|(at, _)| format!("M{at} {h}v4"));
        let marks = marks.chain(y_ticks.iter().map(|(at, _)| format!("M0 {}h-4", tenths(h - at))));
        html! {
            @if let Some(title) = title {
                text y="-9" font-weight="bold" { (fitted(title, w + right + 25.0)) }
            }
            // A nested picture clips what lies outside it, and leaves room for a dot on the edge.
            svg x="-2" y="-2" width=(w + 4.0) height=(h + 4.0) viewBox={ "-2 -2 " (w + 4.0) " " (h + 4.0) } {
                @for layer in layers { (layer.draw(&frame)) }
            }
            path d={ "M0 0V" (h) "H" (w) (marks.collect::<String>()) } fill="none" stroke=(Colour::INK) stroke-width="0.8" {}
            @for (at, label) in &x_ticks {
                @if slant > 0.0 {
                    text transform={ "translate(" (tenths(at + 3.0)) " " (h + 13.0) ")rotate(-45)" } text-anchor="end" font-size="11" { (label) }
                } @else {
                    text x=(at) y=(h + 17.0) text-anchor="middle" font-size="11" { (label) }
                }
            }
            @for (at, label) in &y_ticks {
                text x="-7" y=(tenths(h - at + 4.0)) text-anchor="end" font-size="11" { (label) }
            }
            text x=(w / 2.0) y=(h + 35.0 + slant) text-anchor="middle" { (fitted(&x.label, w + 40.0)) }
            (upright(&y.label, 15.0 - left, h))
            @if let Some(axis) = colour_bar { (bar(axis, &frame)) }
        }
    }
}

fn longest(ticks: &[(f64, String)]) -> f64 {
    ticks.iter().map(|(_, label)| width(label)).fold(0.0, f64::max)
}

/// Ticks in pixels along an axis, without those whose label would run into the one before.
fn spaced(ticks: &[(f64, String)], length: f64, size: impl Fn(&str) -> f64) -> Vec<(f64, &str)> {
    let mut free_from = f64::MIN;
    let mut placed: Vec<_> =
        ticks.iter().map(|(at, label)| (tenths(at * length), label.as_str())).collect();
    placed.retain(|&(at, label)| {
        let fits = at - size(label) / 2.0 >= free_from;
        if fits {
            free_from = at + size(label) / 2.0;
        }
        fits
    });
    placed
}

fn upright(label: &str, x: f64, height: f64) -> Markup {
    html! {
        text transform={ "translate(" (x) " " (height / 2.0) ")rotate(-90)" } text-anchor="middle" {
            (fitted(label, height + 40.0))
        }
    }
}

fn bar(axis: &Axis, frame: &Frame) -> Markup {
    const STEPS: u32 = 40;
    let (x, h) = (frame.width + 12.0, frame.height);
    let ticks = axis.place_ticks(&frame.shade, 5.0);
    html! {
        @for i in 0..STEPS {
            @let from_top = f64::from(i) / f64::from(STEPS);
            rect x=(x) y=(tenths(h * from_top)) width="11" height=(tenths(h - h * from_top)) fill=(Colour::ramp(1.0 - from_top)) {}
        }
        rect x=(x) width="11" height=(h) fill="none" stroke=(Colour::INK) stroke-width="0.5" {}
        @for (at, label) in spaced(&ticks, h, |_| 11.0) {
            text x=(x + 15.0) y=(tenths(h - at + 4.0)) font-size="11" { (label) }
        }
        (upright(&axis.label, x + 30.0 + longest(&ticks).min(44.0), h))
    }
}
