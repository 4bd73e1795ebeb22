//! The sizes past which input is refused.

/// The most rows in a table.
pub const MAX_ROWS: usize = 2_000_000_000;
/// The most columns in a table.
pub const MAX_COLUMNS: usize = 100_000;
/// The most bytes in a line.
pub const MAX_LINE: usize = 16 << 20;
/// The most levels of a categorical column.
pub const MAX_LEVELS: usize = 65_000;
/// A compressed file may always expand to this many bytes.
pub const FREE_EXPANSION: u64 = 256 << 20;
/// Beyond [`FREE_EXPANSION`], a compressed file may expand to this multiple of its size.
pub const MAX_EXPANSION: u64 = 200;

/// The most bytes that a compressed file of `size` bytes may hold.
pub(crate) fn expanded(size: u64) -> u64 {
    FREE_EXPANSION.max(size.saturating_mul(MAX_EXPANSION))
}
