//! P-values that were rounded to a fixed number of decimals.

use crate::{PValues, Prob};

/// A shorter column may lie on a grid by chance.
const LONG: usize = 20;
const MOST_DECIMALS: i32 = 12;

/// If a long column holds zeros and lies on a decimal grid, its zeros are rounded and not overwhelming evidence.
/// Then each value becomes the top of its rounding interval, which is a valid p-value, and the decimals are returned.
pub fn undo(p: &mut PValues) -> Option<i32> {
    if p.tested() < LONG {
        return None;
    }
    let (mut decimals, mut scale, mut zero, mut fraction) = (1, 10.0, false, false);
    for p in p.present() {
        let value = p.value();
        // A value too small for `f64` is not on the grid, though it reads as 0.
        while (value * scale).round() / scale != value || (value == 0.0 && p != Prob::ZERO) {
            (decimals, scale) = (decimals + 1, scale * 10.0);
            if decimals > MOST_DECIMALS {
                return None;
            }
        }
        zero |= value == 0.0;
        fraction |= value > 0.0 && value < 1.0;
    }
    (zero && fraction).then(|| {
        p.map_in_place(|p| {
            Prob::new(((p.value() * scale).round() + 0.5) / scale).unwrap_or(Prob::ONE)
        });
        decimals
    })
}
