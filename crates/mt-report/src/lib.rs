#![doc = include_str!("../README.md")]

mod adapt_page;
mod adjust_page;
mod bonus_page;
mod charts;
mod diagnose_page;
mod page;
mod pi0_page;
pub mod plot;
mod star_page;
mod study;

pub use page::{Figure, Reference, Report, Table};
pub use study::Study;
