//! Random draws keyed on values, so that they do not depend on the order of the rows.

/// Mixes `value` into `state` with the SplitMix64 finaliser: a random draw that is keyed, not streamed.
#[inline]
pub fn mix(state: u64, value: u64) -> u64 {
    let z = state.wrapping_add(value.wrapping_add(1).wrapping_mul(0x9E37_79B9_7F4A_7C15));
    let z = (z ^ (z >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    let z = (z ^ (z >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
    z ^ (z >> 31)
}

/// A hash as a uniform draw on [0, 1).
#[inline]
pub fn unit(hash: u64) -> f64 {
    (hash >> 11) as f64 / (1u64 << 53) as f64
}
