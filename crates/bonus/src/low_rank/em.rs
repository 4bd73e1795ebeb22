//! The two-group EM. Each step maximises over the share of signals, which plain EM moves too
//! slowly, and turns the directions by a Newton step.

use linfa_linalg::eigh::{EigSort, EighInto};
use ndarray::{Array1, Array2, ArrayView1, Axis};

use super::sample::Sample;
use crate::Direction;
use crate::guarantee::points::dot;

// These numbers steer an optimiser whose result only orders the rows, so none affects FDR.

/// The fit ends after so many steps, or once one moves the log likelihood by less than the sum of
/// these tolerances. The order of the rows has settled by then.
const MOST_STEPS: usize = 25;
const ABSOLUTE_TOLERANCE: f64 = 0.05;
const RELATIVE_TOLERANCE: f64 = 1e-4;
/// The excess variances of a signal that a first fit tries, in standard deviations of a null's
/// squared length: from signals lost among the nulls to plain ones.
const SPREADS: [f32; 4] = [0.5, 1.5, 4.0, 10.0];
/// The share of signals that are taken to have no direction, and their spread.
const ISOTROPIC_SHARE: f32 = 0.05;
const ISOTROPIC_SPREAD: f32 = 8.0;
/// The share of signals that a fit starts from, and the Newton steps that take it near its best value.
const FIRST_SHARE: f32 = 0.02;
const FIRST_SHARE_STEPS: usize = 4;
/// One such step divides or multiplies the share by at most this, which keeps it positive.
const LARGEST_FALL: f32 = 8.0;
const LARGEST_RISE: f32 = 4.0;
/// The most that the share may be, so that some rows are left to be nulls.
const MOST_SIGNALS: f32 = 0.9;
/// A log likelihood ratio is capped here, so that the ratio is finite in single precision.
const MOST_LOG_RATIO: f32 = 60.0;
/// The least variance that a direction adds. With none, nothing would turn it again.
const LEAST_STRENGTH: f32 = 0.05;
/// Where the likelihood is flat a Newton step overshoots. So the curvature is taken to be at least
/// this share of the axis's variance, and an axis turns by at most this tangent.
const LEAST_CURVATURE: f32 = 0.15;
const LONGEST_TURN: f32 = 0.5;

/// The covariance of a signal row: some orthonormal axes with a variance each, and one for the rest.
pub(super) struct Spikes {
    axes: Array2<f32>,
    variances: Vec<f32>,
    rest: f32,
}

/// The coefficients of 1, of a row's squared length, and of its square along each axis.
struct Quadratic {
    constant: f32,
    length: f32,
    axes: Vec<f32>,
}

/// The rows weighted under one model.
struct EStep {
    share: f32,
    log_likelihood: f64,
    /// Each row's chance of being a signal.
    posterior: Array1<f32>,
}

impl EStep {
    /// Moves the share of signals from `share` towards its best value by some Newton steps.
    fn new(sample: &Sample, log_ratio: Array1<f32>, mut share: f32, steps: usize) -> Self {
        let ratio = log_ratio.mapv_into(|log| log.min(MOST_LOG_RATIO).exp());
        let rows = || ratio.iter().zip(&sample.background).zip(&sample.weight);
        let least = (1.0 / sample.real as f32).min(MOST_SIGNALS);
        for _ in 0..steps {
            let (mut slope, mut curvature) = (0.0, f64::MIN_POSITIVE);
            for ((ratio, background), weight) in rows() {
                let gain = (ratio - 1.0) / (background + share * (ratio - 1.0));
                slope += f64::from(weight * gain);
                curvature += f64::from(weight * gain * gain);
            }
            let next = share + (slope / curvature) as f32;
            share =
                next.clamp(share / LARGEST_FALL, share * LARGEST_RISE).clamp(least, MOST_SIGNALS);
        }
        let mut log_likelihood = 0.0;
        let posterior = rows().map(|((ratio, background), weight)| {
            let density = background + share * (ratio - 1.0);
            log_likelihood += f64::from(weight * (density / background).ln());
            share * ratio / density
        });
        Self { posterior: posterior.collect(), share, log_likelihood }
    }

    /// The signals that each row stands for.
    fn signals(&self, sample: &Sample) -> Array1<f32> {
        &self.posterior * &ArrayView1::from(&sample.weight)
    }
}

/// Eigenvalues in descending order, and the eigenvectors as rows.
fn eigen(matrix: Array2<f32>) -> Option<(Vec<f32>, Array2<f32>)> {
    if !matrix.iter().all(|value| value.is_finite()) {
        return None;
    }
    let (values, vectors) = matrix.mapv(f64::from).eigh_into().ok()?.sort_eig_desc();
    let rows = vectors.t().as_standard_layout().mapv(|value| value as f32);
    Some((values.iter().map(|&value| value as f32).collect(), rows))
}

impl Spikes {
    /// No axes, and one of the [`SPREADS`].
    fn spherical(dimension: usize, spread: f32) -> Self {
        let rest = 1.0 + spread * (2.0 / dimension as f32).sqrt();
        Self { axes: Array2::zeros((0, dimension)), variances: Vec::new(), rest }
    }

    /// The principal axes of the rows that are long for nulls.
    pub fn start(sample: &Sample, rank: usize) -> Option<Self> {
        if rank == 0 {
            return None;
        }
        let d = sample.x.nrows() as f32;
        let fit = |spread: f32| {
            let model = Self::spherical(sample.x.nrows(), spread);
            let log_ratio = model.log_ratio(sample, &model.project(sample));
            (model.rest, EStep::new(sample, log_ratio, FIRST_SHARE, FIRST_SHARE_STEPS))
        };
        let fits = SPREADS.into_iter().map(fit);
        let (variance, best) =
            fits.max_by(|a, b| a.1.log_likelihood.total_cmp(&b.1.log_likelihood))?;
        let signals = best.signals(sample);
        let (_, axes) = eigen((&sample.x * &signals).dot(&sample.x.t()) / signals.sum())?;
        // Half of the excess starts on the axes and half everywhere, so that the fit can go either way.
        let rest = variance.midpoint(1.0);
        let variances = vec![rest + (variance - rest) * d / rank as f32; rank];
        Some(Self { axes: axes.slice_move(ndarray::s![..rank, ..]), variances, rest })
    }

    /// From the directions of an earlier fit.
    pub fn resume(directions: &[Direction]) -> Option<Self> {
        let shape = (directions.len(), directions.first()?.weights.len());
        let axes = Array2::from_shape_fn(shape, |(j, k)| directions[j].weights[k] as f32);
        let rest = Self::spherical(shape.1, SPREADS[1]).rest;
        let variances = directions.iter().map(|d| rest + d.strength as f32).collect();
        Some(Self { axes, variances, rest })
    }

    pub fn directions(&self) -> Vec<Direction> {
        let direction = |(axis, variance): (ArrayView1<f32>, &f32)| {
            // The sign is arbitrary, so make the largest weight positive.
            let largest = axis.iter().fold(0.0f32, |a, &b| if b.abs() > a.abs() { b } else { a });
            let weights = axis.iter().map(|&weight| f64::from(weight * largest.signum())).collect();
            Direction { weights, strength: f64::from(variance - 1.0) }
        };
        self.axes.rows().into_iter().zip(&self.variances).map(direction).collect()
    }

    /// The log likelihood ratio of a signal to a null.
    fn quadratic(&self) -> Quadratic {
        let others = (self.axes.ncols() - self.axes.nrows()) as f32;
        let volume = self.variances.iter().map(|v| v.ln()).sum::<f32>() + others * self.rest.ln();
        Quadratic {
            constant: -0.5 * volume,
            length: 0.5 - 0.5 / self.rest,
            axes: self.variances.iter().map(|variance| 0.5 / self.rest - 0.5 / variance).collect(),
        }
    }

    /// The log likelihood ratio, had a few of the signals no direction. Without them a huge row
    /// off the axes would rank among the nulls.
    pub fn scorer(&self) -> impl Fn(&[f32]) -> f64 + Sync + use<> {
        let (fitted, isotropic) =
            (self.quadratic(), Self::spherical(self.axes.ncols(), ISOTROPIC_SPREAD).quadratic());
        let axes: Vec<f32> = self.axes.iter().copied().collect();
        move |point| {
            let length = dot(point, point);
            let terms = axes.chunks_exact(point.len()).zip(&fitted.axes);
            let along: f32 = terms.map(|(axis, weight)| weight * dot(axis, point).powi(2)).sum();
            let isotropic = ISOTROPIC_SHARE.ln() + isotropic.constant + isotropic.length * length;
            (fitted.constant + fitted.length * length + along).max(isotropic).into()
        }
    }

    pub fn fit(mut self, sample: &Sample) -> Option<Self> {
        let (mut share, mut last) = (FIRST_SHARE, f64::NEG_INFINITY);
        for step in 0..MOST_STEPS {
            let along = self.project(sample);
            let log_ratio = self.log_ratio(sample, &along);
            let share_steps = if step == 0 { FIRST_SHARE_STEPS } else { 1 };
            let e_step = EStep::new(sample, log_ratio, share, share_steps);
            let tolerance = ABSOLUTE_TOLERANCE + RELATIVE_TOLERANCE * e_step.log_likelihood;
            if (e_step.log_likelihood - last).abs() < tolerance {
                break;
            }
            (share, last) = (e_step.share, e_step.log_likelihood);
            self = self.improved(sample, &along, &e_step)?;
        }
        Some(self)
    }

    /// Each row's coordinate on each axis. Loops beat a matrix product with so few axes.
    fn project(&self, sample: &Sample) -> Array2<f32> {
        let mut along = Array2::zeros((self.axes.nrows(), sample.x.ncols()));
        for (mut along, axis) in along.rows_mut().into_iter().zip(self.axes.rows()) {
            axis.iter().zip(sample.x.rows()).for_each(|(&weight, x)| along.scaled_add(weight, &x));
        }
        along
    }

    fn log_ratio(&self, sample: &Sample, along: &Array2<f32>) -> Array1<f32> {
        let form = self.quadratic();
        let mut log_ratio =
            sample.squared_length.mapv(|length| form.constant + form.length * length);
        for (along, weight) in along.rows().into_iter().zip(form.axes) {
            log_ratio.zip_mut_with(&along, |sum, y| *sum += weight * y * y);
        }
        log_ratio
    }

    fn improved(&self, sample: &Sample, along: &Array2<f32>, e_step: &EStep) -> Option<Self> {
        let signals = e_step.signals(sample);
        let (total, null_chance) = (signals.sum(), 1.0 - &e_step.posterior);
        let (rank, d) = self.axes.dim();
        // The signals' scatter matrix times each axis, and the part of it that their own
        // uncertainty takes from the curvature (Louis 1982).
        let (mut scattered, mut missing) = (Array2::zeros((rank, d)), Vec::new());
        for (mut scattered, along) in scattered.rows_mut().into_iter().zip(along.rows()) {
            let weighted = &signals * &along / total;
            scattered.iter_mut().zip(sample.x.rows()).for_each(|(to, x)| *to = x.dot(&weighted));
            missing.push((weighted * along).dot(&null_chance));
        }
        let within = scattered.dot(&self.axes.t());
        let mut turns = scattered - within.dot(&self.axes);
        let weights = self.quadratic().axes;
        for (j, mut turn) in turns.axis_iter_mut(Axis(0)).enumerate() {
            let variance = within[[j, j]];
            let curvature = (variance - self.rest - 2.0 * weights[j] * missing[j])
                .max(LEAST_CURVATURE * variance);
            turn /= curvature.max(turn.dot(&turn).sqrt() / LONGEST_TURN);
        }

        let left = signals.dot(&sample.squared_length) / total - within.diag().sum();
        let rest = if d > rank { (left / (d - rank) as f32).max(1.0) } else { 1.0 };
        let (variances, rotation) = eigen(within)?;
        let variances = variances.iter().map(|v| v.max(rest + LEAST_STRENGTH)).collect();
        let axes = orthonormal(rotation.dot(&(turns + &self.axes)));
        axes.iter().all(|weight| weight.is_finite()).then_some(Self { axes, variances, rest })
    }
}

/// Gram-Schmidt on the rows.
fn orthonormal(mut axes: Array2<f32>) -> Array2<f32> {
    for j in 0..axes.nrows() {
        let (done, mut rest) = axes.view_mut().split_at(Axis(0), j);
        let mut axis = rest.row_mut(0);
        done.rows().into_iter().for_each(|earlier| axis.scaled_add(-axis.dot(&earlier), &earlier));
        axis /= axis.dot(&axis).sqrt();
    }
    axes
}
