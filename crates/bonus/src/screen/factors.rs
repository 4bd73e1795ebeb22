//! Finds factors of noise that the rows share.
//!
//! Within one sample a shared factor is a fixed direction along which every row is too wide, and a
//! learner takes it for signal. But a signal adds variance, and a factor only moves it: each row
//! still has variance 1, so the other directions are left too narrow.

use mt_core::normal::upper_tail;

use super::spectrum::{CENTRAL, Spectrum, Spike};

/// The margin on the root of the one-sided chi-square statistic, whose standard deviation is below 1.
/// Independent nulls pass it in about one run in 300.
const ROOT_MARGIN: f64 = 2.3;
/// In that statistic a variance this little below 1 counts as 1, which spares long inputs a refusal
/// for a trifle.
const TRIFLE: f64 = 0.005;
/// Each strong row vouches for this many signals, as it does if their means have variance 9.
const VOUCHED: f64 = 3.0;
/// The standard errors by which a count or a variance must fall short to be beyond doubt.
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
    let shortfall = |variance: &f64| (1.0 - TRIFLE - variance).max(0.0).powi(2);
    let statistic = spectrum.rows / 2.0 * spectrum.variances.iter().map(shortfall).sum::<f64>();
    let expected = d * (d + 1.0) / 4.0;
    let narrow = statistic.sqrt() > expected.sqrt() + ROOT_MARGIN;
    let wide = spectrum.widest_median > 1.0 && spectrum.variances[0] > 1.0;
    narrow && wide
}

/// Finds a weak factor among many statistics, which takes too little from each axis for that test.
///
/// A spike that strong rows do not vouch for is either a factor or a great many weak signals. The
/// mean variance of the other axes decides for the one that predicts it better.
fn spikes_come_from_the_rest(spectrum: &Spectrum) -> bool {
    let doubtful = spectrum.spikes.iter().filter(|spike| !is_vouched_for(spike, spectrum.rows));
    let excess: f64 = doubtful.map(|spike| spike.variance - 1.0).sum();
    let rest = spectrum.variances.iter().skip(spectrum.spikes.len());
    let axes = rest.len() as f64;
    if excess == 0.0 || axes == 0.0 {
        return false;
    }
    let shortfall = 1.0 - rest.sum::<f64>() / axes;
    let shortfall_if_factor = excess / spectrum.variances.len() as f64;
    let standard_error = (2.0 / (spectrum.rows * axes)).sqrt();
    shortfall > f64::min(shortfall_if_factor / 2.0, SIGNIFICANT * standard_error)
}

/// Whether the strong rows along an axis account for the rows that its centre lacks.
fn is_vouched_for(spike: &Spike, rows: f64) -> bool {
    let central = 1.0 - 2.0 * upper_tail(CENTRAL);
    let lacking = 1.0 - spike.central / central;
    let standard_error = ((1.0 - central) / (central * rows)).sqrt();
    lacking < VOUCHED * spike.strong + SIGNIFICANT * standard_error
}
