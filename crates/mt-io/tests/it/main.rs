//! Tests of `mt-io` through its public interface.

mod cells;
mod faults;
mod in_memory;
mod layouts;
mod round_trip;
mod support;
#[cfg(all(feature = "parquet", feature = "xlsx"))]
mod typed_formats;
mod writing;
