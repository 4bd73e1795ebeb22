//! Finds factors of noise that the rows share.
//!
//! Within one sample a shared factor is a fixed direction along which every row is too wide, and a
//! learner takes it for signal. But a signal adds variance, and a factor only moves it: each row
//! still has variance 1, so the other directions are left too narrow.

use mt_core::normal::upper_tail;

use super::VARIANCE_TOLERANCE;
use super::spectrum::{CENTRAL, Spectrum, Spike};

/// The margin on the root of the one-sided chi-square statistic, whose standard deviation is below 1.
/// Independent nulls pass it in about one run in 300.
const ROOT_MARGIN: f64 = 2.3;
/// The signals for each strong row along an axis, if their means have variance 9. Without it a spike
/// of ordinary signals would be suspect.
const SIGNALS_PER_STRONG_ROW: f64 = 3.0;
/// The standard errors by which the central rows must fall short of what those signals explain.
const SIGNIFICANT: f64 = 3.0;

pub(super) fn are_evident(spectrum: &Spectrum) -> bool {
    some_axes_are_narrow(spectrum) || spikes_come_from_the_rest(spectrum)
}

/// The one-sided test that no variance is below 1.
///
/// For nulls, `n / 2` times the squared departures from 1 sum to a chi-square on `d (d + 1) / 2`
/// degrees of freedom, and the shortfalls make up half of it. Rows that are narrow in every
/// direction are only conservative, and pass.
fn some_axes_are_narrow(spectrum: &Spectrum) -> bool {
    let d = spectrum.variances.len() as f64;
    let shortfall = |variance: &f64| (1.0 - VARIANCE_TOLERANCE - variance).max(0.0).powi(2);
    let statistic = spectrum.rows / 2.0 * spectrum.variances.iter().map(shortfall).sum::<f64>();
    let expected = d * (d + 1.0) / 4.0;
    let narrow = statistic.sqrt() > expected.sqrt() + ROOT_MARGIN;
    let wide = spectrum.widest_median > 1.0 && spectrum.variances[0] > 1.0;
    narrow && wide
}

/// Finds a weak factor among many statistics, which takes too little from each axis for that test.
///
/// A spike that strong rows do not explain is either a factor or a great many weak signals. The
/// mean variance of the other axes decides for the one that predicts it better.
fn spikes_come_from_the_rest(spectrum: &Spectrum) -> bool {
    let unexplained = spectrum.spikes.iter().filter(|spike| !is_explained(spike, spectrum.rows));
    let excess: f64 = unexplained.map(|spike| spike.variance - 1.0).sum();
    let rest = spectrum.variances.iter().skip(spectrum.spikes.len());
    let axes = rest.len() as f64;
    if excess == 0.0 || axes == 0.0 {
        return false;
    }
    let shortfall = 1.0 - rest.sum::<f64>() / axes;
    let shortfall_if_factor = excess / spectrum.variances.len() as f64;
    // Signals would leave no shortfall.
    shortfall > shortfall_if_factor.midpoint(0.0)
}

/// Whether the strong rows along an axis account for the rows that its centre lacks.
fn is_explained(spike: &Spike, rows: f64) -> bool {
    let central = 1.0 - 2.0 * upper_tail(CENTRAL);
    let lacking = 1.0 - spike.central / central;
    let standard_error = ((1.0 - central) / (central * rows)).sqrt();
    lacking < SIGNALS_PER_STRONG_ROW * spike.strong + SIGNIFICANT * standard_error
}
