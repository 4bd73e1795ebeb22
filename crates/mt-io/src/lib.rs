#![doc = include_str!("../README.md")]

mod atomic;
mod bgzf;
mod cell;
mod cells;
mod choose;
mod column;
mod dates;
mod error;
mod input;
mod known;
pub mod limits;
mod matrix;
pub mod names;
#[cfg(feature = "parquet")]
mod parquet;
mod part;
mod quotes;
mod read;
mod scale;
mod select;
mod source;
mod table;
mod text;
mod write;
#[cfg(feature = "xlsx")]
mod xlsx;

pub use atomic::AtomicFile;
pub use cells::{BadCell, Cells};
pub use column::{Column, Kind};
pub use error::{Error, Place, Problem};
pub use known::{Decoys, KnownLayout, TestRows};
pub use matrix::Matrix;
pub use mt_core::MatrixCells;
pub use read::{Data, Unselected};
pub use scale::{PColumn, Scale};
pub use select::{Condition, LeftOut};
pub use table::Table;
pub use write::{Added, Format};
