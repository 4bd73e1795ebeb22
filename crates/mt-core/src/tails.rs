//! P-values from test statistics. Each tail is computed directly, and in logarithms where `f64` ends.

use std::f64::consts::{LN_2, LN_10};

use rayon::prelude::*;
use statrs::function::beta::{beta_reg, ln_beta};
use statrs::function::gamma::{gamma_ur, ln_gamma};

use crate::prob::EXCESS;
use crate::{Error, PValues, Prob, normal};

/// Below this a tail is recomputed as a logarithm, well before it loses digits.
const FAR: f64 = 1e-290;

/// The values of a signed statistic that count as evidence against the null.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Tail {
    /// Large values of either sign.
    #[default]
    TwoSided,
    /// Large positive values.
    Upper,
    /// Large negative values.
    Lower,
}

impl Tail {
    /// This tail of a symmetric law, from the two-sided tail at `statistic`.
    fn of(self, statistic: f64, two_sided: Prob) -> Prob {
        match self {
            Self::TwoSided => two_sided,
            _ if (self == Self::Upper) == (statistic > 0.0) => two_sided.scaled(0.5),
            _ => Prob(1.0 - 0.5 * two_sided.value()),
        }
    }
}

/// `p` if it has all its digits, else `exp(ln())`.
fn near_or_far(p: f64, ln: impl FnOnce() -> f64) -> Prob {
    if p >= FAR { Prob(p.min(1.0)) } else { Prob::from_ln(ln()).unwrap_or(Prob::ZERO) }
}

/// `1 + r(0) + r(0) r(1) + ...`, for ratios that stay below 1 in size.
fn series(ratio: impl Fn(f64) -> f64) -> f64 {
    let (mut sum, mut term, mut k) = (1.0, 1.0_f64, 0.0);
    while term.abs() > f64::EPSILON * sum && ratio(k).abs() < 1.0 {
        term *= ratio(k);
        sum += term;
        k += 1.0;
    }
    sum
}

/// The logarithm of the upper regularised gamma function for `x` far above `a` (DLMF 8.11.2).
fn ln_gamma_tail(a: f64, x: f64) -> f64 {
    (a - 1.0) * x.ln() - x - ln_gamma(a) + series(|k| (a - 1.0 - k) / x).ln()
}

fn two_sided_z(z: f64) -> Prob {
    near_or_far(2.0 * normal::upper_tail(z.abs()), || ln_gamma_tail(0.5, 0.5 * z * z))
}

fn two_sided_t(t: f64, df: f64) -> Prob {
    let (a, odds) = (0.5 * df, t * t / df);
    if df.is_infinite() || t.is_infinite() {
        two_sided_z(t)
    } else if df > 1e5 && odds < 0.01 {
        // Hill's (1970) normalising transform, where the beta function would lose digits.
        let y = (df - 0.5) * odds.ln_1p();
        two_sided_z(y.sqrt() * (1.0 + (y + 3.0) / (48.0 * (df - 0.5).powi(2))))
    } else if t.abs() < 1.0 && odds < 1.0 {
        Prob(1.0 - beta_reg(0.5, a, odds / (1.0 + odds)))
    } else {
        let x = 1.0 / (1.0 + odds);
        near_or_far(if x < 1e-10 { 0.0 } else { beta_reg(a, 0.5, x) }, || {
            // DLMF 8.17.8.
            let ln_x = if odds.is_finite() { -odds.ln_1p() } else { df.ln() - 2.0 * t.abs().ln() };
            let sum = series(|k| x * (a + 0.5 + k) / (a + 1.0 + k));
            a * ln_x + 0.5 * (-x).ln_1p() - (df.ln() - LN_2) - ln_beta(a, 0.5) + sum.ln()
        })
    }
}

impl Prob {
    /// The probability `10^-x`, or `None` if [`new`](Self::new) would refuse it.
    pub fn from_neg_log10(x: f64) -> Option<Self> {
        (x * LN_10 >= -EXCESS).then(|| near_or_far(10f64.powf(-x), || -x * LN_10))
    }

    /// The p-value of a standard normal statistic, or `None` if it is NaN.
    ///
    /// ```
    /// # use mt_core::{Prob, Tail};
    /// assert_eq!(format!("{:.3e}", Prob::from_z(45.0, Tail::Upper).unwrap()), "1.676e-442");
    /// ```
    pub fn from_z(z: f64, tail: Tail) -> Option<Self> {
        (!z.is_nan()).then(|| tail.of(z, two_sided_z(z)))
    }

    /// The p-value of Student's t, or `None` if `t` is NaN or `df` is not positive.
    pub fn from_t(t: f64, df: f64, tail: Tail) -> Option<Self> {
        (!t.is_nan() && df >= f64::MIN_POSITIVE).then(|| tail.of(t, two_sided_t(t, df)))
    }

    /// The upper tail of chi-square, or `None` unless `x >= 0` and `df` is positive and finite.
    pub fn from_chi_square(x: f64, df: f64) -> Option<Self> {
        let (a, half) = (0.5 * df, 0.5 * x);
        (x >= 0.0 && (f64::MIN_POSITIVE..f64::INFINITY).contains(&df)).then(|| {
            if df == 1.0 || half == 0.0 || x.is_infinite() {
                two_sided_z(x.sqrt())
            } else {
                near_or_far(gamma_ur(a, half), || ln_gamma_tail(a, half))
            }
        })
    }
}

/// In each of these, NaN is a missing value.
impl PValues<'static> {
    /// The p-values of standard normal statistics.
    pub fn from_z(z: &[f64], tail: Tail) -> Self {
        Self::from_statistics(z, |z| Prob::from_z(z, tail))
    }

    /// The p-values of Student's t with `df` degrees of freedom.
    ///
    /// # Errors
    /// [`Error::DegreesOfFreedom`] unless `df` is positive.
    pub fn from_t(t: &[f64], df: f64, tail: Tail) -> Result<Self, Error> {
        Prob::from_t(0.0, df, tail).ok_or(Error::DegreesOfFreedom(df))?;
        Ok(Self::from_statistics(t, |t| Prob::from_t(t, df, tail)))
    }

    /// The upper tails of chi-square statistics with `df` degrees of freedom.
    ///
    /// # Errors
    /// [`Error::DegreesOfFreedom`] unless `df` is positive; [`Error::Negative`] for a negative statistic.
    pub fn from_chi_square(x: &[f64], df: f64) -> Result<Self, Error> {
        Prob::from_chi_square(0.0, df).ok_or(Error::DegreesOfFreedom(df))?;
        Error::check_not_negative("chi-square statistic", x, 0.0)?;
        Ok(Self::from_statistics(x, |x| Prob::from_chi_square(x, df)))
    }

    /// P-values given as `-log10 p`.
    ///
    /// # Errors
    /// [`Error::Negative`] for a negative value.
    pub fn from_neg_log10(x: &[f64]) -> Result<Self, Error> {
        Error::check_not_negative("-log10 p-value", x, EXCESS / LN_10)?;
        Ok(Self::from_statistics(x, Prob::from_neg_log10))
    }

    fn from_statistics(x: &[f64], p: impl Fn(f64) -> Option<Prob> + Sync) -> Self {
        Self::from_codes(x.par_iter().with_min_len(4096).map(|&x| Prob::code(p(x))).collect())
    }
}
