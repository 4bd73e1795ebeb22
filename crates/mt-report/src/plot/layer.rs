use std::collections::HashSet;
use std::fmt::Write;
use std::ops::Range;

use maud::{Markup, html};

use super::Colour;
use super::frame::Frame;

/// One set of marks in one colour.
#[derive(Debug, Clone)]
#[must_use]
pub struct Layer {
    pub(super) shape: Shape,
    pub(super) colour: Colour,
    pub(super) label: Option<String>,
    /// The width of a line or the diameter of a point, in pixels.
    pub(super) weight: f64,
    pub(super) dashed: bool,
    pub(super) opacity: f64,
    frames: Option<(Range<usize>, bool)>,
}

#[derive(Debug, Clone)]
pub(super) enum Shape {
    Line(Vec<(f64, f64)>),
    Points(Vec<(f64, f64)>),
    Area(Vec<(f64, f64)>),
    Bars(Vec<[f64; 4]>),
    Cells(Vec<([f64; 4], f64)>),
    Horizontal(f64),
    Vertical(f64),
}

impl Layer {
    fn new(shape: Shape, colour: Colour, weight: f64) -> Self {
        Self { shape, colour, label: None, weight, dashed: false, opacity: 1.0, frames: None }
    }

    /// A line through the points, broken wherever one is not finite.
    pub fn line(points: impl IntoIterator<Item = (f64, f64)>, colour: Colour) -> Self {
        Self::new(Shape::Line(points.into_iter().collect()), colour, 1.8)
    }

    /// Separate straight lines, such as error bars or the edges of a graph.
    pub fn segments(ends: impl IntoIterator<Item = [(f64, f64); 2]>, colour: Colour) -> Self {
        Self::line(ends.into_iter().flat_map(|[a, b]| [a, b, (f64::NAN, f64::NAN)]), colour)
            .weight(1.2)
    }

    /// Dots. One that an earlier dot would all but cover is left out, which bounds the file's size.
    pub fn points(points: impl IntoIterator<Item = (f64, f64)>, colour: Colour) -> Self {
        Self::new(Shape::Points(points.into_iter().collect()), colour, 3.0)
    }

    /// A translucent band through `(x, lower, upper)`, broken wherever a value is not finite.
    pub fn band(rows: impl IntoIterator<Item = (f64, f64, f64)>, colour: Colour) -> Self {
        let rows: Vec<_> = rows.into_iter().collect();
        let outline = rows.split(|(x, a, b)| !(x + a + b).is_finite()).flat_map(|piece| {
            let back = piece.iter().rev().map(|&(x, _, upper)| (x, upper));
            piece.iter().map(|&(x, lower, _)| (x, lower)).chain(back).chain([(f64::NAN, f64::NAN)])
        });
        Self::polygon(outline, colour).opacity(0.2)
    }

    /// A filled polygon, or several with a NaN corner between them.
    pub fn polygon(corners: impl IntoIterator<Item = (f64, f64)>, colour: Colour) -> Self {
        Self::new(Shape::Area(corners.into_iter().collect()), colour, 0.0)
    }

    /// Rectangles given as `[left, right, bottom, top]`.
    pub fn bars(rectangles: impl IntoIterator<Item = [f64; 4]>, colour: Colour) -> Self {
        Self::new(Shape::Bars(rectangles.into_iter().collect()), colour, 0.0)
    }

    /// Rectangles as for [`bars`](Self::bars), each with a value on the plot's colour bar.
    pub fn cells(cells: impl IntoIterator<Item = ([f64; 4], f64)>) -> Self {
        Self::new(Shape::Cells(cells.into_iter().collect()), Colour::ramp(0.5), 0.0)
    }

    /// A dashed line across the plot at height `y`.
    pub fn horizontal(y: f64, colour: Colour) -> Self {
        Self::new(Shape::Horizontal(y), colour, 1.2).dashed()
    }

    /// A dashed line up the plot at `x`.
    pub fn vertical(x: f64, colour: Colour) -> Self {
        Self::new(Shape::Vertical(x), colour, 1.2).dashed()
    }

    /// Names the layer in the legend. Layers with one name share an entry.
    pub fn label(self, label: impl Into<String>) -> Self {
        Self { label: Some(label.into()), ..self }
    }

    /// Sets the width of a line or the diameter of a dot, in pixels.
    pub fn weight(self, weight: f64) -> Self {
        Self { weight, ..self }
    }

    /// Dashes a line.
    pub fn dashed(self) -> Self {
        Self { dashed: true, ..self }
    }

    /// Sets the opacity, from 0 to 1.
    pub fn opacity(self, opacity: f64) -> Self {
        Self { opacity, ..self }
    }

    /// Shows the layer only while a report's slider is within `frames`. It starts at `first`,
    /// which is also what the SVG shows by itself.
    pub fn during(self, frames: Range<usize>, first: usize) -> Self {
        Self { frames: Some((frames.clone(), frames.contains(&first))), ..self }
    }

    /// The points that the axes should take in. NaN says nothing about that axis.
    pub(super) fn extent(&self) -> Vec<(f64, f64)> {
        let corners = |&[left, right, bottom, top]: &[f64; 4]| [(left, bottom), (right, top)];
        match &self.shape {
            Shape::Line(points) | Shape::Points(points) | Shape::Area(points) => points.clone(),
            Shape::Bars(bars) => bars.iter().flat_map(corners).collect(),
            Shape::Cells(cells) => cells.iter().flat_map(|(cell, _)| corners(cell)).collect(),
            Shape::Horizontal(y) => vec![(f64::NAN, *y)],
            Shape::Vertical(x) => vec![(*x, f64::NAN)],
        }
    }

    pub(super) fn draw(&self, frame: &Frame) -> Markup {
        let marks = match &self.shape {
            Shape::Line(points) => self.stroke(&polyline(points.iter().map(|&p| frame.pixel(p)))),
            Shape::Points(points) => self.stroke(&dots(points, frame, self.weight)),
            Shape::Area(points) => self.fill(&polyline(points.iter().map(|&p| frame.pixel(p)))),
            Shape::Bars(bars) => {
                self.fill(&bars.iter().map(|bar| rectangle(bar, frame, 0.3)).collect::<String>())
            }
            Shape::Cells(cells) => shaded(cells, frame),
            Shape::Horizontal(y) => self.stroke(&polyline(frame.across(*y).into_iter())),
            Shape::Vertical(x) => self.stroke(&polyline(frame.up(*x).into_iter())),
        };
        let Some((frames, shown)) = &self.frames else { return marks };
        html! { g data-from=(frames.start) data-to=(frames.end) display=[(!shown).then_some("none")] { (marks) } }
    }

    pub(super) fn stroke(&self, path: &str) -> Markup {
        html! {
            path d=(path) fill="none" stroke=(self.colour) stroke-width=(self.weight)
                stroke-dasharray=[self.dashed.then_some("5 4")] opacity=[self.translucency()] {}
        }
    }

    pub(super) fn fill(&self, path: &str) -> Markup {
        html! { path d=(path) fill=(self.colour) opacity=[self.translucency()] {} }
    }

    fn translucency(&self) -> Option<f64> {
        (self.opacity < 1.0).then_some(self.opacity)
    }
}

/// Leaves out repeated points, and those in the middle of a level stretch.
fn polyline(pixels: impl Iterator<Item = Option<(f64, f64)>>) -> String {
    let (mut path, mut last, mut pixels) = (String::new(), None, pixels.peekable());
    while let Some(pixel) = pixels.next() {
        if let Some((x, y)) = pixel {
            let between = |((x0, y0), (x1, y1))| y0 == y && y1 == y && (x - x0) * (x1 - x) >= 0.0;
            if pixel == last || last.zip(pixels.peek().copied().flatten()).is_some_and(between) {
                continue;
            }
            write!(path, "{}{x} {y}", if last.is_some() { 'L' } else { 'M' })
                .expect("strings grow");
        }
        last = pixel;
    }
    path
}

/// Each dot is a line of no length with a round cap, at most one to a square of half its size.
fn dots(points: &[(f64, f64)], frame: &Frame, diameter: f64) -> String {
    let (mut path, mut taken) = (String::new(), HashSet::new());
    for (x, y) in points.iter().filter_map(|&point| frame.pixel(point)) {
        if taken.insert([x, y].map(|pixel| (2.0 * pixel / diameter) as i32)) {
            write!(path, "M{x} {y}h0").expect("strings grow");
        }
    }
    path
}

/// `gap` pixels come off each side that can spare them.
fn rectangle(&[left, right, bottom, top]: &[f64; 4], frame: &Frame, gap: f64) -> String {
    let corners = frame.pixel((left, bottom)).zip(frame.pixel((right, top)));
    corners.map_or_else(String::new, |((left, bottom), (right, top))| {
        let gap = if right - left > 3.0 { gap } else { 0.0 };
        format!("M{:.1} {bottom}H{:.1}V{top}H{:.1}z", left + gap, right - gap, left + gap)
    })
}

/// One path for each shade.
fn shaded(cells: &[([f64; 4], f64)], frame: &Frame) -> Markup {
    const SHADES: usize = 48;
    let mut paths = vec![String::new(); SHADES + 1];
    for (cell, value) in cells.iter().filter(|(_, value)| !value.is_nan()) {
        let shade = (frame.shade(*value).clamp(0.0, 1.0) * SHADES as f64).round();
        paths[shade as usize] += &rectangle(cell, frame, 0.0);
    }
    html! {
        @for (shade, path) in paths.iter().enumerate().filter(|(_, path)| !path.is_empty()) {
            @let colour = Colour::ramp(shade as f64 / SHADES as f64);
            path d=(path) fill=(colour) stroke=(colour) stroke-width="0.6" {}
        }
    }
}
