//! One term of the index: a grid over one to three covariates, and the smoothers that fit a step on it.

use adapt::{Bins, Kind};

use super::super::groups::position;

/// How finely a term of one, two and three covariates is fitted. A grid has a few thousand cells at
/// most, and the kernels run from a broad trend down to about one cell.
const RESOLUTIONS: [Resolution; 3] = [
    Resolution { cells: 32, kernel_sds: [5.0, 2.0, 0.8] },
    Resolution { cells: 28, kernel_sds: [4.5, 2.2, 1.1] },
    Resolution { cells: 16, kernel_sds: [2.0, 1.1, 0.65] },
];
/// A kernel is cut off at this many standard deviations, where it has fallen to 3%.
const KERNEL_REACH: f32 = 2.6;
/// The information that a cell's neighbourhood needs before its estimate is half believed.
const RIDGE: f32 = 1.0;
/// The same for the slope of a straight line over a range of 1, whose variance is about a twentieth.
const SLOPE_RIDGE: f32 = 0.05 * RIDGE;
/// Smoothing shrinks a step, so it may be lengthened, up to this many times.
const LONGEST_STEP: f64 = 4.0;

struct Resolution {
    /// Along each numeric axis.
    cells: usize,
    /// In cells.
    kernel_sds: [f32; 3],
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
        let ordered = RESOLUTIONS[dimension - 1].cells;
        let cell = |(bin, &rank): (usize, &f64)| {
            let place = if dimension == 1 { position(rank) } else { rank };
            let is_missing = bins.missing() == Some(bin as u16);
            if is_missing { ordered as u32 } else { (place * ordered as f64) as u32 }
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

/// What a step does to one cell.
#[derive(Debug, Clone, Copy)]
pub(super) struct CellStep {
    /// The change in the index.
    pub change: f32,
    /// How much of it each unit of a row's own gradient made.
    pub leverage: f32,
}

/// A step on a term's grid.
pub(super) struct Step {
    pub cells: Vec<CellStep>,
    /// The multiple of the step that suits rows when each is left out, and the log likelihood that
    /// they are then predicted to gain.
    pub length: f32,
    pub gain: f64,
}

impl Step {
    fn new(cells: Vec<CellStep>, sums: &[Sums]) -> Self {
        let mut slope = 0.0;
        let mut curvature = f64::EPSILON;
        for (&CellStep { change, leverage }, sums) in cells.iter().zip(sums) {
            slope += f64::from(sums.gradient * change - leverage * sums.squared_gradient);
            curvature += f64::from(sums.information * change * change);
        }
        let length = (slope / curvature).clamp(0.0, LONGEST_STEP);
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
        let [widest, narrower @ ..] = RESOLUTIONS[self.axes.len() - 1].kernel_sds;
        let first = self.step(sums, widest);
        // The levels of a category have no neighbours, so every kernel gives them the same step.
        if self.axes.iter().all(|axis| axis.ordered == 0) {
            return first;
        }
        let others = narrower.into_iter().map(|sd| self.step(sums, sd));
        let line = (self.axes.len() == 1).then(|| straight_line(sums, self.axes[0].ordered));
        others.chain(line).fold(first, |best, step| if step.gain > best.gain { step } else { best })
    }

    /// One scoring step of the local likelihood under a Gaussian kernel.
    fn step(&self, sums: &[Sums], sd: f32) -> Step {
        let distances = 0..=(KERNEL_REACH * sd).round() as usize;
        let kernel: Vec<f32> = distances.map(|d| (-0.5 * (d as f32 / sd).powi(2)).exp()).collect();
        let mut grid: Vec<[f32; 2]> =
            sums.iter().map(|sums| [sums.gradient, sums.information]).collect();
        self.axes.iter().for_each(|axis| axis.convolve(&mut grid, &kernel));
        let in_cell = |[gradient, information]: &[f32; 2]| CellStep {
            change: gradient / (information + RIDGE),
            leverage: 1.0 / (information + RIDGE),
        };
        Step::new(grid.iter().map(in_cell).collect(), sums)
    }
}

/// One scoring step of a straight line over the first `ordered` cells. With its one parameter it
/// finds the weakest trends, and gains `hundred-covariates` 1% of its power.
fn straight_line(sums: &[Sums], ordered: usize) -> Step {
    let total = |term: &dyn Fn(usize) -> f32| (0..ordered).map(term).sum::<f32>();
    let place = |cell: usize| cell as f32 / ordered as f32;
    let information = total(&|cell| sums[cell].information).max(f32::EPSILON);
    let mean = total(&|cell| sums[cell].information * place(cell)) / information;
    let centred = |cell: usize| if cell < ordered { place(cell) - mean } else { 0.0 };

    let spread = total(&|cell| sums[cell].information * centred(cell).powi(2)) + SLOPE_RIDGE;
    let slope = total(&|cell| sums[cell].gradient * centred(cell)) / spread;
    let in_cell = |x: f32| CellStep { change: slope * x, leverage: x * x / spread };
    Step::new((0..sums.len()).map(centred).map(in_cell).collect(), sums)
}
