//! How signals of a few fixed strengths look through a mask.

use mt_core::normal::{upper_quantile, upper_tail};

/// The means of the signals' z-scores, from barely detectable to certain in steps of about a half.
/// EM fits the share of each.
const MEANS: [f64; 4] = [1.4, 2.2, 3.2, 5.0];
/// One number for each strength.
pub(super) type Strengths = [f64; MEANS.len()];
pub(super) const EVEN: Strengths = [1.0 / MEANS.len() as f64; MEANS.len()];

/// Masked values are classed by their leading bits, which give 32 classes an octave.
const SHIFT: u32 = 18;
/// Smaller masked values are not told apart.
const FLOOR: f32 = 1e-12;

pub(super) fn dot(a: &Strengths, b: &Strengths) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// The chance that a signal of each strength has a p-value above `p_star`.
pub(super) fn blue_chance(p_star: f64) -> Strengths {
    MEANS.map(|mean| upper_tail(mean - upper_quantile(p_star)))
}

/// The class of a masked value.
#[inline]
pub(super) fn class(masked: f32) -> usize {
    ((masked.max(FLOOR).to_bits() >> SHIFT) - (FLOOR.to_bits() >> SHIFT)) as usize
}

/// For each class, how much likelier it is for a signal of each strength than for a null.
///
/// The few blue signals are taken to land evenly, so the ratio falls as the masked value grows.
/// That is what keeps a model from learning where tied p-values lie.
pub(super) fn ratios(p_star: f64) -> Vec<Strengths> {
    let blue = blue_chance(p_star);
    let ratio = |class: usize| {
        let leading = (FLOOR.to_bits() >> SHIFT) + class as u32;
        let middle = f32::from_bits(leading << SHIFT | 1 << (SHIFT - 1));
        let z = upper_quantile(f64::from(middle).min(p_star));
        std::array::from_fn(|k| p_star * (MEANS[k] * (z - MEANS[k] / 2.0)).exp() + blue[k])
    };
    (0..=class(p_star as f32)).map(ratio).collect()
}
