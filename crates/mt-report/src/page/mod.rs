//! The page that every report shares.

mod figure;
mod reference;
mod table;

pub use figure::Figure;
use maud::{DOCTYPE, Markup, PreEscaped, html};
pub use reference::Reference;
pub use table::Table;

/// The page may use what it holds and nothing else.
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'";

/// A page of figures and text. All text given to it is shown as text, never read as markup.
#[derive(Debug, Clone, Default)]
#[must_use]
pub struct Report {
    title: String,
    subtitle: String,
    facts: Vec<(String, String)>,
    warnings: Vec<String>,
    findings: Vec<String>,
    blocks: Vec<Block>,
    methods: Vec<String>,
    references: Vec<Reference>,
    details: Vec<(String, String)>,
}

#[derive(Debug, Clone)]
enum Block {
    Heading(String),
    Paragraph(String),
    Figure(Figure),
    Table(Table),
}

impl Report {
    /// An empty page.
    pub fn new(title: impl Into<String>) -> Self {
        Self { title: title.into(), ..Self::default() }
    }

    /// Sets the line under the title, such as the input's name.
    pub fn subtitle(self, subtitle: impl Into<String>) -> Self {
        Self { subtitle: subtitle.into(), ..self }
    }

    /// Adds a headline number.
    pub fn fact(mut self, value: impl Into<String>, label: impl Into<String>) -> Self {
        self.facts.push((value.into(), label.into()));
        self
    }

    /// Adds warnings to the top of the page, each once.
    pub fn warnings(mut self, warnings: impl IntoIterator<Item = impl Into<String>>) -> Self {
        extend_distinct(&mut self.warnings, warnings.into_iter().map(Into::into));
        self
    }

    /// Adds sentences to the summary at the top of the page, each once.
    pub fn findings(mut self, findings: impl IntoIterator<Item = impl Into<String>>) -> Self {
        extend_distinct(&mut self.findings, findings.into_iter().map(Into::into));
        self
    }

    /// Starts a section. One that stays empty is left out.
    pub fn section(self, heading: impl Into<String>) -> Self {
        self.block(Block::Heading(heading.into()))
    }

    /// Adds a paragraph.
    pub fn paragraph(self, text: impl Into<String>) -> Self {
        self.block(Block::Paragraph(text.into()))
    }

    /// Adds a figure. Neighbouring figures stand side by side where they fit.
    pub fn figure(self, figure: Figure) -> Self {
        self.block(Block::Figure(figure))
    }

    /// Adds any number of figures.
    pub fn with_figures(self, figures: impl IntoIterator<Item = Figure>) -> Self {
        figures.into_iter().fold(self, Self::figure)
    }

    /// Adds a table, unless it has no rows.
    pub fn table(self, table: Table) -> Self {
        if table.is_empty() { self } else { self.block(Block::Table(table)) }
    }

    /// Adds a paragraph for a paper's methods section, and the works it cites.
    pub fn methods(mut self, text: impl Into<String>, cited: &[Reference]) -> Self {
        self.methods.push(text.into());
        extend_distinct(&mut self.references, cited.iter().copied());
        self.references.sort_unstable();
        self
    }

    /// Adds named settings to the foot of the page, so that the run can be repeated.
    pub fn details(
        mut self,
        details: impl IntoIterator<Item = (impl Into<String>, impl Into<String>)>,
    ) -> Self {
        self.details.extend(details.into_iter().map(|(name, value)| (name.into(), value.into())));
        self
    }

    /// The figures, in order.
    pub fn figures(&self) -> impl Iterator<Item = &Figure> {
        self.blocks.iter().filter_map(|block| match block {
            Block::Figure(figure) => Some(figure),
            _ => None,
        })
    }

    /// The SVG document of the figure with this [name](Figure::name).
    #[must_use]
    pub fn svg(&self, name: &str) -> Option<&str> {
        self.figures().find(|figure| figure.name() == name).map(Figure::svg)
    }

    /// The page as one HTML document that loads nothing else.
    #[must_use]
    pub fn html(&self) -> String {
        let page = html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    meta http-equiv="Content-Security-Policy" content=(POLICY);
                    title { (self.title) @if !self.subtitle.is_empty() { ": " (self.subtitle) } }
                    style { (PreEscaped(include_str!("report.css"))) }
                }
                body {
                    (self.header())
                    main { (self.blocks()) }
                    (self.footer())
                    script { (PreEscaped(include_str!("report.js"))) }
                }
            }
        };
        page.into_string()
    }

    fn block(mut self, block: Block) -> Self {
        self.blocks.push(block);
        self
    }

    fn header(&self) -> Markup {
        html! {
            header {
                h1 { (self.title) }
                @if !self.subtitle.is_empty() { p.subtitle { (self.subtitle) } }
                div.facts { @for (value, label) in &self.facts { div { b { (value) } " " (label) } } }
                @for warning in &self.warnings { p.warning role="note" { b { "Warning. " } (warning) } }
                @if !self.findings.is_empty() { ul { @for finding in &self.findings { li { (finding) } } } }
            }
        }
    }

    fn blocks(&self) -> Markup {
        html! {
            @for (at, block) in self.blocks.iter().enumerate() {
                @match block {
                    Block::Heading(_) if matches!(self.blocks.get(at + 1), None | Some(Block::Heading(_))) => {},
                    Block::Heading(heading) => h2 { (heading) },
                    Block::Paragraph(text) => p { (text) },
                    Block::Figure(figure) => (figure.markup()),
                    Block::Table(table) => (table.markup()),
                }
            }
        }
    }

    fn footer(&self) -> Markup {
        html! {
            footer {
                @if !self.methods.is_empty() { h2 { "Methods" } }
                @for text in &self.methods { p { (text) } }
                ul.references { @for reference in &self.references { li { (reference.0) } } }
                dl {
                    @for (name, value) in &self.details { dt { (name) } dd { (value) } }
                    dt { "software" } dd { "fdrkit " (env!("CARGO_PKG_VERSION")) }
                }
            }
        }
    }
}

fn extend_distinct<T: PartialEq>(list: &mut Vec<T>, items: impl Iterator<Item = T>) {
    for item in items {
        if !list.contains(&item) {
            list.push(item);
        }
    }
}
