//! pi0 as the height at 1 of a fitted density.

use mixture::{Boundary, Bum, BumFit, ConvexDensity, Stop};

use crate::{Error, Estimate, Estimator, Method, Note, Sample, null_only};

/// The 1% point of `sqrt(n)` times the Kolmogorov distance. A fitted curve passes it less often.
const KOLMOGOROV: f64 = 1.63;
/// A misfit below this is not worth a warning, however many tests reveal it.
const SLIGHT: f64 = 0.005;

impl Estimator for Bum {
    fn estimate_from(&self, sample: &Sample) -> Result<Estimate, Error> {
        let method = if *self == Self::Em { Method::BumEm } else { Method::Bum };
        Ok(bum(method, &self.fit(sample.p)?, sample))
    }
}

pub(crate) fn bum(method: Method, fit: &BumFit, sample: &Sample) -> Estimate {
    let (lower, upper) = fit.interval(sample.confidence.level());
    let mut estimate = Estimate::new(method, fit.pi0(), Some(lower), upper)
        .with_details([("weight", fit.weight()), ("shape", fit.shape())])
        .with_details(fit.standard_errors().map(|errors| ("standard_error", errors.pi0)));
    let gap = |p: f64| (sample.histogram.between(0.0, p) as f64 / sample.n() - fit.cdf(p)).abs();
    let gap = (1..100).map(|k| gap(f64::from(k) / 100.0)).fold(0.0, f64::max);
    let notes = [
        fit.boundary().map(|boundary| match boundary {
            Boundary::Uniform => Note::Uniform,
            Boundary::Beta => Note::PureBeta,
        }),
        (gap > SLIGHT.max(KOLMOGOROV / sample.n().sqrt())).then_some(Note::BumMisfit(gap)),
        (fit.zeros() > 0).then_some(Note::Zeros(fit.zeros())),
        (fit.stop() != Stop::Converged).then_some(Note::NotConverged),
    ];
    estimate.notes = notes.into_iter().flatten().collect();
    estimate.of_tests(sample.p.tested())
}

pub(crate) fn convex(sample: &Sample) -> Result<Estimate, Error> {
    let fit = ConvexDensity::fit(sample.p)?;
    let mut estimate =
        Estimate::new(Method::Convex, fit.pi0(), None, null_only::upper_limit(sample));
    estimate.notes.extend((estimate.pi0 == 1.0).then_some(Note::Uniform));
    estimate.notes.extend((fit.stop() != Stop::Converged).then_some(Note::NotConverged));
    Ok(estimate.of_tests(sample.p.tested()))
}
