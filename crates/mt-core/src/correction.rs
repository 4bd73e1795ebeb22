use crate::stepwise::{on_sorted, single_step, step_down, step_up};
use crate::{Adjusted, Error, PValues, Prob, hommel};

/// An adjustment that needs nothing but the p-values. Below, `n` is the number of tests.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Correction {
    /// Benjamini and Hochberg (1995): step up on `n p_(j) / j`.
    /// Controls FDR under independence or positive regression dependence.
    Bh,
    /// Benjamini and Yekutieli (2001): BH times `1 + 1/2 + ... + 1/n`.
    /// Controls FDR under any dependence.
    By,
    /// `n p`. Controls FWER under any dependence.
    Bonferroni,
    /// Šidák (1967): `1 - (1 - p)^n`. Controls FWER under independence.
    Sidak,
    /// Holm (1979): step down on `(n - j + 1) p_(j)`. Controls FWER under any dependence.
    Holm,
    /// Hochberg (1988): step up on `(n - j + 1) p_(j)`.
    /// Controls FWER under independence or positive dependence.
    Hochberg,
    /// Hommel (1988): the closure of Simes's test, at about the cost of a sort.
    /// Controls FWER where Hochberg's procedure does, and rejects at least as much.
    Hommel,
}

impl Correction {
    /// Every correction.
    pub const ALL: [Self; 7] = [
        Self::Bh,
        Self::By,
        Self::Bonferroni,
        Self::Sidak,
        Self::Holm,
        Self::Hochberg,
        Self::Hommel,
    ];

    /// Adjusts a complete list.
    pub fn adjust(self, p: &PValues) -> Adjusted {
        self.adjust_among(p, p.tested() as u64)
    }

    /// This correction for a list that keeps only the smallest p-values of `total` tests.
    pub fn out_of(self, total: u64) -> OutOf {
        OutOf { correction: self, total }
    }

    fn adjust_among(self, p: &PValues, total: u64) -> Adjusted {
        let n = total as f64;
        let remaining = |p: Prob, rank: f64| p.scaled(n - rank + 1.0);
        match self {
            Self::Bh | Self::By => {
                let n = if self == Self::By { n * harmonic(total) } else { n };
                step_up(p, |p, rank| p.scaled(n / rank))
            }
            Self::Bonferroni => single_step(p, |p| p.scaled(n)),
            Self::Sidak => single_step(p, |p| match p.value() {
                tiny if tiny < f64::MIN_POSITIVE => p.scaled(n),
                value => Prob((-(n * (-value).ln_1p()).exp_m1()).max(value)),
            }),
            Self::Holm => step_down(p, remaining),
            Self::Hochberg => step_up(p, remaining),
            Self::Hommel => on_sorted(p, |sorted| hommel::adjust(sorted, n)),
        }
    }
}

/// `1 + 1/2 + ... + 1/n`.
fn harmonic(n: u64) -> f64 {
    if n < 1000 {
        (1..=n).rev().map(|k| 1.0 / k as f64).sum()
    } else {
        let n = n as f64;
        n.ln() + statrs::consts::EULER_MASCHERONI + 0.5 / n - 1.0 / (12.0 * n * n)
    }
}

/// A [`Correction`] that takes the p-values absent from the list to be 1.
///
/// ```
/// use mt_core::{Correction, PValues};
///
/// let hits = PValues::new(vec![1e-12, 1e-11, 1e-9])?;
/// assert_eq!(Correction::Bh.out_of(5_000_000_000).adjust(&hits)?.count(0.05), 2);
/// # Ok::<(), mt_core::Error>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct OutOf {
    correction: Correction,
    total: u64,
}

impl OutOf {
    /// Adjusts the list.
    ///
    /// # Errors
    /// [`Error::Total`] if the list holds more p-values than the total.
    pub fn adjust(self, p: &PValues) -> Result<Adjusted, Error> {
        if self.total < p.tested() as u64 {
            return Err(Error::Total { total: self.total, tested: p.tested() });
        }
        Ok(self.correction.adjust_among(p, self.total))
    }
}

/// Short for [`Correction::Bh`]`.adjust(p)`.
pub fn bh(p: &PValues) -> Adjusted {
    Correction::Bh.adjust(p)
}

/// Genovese, Roeder and Wasserman (2006): BH on `p / w`, with the weights scaled to mean 1.
///
/// It controls FDR if the weights were chosen without a look at the p-values.
#[derive(Debug, Clone, Copy)]
pub struct WeightedBh<'a> {
    /// One weight a row, on any scale. A row of weight 0 is never rejected.
    pub weights: &'a [f64],
}

impl WeightedBh<'_> {
    /// Adjusts the list. The weights of missing p-values are not read.
    ///
    /// # Errors
    /// [`Error::Length`], [`Error::Weight`] or [`Error::NoWeight`].
    pub fn adjust(self, p: &PValues) -> Result<Adjusted, Error> {
        if self.weights.len() != p.len() {
            return Err(Error::Length {
                what: "the list of weights",
                found: self.weights.len(),
                expected: p.len(),
            });
        }
        let rows = p.iter().zip(self.weights.iter().copied());
        let tested = rows.clone().enumerate().filter_map(|(index, (p, w))| p.map(|_| (index, w)));
        if let Some((index, value)) =
            tested.clone().find(|(_, w)| !(0.0..f64::INFINITY).contains(w))
        {
            return Err(Error::Weight { index, value });
        }
        let mean: f64 = tested.map(|(_, w)| w / p.tested() as f64).sum();
        if mean == 0.0 && p.tested() > 0 {
            return Err(Error::NoWeight);
        }
        let weighted = |(p, w): (Option<Prob>, f64)| {
            Prob::code(p.map(|p| if w > 0.0 { p.scaled(mean / w) } else { Prob::ONE }))
        };
        Ok(bh(&p.with_codes(rows.map(weighted).collect())))
    }
}
