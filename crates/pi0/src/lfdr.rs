use std::fmt;
use std::str::FromStr;

use isotonic::Isotonic;
use mixture::{Efron, Normal};
use mt_core::stepwise::on_sorted;
use mt_core::{PValues, Prob, by_name, normal};
use rayon::prelude::*;

use crate::adaptive::storey_pi0;
use crate::{Error, Note};

/// A spline whose chi-square is this many times its degrees of freedom draws a warning.
const POOR_FIT: f64 = 3.0;
/// A null that would make up more than this share of the z-values draws a warning.
const TOO_MANY_NULLS: f64 = 1.1;

/// The null distribution that a local fdr is measured against.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "kebab-case")
)]
pub enum Null {
    /// Uniform p-values, or N(0, 1) z-values.
    #[default]
    Theoretical,
    /// The truncated normal of highest likelihood for the central z-values (Efron 2004).
    Empirical,
    /// An empirical null from a quadratic through the log-density between the quartiles.
    CentralMatching,
}

/// For each row, the chance that it is null given its statistic. It is an estimate, and a
/// threshold on it has no finite-sample guarantee.
#[derive(Debug, Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct LocalFdr {
    /// One value a row, NaN if it was not tested.
    #[cfg_attr(feature = "serde", serde(with = "with_missing"))]
    pub values: Vec<f64>,
    /// The share of nulls that was used.
    pub pi0: f64,
    /// The null of the z-values, or `None` if the values come from the p-values' density.
    pub null: Option<Normal>,
    /// What limits trust in the values.
    pub notes: Vec<Note>,
}

impl Null {
    /// Every null.
    pub const ALL: [Self; 3] = [Self::Theoretical, Self::Empirical, Self::CentralMatching];

    /// The local fdr of each row. Give the signed `z` behind the p-values if there is one.
    ///
    /// With `z` this is Efron's method. Without, the theoretical null gives Storey's pi0 over the
    /// Grenander density of the p-values, and an empirical null is fitted to `z = qnorm(1 - p)`.
    ///
    /// ```
    /// let p = pi0::PValues::new(vec![0.001, 0.4, f64::NAN, 0.7, 1.0])?;
    /// let lfdr = pi0::Null::Theoretical.local_fdr(&p, None)?.values;
    /// assert!(lfdr[0] == 0.004 && lfdr[2].is_nan() && lfdr[4] == 1.0);
    /// # Ok::<(), pi0::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::Empty`], [`Error::CutOff`], [`Error::Input`] if `z` has another length, and
    /// [`Error::Model`] if an empirical null cannot be fitted.
    pub fn local_fdr(self, p: &PValues, z: Option<&[f64]>) -> Result<LocalFdr, Error> {
        if let Some(z) = z {
            Error::check_length("the list of z-values", z, p)?;
        }
        Error::check_complete(p)?;
        let efron = match self {
            Self::Theoretical => Efron::Theoretical,
            Self::Empirical => Efron::MaximumLikelihood,
            Self::CentralMatching => Efron::CentralMatching,
        };
        match (self, z) {
            (Self::Theoretical, None) => Ok(from_p(p, None)),
            (Self::Theoretical, Some(z)) => Ok(from_z(efron, z).unwrap_or_else(|reason| {
                from_p(p, Some(Note::NoSmoothDensity(reason.to_string())))
            })),
            (_, Some(z)) => Ok(from_z(efron, z)?),
            (_, None) => {
                let z: Vec<f64> = p.values().par_iter().map(|&p| z_of(p)).collect();
                let mut fitted = from_z(efron, &z)?;
                // Far below the centre lie large p-values, which are no evidence against the null.
                let centre = fitted.null.map_or(0.0, |null| null.mean);
                let low = fitted.values.iter_mut().zip(z).filter(|&(_, z)| z < centre);
                low.for_each(|(lfdr, _)| *lfdr = 1.0);
                Ok(fitted)
            }
        }
    }
}

fn z_of(p: f64) -> f64 {
    if p.is_nan() { p } else { normal::upper_quantile(p) }
}

fn from_z(efron: Efron, z: &[f64]) -> Result<LocalFdr, mixture::Error> {
    let fit = efron.fit(z)?;
    let misfit = efron == Efron::Theoretical && fit.uncapped_pi0() > TOO_MANY_NULLS;
    let notes = [
        (fit.misfit() > POOR_FIT).then_some(Note::DensityMisfit(fit.misfit())),
        misfit.then_some(Note::NullMisfit(fit.uncapped_pi0())),
    ];
    Ok(LocalFdr {
        values: z.par_iter().map(|&z| fit.lfdr(z)).collect(),
        pi0: fit.pi0(),
        null: Some(fit.null()),
        notes: notes.into_iter().flatten().collect(),
    })
}

/// The inverse of the Grenander density is the increasing fit to `n` times the gaps between the
/// sorted p-values.
fn from_p(p: &PValues, note: Option<Note>) -> LocalFdr {
    let pi0 = storey_pi0(p).min(1.0);
    let nulls = pi0 * p.tested() as f64;
    let lfdr = on_sorted(p, |sorted| {
        let mut before = 0.0;
        let gap = |p: &Prob| p.value() - std::mem::replace(&mut before, p.value());
        let gaps: Vec<f64> = sorted.iter().map(gap).collect();
        let fit = Isotonic::increasing().fit(&gaps, None).expect("the gaps are finite");
        for (lfdr, gap) in sorted.iter_mut().zip(fit) {
            *lfdr = Prob::new(nulls * gap).unwrap_or(Prob::ONE);
        }
    });
    LocalFdr { values: lfdr.into_vec(), pi0, null: None, notes: Vec::from_iter(note) }
}

impl fmt::Display for Null {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(["theoretical", "empirical", "central-matching"][*self as usize])
    }
}

impl FromStr for Null {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        Ok(by_name("null", name, &Self::ALL)?)
    }
}

/// Serde for numbers of which NaN is missing, as a list with nulls: JSON has no NaN.
#[cfg(feature = "serde")]
mod with_missing {
    use serde::{Deserialize, Deserializer, Serializer};

    pub fn serialize<S: Serializer>(values: &[f64], serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(values.iter().map(|value| (!value.is_nan()).then_some(value)))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<f64>, D::Error> {
        let values = Vec::<Option<f64>>::deserialize(deserializer)?;
        Ok(values.into_iter().map(|value| value.unwrap_or(f64::NAN)).collect())
    }
}
