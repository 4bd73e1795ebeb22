//! The evidence around each row, averaged on grids of the coordinates' ranks.

use mt_core::sort::{float_key, sort_by_key};
use mt_covariates::Kind;
use rayon::prelude::*;

use super::Axis;

/// The number of widths at which the evidence is averaged.
const WIDTHS: usize = 4;
/// The narrowest width in cells, and the widest as a share of the axis.
const NARROWEST: f32 = 0.8;
const WIDEST: f32 = 0.15;
/// Up to this many axes are smoothed in pairs, and more one by one.
const MOST_PAIRED: usize = 4;
/// A local mean is shrunk as if it had this many more rows without evidence.
const PRIOR_ROWS: f32 = 1.0;

/// An axis cut into cells.
struct Cells {
    of_row: Vec<u32>,
    count: usize,
    /// The cells before this one are in order. The rest are levels, and have no neighbours.
    ordered: usize,
}

impl Cells {
    /// At most `most` cells of about equal size, and one for missing values. Levels beyond that
    /// number share cells.
    fn new(axis: &Axis, most: usize) -> Self {
        let n = axis.values.len();
        let mut order: Vec<(f64, u32)> = axis.values.iter().copied().zip(0..).collect();
        sort_by_key(&mut order, |entry| float_key(entry.0));
        let (mut of_row, mut count, mut ordered, mut seen, mut due) = (vec![0; n], 0, 0, 0, 0);
        for (level, same) in order.chunk_by(|a, b| a.0.to_bits() == b.0.to_bits()).enumerate() {
            let cell = if axis.kind == Kind::Categorical {
                level % (4 * most)
            } else if same[0].0.is_nan() {
                count
            } else {
                ordered += usize::from(seen * most / n >= due);
                due = seen * most / n + 1;
                ordered - 1
            };
            same.iter().for_each(|entry| of_row[entry.1 as usize] = cell as u32);
            (count, seen) = (count.max(cell + 1), seen + same.len());
        }
        Self { of_row, count, ordered }
    }

    /// Spreads each cell's sums over the others, falling off exponentially and leaving a cell its own
    /// in full. `cells` is this axis of a grid, with `stride` entries for each cell.
    fn blur(&self, cells: &mut [[f32; 2]], stride: usize, width: usize) {
        let ratio = (WIDEST * self.ordered as f32 / NARROWEST).max(2.0);
        let span = NARROWEST * ratio.powf(width as f32 / (WIDTHS - 1) as f32);
        let decay = (-1.0 / span).exp();
        let cells = &mut cells[..self.ordered * stride];
        let mut after = vec![[0.0; 2]; cells.len()];
        for at in (stride..cells.len()).rev() {
            after[at - stride] =
                [decay * (after[at][0] + cells[at][0]), decay * (after[at][1] + cells[at][1])];
        }
        for at in stride..cells.len() {
            let (own, before) = (cells[at], cells[at - stride]);
            cells[at] = [own[0] + decay * before[0], own[1] + decay * before[1]];
        }
        for (cell, after) in cells.iter_mut().zip(after) {
            *cell = [cell[0] + after[0], cell[1] + after[1]];
        }
    }
}

/// Grids over one or two axes each.
pub(super) struct Field {
    axes: Vec<Cells>,
    grids: Vec<(usize, Option<usize>)>,
}

impl Field {
    pub fn new(axes: &[Axis]) -> Self {
        let (d, n) = (axes.len(), axes[0].values.len());
        let paired = (2..=MOST_PAIRED).contains(&d);
        let most = if paired { n.isqrt().min(1024) } else { (n / 4).min(1 << 16) }.max(1);
        let grids = match paired {
            true => (0..d).flat_map(|a| (0..a).map(move |b| (a, Some(b)))).collect(),
            false => (0..d).map(|a| (a, None)).collect(),
        };
        Self { axes: axes.iter().map(|axis| Cells::new(axis, most)).collect(), grids }
    }

    /// For each width, the local mean of the other rows' evidence, summed over the grids.
    pub fn surroundings(&self, evidence: &[f32]) -> Vec<Vec<f32>> {
        let mut columns = vec![vec![0.0; evidence.len()]; WIDTHS];
        for &(outer, inner) in &self.grids {
            let (outer, inner) = (&self.axes[outer], inner.map(|axis| &self.axes[axis]));
            let stride = inner.map_or(1, |inner| inner.count);
            let cell = |row: usize| {
                outer.of_row[row] as usize * stride + inner.map_or(0, |i| i.of_row[row] as usize)
            };
            let mut sums = vec![[0.0; 2]; outer.count * stride];
            for (row, evidence) in evidence.iter().enumerate() {
                let [sum, rows] = &mut sums[cell(row)];
                (*sum, *rows) = (*sum + evidence, *rows + 1.0);
            }
            let together = (1usize << 15).div_ceil(evidence.len());
            columns.par_iter_mut().with_min_len(together).enumerate().for_each(
                |(width, column)| {
                    let mut sums = sums.clone();
                    outer.blur(&mut sums, stride, width);
                    if let Some(inner) = inner {
                        sums.chunks_mut(stride).for_each(|line| inner.blur(line, 1, width));
                    }
                    for (row, (mean, own)) in column.iter_mut().zip(evidence).enumerate() {
                        let [sum, rows] = sums[cell(row)];
                        *mean += (sum - own) / (rows - 1.0 + PRIOR_ROWS);
                    }
                },
            );
        }
        columns
    }
}
