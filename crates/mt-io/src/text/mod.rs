//! Delimited text: its records and fields, its layout, and its chunks for parallel work.

mod chunks;
mod fields;
mod layout;
mod records;
mod sniff;

pub(crate) use chunks::Chunks;
#[cfg(any(feature = "parquet", feature = "xlsx"))]
pub(crate) use fields::push_text;
pub(crate) use fields::{Separator, push_field};
pub(crate) use layout::Layout;
pub(crate) use records::{Record, Shape};
pub(crate) use sniff::sniff;

pub(crate) use crate::quotes::unquote;
