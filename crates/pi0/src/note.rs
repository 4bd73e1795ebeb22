use std::fmt;

use mt_core::{CutOff, Finding, Severity};

/// Something that limits trust in a result. It prints as a sentence without its full stop.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "kebab-case")
)]
pub enum Note {
    /// There are only this many tests.
    FewTests(usize),
    /// The null-only region holds clearly more than it would if every test were null; this is
    /// the estimate before the cap at 1.
    Overfull(f64),
    /// Storey's automatic rules have too few large p-values, so the region above 0.5 was used.
    NoUpperTail,
    /// The p-values fit the uniform, so the estimate is on the boundary at 1.
    Uniform,
    /// The fitted mixture has no uniform component, so the estimate is on that boundary.
    PureBeta,
    /// The fitted mixture's distribution function is this far from the data's.
    BumMisfit(f64),
    /// This many p-values are exactly 0.
    Zeros(usize),
    /// An iterative fit ended short of its optimum.
    NotConverged,
    /// An excess of large p-values was counted as signal.
    LargeValuesAsSignal,
    /// The estimate was too low to adjust with, and Storey's was used.
    StoreyInstead,
    /// The procedure plugs in an estimate of pi0 that carries no finite-sample guarantee.
    ApproximateControl,
    /// P-values above 0.5 are rejected from this level up.
    LargeValuesRejected(f64),
    /// The list looks cut off, and no total was given.
    CutOff(CutOff),
    /// The z-values have no smooth density, for this reason, so their p-values were used.
    NoSmoothDensity(String),
    /// The spline misses the z-values' histogram: chi-square over its degrees of freedom.
    DensityMisfit(f64),
    /// N(0, 1) does not fit the centre of the z-values: it would make up this share of them.
    NullMisfit(f64),
    /// What an [`Estimator`](crate::Estimator) of another crate has to say.
    Other(String),
}

impl Finding for Note {
    fn name(&self) -> &'static str {
        match self {
            Self::FewTests(_) => "few-tests",
            Self::Overfull(_) => "overfull",
            Self::NoUpperTail => "no-upper-tail",
            Self::Uniform => "uniform",
            Self::PureBeta => "pure-beta",
            Self::BumMisfit(_) => "bum-misfit",
            Self::Zeros(_) => "zeros",
            Self::NotConverged => "not-converged",
            Self::LargeValuesAsSignal => "large-values-as-signal",
            Self::StoreyInstead => "storey-instead",
            Self::ApproximateControl => "approximate-control",
            Self::LargeValuesRejected(_) => "large-values-rejected",
            Self::CutOff(_) => "cut-off",
            Self::NoSmoothDensity(_) => "no-smooth-density",
            Self::DensityMisfit(_) => "density-misfit",
            Self::NullMisfit(_) => "null-misfit",
            Self::Other(_) => "other",
        }
    }

    /// A threat wherever the guarantee is lacking, or the estimate of pi0 may be too low.
    fn severity(&self) -> Severity {
        match self {
            Self::CutOff(_)
            | Self::ApproximateControl
            | Self::BumMisfit(_)
            | Self::LargeValuesAsSignal
            | Self::NullMisfit(_) => Severity::Threat,
            _ => Severity::Caution,
        }
    }
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::FewTests(n) => write!(
                f,
                "with only {n} test{}, the estimate of pi0 says little: go by its upper limit",
                if *n == 1 { "" } else { "s" }
            ),
            Self::Overfull(pi0) => write!(
                f,
                "the null-only region holds {pi0:.2} times what it would if every test were null, \
                 so the nulls are not uniform and pi0 = 1 is a cap, not a measurement"
            ),
            Self::NoUpperTail => f.write_str(
                "too few p-values lie near 1 to choose a region from the data, \
                 so the region above 0.5 was used",
            ),
            Self::Uniform => f.write_str(
                "the fit needs no signal at all, so the estimate is on the boundary at 1",
            ),
            Self::PureBeta => f.write_str(
                "the beta-uniform fit is on its boundary, with no uniform component: \
                 pi0 is the height of the beta curve at 1",
            ),
            Self::BumMisfit(gap) => write!(
                f,
                "the beta-uniform curve does not fit (it misplaces {:.1}% of the p-values), \
                 and its interval does not allow for that",
                100.0 * gap
            ),
            Self::Zeros(count) => write!(
                f,
                "p-values of exactly 0 ({count} of them) count as just below the smallest other \
                 in the beta-uniform fit"
            ),
            Self::NotConverged => f.write_str("the fit stopped short of its optimum"),
            Self::LargeValuesAsSignal => f.write_str(
                "Patra-Sen counts any departure from uniform as signal, here a surplus of large \
                 or tied p-values too, so its estimate and its bound may be too low",
            ),
            Self::StoreyInstead => {
                f.write_str("the adjustment uses Storey's higher estimate instead")
            }
            Self::ApproximateControl => f.write_str(
                "FDR control with this estimate of pi0 is approximate; \
                 bh, storey and bky guarantee it at any number of tests",
            ),
            Self::LargeValuesRejected(level) => write!(
                f,
                "the estimate of pi0 is so low that p-values above 0.5 are discoveries \
                 from level {level:.3} up; storey never rejects them"
            ),
            Self::CutOff(cut) => write!(
                f,
                "{cut}; if larger ones were removed, the adjustment is valid only with the total \
                 number of tests"
            ),
            Self::NoSmoothDensity(reason) => write!(
                f,
                "the local fdr comes from the p-values, as the z-values could not be fitted ({reason})"
            ),
            Self::DensityMisfit(misfit) => write!(
                f,
                "the smooth density misses the z-values' histogram (chi-square is {misfit:.1} \
                 times its degrees of freedom), so the local fdr is rough"
            ),
            Self::NullMisfit(share) => write!(
                f,
                "N(0, 1) does not fit the centre of the z-values (pi0 would be {share:.2}), \
                 so the local fdr is off: consider the empirical null"
            ),
            Self::Other(text) => f.write_str(text),
        }
    }
}
