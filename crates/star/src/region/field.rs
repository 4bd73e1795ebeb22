//! The evidence around each row, averaged on grids of the coordinates' ranks.

use mt_covariates::{Bins, Column, Kind};
use rayon::prelude::*;

use crate::GRAIN;

/// The number of widths at which the evidence is averaged. The regression blends them, so the size of
/// the signal's region need not be known.
const WIDTHS: usize = 4;
/// The narrowest width in cells, which reaches a row's nearest neighbours.
const NARROWEST: f32 = 0.8;
/// The widest, as a share of the axis. A wider mean would be nearly the same everywhere.
const WIDEST: f32 = 0.15;
/// On a short axis the widest is still this multiple of the narrowest.
const LEAST_RATIO: f32 = 2.0;
/// A grid over two axes has about one row in a cell, up to this many cells along each.
const MOST_CELLS_PAIRED: usize = 1024;
/// A grid over one axis has about this many rows in a cell, which makes [`NARROWEST`] take in about
/// as many neighbours as it does in a plane.
const ROWS_PER_CELL: usize = 4;
/// A categorical axis has up to this multiple of a numeric one's cells, which bounds a grid's memory.
/// Further levels share cells.
const LEVELS_PER_CELL: usize = 4;
/// Up to this many axes are smoothed in pairs, and more one by one, since the pairs would be too many.
const MOST_PAIRED: usize = 4;
/// A local mean is shrunk as if it had this many more rows without evidence.
const PRIOR_ROWS: f32 = 1.0;

/// An axis cut into cells.
struct Cells {
    of_row: Vec<u16>,
    count: usize,
    /// The cells before this one are in order. The rest are levels, and have no neighbours.
    ordered: usize,
}

impl Cells {
    /// At most `most` cells of about equal size, and one for missing values.
    fn new(axis: &Column, most: usize) -> Self {
        let every_row = vec![0.0; axis.values.len()];
        let bins = Bins::at_most(most, axis, &every_row);
        let (count, ordered) = match axis.kind {
            Kind::Numeric => (bins.len(), bins.len() - usize::from(bins.missing().is_some())),
            Kind::Categorical => (bins.len().min(LEVELS_PER_CELL * most), 0),
        };
        let of_row = bins.codes().iter().map(|&bin| (usize::from(bin) % count) as u16).collect();
        Self { of_row, count, ordered }
    }

    /// Spreads each cell's sums over the others, falling off exponentially and leaving a cell its own
    /// in full. `cells` is this axis of a grid, with `stride` entries for each cell.
    fn blur(&self, cells: &mut [[f32; 2]], stride: usize, width: usize) {
        let ratio = (WIDEST * self.ordered as f32 / NARROWEST).max(LEAST_RATIO);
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
    pub fn new(axes: &[Column]) -> Self {
        let (d, n) = (axes.len(), axes[0].values.len());
        let paired = (2..=MOST_PAIRED).contains(&d);
        let most = if paired { n.isqrt().min(MOST_CELLS_PAIRED) } else { n / ROWS_PER_CELL }.max(1);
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
            let together = GRAIN.div_ceil(evidence.len());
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
