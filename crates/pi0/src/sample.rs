use std::sync::OnceLock;

use mt_core::PValues;

use crate::diagnose::{self, Finding};
use crate::{Band, Confidence, Error, Estimate, Histogram, Note};

/// Below this many tests an estimate comes with a warning.
const FEW: usize = 50;

/// P-values that pi0 can be estimated from, checked and counted once for any number of estimators.
#[derive(Debug, Clone)]
pub struct Sample<'a> {
    pub(crate) p: &'a PValues<'a>,
    pub(crate) histogram: Histogram,
    pub(crate) confidence: Confidence,
    uneven_nulls: OnceLock<Vec<Finding>>,
}

impl<'a> Sample<'a> {
    /// Checks and counts the p-values. Intervals are at 95% unless [`at`](Self::at) says otherwise.
    ///
    /// # Errors
    /// [`Error::Empty`], or [`Error::CutOff`] for a list that was filtered on its p-values.
    pub fn new(p: &'a PValues<'a>) -> Result<Self, Error> {
        Error::check_complete(p)?;
        Ok(Self::counted(p))
    }

    /// For p-values that are known to be complete and not empty.
    pub(crate) fn counted(p: &'a PValues<'a>) -> Self {
        Self {
            p,
            histogram: Histogram::new(p),
            confidence: Confidence::default(),
            uneven_nulls: OnceLock::new(),
        }
    }

    /// Sets the level of the intervals.
    #[must_use]
    pub fn at(self, confidence: Confidence) -> Self {
        Self { confidence, ..self }
    }

    /// The p-values. At least one is not missing.
    pub fn p(&self) -> &'a PValues<'a> {
        self.p
    }

    /// The level that intervals should have.
    pub fn confidence(&self) -> Confidence {
        self.confidence
    }

    /// The counts.
    pub fn histogram(&self) -> &Histogram {
        &self.histogram
    }

    /// The null-only estimate from `(t, 1]` for t = 0, 0.01, ..., 0.99, with pointwise limits.
    pub fn null_only_curve(&self) -> Vec<Band> {
        let z = self.confidence.quantile(2);
        let band =
            |t: f64| Band::new(t, self.histogram.between(t, 1.0) as f64, 1.0 - t, self.n(), z);
        (0..100).map(|k| band(f64::from(k) / 100.0)).collect()
    }

    /// The ways in which the nulls are plainly not uniform.
    pub(crate) fn uneven_nulls(&self) -> &[Finding] {
        self.uneven_nulls.get_or_init(|| diagnose::uneven_nulls(self.p, &self.histogram))
    }

    pub(crate) fn n(&self) -> f64 {
        self.p.tested() as f64
    }
}

impl Estimate {
    /// Adds the warning that every estimator gives on a short list.
    pub(crate) fn of_tests(mut self, n: usize) -> Self {
        self.notes.extend((n < FEW).then_some(Note::FewTests(n)));
        self
    }
}
