//! A small plotting layer that knows nothing of statistics: axes, layers and a legend, as SVG.
//!
//! ```
//! use mt_report::plot::{Axis, Colour, Layer, Plot};
//!
//! let plot = Plot::new(Axis::linear("level"), Axis::linear("power").from(0.0))
//!     .layer(Layer::line([(0.01, 0.2), (0.05, 0.5), (0.1, 0.6)], Colour::BLUE).label("A < B"));
//! assert!(plot.svg().contains("A &lt; B"));
//! ```

mod axis;
mod colour;
mod frame;
mod layer;
mod legend;
mod number;
mod render;

pub use axis::Axis;
pub use colour::Colour;
pub use layer::Layer;
pub use number::{count, number};
pub(crate) use number::{digits, shortened};

/// Layers on a pair of axes. Values that are not finite are left out.
#[derive(Debug, Clone)]
#[must_use]
pub struct Plot {
    x: Axis,
    y: Axis,
    layers: Vec<Layer>,
    title: Option<String>,
    size: (f64, f64),
    colour_bar: Option<Axis>,
}

impl Plot {
    /// An empty plot that fits one column of a paper.
    pub fn new(x: Axis, y: Axis) -> Self {
        Self { x, y, layers: Vec::new(), title: None, size: (440.0, 310.0), colour_bar: None }
    }

    /// Draws a layer over the earlier ones.
    pub fn layer(self, layer: Layer) -> Self {
        self.layers([layer])
    }

    /// Draws several layers, in order.
    pub fn layers(mut self, layers: impl IntoIterator<Item = Layer>) -> Self {
        self.layers.extend(layers);
        self
    }

    /// Puts a title above the plot.
    pub fn title(self, title: impl Into<String>) -> Self {
        Self { title: Some(title.into()), ..self }
    }

    /// Sets the size in pixels. The legend and title add to the height.
    pub fn size(self, width: f64, height: f64) -> Self {
        Self { size: (width, height), ..self }
    }

    /// Sets the scale that colours [`Layer::cells`], and draws it beside the plot.
    pub fn colour_bar(self, scale: Axis) -> Self {
        Self { colour_bar: Some(scale), ..self }
    }

    /// The plot as an SVG document, which is also valid inside HTML.
    #[must_use]
    pub fn svg(&self) -> String {
        render::document(std::slice::from_ref(self), 1)
    }
}

/// Several plots as one SVG document, `columns` to a row, under one shared legend.
#[must_use]
pub fn grid(plots: &[Plot], columns: usize) -> String {
    render::document(plots, columns.max(1))
}
