//! The exponential and a logarithm without branches or calls, so that loops over rows vectorise.

use std::f64::consts::{LN_2, LOG2_E};

/// The polynomial whose coefficients are one over the `divisors`, the highest first. It is summed
/// as two chains, which the processor can overlap.
#[inline(always)]
fn series<const PAIRS: usize>(x: f64, divisors: [[f64; 2]; PAIRS]) -> f64 {
    let (square, mut odd, mut even) = (x * x, divisors[0][0].recip(), divisors[0][1].recip());
    for next in &divisors[1..] {
        (odd, even) = (odd * square + next[0].recip(), even * square + next[1].recip());
    }
    odd * x + even
}

/// `e^x` to a few units in the last place, with `x` held within about 708 of zero.
#[inline(always)]
pub(super) fn exp(x: f64) -> f64 {
    const FACTORIALS: [[f64; 2]; 7] = [
        [6_227_020_800.0, 479_001_600.0],
        [39_916_800.0, 3_628_800.0],
        [362_880.0, 40_320.0],
        [5040.0, 720.0],
        [120.0, 24.0],
        [6.0, 2.0],
        [1.0, 1.0],
    ];
    // Adding this rounds to a whole number, and leaves that in the low bits with the exponent's bias.
    const ROUND: f64 = (3u64 << 51) as f64 + 1023.0;
    // ln 2 in two parts, of which the first has exact multiples.
    const HIGH: f64 = f64::from_bits(LN_2.to_bits() >> 32 << 32);
    const LOW: f64 = 4.749_325_039_031_672_6e-7;
    let x = x.clamp(-708.0, 709.0);
    let shifted = x * LOG2_E + ROUND;
    let power = shifted - ROUND;
    let rest = x - power * HIGH - power * LOW;
    series(rest, FACTORIALS) * f64::from_bits(shifted.to_bits() << 52)
}

/// `ln(1 + x)` for `x` in [0, 1], by the series of `2 atanh(x / (2 + x))`.
#[inline(always)]
pub(super) fn ln_1p(x: f64) -> f64 {
    const ODD: [[f64; 2]; 8] =
        [[31., 29.], [27., 25.], [23., 21.], [19., 17.], [15., 13.], [11., 9.], [7., 5.], [3., 1.]];
    let s = x / (2.0 + x);
    2.0 * s * series(s * s, ODD)
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;

    #[test]
    fn both_match_the_standard_library() {
        for x in (-70_000..70_000).map(|i| f64::from(i) * 0.010_1) {
            assert_relative_eq!(super::exp(x), x.exp(), epsilon = 0.0, max_relative = 1e-15);
            let odds = (-x.abs()).exp();
            assert_relative_eq!(
                super::ln_1p(odds),
                odds.ln_1p(),
                epsilon = 0.0,
                max_relative = 1e-15
            );
        }
        assert!(super::exp(f64::NAN).is_nan());
    }
}
