use std::borrow::Cow;
use std::fmt;
use std::str::FromStr;

use mt_core::{Adjusted, Correction, Discoveries, PValues, WeightedBh, by_name};

use crate::adaptive::{T, plug_in, storey_pi0, two_stage};
use crate::{Error, Estimate, Estimator, Method, Note, Sample};

/// Levels up to this are ones that people use.
const USUAL_LEVEL: f64 = 0.2;

/// Every way to adjust p-values, by name.
///
/// ```
/// use pi0::{Options, PValues, Procedure};
///
/// let hits = PValues::new(vec![1e-12, 1e-11, 1e-9])?;
/// let options = Options { total: Some(5_000_000_000), ..Options::default() };
/// assert_eq!("bh".parse::<Procedure>()?.adjust_with(&hits, options)?.count(0.05), 2);
/// # Ok::<(), pi0::Error>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Procedure {
    /// A correction that does not estimate pi0. The default is BH.
    Classical(Correction),
    /// The adaptive BH of Storey, Taylor and Siegmund (2004), with t = 0.5.
    Storey,
    /// The two-stage procedure of Benjamini, Krieger and Yekutieli (2006).
    Bky,
    /// The q-values of Storey and Tibshirani (2003): the smoother's pi0 times BH's values.
    QValue,
    /// BH at `alpha / pi0` with any estimator. Like [`Storey`](Self::Storey) it counts at least
    /// two nulls and rejects no p-value above 0.5.
    Adaptive(Method),
}

/// What a [`Procedure`] controls. It prints as `FDR` or `FWER`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ErrorRate {
    /// The false discovery rate: the expected share of the discoveries that are false.
    Fdr,
    /// The family-wise error rate: the chance of any false discovery.
    Fwer,
}

impl ErrorRate {
    /// `"FDR"` or `"FWER"`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Fdr => "FDR",
            Self::Fwer => "FWER",
        }
    }
}

impl fmt::Display for ErrorRate {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(self.name())
    }
}

/// What a procedure may be told beside the p-values.
#[derive(Debug, Clone, Copy, Default)]
pub struct Options<'a> {
    /// The number of tests, if the list keeps only the smallest p-values. The others count as 1.
    pub total: Option<u64>,
    /// A prior weight for each row, on any scale, chosen without a look at the p-values. BH only.
    pub weights: Option<&'a [f64]>,
}

/// The result of a [`Procedure`].
#[derive(Debug, Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Adjustment {
    /// For each row, the least level that rejects it.
    pub q: Adjusted,
    /// The estimate of pi0 that was used, capped at 1 for display. `None` if there is none, or if
    /// it depends on the level.
    pub pi0: Option<f64>,
    /// The estimate behind `pi0`, with its interval, if the procedure plugs in an [`Estimator`].
    pub estimate: Option<Estimate>,
    /// What limits trust in the result.
    pub notes: Vec<Note>,
}

impl Adjustment {
    /// What [`Procedure::Adaptive`] does, with any estimator.
    ///
    /// # Errors
    /// Those of [`Estimator::estimate`], and [`Error::Setting`] for an estimate outside [0, 1].
    pub fn adaptive(p: &PValues, estimator: &(impl Estimator + ?Sized)) -> Result<Self, Error> {
        approximate(p, estimator.estimate(p)?, T)
    }

    mt_core::discovery_methods!();
}

impl Discoveries for Adjustment {
    type Finding = Note;

    fn q_values(&self) -> Cow<'_, [f64]> {
        self.q.q_values()
    }

    fn findings(&self) -> &[Note] {
        &self.notes
    }
}

impl Procedure {
    /// Benjamini and Hochberg's procedure.
    pub const BH: Self = Self::Classical(Correction::Bh);

    /// Every procedure.
    pub const ALL: [Self; 19] = [
        Self::BH,
        Self::Classical(Correction::By),
        Self::Storey,
        Self::Bky,
        Self::QValue,
        Self::Classical(Correction::Bonferroni),
        Self::Classical(Correction::Sidak),
        Self::Classical(Correction::Holm),
        Self::Classical(Correction::Hochberg),
        Self::Classical(Correction::Hommel),
        Self::Adaptive(Method::NullOnly),
        Self::Adaptive(Method::Smoother),
        Self::Adaptive(Method::Bootstrap),
        Self::Adaptive(Method::Bum),
        Self::Adaptive(Method::BumEm),
        Self::Adaptive(Method::PatraSen),
        Self::Adaptive(Method::PatraSenCv),
        Self::Adaptive(Method::PatraSenElbow),
        Self::Adaptive(Method::Convex),
    ];

    /// Adjusts a complete list.
    ///
    /// # Errors
    /// [`Error::CutOff`] if the procedure learns pi0 and the list looks cut off.
    pub fn adjust(self, p: &PValues) -> Result<Adjustment, Error> {
        self.adjust_with(p, Options::default())
    }

    /// Adjusts with a total or weights.
    ///
    /// # Errors
    /// Those of [`adjust`](Self::adjust); [`Error::Input`] for a bad total or weight; and
    /// [`Error::NoTotal`], [`Error::NoWeights`] or [`Error::WeightsWithTotal`] for an option that
    /// the procedure cannot honour.
    pub fn adjust_with(self, p: &PValues, options: Options) -> Result<Adjustment, Error> {
        let tested = p.tested();
        let total = options.total.unwrap_or(tested as u64);
        if total < tested as u64 {
            return Err(mt_core::Error::Total { total, tested }.into());
        }
        let partial = total > tested as u64;
        let cut = if partial { None } else { p.check_complete().err() };
        let plain = |q| Adjustment {
            q,
            pi0: None,
            estimate: None,
            notes: Vec::from_iter(cut.map(Note::CutOff)),
        };
        let estimate = |method: Method| method.estimate_from(&Sample::counted(p));
        Ok(match (self, options.weights, cut) {
            (Self::BH, Some(_), _) if partial => return Err(Error::WeightsWithTotal),
            (Self::BH, Some(weights), _) => plain(WeightedBh { weights }.adjust(p)?),
            (_, Some(_), _) => return Err(Error::NoWeights(self)),
            (Self::Classical(correction), ..) => plain(correction.out_of(total).adjust(p)?),
            (.., Some(cut)) => return Err(cut.into()),
            (Self::Bky, ..) => plain(two_stage(p, total as f64)),
            _ if partial => return Err(Error::NoTotal(self)),
            _ if tested == 0 => plain(mt_core::bh(p)),
            (Self::Storey, ..) => {
                let pi0 = storey_pi0(p);
                Adjustment { pi0: Some(pi0.min(1.0)), ..plain(plug_in(p, pi0, T)) }
            }
            (Self::QValue, ..) => approximate(p, estimate(Method::Smoother)?, 1.0)?,
            (Self::Adaptive(method), ..) => approximate(p, estimate(method)?, T)?,
        })
    }

    /// The procedure's name in prose.
    pub fn title(self) -> String {
        match self {
            Self::Adaptive(method) => format!("adaptive BH with the {method} estimate"),
            _ => self.words().1.into(),
        }
    }

    /// The error rate that the level bounds.
    pub fn error_rate(self) -> ErrorRate {
        match self {
            Self::Classical(Correction::Bh | Correction::By) => ErrorRate::Fdr,
            Self::Classical(_) => ErrorRate::Fwer,
            _ => ErrorRate::Fdr,
        }
    }

    /// What the procedure guarantees, as a sentence.
    pub fn guarantee(self) -> String {
        use Correction::{Bh, Bonferroni, By, Hochberg, Holm, Hommel, Sidak};
        let condition = match self {
            Self::Classical(By | Bonferroni | Holm) => "under any dependence between the tests",
            Self::Classical(Bh | Hochberg | Hommel) => {
                "if the tests are independent or positively dependent"
            }
            Self::Classical(Sidak) | Self::Storey | Self::Bky => "if the tests are independent",
            Self::QValue | Self::Adaptive(_) => "approximately, for many independent tests",
        };
        format!("{} is controlled {condition}.", self.error_rate())
    }

    fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::Classical(Correction::Bh) => ("bh", "Benjamini-Hochberg"),
            Self::Classical(Correction::By) => ("by", "Benjamini-Yekutieli"),
            Self::Classical(Correction::Bonferroni) => ("bonferroni", "Bonferroni"),
            Self::Classical(Correction::Sidak) => ("sidak", "Sidak"),
            Self::Classical(Correction::Holm) => ("holm", "Holm"),
            Self::Classical(Correction::Hochberg) => ("hochberg", "Hochberg"),
            Self::Classical(Correction::Hommel) => ("hommel", "Hommel"),
            Self::Storey => ("storey", "Storey's adaptive BH"),
            Self::Bky => ("bky", "Benjamini-Krieger-Yekutieli"),
            Self::QValue => ("qvalue", "Storey's q-values"),
            Self::Adaptive(_) => ("adaptive", "adaptive BH"),
        }
    }
}

/// BH scaled by an estimate that carries no guarantee, among the p-values up to `most`.
fn approximate(p: &PValues, estimate: Estimate, most: f64) -> Result<Adjustment, Error> {
    if !(0.0..=1.0).contains(&estimate.pi0) {
        let (what, expected) = ("the estimate of pi0", "from 0 to 1");
        return Err(Error::Setting { what, value: estimate.pi0, expected });
    }
    let mut pi0 = estimate.pi0.max(2.0 / p.tested() as f64);
    let mut notes = [&[Note::ApproximateControl], &estimate.notes[..]].concat();
    // An estimate that takes conservative nulls for signal would multiply the FDR.
    if notes.contains(&Note::LargeValuesAsSignal) && storey_pi0(p) > pi0 {
        pi0 = storey_pi0(p);
        notes.push(Note::StoreyInstead);
    }
    let pi0 = pi0.min(1.0);
    let q = plug_in(p, pi0, most);
    // The q-value of a p-value above T is at least pi0 T.
    if most > T && pi0 * T <= USUAL_LEVEL {
        let large = p.present().zip(q.values().present()).filter(|(p, _)| p.value() > T);
        let least = large.map(|(_, q)| q.value()).fold(1.0, f64::min);
        notes.extend((least <= USUAL_LEVEL).then_some(Note::LargeValuesRejected(least)));
    }
    Ok(Adjustment { q, pi0: Some(pi0), estimate: Some(estimate), notes })
}

impl Default for Procedure {
    fn default() -> Self {
        Self::BH
    }
}

impl fmt::Display for Procedure {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Adaptive(method) => f.pad(&format!("{}-{method}", self.words().0)),
            _ => f.pad(self.words().0),
        }
    }
}

impl FromStr for Procedure {
    type Err = Error;

    /// Reads what [`Display`](fmt::Display) prints, in any case, and R's `fdr` for `bh`.
    fn from_str(name: &str) -> Result<Self, Error> {
        if name.eq_ignore_ascii_case("fdr") {
            Ok(Self::BH)
        } else {
            Ok(by_name("method", name, &Self::ALL)?)
        }
    }
}
