//! SVG plots and self-contained HTML reports for multiple-testing results.

pub mod plot;
