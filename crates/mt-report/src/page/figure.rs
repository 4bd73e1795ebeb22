use maud::{Markup, PreEscaped, html};

/// A plot with its title and caption.
#[derive(Debug, Clone)]
#[must_use]
pub struct Figure {
    name: String,
    title: String,
    caption: String,
    svg: String,
    /// What to say at each position of the slider, and the position it starts at.
    slider: Option<(Vec<String>, usize)>,
}

impl Figure {
    /// `name` is short and fit for a file name. `svg` comes from [`plot`](crate::plot), and goes
    /// into the page as it is.
    pub fn new(
        name: impl Into<String>,
        title: impl Into<String>,
        caption: impl Into<String>,
        svg: String,
    ) -> Self {
        Self { name: name.into(), title: title.into(), caption: caption.into(), svg, slider: None }
    }

    /// Adds a slider with a sentence for each frame, which starts at frame `first`. It shows and
    /// hides the layers marked by [`Layer::during`](crate::plot::Layer::during).
    pub fn slider(self, frames: Vec<String>, first: usize) -> Self {
        Self { slider: (first < frames.len()).then_some((frames, first)), ..self }
    }

    /// A short name, distinct within its report.
    #[must_use]
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The title.
    #[must_use]
    pub fn title(&self) -> &str {
        &self.title
    }

    /// The caption.
    #[must_use]
    pub fn caption(&self) -> &str {
        &self.caption
    }

    /// The plot as an SVG document.
    #[must_use]
    pub fn svg(&self) -> &str {
        &self.svg
    }

    pub(super) fn markup(&self) -> Markup {
        html! {
            figure id=(self.name) {
                div.plot role="img" aria-label=(self.title) { (PreEscaped(&self.svg)) }
                @if let Some((frames, first)) = &self.slider {
                    div.slider {
                        button.play type="button" { "Replay" }
                        input type="range" min="0" max=(frames.len() - 1) value=(first) autocomplete="off" aria-label="Step";
                        output aria-live="polite" {
                            @for (frame, text) in frames.iter().enumerate() {
                                span data-from=(frame) data-to=(frame + 1) display=[(frame != *first).then_some("none")] { (text) }
                            }
                        }
                    }
                }
                figcaption {
                    b { (self.title) ". " } (self.caption) " "
                    button.save type="button" { "Save SVG" }
                }
            }
        }
    }
}
