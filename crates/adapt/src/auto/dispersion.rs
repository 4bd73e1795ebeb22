//! Measures how far neighbouring rows move together, as linked variants and adjacent voxels do.
//!
//! A run of correlated nulls with small p-values looks like a region of signal. A model that follows
//! it moves the threshold to where no blue row can object, and FDR is lost. Two things tell such
//! runs from a real trend. The means of adjacent cells are rough almost everywhere, and some cells
//! hold more middling or large p-values than independent nulls can give.

use std::ops::AddAssign;

/// The median of a chi-square variable with one degree of freedom.
const MEDIAN: f64 = 0.4549;
/// The standard error of the log of a median roughness, times the root of the number of cells.
const NOISE: f64 = 2.7;
/// The standard errors by which a symptom must stand out.
const SIGNIFICANT: f64 = 2.8;
/// The fewest cells to measure on, and the number below which a curved trend could pass for rough.
const FEWEST: usize = 12;
const FEW: usize = 40;
/// The number of cells from which jagged means are dependence even if no lean shows through the mask.
const MANY: usize = 100;
/// Differences of adjacent cells miss the correlation between those cells.
const UNDERSTATED: f64 = 1.5;

/// The one dispersion of a function of several covariates. Each of those that show dependence
/// measures the same thing, so it is their geometric mean.
pub(super) fn joint(dispersions: impl Iterator<Item = f64>) -> f64 {
    let logs = dispersions.filter(|&dispersion| dispersion > 1.0).map(f64::ln);
    let (count, sum) = logs.fold((0.0f64, 0.0), |(count, sum), log| (count + 1.0, sum + log));
    (sum / count.max(1.0)).exp()
}

/// Two bounded summaries of what a row shows.
#[derive(Debug, Clone, Copy)]
pub(super) struct Signs {
    /// The evidence for signal.
    pub signal: f64,
    /// Its mean is at least 0 for uniform nulls and for signal, whatever is hidden. It falls below
    /// where z-values are low or huddle together.
    pub lean: f64,
}

/// Weighted sums over the rows of one cell.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Moments {
    weight: f64,
    signal: f64,
    lean: f64,
    /// The squared weights times 1, the signal, its square, and the square of the lean.
    squared: [f64; 4],
}

impl Moments {
    /// Of `rows` rows with these signs, each standing for `weight` rows.
    pub fn of(rows: f64, weight: f64, Signs { signal, lean }: Signs) -> Self {
        let total = rows * weight;
        let squared = [1.0, signal, signal * signal, lean * lean].map(|x| total * weight * x);
        Self { weight: total, signal: total * signal, lean: total * lean, squared }
    }

    fn mean(&self) -> f64 {
        self.signal / self.weight
    }

    /// One over the effective number of rows.
    fn leverage(&self) -> f64 {
        self.squared[0] / (self.weight * self.weight)
    }
}

impl AddAssign for Moments {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        self.weight += other.weight;
        self.signal += other.signal;
        self.lean += other.lean;
        self.squared.iter_mut().zip(other.squared).for_each(|(sum, part)| *sum += part);
    }
}

/// Cells along one to three axes, the last varying fastest.
pub(super) struct Lattice {
    pub cells: Vec<Moments>,
    /// For each axis, its size and how many of its first cells are in order.
    pub axes: Vec<(usize, usize)>,
}

impl Lattice {
    /// For each axis, the number of rows that are worth one independent row: 1 unless dependence shows.
    pub fn dispersion(self) -> Vec<f64> {
        let mut axes = vec![(false, 1.0f64); self.axes.len()];
        let mut leans = false;
        for (scale, lattice) in std::iter::successors(Some(self), Self::coarser).enumerate() {
            leans |= lattice.leans_to_one();
            let Some([within, between, total]) = lattice.variances() else { continue };
            for (axis, (rough, largest)) in axes.iter_mut().enumerate() {
                let mut scatter = lattice.scatter(axis);
                let count = scatter.len();
                if count >= FEWEST {
                    let median =
                        *scatter.select_nth_unstable_by(count / 2, f64::total_cmp).1 / MEDIAN;
                    let bar = (SIGNIFICANT * NOISE / (count as f64).sqrt()).exp().max(1.3);
                    // A trend's differences are small beside its range, and those of noise are not.
                    let (significant, jagged) = (median > bar * within, median > 0.15 * between);
                    *rough |= significant && (jagged || count >= FEW);
                    leans |= significant && jagged && scale == 0 && count >= MANY;
                    *largest = largest.max(median / total);
                }
            }
        }
        let dispersion =
            |(rough, largest)| if rough && leans { UNDERSTATED * largest } else { 1.0 };
        axes.into_iter().map(dispersion).collect()
    }

    fn occupied(&self) -> impl Iterator<Item = &Moments> {
        self.cells.iter().filter(|cell| cell.weight > 0.0)
    }

    fn total(&self) -> Moments {
        let mut all = Moments::default();
        self.occupied().for_each(|&cell| all += cell);
        all
    }

    /// Whether the cells that lean below 0 do so more than chance allows.
    fn leans_to_one(&self) -> bool {
        let count = self.occupied().count() as f64;
        let all = self.total();
        // A cell's few rows may happen to lack the large leans that balance the rest.
        let variance =
            |cell: &Moments| cell.squared[3].max(cell.squared[0] * all.squared[3] / all.squared[0]);
        let squared = |cell: &Moments| cell.lean.min(0.0).powi(2) / variance(cell);
        // The square of a standard normal's negative part has mean 1/2 and variance 5/4.
        self.occupied().map(squared).sum::<f64>()
            > 0.5 * count + (SIGNIFICANT + 0.7) * (1.25 * count).sqrt()
    }

    /// The variance of one row as the scatter within cells and between them gives it, if the cells hold enough rows.
    fn variances(&self) -> Option<[f64; 3]> {
        let all = self.total();
        let (mut within, mut freedom, mut between) = (0.0, 0.0, 0.0);
        for cell in self.occupied() {
            let ([ones, values, squares, _], mean) = (cell.squared, cell.mean());
            within += squares - 2.0 * mean * values + mean * mean * ones;
            freedom += ones * (1.0 - cell.leverage());
            between += (mean - all.mean()).powi(2) / cell.leverage();
        }
        let total = all.squared[2] / all.squared[0] - (all.squared[1] / all.squared[0]).powi(2);
        (freedom > 50.0 && within > 1e-6 * freedom)
            .then(|| [within / freedom, between / self.occupied().count() as f64, total])
    }

    /// The squared second differences of the means along an axis, each over its variance in rows.
    fn scatter(&self, axis: usize) -> Vec<f64> {
        let (size, ordered) = self.axes[axis];
        let stride: usize = self.axes[axis + 1..].iter().map(|axis| axis.0).product();
        let (mut scatter, mut line) = (Vec::new(), Vec::new());
        for start in (0..self.cells.len()).step_by(size * stride).flat_map(|at| at..at + stride) {
            let cells = self.cells[start..].iter().step_by(stride).take(ordered);
            line.clear();
            line.extend(cells.filter(|cell| cell.weight > 0.0).map(|c| (c.mean(), c.leverage())));
            scatter.extend(
                line.array_windows()
                    .map(|[a, b, c]| (a.0 - 2.0 * b.0 + c.0).powi(2) / (a.1 + 4.0 * b.1 + c.1)),
            );
        }
        scatter
    }

    /// Neighbours merged in pairs along every axis that is long enough.
    fn coarser(&self) -> Option<Self> {
        let halve = |&(size, ordered): &(usize, usize)| match ordered {
            0..6 => (size, ordered),
            _ => (size - ordered / 2, ordered.div_ceil(2)),
        };
        let axes: Vec<(usize, usize)> = self.axes.iter().map(halve).collect();
        if axes == self.axes {
            return None;
        }
        let mut targets = vec![0];
        for (&(size, ordered), &(new_size, _)) in self.axes.iter().zip(&axes) {
            let place = move |at: usize| {
                if at < ordered && new_size < size { at / 2 } else { at - (size - new_size) }
            };
            let line = |&outer: &usize| (0..size).map(move |at| outer * new_size + place(at));
            targets = targets.iter().flat_map(line).collect();
        }
        let mut cells = vec![Moments::default(); axes.iter().map(|axis| axis.0).product()];
        targets.iter().zip(&self.cells).for_each(|(&target, &moments)| cells[target] += moments);
        Some(Self { cells, axes })
    }
}
