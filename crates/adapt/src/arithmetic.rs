//! Rounding that the compiler can vectorise on any processor, for loops over every row.

/// Adding this to a number below 2^51 in size rounds it to an integer, which the low bits then hold.
const ROUNDER: f64 = (3u64 << 51) as f64;

/// `x.round_ties_even()`, for `x` below 2^51 in size.
#[inline]
pub(crate) fn nearest_integer(x: f64) -> f64 {
    (x + ROUNDER) - ROUNDER
}

/// `x as u8`, for an integer from 0 to 255.
#[inline]
pub(crate) fn small_integer(x: f64) -> u8 {
    (x + ROUNDER).to_bits() as u8
}
