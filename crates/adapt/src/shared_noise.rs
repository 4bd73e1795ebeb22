//! What the default assumes of noise that all the rows share, for working models that allow for it too.
//!
//! Shared noise widens or narrows all the nulls of one experiment together. Wide nulls look like
//! many weak signals, but give few strong ones. None of this applies where a view
//! [assumes independence](crate::View::assumes_independence).

use crate::MaskShape;

/// Shared noise is taken to thin the large p-values of a region by this factor at most, against
/// those of all rows. Any greater lack of them is signal, however weak.
pub const MOST_THINNING: f64 = 1.3;

/// The share of a contrast in a model's log parameters that is put down to shared noise. A threshold
/// that followed all of it would be highest wherever the nulls happen to be widest, as on limma-voom
/// analyses of real yeast. Twice as much would cost the region designs a twentieth of their power.
pub const NOISY_CONTRAST: f64 = 0.125;

/// P-values up to this are strong: wide nulls give few of them, so they vouch for real signal.
pub const STRONG: f64 = 1e-3;

/// The largest strong p-value. If the test can give none so small, those on its floor will do.
pub fn strong_limit(mask: &MaskShape) -> f64 {
    STRONG.max(mask.floor())
}
