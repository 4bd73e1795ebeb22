//! The Gaussian prior on a curve's logits. Its precision is the Kronecker product of a smoothness
//! between cells and a coupling within each.

use super::super::components::K;
use super::banded::Banded;

/// Every component but the uniform null has a logit.
pub(super) const FREE: usize = K - 1;
pub(super) type Logits = [f64; FREE];
pub(super) type Block = [Logits; FREE];

/// The prior's centre: about a tenth of the rows are signal, and the strongest are the fewest.
pub(super) const CENTRE: Logits = [-3.5, -3.5, -3.5, -3.5, -4.0];
/// The precision of the logits' overall level. With a standard deviation of 3.5, anything from no
/// signal to half the rows is within reach.
pub(super) const LEVEL: f64 = 1.0 / 12.0;
/// The weight of the squared slope against the squared curvature. Without it even the smoothest
/// curve tilts by chance, and `permutation-99` with a useless covariate loses a tenth of its power.
pub(super) const SLOPE: f64 = 30.0;
/// The penalties tried, a factor of five apart. The first marks a flat curve, on which it has no effect.
pub(super) const PENALTIES: [f64; 9] = [30.0, 3e-2, 6e-3, 1.2e-3, 2.4e-4, 5e-5, 1e-5, 2e-6, 4e-7];
pub(super) const FLAT: usize = 0;

/// The variances of three ways for the signals' logits to move: all together, from weak to strong
/// along [`STRENGTH`], and each alone. Without the first or the second, the estrogen case with the
/// moderate covariate loses two thirds of its discoveries.
const TOGETHER: f64 = 1.0;
const TRADING_STRENGTH: f64 = 0.6;
const ALONE: f64 = 0.2;
const STRENGTH: Logits = [0.0, -1.0, -0.3, 0.4, 1.0];
/// The conservative null moves apart from the signals, and less. With as much variance as they have,
/// `logistic:null=interval` loses 4% of its power.
const CONSERVATIVE: f64 = 0.7;

/// The prior precision among the logits of one cell.
#[derive(Debug, Clone, Copy)]
pub(super) struct Coupling {
    pub precision: Block,
    pub log_det: f64,
}

impl Coupling {
    pub fn new() -> Self {
        let mut covariance = Banded::<FREE>::zeros(FREE);
        covariance.add(0, 0, CONSERVATIVE);
        for (row, strength) in STRENGTH.iter().enumerate().skip(1) {
            for (column, other) in STRENGTH[..=row].iter().enumerate().skip(1) {
                let trading = TRADING_STRENGTH * strength * other;
                covariance.add(row, column, TOGETHER + trading);
            }
            covariance.add(row, row, ALONE);
        }
        let precision = std::array::from_fn(|k| {
            let mut column = std::array::from_fn(|row| f64::from(row == k));
            covariance.clone().solve(&mut column);
            column
        });
        let log_det = covariance.solve(&mut [0.0; FREE]).expect("it is positive definite");
        Self { precision, log_det: -log_det }
    }

    /// The log prior of the logits up to a constant, and its gradient.
    pub fn log_prior(&self, smoothness: &Banded<3>, logits: &[Logits]) -> (f64, Vec<Logits>) {
        let offset =
            |cell: usize| -> Logits { std::array::from_fn(|k| logits[cell][k] - CENTRE[k]) };
        let dot = |a: &Logits, b: &Logits| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
        let mut value = 0.0;
        let mut gradient = Vec::with_capacity(logits.len());
        for cell in 0..logits.len() {
            let mut smoothed = [0.0; FREE];
            for other in cell.saturating_sub(2)..(cell + 3).min(logits.len()) {
                let weight = smoothness.below(cell.min(other), cell.abs_diff(other));
                smoothed.iter_mut().zip(offset(other)).for_each(|(sum, x)| *sum += weight * x);
            }
            let slope = self.precision.map(|row| -dot(&row, &smoothed));
            value += 0.5 * dot(&slope, &offset(cell));
            gradient.push(slope);
        }
        (value, gradient)
    }
}

/// The prior precision between cells: penalties on the level and its first and second differences,
/// scaled so that they mean the same at any number of cells.
pub(super) fn smoothness(cells: usize, penalty: usize) -> Banded<3> {
    let size = cells as f64;
    let differences: [(&[f64], f64); 3] = [
        (&[1.0], LEVEL / size),
        (&[-1.0, 1.0], PENALTIES[penalty] * SLOPE * size),
        (&[1.0, -2.0, 1.0], PENALTIES[penalty] * size.powi(3)),
    ];
    let mut precision = Banded::zeros(cells);
    for (stencil, weight) in differences {
        for start in 0..(cells + 1).saturating_sub(stencil.len()) {
            for (row, a) in stencil.iter().enumerate() {
                for (column, b) in stencil[..=row].iter().enumerate() {
                    precision.add(start + row, start + column, weight * a * b);
                }
            }
        }
    }
    precision
}
