use super::number::{digits, number};

/// A label, a scale, and limits that follow the data unless they are set.
#[derive(Debug, Clone)]
#[must_use]
pub struct Axis {
    pub(super) label: String,
    log: bool,
    limits: [Option<f64>; 2],
    ticks: Option<Vec<(f64, String)>>,
    whole: bool,
    reversed: bool,
    pub(super) categorical: bool,
}

impl Axis {
    /// A linear scale.
    pub fn linear(label: impl Into<String>) -> Self {
        let label = label.into();
        Self {
            label,
            log: false,
            limits: [None; 2],
            ticks: None,
            whole: false,
            reversed: false,
            categorical: false,
        }
    }

    /// A logarithmic scale, which leaves out values that are not positive.
    pub fn log(label: impl Into<String>) -> Self {
        Self { log: true, ..Self::linear(label) }
    }

    /// A linear scale from zero, with whole numbers for ticks.
    pub fn counts(label: impl Into<String>) -> Self {
        Self { whole: true, ..Self::linear(label).from(0.0) }
    }

    /// A slot for each name: the `i`-th runs from `i` to `i + 1`.
    pub fn levels(label: impl Into<String>, names: impl IntoIterator<Item = String>) -> Self {
        let ticks: Vec<_> =
            names.into_iter().zip(0..).map(|(n, i)| (f64::from(i) + 0.5, n)).collect();
        Self {
            categorical: true,
            ..Self::linear(label).from(0.0).to(ticks.len() as f64).ticks(ticks)
        }
    }

    /// Fixes the lower limit.
    pub fn from(self, low: f64) -> Self {
        Self { limits: [Some(low), self.limits[1]], ..self }
    }

    /// Fixes the upper limit.
    pub fn to(self, high: f64) -> Self {
        Self { limits: [self.limits[0], Some(high)], ..self }
    }

    /// Runs the axis from its upper limit to its lower.
    pub fn reversed(self) -> Self {
        Self { reversed: true, ..self }
    }

    /// Replaces the automatic ticks by positions with their labels.
    pub fn ticks(self, ticks: impl IntoIterator<Item = (f64, String)>) -> Self {
        Self { ticks: Some(ticks.into_iter().collect()), ..self }
    }

    /// Settles the limits for these values.
    pub(super) fn scale(&self, values: impl Iterator<Item = f64>) -> Scale {
        let warp = |x: f64| if self.log { x.log10() } else { x };
        let finite =
            values.chain(self.limits.into_iter().flatten()).map(warp).filter(|x| x.is_finite());
        let (least, most) = finite
            .fold(None, |seen, x| {
                let (least, most): (f64, f64) = seen.unwrap_or((x, x));
                Some((least.min(x), most.max(x)))
            })
            .unwrap_or((0.0, 1.0));
        let margin = if most > least { 0.04 * (most - least) } else { least.abs().max(1.0) };
        let fixed = |end: usize| self.limits[end].map(warp).filter(|x| x.is_finite());
        let low = fixed(0).unwrap_or(least - margin);
        let high = fixed(1).filter(|&high| high > low).unwrap_or(most + margin);
        Scale { low, high, log: self.log, reversed: self.reversed }
    }

    /// The ticks that this axis would get between its fixed limits, as for [`Self::place_ticks`].
    pub(crate) fn unit_ticks(&self, wanted: f64) -> Vec<(f64, String)> {
        self.place_ticks(&self.scale(std::iter::empty()), wanted)
    }

    /// About `wanted` ticks, as positions in [0, 1] with labels, in increasing order.
    pub(super) fn place_ticks(&self, scale: &Scale, wanted: f64) -> Vec<(f64, String)> {
        let mut ticks = self.ticks.clone().unwrap_or_else(|| match self.log {
            true => log_ticks(scale.low, scale.high, wanted),
            false => linear_ticks(scale.low, scale.high, wanted, self.whole),
        });
        ticks.iter_mut().for_each(|(at, _)| *at = scale.position(*at));
        ticks.retain(|(at, _)| (-1e-9..=1.0 + 1e-9).contains(at));
        ticks.sort_by(|a, b| a.0.total_cmp(&b.0));
        ticks
    }
}

/// Settled limits, as logarithms on a log scale.
pub(super) struct Scale {
    low: f64,
    high: f64,
    log: bool,
    reversed: bool,
}

impl Scale {
    /// 0 at the lower limit and 1 at the upper.
    pub fn position(&self, x: f64) -> f64 {
        let along = (if self.log { x.log10() } else { x } - self.low) / (self.high - self.low);
        if self.reversed { 1.0 - along } else { along }
    }
}

/// The least of 1, 2 and 5 times a power of ten that is no less than `rough`.
fn round_step(rough: f64) -> f64 {
    let unit = 10f64.powf(rough.log10().floor());
    unit * [1.0, 2.0, 5.0].into_iter().find(|m| m * unit >= rough * 0.999).unwrap_or(10.0)
}

fn multiples(step: f64, low: f64, high: f64) -> impl Iterator<Item = f64> {
    let first = (low / step - 1e-9).ceil();
    (0..100)
        .map(move |i| (first + f64::from(i)) * step)
        .take_while(move |&x| x <= high + step * 1e-9)
}

fn linear_ticks(low: f64, high: f64, wanted: f64, whole: bool) -> Vec<(f64, String)> {
    let step = round_step((high - low) / wanted).max(if whole { 1.0 } else { 0.0 });
    // Enough digits to tell neighbouring ticks apart.
    let significant = ((low.abs().max(high.abs()) / step).log10() as usize).min(13) + 2;
    multiples(step, low, high).map(|x| (x, digits(x, significant))).collect()
}

fn log_ticks(low: f64, high: f64, wanted: f64) -> Vec<(f64, String)> {
    if high - low < 0.8 {
        return linear_ticks(10f64.powf(low), 10f64.powf(high), wanted, false);
    }
    let step = ((high - low) / wanted).ceil();
    let within: &[f64] = if high - low < 2.4 { &[1.0, 2.0, 5.0] } else { &[1.0] };
    let values = multiples(step, low.floor(), high)
        .flat_map(|e| within.iter().map(move |m| m * 10f64.powf(e)));
    values.map(|x| (x, number(x))).collect()
}
