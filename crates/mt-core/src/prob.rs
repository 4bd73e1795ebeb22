use std::cmp::Ordering;

/// How far rounding errors may carry a probability past 1. An exact test sums thousands of terms,
/// and R's `fisher.test` often gives 1.0000000000000002.
pub(crate) const EXCESS: f64 = 1e-10;

/// A probability that keeps its size and order below `f64::MIN_POSITIVE` (2.2e-308).
///
/// It takes eight bytes: the probability itself where `f64` holds it in full, else its
/// natural logarithm, which is negative and so cannot be mistaken for one.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Prob(pub(crate) f64);

impl Prob {
    /// Probability 0.
    pub const ZERO: Self = Self(0.0);
    /// Probability 1.
    pub const ONE: Self = Self(1.0);

    /// The probability `p`, or `None` outside [0, 1]. Up to 1 + 1e-10 is 1.
    #[inline]
    pub fn new(p: f64) -> Option<Self> {
        (0.0..=1.0 + EXCESS)
            .contains(&p)
            .then(|| Self(if p.is_subnormal() { seldom(f64::ln, p) } else { p.abs().min(1.0) }))
    }

    /// The probability `exp(ln)`, or `None` if [`new`](Self::new) would refuse it.
    pub fn from_ln(ln: f64) -> Option<Self> {
        (ln <= EXCESS).then(|| match ln.exp() {
            p if p.is_normal() || ln.is_infinite() => Self(p.min(1.0)),
            _ => Self(ln),
        })
    }

    /// The nearest `f64`, which is 0 below 5e-324.
    #[inline]
    pub fn value(self) -> f64 {
        if self.0 < 0.0 { seldom(f64::exp, self.0) } else { self.0 }
    }

    /// The natural logarithm.
    #[inline]
    pub fn ln(self) -> f64 {
        if self.0 < 0.0 { self.0 } else { self.0.ln() }
    }

    /// `min(1, factor * self)` for a positive factor.
    #[inline]
    pub fn scaled(self, factor: f64) -> Self {
        let product = self.0 * factor;
        if product >= f64::MIN_POSITIVE {
            Self(product.min(1.0))
        } else {
            self.scaled_in_logs(factor)
        }
    }

    #[cold]
    fn scaled_in_logs(self, factor: f64) -> Self {
        if factor == 1.0 {
            self
        } else {
            Self::from_ln(self.ln() + factor.ln()).unwrap_or(Self::ONE)
        }
    }

    /// `self / larger`, which is 1 if the two are equal.
    pub(crate) fn ratio(self, larger: Self) -> f64 {
        if self == larger {
            1.0
        } else if self.0 >= 0.0 && larger.0 > 0.0 {
            self.0 / larger.0
        } else {
            (self.ln() - larger.ln()).exp()
        }
    }

    /// How a row is stored: NaN if missing.
    #[inline]
    pub(crate) fn code(row: Option<Self>) -> f64 {
        row.map_or(f64::NAN, |p| p.0)
    }

    /// The inverse of [`code`](Self::code).
    #[inline]
    pub(crate) fn from_code(code: f64) -> Option<Self> {
        (!code.is_nan()).then_some(Self(code))
    }

    /// An integer with the same order as the probability.
    #[inline]
    pub fn key(self) -> u64 {
        if self.0 == 0.0 { 0 } else { crate::sort::float_key(self.0) }
    }

    /// The inverse of [`key`](Self::key).
    #[inline]
    pub(crate) fn from_key(key: u64) -> Self {
        Self(f64::from_bits(if key as i64 > 0 { !key } else { key & (u64::MAX >> 1) }))
    }
}

/// `f(x)`, out of line. Otherwise the compiler calls `f` for every value, to spare a branch.
#[cold]
#[inline(never)]
fn seldom(f: fn(f64) -> f64, x: f64) -> f64 {
    std::hint::black_box(f(x))
}

impl Eq for Prob {}

impl Ord for Prob {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        self.key().cmp(&other.key())
    }
}

impl PartialOrd for Prob {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}
