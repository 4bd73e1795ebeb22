//! Weights for the thresholds, from the signal around each row but beyond its correlated neighbours.
//!
//! A kernel with a hole in it smooths an unbiased estimate of each row's chance to be a signal. A
//! row's weight is the odds of that local share. The smoother is
//! linear, so nothing inside the hole reaches the weight but through the choice of a bandwidth and
//! one slope.

use mt_core::normal::{density, upper_quantile, upper_tail};
use mt_covariates::neighbours::{Axis, Correlations, Lattice};

use crate::{MaskShape, View};

/// The means of the z-values of the signals that are looked for.
const SHIFTS: [f64; 2] = [2.0, 3.2];
/// The share of signals at which the estimate is the efficient one. It bounds what one row can add.
const REFERENCE_SHARE: f64 = 0.2;
/// The estimates are added up as integers, in this unit.
const UNIT: f64 = 1.0 / 4096.0;
/// The radius of the hole, in ranges of the correlation. With 1, FDR on real fMRI noise is over its
/// level, and with 1.5 half the gain over BH on a smooth field is gone. On a line a wide hole costs
/// next to nothing, and long blocks need it.
const HOLE: f64 = 1.2;
const HOLE_ON_A_LINE: f64 = 1.6;
/// A lattice has this many cells to the radius, unless it would then have too few a side or too many in all.
const CELLS_IN_RADIUS: f64 = 4.0;
const LEAST_SIDE: f64 = 32.0;
const MOST_CELLS: f64 = 1e5;
/// The kernels' standard deviations double from this many radii up to this share of an axis.
const NARROWEST: f64 = 0.7;
const WIDEST: f64 = 0.4;
/// A kernel reaches this many standard deviations beyond the hole.
const KERNEL_REACH: f64 = 2.0;
/// Every mean has this share of a full kernel's rows added at the pooled value, which steadies the edges.
const PRIOR: f64 = 0.2;
/// A ring understates the signal at its centre, so a fit may scale it up, by this much at most.
const STEEPEST: f64 = 2.0;
/// A local share is held between this part of the pooled one and a ceiling, so that every row keeps a chance.
const LEAST_RATIO: f64 = 0.2;
const MOST_SHARE: f64 = 0.9;
/// A pooled share below this is mostly noise, and would blow the odds ratios up.
const LEAST_POOLED: f64 = 0.02;
/// The likelihood ratio is held level beyond these p-values, where the normal quantile runs away.
const SMALLEST_P: f64 = 1e-12;
const LARGEST_P: f64 = 0.999;

pub(super) struct Weights {
    /// Of each row's odds of signal to the pooled odds.
    odds_ratios: Vec<f32>,
    /// One over the least of those.
    scale: f32,
    /// For each covariate, the gain in fit through it.
    pub importance: Vec<f64>,
}

impl Weights {
    /// The weights from the training rows, or `None` if they predict nothing.
    pub fn new(view: &View, correlations: &Correlations) -> Option<Self> {
        let estimator = Estimator::new(view.mask());
        let terms = |row: usize| match view.trains_on(row) && !view.shown()[row].is_nan() {
            true => [1, estimator.of(view.shown()[row])],
            false => [0, 0],
        };

        let (mut odds_ratios, mut importance) = (Vec::new(), vec![0.0; view.covariates()]);
        for field in correlations.fields(view.all_bins()) {
            let hole = if field.len() == 1 { HOLE_ON_A_LINE } else { HOLE };
            let ranges: Vec<f64> = field.iter().map(|&j| hole * correlations.range(j)).collect();
            let side = MOST_CELLS.powf(1.0 / field.len() as f64);
            let axis = |(&j, range): (&usize, &f64)| {
                Axis::new(
                    view.bins(j),
                    side.min((CELLS_IN_RADIUS / range).ceil().max(LEAST_SIDE)) as usize,
                )
            };
            let lattice = Lattice { axes: field.iter().zip(&ranges).map(axis).collect() };
            let Some(fit) = Fit::best(&lattice, &lattice.sum_all(view.len(), terms), &ranges)
            else {
                continue;
            };

            odds_ratios.resize(view.len(), 1.0);
            for (row, ratio) in odds_ratios.iter_mut().enumerate() {
                *ratio *= lattice.cell(row).map_or(1.0, |cell| fit.odds_ratios[cell]);
            }
            field.iter().for_each(|&j| importance[j] += fit.gain / field.len() as f64);
        }
        let tested = odds_ratios.iter().zip(view.shown()).filter(|(_, shown)| !shown.is_nan());
        let least = tested.map(|(&ratio, _)| ratio).reduce(f32::min)?;
        Some(Self { odds_ratios, scale: least.recip(), importance })
    }

    /// At least 1.
    #[inline]
    pub fn weight(&self, row: usize) -> f32 {
        self.scale * self.odds_ratios[row]
    }

    pub fn odds_ratio(&self, row: usize) -> f64 {
        self.odds_ratios[row].into()
    }
}

/// A function of what a row showed at the start, whose mean is 0 for a null and 1 for a signal.
struct Estimator {
    mask: MaskShape,
    /// In [`UNIT`]s, by the leading bits of a shown value.
    table: Vec<i32>,
}

impl Estimator {
    /// Four classes an octave.
    const SHIFT: u32 = 21;

    fn new(mask: &MaskShape) -> Self {
        let signal = |z: f64| {
            SHIFTS.iter().map(|shift| density(z - shift)).sum::<f64>() / SHIFTS.len() as f64
        };
        let ratio = |p: f64| {
            let z = upper_quantile(p.clamp(SMALLEST_P, LARGEST_P));
            signal(z) / density(z)
        };
        let (from, to) = mask.blue_interval();
        let (zeta, blue) = (mask.zeta(), ratio(from.midpoint(to)));
        let score = |class: u32| {
            let shown = f64::from(f32::from_bits(class << Self::SHIFT | 1 << (Self::SHIFT - 1)));
            let ratio = match shown {
                _ if shown.is_nan() || shown.abs() > 2.0 => 1.0,
                _ if shown < 0.0 => (ratio(-shown) + zeta * blue) / (1.0 + zeta),
                _ => ratio(shown),
            };
            (ratio - 1.0) / (1.0 + REFERENCE_SHARE * (ratio - 1.0))
        };
        let scores: Vec<f64> = (0..1 << (32 - Self::SHIFT)).map(score).collect();
        let mean = |law: &dyn Fn(f64) -> f64| {
            // A sum over z from -5 to 9, outside which neither law has any mass to speak of.
            const STEP: f64 = 0.01;
            let at = |z: f64| STEP * law(z) * scores[Self::class(mask, upper_tail(z) as f32)];
            (-500..900).map(|step| at(f64::from(step) * STEP)).sum::<f64>()
        };
        let (of_null, of_signal) = (mean(&density), mean(&signal));
        let table =
            scores.iter().map(|score| ((score - of_null) / (of_signal - of_null) / UNIT) as i32);
        Self { mask: *mask, table: table.collect() }
    }

    /// A revealed row is folded again, or its class would tell how high its threshold had been.
    #[inline]
    fn class(mask: &MaskShape, shown: f32) -> usize {
        let folded = (shown >= 0.0).then(|| mask.fold(shown.into())).flatten();
        (folded.map_or(shown, |masked| -masked as f32).to_bits() >> Self::SHIFT) as usize
    }

    fn of(&self, shown: f32) -> i64 {
        self.table[Self::class(&self.mask, shown)].into()
    }
}

/// The local share of signals in each cell of a lattice.
struct Fit {
    odds_ratios: Vec<f32>,
    /// The fall in the squared error of the rows' estimates.
    gain: f64,
}

impl Fit {
    /// With the bandwidth that best predicts each cell. `sums` has each cell's rows and their estimates.
    fn best(lattice: &Lattice, sums: &[[i64; 2]], ranges: &[f64]) -> Option<Self> {
        let total = |k: usize| sums.iter().map(|sums| sums[k]).sum::<i64>() as f64;
        let pooled = UNIT * total(1) / total(0).max(1.0);
        let centred =
            |&[rows, sum]: &[i64; 2]| [rows as f64, UNIT * sum as f64 - pooled * rows as f64];
        let cells: Vec<[f64; 2]> = sums.iter().map(centred).collect();
        let radius = |(axis, range): (&Axis, &f64)| (range * axis.size as f64).max(1.0);
        let radii: Vec<f64> = lattice.axes.iter().zip(ranges).map(radius).collect();
        let narrow = |width: &f64| {
            lattice
                .axes
                .iter()
                .zip(&radii)
                .any(|(axis, radius)| width * radius < WIDEST * axis.size as f64)
        };

        let mut best: Option<(f64, Vec<f64>)> = None;
        for width in
            std::iter::successors(Some(NARROWEST), |width| Some(2.0 * width)).take_while(narrow)
        {
            let smoothed = hollow_means(lattice, &cells, &radii, width);
            let products = |term: &dyn Fn(&[f64; 2], f64) -> f64| {
                cells.iter().zip(&smoothed).map(|(cell, &mean)| term(cell, mean)).sum::<f64>()
            };
            let cross = products(&|[_, sum], mean| sum * mean);
            let square = products(&|[rows, _], mean| rows * mean * mean);
            let slope = (cross / square.max(f64::MIN_POSITIVE)).clamp(0.0, STEEPEST);
            let gain = slope * (2.0 * cross - slope * square);
            if gain > best.as_ref().map_or(0.0, |best| best.0) {
                best = Some((gain, smoothed.iter().map(|mean| slope * mean).collect()));
            }
        }
        let (gain, departures) = best?;
        let pooled = pooled.clamp(LEAST_POOLED, MOST_SHARE);
        let odds = |share: f64| share / (1.0 - share);
        let share = |departure: f64| (pooled + departure).clamp(LEAST_RATIO * pooled, MOST_SHARE);
        let ratio = |&departure: &f64| (odds(share(departure)) / odds(pooled)) as f32;
        Some(Self { odds_ratios: departures.iter().map(ratio).collect(), gain })
    }
}

/// For each cell, the mean estimate under a Gaussian kernel of `width` radii, without the box of
/// one radius around it.
fn hollow_means(lattice: &Lattice, cells: &[[f64; 2]], radii: &[f64], width: f64) -> Vec<f64> {
    let blur = |reach: f64| {
        radii.iter().enumerate().fold(cells.to_vec(), |cells, (axis, radius)| {
            let weight =
                |distance: usize| (-0.5 * (distance as f64 / (width * radius)).powi(2)).exp();
            let kernel: Vec<f64> = (0..=(reach * radius).round() as usize).map(weight).collect();
            convolve(&cells, lattice.axes[axis].size, lattice.stride(axis), &kernel)
        })
    };
    let (whole, hole) = (blur(1.0 + KERNEL_REACH * width), blur(1.0));
    let rows = |(whole, hole): (&[f64; 2], &[f64; 2])| whole[0] - hole[0];
    let usual = whole.iter().zip(&hole).map(rows).fold(0.0, f64::max);
    let prior = PRIOR * usual + 1.0;
    whole
        .iter()
        .zip(&hole)
        .map(|(whole, hole)| (whole[1] - hole[1]) / (whole[0] - hole[0] + prior))
        .collect()
}

/// Convolves along an axis of `size` cells that lie `stride` apart, with a symmetric kernel.
fn convolve(cells: &[[f64; 2]], size: usize, stride: usize, kernel: &[f64]) -> Vec<[f64; 2]> {
    let mut smoothed = vec![[0.0; 2]; cells.len()];
    for (target, source) in smoothed.chunks_mut(size * stride).zip(cells.chunks(size * stride)) {
        let (target, source) = (target.as_flattened_mut(), source.as_flattened());
        for (distance, weight) in kernel.iter().enumerate().take(size) {
            let shift = 2 * distance * stride;
            target.iter_mut().zip(&source[shift..]).for_each(|(sum, x)| *sum += weight * x);
            if distance > 0 {
                target[shift..].iter_mut().zip(source).for_each(|(sum, x)| *sum += weight * x);
            }
        }
    }
    smoothed
}
