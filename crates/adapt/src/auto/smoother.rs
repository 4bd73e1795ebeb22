//! One term of the index: a grid over one to three covariates, and the smoothers that fit a step on it.

use std::f64::consts::PI;

use adapt::Bins;
use adapt::Kind;

/// Cells along a numeric axis, and the kernels' standard deviations in cells, by the term's dimension.
const RESOLUTION: [(usize, &[f32]); 3] =
    [(32, &[5.0, 2.0, 0.8]), (28, &[4.5, 2.2, 1.1]), (16, &[2.0, 1.1, 0.65])];
/// The information that a cell's neighbourhood needs before its estimate is half believed.
const RIDGE: f32 = 1.0;

/// Where a mid-rank lies on a line from 0 to 1. The tails get more room, since signal often gathers there.
pub(super) fn position(rank: f64) -> f64 {
    0.5 * rank + (1.0 - 2.0 * rank).acos() / (2.0 * PI)
}

/// The sums over the rows of one cell.
#[derive(Debug, Clone, Copy, Default)]
#[repr(align(16))]
pub(super) struct Sums {
    pub gradient: f32,
    pub information: f32,
    pub squared_gradient: f32,
}

struct Axis {
    covariate: usize,
    /// The cell of each bin.
    cells: Vec<u32>,
    size: usize,
    /// The first so many cells are in order. The others, levels and missing values, have no neighbours.
    ordered: usize,
}

impl Axis {
    fn new(covariate: usize, bins: &Bins, dimension: usize) -> Self {
        if bins.kind() == Kind::Categorical {
            return Self {
                covariate,
                cells: (0..bins.len() as u32).collect(),
                size: bins.len(),
                ordered: 0,
            };
        }
        let ordered = RESOLUTION[dimension - 1].0;
        let cell = |(bin, &centre): (usize, &f64)| match bins.missing() == Some(bin as u16) {
            true => ordered as u32,
            false => {
                (if dimension == 1 { position(centre) } else { centre } * ordered as f64) as u32
            }
        };
        let cells = bins.centres().iter().enumerate().map(cell).collect();
        Self { covariate, cells, size: ordered + usize::from(bins.missing().is_some()), ordered }
    }

    /// Convolves the leading axis of `grid` with a kernel, and makes it the last axis.
    fn convolve(&self, grid: &mut Vec<[f32; 2]>, kernel: &[f32]) {
        let rest = grid.len() / self.size;
        let mut rotated = vec![[0.0; 2]; grid.len()];
        let mut sum = vec![[0.0; 2]; rest];
        for at in 0..self.size {
            sum.copy_from_slice(&grid[at * rest..][..rest]);
            let reach = if at < self.ordered {
                at.saturating_sub(kernel.len() - 1)..(at + kernel.len()).min(self.ordered)
            } else {
                0..0
            };
            for other in reach.filter(|&other| other != at) {
                let (weight, slice) =
                    (kernel[at.abs_diff(other)], grid[other * rest..][..rest].as_flattened());
                sum.as_flattened_mut()
                    .iter_mut()
                    .zip(slice)
                    .for_each(|(sum, value)| *sum += weight * value);
            }
            rotated[at..]
                .iter_mut()
                .step_by(self.size)
                .zip(&sum)
                .for_each(|(target, sum)| *target = *sum);
        }
        *grid = rotated;
    }
}

/// A step on a term's grid.
pub(super) struct Step {
    /// For each cell, the change in the index, and how much of it each unit of a row's own gradient made.
    pub cells: Vec<(f32, f32)>,
    /// The multiple of the step that suits rows when each is left out, and the log likelihood they then gain.
    pub length: f32,
    pub gain: f64,
}

impl Step {
    fn new(cells: Vec<(f32, f32)>, sums: &[Sums]) -> Self {
        let (mut slope, mut curvature) = (0.0, 1e-9);
        for (&(value, own), sums) in cells.iter().zip(sums) {
            slope += f64::from(sums.gradient * value - own * sums.squared_gradient);
            curvature += f64::from(sums.information * value * value);
        }
        let length = (slope / curvature).clamp(0.0, 4.0);
        Self { cells, length: length as f32, gain: length * (slope - 0.5 * length * curvature) }
    }
}

pub(super) struct Grid {
    axes: Vec<Axis>,
}

impl Grid {
    pub fn new(covariates: &[usize], bins: &[Bins]) -> Self {
        Self {
            axes: covariates.iter().map(|&j| Axis::new(j, &bins[j], covariates.len())).collect(),
        }
    }

    pub fn len(&self) -> usize {
        self.axes.iter().map(|axis| axis.size).product()
    }

    /// The cell of each of some rows.
    pub fn cells(
        &self,
        bins: &[Bins],
        rows: impl ExactSizeIterator<Item = usize> + Clone,
    ) -> Vec<u16> {
        let mut cells = vec![0; rows.len()];
        for axis in &self.axes {
            let codes = bins[axis.covariate].codes();
            for (cell, row) in cells.iter_mut().zip(rows.clone()) {
                *cell = (u32::from(*cell) * axis.size as u32 + axis.cells[usize::from(codes[row])])
                    as u16;
            }
        }
        cells
    }

    /// The step that best predicts rows left out of it.
    pub fn best_step(&self, sums: &[Sums]) -> Step {
        let smooth = self.axes.iter().any(|axis| axis.ordered > 0);
        let mut steps: Vec<Step> = match smooth {
            true => RESOLUTION[self.axes.len() - 1]
                .1
                .iter()
                .map(|&width| self.kernel(sums, width, RIDGE))
                .collect(),
            false => [0.5 * RIDGE, 5.0 * RIDGE]
                .iter()
                .map(|&ridge| self.kernel(sums, 1.0, ridge))
                .collect(),
        };
        if let [axis] = &self.axes[..]
            && smooth
        {
            steps.push(linear(sums, axis.ordered));
        }
        let best = (1..steps.len())
            .fold(0, |best, at| if steps[at].gain > steps[best].gain { at } else { best });
        steps.swap_remove(best)
    }

    /// One scoring step of the local likelihood under a Gaussian kernel.
    fn kernel(&self, sums: &[Sums], width: f32, ridge: f32) -> Step {
        let kernel: Vec<f32> = (0..=(2.6 * width).round() as usize)
            .map(|d| (-0.5 * (d as f32 / width).powi(2)).exp())
            .collect();
        let mut grid: Vec<[f32; 2]> =
            sums.iter().map(|sums| [sums.gradient, sums.information]).collect();
        self.axes.iter().for_each(|axis| axis.convolve(&mut grid, &kernel));
        let step = |[gradient, information]: &[f32; 2]| {
            (gradient / (information + ridge), 1.0 / (information + ridge))
        };
        Step::new(grid.iter().map(step).collect(), sums)
    }
}

/// One scoring step of a straight line in the rank, over the first `ordered` cells.
fn linear(sums: &[Sums], ordered: usize) -> Step {
    let total = |term: &dyn Fn(usize) -> f32| (0..ordered).map(term).sum::<f32>();
    // A cosine nearly undoes the stretching of the tails.
    let rank: Vec<f32> = (0..ordered)
        .map(|cell| (cell as f32 + 0.5) / ordered as f32)
        .map(|t| t - 0.4 * (PI as f32 * t).cos())
        .collect();
    let mean = total(&|cell| sums[cell].information * rank[cell])
        / (total(&|cell| sums[cell].information) + 1e-9);
    let spread = total(&|cell| sums[cell].information * (rank[cell] - mean).powi(2)) + 0.05 * RIDGE;
    let slope = total(&|cell| sums[cell].gradient * (rank[cell] - mean)) / spread;
    let centred = (0..sums.len()).map(|cell| rank.get(cell).map_or(0.0, |rank| rank - mean));
    Step::new(centred.map(|x| (slope * x, x * x / spread)).collect(), sums)
}
