//! SVG plots and self-contained HTML reports for multiple-testing results.

mod page;
pub mod plot;

pub use page::{Figure, Reference, Report, Table};
