/// A null's squared length is below its mean plus so many standard deviations plus this offset, but
/// for a chance under `exp(-30)` in any dimension, by the Laurent-Massart bound.
const DEVIATIONS: f32 = 12.0;
const OFFSET: f32 = 60.0;

/// A squared length that no null of this dimension reaches. Fits and checks cap or skip the rows
/// beyond it, so that a few huge ones do not decide them.
pub(crate) fn far(dimension: usize) -> f32 {
    let mean = dimension as f32;
    let deviation = (2.0 * mean).sqrt();
    mean + DEVIATIONS * deviation + OFFSET
}
