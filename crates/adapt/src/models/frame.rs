//! The model frame: the rows that a working model is fitted to, and their features.

use mt_core::hash::{mix, unit};
use mt_learn::sample::{Drawn, chances_by_rank, draw};
use ndarray::Array2;

use super::Regression;
use super::cells::Cells;
use super::features::Encoder;
use crate::{Kind, View};

/// About the most feature values in a frame, which take 32 MB.
pub(super) const MOST_VALUES: usize = 4_000_000;
/// Cells whose features are no more than this cannot fill a frame, however many rows they hold.
const FEW_VALUES: usize = MOST_VALUES / 4;
/// However wide the features, a sample has this many rows. Fewer would hold too few signals.
const LEAST_SAMPLE: usize = 4000;

/// A numeric covariate with this many bins gives every cell close neighbours.
const FINE_BINS: usize = 50;
/// So do coarser covariates together, if they make more cells than this and no more than
/// [`SMALL_CELL`] rows of the frame to a cell.
const MANY_CELLS: usize = 50;
const SMALL_CELL: usize = 10;

/// A row of the view in the sample.
#[derive(Debug, Clone, Copy)]
pub(super) struct Sampled {
    pub row: usize,
    /// How many rows it stands for.
    pub weight: f64,
    /// Its row of the frame, which it shares with its cell if the regression merges rows.
    pub slot: usize,
}

/// What stays fixed while a model follows one run.
pub(super) struct Frame {
    pub cells: Cells,
    pub encoder: Encoder,
    pub sample: Vec<Sampled>,
    /// The features of each slot.
    pub x: Array2<f64>,
    /// The folds for cross-fitting, or 1.
    pub folds: usize,
    /// A slot for each cell, if every cell is in the sample.
    pub cell_slots: Option<Vec<usize>>,
}

impl Frame {
    pub fn new(view: &View, regression: &Regression) -> Self {
        const NO_SLOT: usize = usize::MAX;
        let cells = Cells::new(view);
        let encoder = Encoder::new(view, regression.features);
        let size = sample_size(regression, cells.members.len(), encoder.width().max(1));

        // A view is sorted by the masked values at the start, so its leading rows are the likeliest
        // signals, and the sample rests on nothing but the view.
        let drawn = draw(chances_by_rank(view.len(), size), unit(mix(view.seed(), 0)));
        let mut sample = Vec::new();
        let mut slot_rows = Vec::new();
        let mut cell_slots = vec![NO_SLOT; cells.members.len()];
        for Drawn { row, weight } in drawn.filter(|drawn| view.trains_on(drawn.row)) {
            let slot = &mut cell_slots[cells.of(row)];
            if *slot == NO_SLOT || !regression.merges {
                *slot = slot_rows.len();
                slot_rows.push(row as u32);
            }
            sample.push(Sampled { row, weight, slot: *slot });
        }

        // Holding out a cell means something only if it has close neighbours.
        let is_fine = |&j: &usize| view.kind(j) == Kind::Numeric && view.bins(j).len() >= FINE_BINS;
        let cells_are_small = cells.members.len() > MANY_CELLS.max(slot_rows.len() / SMALL_CELL);
        let has_neighbours = cells_are_small || view.usable().iter().any(is_fine);
        Self {
            folds: if has_neighbours { regression.folds } else { 1 },
            x: encoder.encode(view, &slot_rows),
            cell_slots: (!cell_slots.contains(&NO_SLOT)).then_some(cell_slots),
            cells,
            sample,
            encoder,
        }
    }

    /// The number of feature columns.
    pub fn width(&self) -> usize {
        self.x.ncols()
    }
}

/// As many rows as the regression allows and as fit in memory.
fn sample_size(regression: &Regression, cells: usize, width: usize) -> usize {
    if regression.merges && cells * width < FEW_VALUES {
        return regression.rows;
    }
    regression.rows.min((MOST_VALUES / width).max(LEAST_SAMPLE))
}
