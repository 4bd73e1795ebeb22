use std::fmt;

use mixture::{Bum, BumFit};
use mt_core::{PValues, Severity};

use crate::diagnose::Finding;
use crate::{
    Band, Error, Estimate, Estimator, Histogram, Method, Note, NullOnly, PatraSen, PatraSenFit,
    Sample, models,
};

/// Estimates that differ by no more than this agree.
const AGREEMENT: f64 = 0.05;
/// Standard deviations by which the histogram must fall within the null-only region.
const FALL: f64 = 2.5;

/// The null-only, beta-uniform and Patra-Sen estimates side by side, with the fits behind them.
#[derive(Debug, Clone)]
pub struct Comparison {
    estimates: [Estimate; 3],
    histogram: Histogram,
    uneven_nulls: Option<Finding>,
    null_only_curve: Vec<Band>,
    bum: BumFit,
    patra_sen: PatraSenFit,
}

/// Why the estimates disagree. It prints as a sentence without its full stop.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "kebab-case")
)]
pub enum Reason {
    /// The nulls are not uniform, in this way.
    UnevenNulls(Finding),
    /// The histogram is still falling inside the null-only region.
    SignalInRegion,
    /// The beta-uniform curve does not fit.
    BumMisfit,
    /// The intervals share a value.
    Noise,
    /// Each method carries the histogram to 1 in its own way.
    Assumptions,
}

impl Comparison {
    /// The three default estimates, with 95% intervals.
    ///
    /// # Errors
    /// Those of [`Sample::new`].
    pub fn new(p: &PValues) -> Result<Self, Error> {
        Self::of(&Sample::new(p)?)
    }

    /// The same at the sample's confidence level.
    ///
    /// # Errors
    /// None of the three defaults fails on a [`Sample`].
    pub fn of(sample: &Sample) -> Result<Self, Error> {
        let (bum, patra_sen) = (Bum::default().fit(sample.p)?, PatraSenFit::new(sample.p)?);
        let estimates = [
            NullOnly::default().estimate_from(sample)?,
            models::bum(Method::Bum, &bum, sample),
            patra_sen.estimate_for(sample, PatraSen::default()),
        ];
        let (histogram, null_only_curve) = (sample.histogram.clone(), sample.null_only_curve());
        let uneven_nulls = sample.uneven_nulls().first().copied();
        Ok(Self { estimates, histogram, uneven_nulls, null_only_curve, bum, patra_sen })
    }

    /// The estimates of `null-only`, `bum` and `patra-sen`, in that order.
    pub fn estimates(&self) -> &[Estimate; 3] {
        &self.estimates
    }

    /// The notes of all three estimates, each once.
    pub fn notes(&self) -> Vec<&Note> {
        let all: Vec<&Note> = self.estimates.iter().flat_map(|estimate| &estimate.notes).collect();
        (0..all.len()).filter(|&i| !all[..i].contains(&all[i])).map(|i| all[i]).collect()
    }

    /// The largest estimate less the smallest.
    pub fn spread(&self) -> f64 {
        let [a, b, c] = self.estimates.each_ref().map(|estimate| estimate.pi0);
        a.max(b).max(c) - a.min(b).min(c)
    }

    /// Why the estimates disagree. It is empty exactly when they lie within 0.05 of each other.
    pub fn reasons(&self) -> Vec<Reason> {
        if self.spread() <= AGREEMENT {
            return Vec::new();
        }
        let [null_only, bum, patra_sen] = &self.estimates;
        let mut reasons = Vec::new();
        reasons.extend(self.uneven_nulls.map(Reason::UnevenNulls));
        let [nearer, further] =
            [(0.5, 0.75), (0.75, 1.0)].map(|(low, high)| self.histogram.between(low, high) as f64);
        let falling = nearer - further > FALL * (nearer + further).sqrt();
        if falling && null_only.pi0 > bum.pi0.min(patra_sen.pi0) {
            reasons.push(Reason::SignalInRegion);
        }
        if bum.notes.iter().any(|note| matches!(note, Note::BumMisfit(_))) {
            reasons.push(Reason::BumMisfit);
        }
        if reasons.is_empty() {
            let floor = self.estimates.iter().filter_map(|e| e.lower).fold(0.0, f64::max);
            let overlap = self.estimates.iter().all(|estimate| estimate.upper >= floor);
            reasons.push(if overlap { Reason::Noise } else { Reason::Assumptions });
        }
        reasons
    }

    /// The counts of the p-values.
    pub fn histogram(&self) -> &Histogram {
        &self.histogram
    }

    /// See [`Sample::null_only_curve`].
    pub fn null_only_curve(&self) -> &[Band] {
        &self.null_only_curve
    }

    /// The fitted mixture, for its density, cutoffs and local fdr.
    pub fn bum(&self) -> &BumFit {
        &self.bum
    }

    /// The sorted sample, for the criterion and the signal's distribution.
    pub fn patra_sen(&self) -> &PatraSenFit {
        &self.patra_sen
    }
}

impl mt_core::Finding for Reason {
    fn name(&self) -> &'static str {
        match self {
            Self::UnevenNulls(_) => "uneven-nulls",
            Self::SignalInRegion => "signal-in-region",
            Self::BumMisfit => "bum-misfit",
            Self::Noise => "noise",
            Self::Assumptions => "assumptions",
        }
    }

    fn severity(&self) -> Severity {
        Severity::Caution
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::UnevenNulls(finding @ Finding::Discrete { .. }) => write!(
                f,
                "{finding}. All three assume smooth nulls: null-only depends on where the ties \
                 fall, and Patra-Sen counts their steps as signal"
            ),
            Self::UnevenNulls(finding) => write!(
                f,
                "{finding}. Null-only counts that surplus as nulls, which raises its estimate; \
                 Patra-Sen counts it as signal, which lowers its own"
            ),
            Self::SignalInRegion => f.write_str(
                "the histogram is still falling above 0.5, so weak signals reach into the \
                 null-only region and raise that estimate",
            ),
            Self::BumMisfit => f.write_str(
                "the beta-uniform curve cannot follow this histogram, so its estimate is the \
                 least reliable of the three",
            ),
            Self::Noise => f.write_str(
                "the intervals overlap, so sampling error alone can explain the difference",
            ),
            Self::Assumptions => f.write_str(
                "weak signals look like nulls, and each method draws the line elsewhere: \
                 null-only counts every p-value above 0.5 as null, while the beta-uniform curve \
                 follows the fall near 0 all the way to 1. The highest estimate is the cautious one",
            ),
        }
    }
}
