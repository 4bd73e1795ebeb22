//! pi0 from a region that holds no signal: the count inside, over what all nulls would put there.

use mt_core::{PValues, Prob, normal};

use crate::{Confidence, Error, Estimate, Estimator, Method, Note, Sample};

/// Storey's thresholds are 0.05, 0.10, ..., 0.95.
const THRESHOLDS: usize = 19;
/// A smoothing spline is linear in its data. These are the weights that give the value at the
/// last of 19 evenly spaced points, for a cubic one with 3 effective degrees of freedom.
const SPLINE: [f64; THRESHOLDS] = [
    -0.002482571589,
    -0.006518909507,
    -0.010526868231,
    -0.014429525171,
    -0.018066342180,
    -0.021162327313,
    -0.023299463149,
    -0.023892627408,
    -0.022173363615,
    -0.017186178677,
    -0.007803486358,
    0.007233220941,
    0.029237055181,
    0.059454358367,
    0.098887984111,
    0.148055552412,
    0.206675019528,
    0.273273857170,
    0.344724615484,
];

/// The null-only region `(t, 1]` of p-values, and the way to choose `t`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum NullOnly {
    /// `#{p > t} / (n (1 - t))` for this `t` (Storey 2002). The default is 0.5.
    Above(f64),
    /// A spline through the estimates at t = 0.05, ..., 0.95, read at 0.95 (Storey and
    /// Tibshirani 2003).
    Smoother,
    /// The one of those estimates with the least estimated squared error (Storey, Taylor and
    /// Siegmund 2004). Its interval allows for the choice.
    Bootstrap,
}

impl Default for NullOnly {
    fn default() -> Self {
        Self::Above(0.5)
    }
}

/// The estimate from one region, with its limits. None of the three is capped at 1.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Band {
    /// What sets the region: `t` for p-values, the null probability `a0` for z-values.
    pub at: f64,
    /// The estimate.
    pub pi0: f64,
    /// `sqrt(F (1 - F) / n) / F0`, for the observed share `F` and the null probability `F0`.
    pub standard_error: f64,
    /// The lower limit of Wilson's score interval with continuity correction.
    pub lower: f64,
    /// Its upper limit.
    pub upper: f64,
}

impl Band {
    /// For `count` of `n` in a region of null probability `size`, with limits `z` deviations out.
    pub(crate) fn new(at: f64, count: f64, size: f64, n: f64, z: f64) -> Self {
        let wilson = |count: f64, z: f64| {
            let count = count.clamp(0.0, n);
            let reach = z * (count * (1.0 - count / n) + 0.25 * z * z).sqrt();
            ((count + 0.5 * z * z + reach) / (n + z * z)).max(0.0) / size
        };
        let share = count / n;
        Self {
            at,
            pi0: share / size,
            standard_error: (share * (1.0 - share) / n).max(0.0).sqrt() / size,
            lower: wilson(count - 0.5, -z),
            upper: wilson(count + 0.5, z),
        }
    }

    fn estimate(self, method: Method, setting: &'static str, n: usize) -> Estimate {
        let mut estimate = Estimate::new(method, self.pi0, Some(self.lower), self.upper)
            .with_details([(setting, self.at), ("standard_error", self.standard_error)]);
        estimate.notes.extend((self.lower > 1.0).then_some(Note::Overfull(self.pi0)));
        estimate.of_tests(n)
    }
}

impl Estimator for NullOnly {
    fn estimate_from(&self, sample: &Sample) -> Result<Estimate, Error> {
        let (method, band) = match *self {
            Self::Above(t) => (Method::NullOnly, Some(above(sample, t)?)),
            Self::Smoother => (Method::Smoother, smoother(sample)),
            Self::Bootstrap => (Method::Bootstrap, bootstrap(sample)),
        };
        let chosen = band.map_or_else(|| above(sample, 0.5), Ok)?;
        let mut estimate = chosen.estimate(method, "t", sample.p.tested());
        estimate.notes.extend(band.is_none().then_some(Note::NoUpperTail));
        Ok(estimate)
    }
}

fn above(sample: &Sample, t: f64) -> Result<Band, Error> {
    if !(0.0..1.0).contains(&t) {
        return Err(Error::Setting { what: "t", value: t, expected: "at least 0 and below 1" });
    }
    let count = count_above(sample.p, t) as f64;
    Ok(Band::new(t, count, 1.0 - t, sample.n(), sample.confidence.quantile(2)))
}

pub(crate) fn count_above(p: &PValues, t: f64) -> u64 {
    p.tally(|| 0, |count, _, p| *count += u64::from(p.value() > t), |count, other| *count += other)
}

/// The estimates from `p >= t` at Storey's thresholds, with limits `z` deviations out.
fn storey_bands(sample: &Sample, z: f64) -> [Band; THRESHOLDS] {
    // Summed as in R's `seq`, so that p-values on the grid fall on the same side as there.
    let t: [f64; THRESHOLDS] = std::array::from_fn(|k| (0.05 + k as f64 * 0.05).min(0.95));
    let add = |cells: &mut [u64; THRESHOLDS + 1], _, p: Prob| {
        let p = p.value();
        let nearest = ((p * 20.0 - 0.5) as u32 as usize).min(THRESHOLDS - 1);
        cells[nearest + usize::from(p >= t[nearest])] += 1;
    };
    let cells = sample.p.tally(
        || [0; THRESHOLDS + 1],
        add,
        |cells, other| cells.iter_mut().zip(other).for_each(|(sum, count)| *sum += count),
    );
    std::array::from_fn(|k| {
        Band::new(t[k], cells[k + 1..].iter().sum::<u64>() as f64, 1.0 - t[k], sample.n(), z)
    })
}

/// `None` if the spline has nothing to go on at its end.
fn smoother(sample: &Sample) -> Option<Band> {
    let z = sample.confidence.quantile(2);
    let bands = storey_bands(sample, z);
    // The estimate is the mean of a step function of p. Its variance is that of the estimate from
    // a plain region whose size is the inverse of that function's mean square under the null.
    let (mut pi0, mut step, mut square) = (0.0, 0.0, 0.0);
    for (band, weight) in bands.iter().zip(SPLINE) {
        pi0 += weight * band.pi0;
        step += weight / (1.0 - band.at);
        square += 0.05 * step * step;
    }
    let (last, n) = (bands[THRESHOLDS - 1], sample.n());
    (last.pi0 > 0.0 && pi0 > 0.0).then(|| Band::new(last.at, pi0 * n / square, 1.0 / square, n, z))
}

/// `None` if a region is empty, since it would win with an estimate and a variance of 0.
fn bootstrap(sample: &Sample) -> Option<Band> {
    let bands = storey_bands(sample, sample.confidence.quantile(2 * THRESHOLDS));
    let mut sorted = bands.map(|band| band.pi0);
    sorted.sort_by(f64::total_cmp);
    let first_decile = 0.2 * sorted[1] + 0.8 * sorted[2];
    let error = |band: &Band| band.standard_error.powi(2) + (band.pi0 - first_decile).powi(2);
    let best = bands.into_iter().min_by(|a, b| error(a).total_cmp(&error(b)));
    best.filter(|_| sorted[0] > 0.0)
}

/// An upper limit for the least height of the density: the lowest of 19 simultaneous ones.
pub(crate) fn upper_limit(sample: &Sample) -> f64 {
    let bands = storey_bands(sample, sample.confidence.quantile(THRESHOLDS));
    bands.iter().fold(1.0, |least, band| band.upper.min(least))
}

/// The null-only region of z-values: the central interval that holds `a0` of N(0, 1) (Efron 2010,
/// section 4.5). NaN is a missing value.
///
/// ```
/// let z = [-0.3, 0.1, 0.6, 0.9, -1.2, 2.5, 3.0, 4.1];
/// assert_eq!(pi0::CentralRegion::default().estimate(&z)?.pi0, 0.75);
/// # Ok::<(), pi0::Error>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct CentralRegion {
    /// The region's probability under the null. The default is 0.5.
    pub a0: f64,
    /// The level of the limits.
    pub confidence: Confidence,
}

impl Default for CentralRegion {
    fn default() -> Self {
        Self { a0: 0.5, confidence: Confidence::default() }
    }
}

impl CentralRegion {
    /// The estimate.
    ///
    /// # Errors
    /// [`Error::Empty`], or [`Error::Setting`] unless `0 < a0 <= 1`.
    pub fn estimate(self, z: &[f64]) -> Result<Estimate, Error> {
        if !(self.a0 > 0.0 && self.a0 <= 1.0) {
            let expected = "above 0 and at most 1";
            return Err(Error::Setting { what: "a0", value: self.a0, expected });
        }
        let (bands, n) = self.bands(z, &[self.a0])?;
        Ok(bands[0].estimate(Method::NullOnly, "a0", n))
    }

    /// The estimates for every a0 = 0.01, 0.02, ..., 1, with pointwise limits.
    ///
    /// # Errors
    /// [`Error::Empty`].
    pub fn curve(self, z: &[f64]) -> Result<Vec<Band>, Error> {
        let sizes: Vec<f64> = (1..=100).map(|k| f64::from(k) / 100.0).collect();
        Ok(self.bands(z, &sizes)?.0)
    }

    /// The bands for ascending sizes, and the number of z-values.
    fn bands(self, z: &[f64], sizes: &[f64]) -> Result<(Vec<Band>, usize), Error> {
        let reach: Vec<f64> =
            sizes.iter().map(|a0| normal::upper_quantile(0.5 - 0.5 * a0)).collect();
        let mut rings = vec![0; sizes.len() + 1];
        for z in z.iter().filter(|z| !z.is_nan()) {
            rings[reach.partition_point(|&reach| reach < z.abs())] += 1;
        }
        let (n, mut inside) = (rings.iter().sum::<usize>(), 0);
        let band = |(&a0, ring): (&f64, usize)| {
            inside += ring;
            Band::new(a0, inside as f64, a0, n as f64, self.confidence.quantile(2))
        };
        if n == 0 {
            Err(Error::Empty)
        } else {
            Ok((sizes.iter().zip(rings).map(band).collect(), n))
        }
    }
}
