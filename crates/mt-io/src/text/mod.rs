//! Delimited text: its records and fields, its layout, and its chunks for parallel work.

mod chunks;
mod layout;
mod records;
mod sniff;

pub(crate) use chunks::Chunks;
pub(crate) use layout::Layout;
pub(crate) use records::{Record, Separator, is_quoted, push_field, unquote};
pub(crate) use sniff::sniff;
