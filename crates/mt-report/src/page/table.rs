use maud::{Markup, html};

/// The most characters shown of a cell, which bounds the page's size whatever the ids are.
const LONGEST: usize = 120;

/// A short table, with text in the first column and values in the others.
#[derive(Debug, Clone)]
#[must_use]
pub struct Table {
    caption: String,
    header: Vec<String>,
    rows: Vec<Vec<String>>,
}

impl Table {
    /// A table with these column names and rows of cells.
    pub fn new(
        caption: impl Into<String>,
        header: impl IntoIterator<Item = impl Into<String>>,
        rows: impl IntoIterator<Item = Vec<String>>,
    ) -> Self {
        let header = header.into_iter().map(Into::into).collect();
        Self { caption: caption.into(), header, rows: rows.into_iter().collect() }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    pub(super) fn markup(&self) -> Markup {
        let cut = |text: &str| crate::plot::shortened(text, LONGEST);
        html! {
            div.table { table {
                caption { (self.caption) }
                thead { tr { @for name in &self.header { th { (cut(name)) } } } }
                tbody { @for row in &self.rows { tr { @for cell in row { td { (cut(cell)) } } } } }
            } }
        }
    }
}
