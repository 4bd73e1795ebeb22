use crate::normal::{density, upper_quantile, upper_tail};

/// A null hypothesis about the mean `theta` of an estimate.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Null {
    /// `theta <= 0`.
    OneSided,
    /// `theta = 0`.
    Point,
    /// `|theta| <= d`, on the scale of the estimates.
    Interval(f64),
}

impl Null {
    /// The p-value of an estimate with standard error `se`.
    ///
    /// ```
    /// use mt_core::Null;
    ///
    /// // P(|Z| > 3) for Z ~ N(1, 1) is pnorm(-2) + pnorm(-4).
    /// assert!((Null::Interval(2.0).p_value(6.0, 2.0) / 0.022_781_803_19 - 1.0).abs() < 1e-9);
    /// ```
    pub fn p_value(self, estimate: f64, se: f64) -> f64 {
        let z = estimate / se;
        match self {
            Self::OneSided => upper_tail(z),
            Self::Point => 2.0 * upper_tail(z.abs()),
            Self::Interval(_) => (upper_tail(z.abs() - self.edge() / se)
                + upper_tail(z.abs() + self.edge() / se))
            .clamp(0.0, 1.0),
        }
    }

    /// The density of what the p-value keeps of `z`: for two sides, its absolute value.
    pub fn folded(self, z: f64, density: impl Fn(f64) -> f64) -> f64 {
        if self == Self::OneSided { density(z) } else { density(z) + density(-z) }
    }

    /// The largest null effect.
    pub fn edge(self) -> f64 {
        if let Self::Interval(d) = self { d } else { 0.0 }
    }

    /// The z-value with this p-value, not negative for a two-sided test, and `|dp/dz|` there.
    pub fn invert(self, p: f64, se: f64) -> (f64, f64) {
        let (p, d) = (p.clamp(1e-38, 1.0 - 1e-7), self.edge() / se);
        if self == Self::OneSided {
            let z = upper_quantile(p);
            return (z, density(z));
        }
        let slope = |z: f64| density(z - d) + density(z + d);
        let mut z = upper_quantile(0.5 * p);
        if d > 0.0 {
            // Either tail alone gives a lower bound, from which Newton's method needs few steps.
            z = z.max(d + upper_quantile(p));
            for _ in 0..8 {
                let tails = upper_tail(z - d) + upper_tail(z + d);
                let step = (tails / p).ln() * tails / slope(z);
                z += step;
                if step.abs() < 1e-4 {
                    break;
                }
            }
        }
        (z, slope(z))
    }
}
