//! Tests of `mt-io` through its public interface.

mod cells;
mod faults;
mod in_memory;
mod known;
mod layouts;
mod matrices;
#[cfg(feature = "parquet")]
mod parquet_files;
mod round_trip;
mod rows;
mod selection;
mod support;
#[cfg(all(feature = "parquet", feature = "xlsx"))]
mod typed_formats;
mod writing;
