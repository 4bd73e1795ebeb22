//! The correlation of pairs of rows by their distance, from sums over cells.

/// Cells that cut an axis into no more parts than this are far apart: what they share is a trend.
const FAR_CELLS: usize = 16;
/// What a trend in dense signal can give. It is assumed where the cells are too few to measure it.
const STRONG_TREND: f64 = 0.04;
/// The same for a few levels of a category. It is less, because missing a dozen correlated clusters
/// doubles the FDR.
const LEVELS_TREND: f64 = 0.02;
/// The range is the distance at which the correlation has fallen to this share of its peak.
const FADED: f64 = 0.3;
/// A line with no more cells than this tells no more than the bins do.
const BINS: usize = 340;

/// The rows of a cell, and sums of their values once standardised over all cells.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Cell {
    rows: f32,
    sum: f32,
    squares: f32,
}

impl Cell {
    /// What a row adds to the raw sums of its cell. A grade of 0 is left out.
    #[inline]
    pub fn terms(grade: u8) -> [i64; 3] {
        let grade = i64::from(grade);
        [i64::from(grade > 0), grade, grade * grade]
    }

    /// Standardises raw sums.
    pub fn centred(raw: &[[i64; 3]]) -> Vec<Self> {
        let total = |k: usize| raw.iter().map(|sums| sums[k]).sum::<i64>() as f64;
        let mean = total(1) / total(0).max(1.0);
        let variance = total(2) / total(0).max(1.0) - mean * mean;
        let scale = if variance > 1.0 { variance.sqrt().recip() } else { 0.0 };
        let cell = |sums: &[i64; 3]| {
            let [rows, sum, squares] = sums.map(|sum| sum as f64);
            Self {
                rows: rows as f32,
                sum: (scale * (sum - rows * mean)) as f32,
                squares: (scale * scale * (squares - mean * (2.0 * sum - rows * mean))) as f32,
            }
        };
        raw.iter().map(cell).collect()
    }

    fn merged(self, other: Self) -> Self {
        Self { rows: self.rows + other.rows, sum: self.sum + other.sum, squares: 0.0 }
    }
}

/// The pairs of rows at about one distance.
#[derive(Debug, Clone, Copy)]
struct Band {
    /// In cells.
    distance: f64,
    correlation: f64,
    /// The variance of that among independent rows.
    variance: f64,
}

impl Band {
    /// From the number of pairs and the sum of their products, cell by cell.
    fn new(distance: f64, terms: impl Iterator<Item = (f32, f32)>) -> Self {
        let add = |(a, b): (f64, f64), (c, d): (f32, f32)| (a + f64::from(c), b + f64::from(d));
        let (pairs, products) = terms.fold((0.0, 0.0), add);
        Self { distance, correlation: products / pairs.max(1.0), variance: pairs.recip() }
    }

    fn within(cells: &[Cell]) -> Self {
        let pairs = |cell: &Cell| {
            (0.5 * cell.rows * (cell.rows - 1.0), 0.5 * (cell.sum * cell.sum - cell.squares))
        };
        Self::new(0.0, cells.iter().map(pairs))
    }
}

/// The pairs in adjacent cells along an axis, then again after each merging of those cells in twos.
/// Each band comes with the number of cells that the axis had.
fn adjacent(cells: &[Cell], size: usize, stride: usize) -> Vec<(usize, Band)> {
    let (mut cells, mut size, mut bands) = (cells.to_vec(), size, Vec::new());
    while size > 1 {
        let lines = || cells.chunks(size * stride);
        let pairs = lines().flat_map(|line| line.iter().zip(&line[stride..]));
        let terms = pairs.map(|(a, b)| (a.rows * b.rows, a.sum * b.sum));
        bands.push((size, Band::new(f64::from(1 << bands.len()), terms)));

        let mut merged = Vec::with_capacity(cells.len() / size * size.div_ceil(2));
        for two in lines().flat_map(|line| line.chunks(2 * stride)) {
            let second = |at: usize| two.get(stride + at).copied().unwrap_or_default();
            merged.extend((0..stride).map(|at| two[at].merged(second(at))));
        }
        (cells, size) = (merged, size.div_ceil(2));
    }
    bands
}

#[derive(Debug)]
pub(super) struct Correlogram {
    /// In order of distance.
    bands: Vec<Band>,
    /// What is put down to a trend.
    trend: Band,
}

impl Correlogram {
    /// For the levels of a category, among which no distance tells a trend from shared noise. Their
    /// differences are put down to signal only if `may_be_signal`.
    pub fn within_levels(cells: &[Cell], may_be_signal: bool) -> Self {
        let is_few = cells.len() <= 2 * FAR_CELLS;
        let correlation = if is_few && may_be_signal { LEVELS_TREND } else { 0.0 };
        let trend = Band { distance: f64::INFINITY, correlation, variance: 0.0 };
        Self { bands: vec![Band::within(cells)], trend }
    }

    /// Along an axis of `size` cells that lie `stride` apart in the list.
    pub fn along(cells: &[Cell], size: usize, stride: usize) -> Self {
        let between = adjacent(cells, size, stride);
        let (far, least) = match size > 2 * FAR_CELLS {
            true => (between.iter().find(|(size, _)| *size <= FAR_CELLS), 0.0),
            false => (between.last(), STRONG_TREND),
        };
        let within = Band::within(cells);
        let far = far.map_or(within, |far| far.1);
        let trend = Band { correlation: far.correlation.max(least), ..far };
        Self {
            bands: [within].into_iter().chain(between.iter().map(|band| band.1)).collect(),
            trend,
        }
    }

    /// Adds the pairs of a line of cells that are finer than those of the axis.
    pub fn with_finer(mut self, line: &[Cell]) -> Self {
        let between = adjacent(line, line.len(), 1).into_iter().filter(|(size, _)| *size > BINS);
        let finer = [Band::within(line)].into_iter().chain(between.map(|band| band.1));
        self.bands.splice(0..0, finer.map(|band| Band { distance: 0.0, ..band }));
        self
    }

    /// For each near band, its correlation beyond the trend, and that in standard errors.
    fn beyond_trend(&self) -> impl Iterator<Item = (f64, f64)> {
        let near = self.bands.iter().filter(|band| band.distance < self.trend.distance);
        near.map(|band| {
            let excess = band.correlation - self.trend.correlation;
            (excess, excess / (band.variance + self.trend.variance).sqrt())
        })
    }

    /// The largest correlation beyond the trend, if one is at least `least` and `bar` standard errors.
    pub fn strength(&self, least: f64, bar: f64) -> Option<f64> {
        let clear = self.beyond_trend().filter(|&(excess, errors)| excess > least && errors > bar);
        clear.map(|(excess, _)| excess).reduce(f64::max)
    }

    /// The most standard errors by which any band stands out.
    pub fn suspicion(&self) -> f64 {
        self.beyond_trend().map(|(_, errors)| errors).fold(0.0, f64::max)
    }

    /// The distance in cells at which the correlation has [`FADED`].
    pub fn range(&self) -> f64 {
        let trend = self.trend.correlation.min(STRONG_TREND);
        // Bands of few pairs are noisy, so the peak is taken at a lower confidence limit.
        let sure = |band: &Band| band.correlation - band.variance.sqrt();
        let top = (0..self.bands.len())
            .max_by(|&a, &b| sure(&self.bands[a]).total_cmp(&sure(&self.bands[b])));
        let bands = &self.bands[top.unwrap_or(0)..];
        let faded = trend + FADED * (bands[0].correlation - trend);
        let mut last = bands[0];
        for band in bands[1..].iter().filter(|band| band.variance.is_finite()) {
            if band.correlation <= faded {
                let share = (last.correlation - faded) / (last.correlation - band.correlation);
                return last.distance + share.clamp(0.0, 1.0) * (band.distance - last.distance);
            }
            last = *band;
        }
        2.0 * last.distance
    }
}
