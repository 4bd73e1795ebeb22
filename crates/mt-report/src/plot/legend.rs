use maud::{Markup, html};

use super::layer::Shape;
use super::number::{fitted, width};
use super::{Layer, Plot};

const ROW: f64 = 18.0;

/// The labelled layers of the plots, flowed into rows between `left` and `right`, and its height.
pub(super) fn legend(plots: &[Plot], left: f64, right: f64) -> (Markup, f64) {
    let mut entries: Vec<(&Layer, String, f64, f64)> = Vec::new();
    let (mut x, mut y) = (left, 12.0);
    for layer in plots.iter().flat_map(|plot| &plot.layers) {
        let Some(label) = &layer.label else { continue };
        if entries.iter().any(|(seen, ..)| seen.label == layer.label) {
            continue;
        }
        let label = fitted(label, right - left - 24.0);
        let length = 24.0 + 0.92 * width(&label);
        if x > left && x + length > right {
            (x, y) = (left, y + ROW);
        }
        entries.push((layer, label, x, y));
        x = (x + length + 14.0).round();
    }
    let markup = html! {
        @for (layer, label, x, y) in &entries {
            @match layer.shape {
                Shape::Points(_) => (Layer::points([], layer.colour).weight(7.0).stroke(&format!("M{} {y}h0", x + 12.0))),
                Shape::Area(_) | Shape::Bars(_) | Shape::Cells(_) => (layer.fill(&format!("M{} {}h14v10h-14z", x + 4.0, y - 5.0))),
                _ => (layer.stroke(&format!("M{x} {y}h18"))),
            }
            text x=(x + 23.0) y=(y + 4.0) { (label) }
        }
    };
    (markup, if entries.is_empty() { 0.0 } else { y + 8.0 })
}
