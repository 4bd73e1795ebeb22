#![doc = include_str!("../README.md")]

mod atomic;
mod bgzf;
mod cell;
mod column;
mod error;
mod input;
pub mod limits;
pub mod names;
#[cfg(feature = "parquet")]
mod parquet;
mod part;
mod quotes;
mod read;
mod source;
mod table;
mod text;
mod write;
#[cfg(feature = "xlsx")]
mod xlsx;

pub use atomic::AtomicFile;
pub use column::{Column, Kind, PColumn, Scale};
pub use error::{Error, Place, Problem};
pub use read::Data;
pub use table::Table;
pub use write::{Added, Format};
