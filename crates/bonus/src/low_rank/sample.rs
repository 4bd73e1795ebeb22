use mt_learn::sample::{chances_by_rank, draw};
use ndarray::{Array1, Array2};
use rayon::prelude::*;

use crate::far::far;
use crate::guarantee::points::dot;
use crate::{Label, View};

/// A fit uses this many rows, or one in [`THINNING`] if that is more. The directions are then
/// known well enough that further rows hardly change the order.
const ROWS: usize = 16_000;
const THINNING: usize = 24;

/// The rows that a fit uses: those that are hidden or real, or a weighted sample of them.
pub(super) struct Sample {
    /// A column for each row.
    pub x: Array2<f32>,
    pub squared_length: Array1<f32>,
    pub weight: Vec<f32>,
    /// The density of the rows that look like this one, over that of `n` nulls, if there were no signal.
    pub background: Vec<f32>,
    /// The number of real rows.
    pub real: usize,
}

impl Sample {
    /// Rows with a higher `score` are likelier to be taken, so that rare signals are not lost.
    pub fn new(view: &View, score: impl Fn(&[f32]) -> f64 + Sync) -> Self {
        let mut rows: Vec<(usize, f32)> = (0..view.rows())
            .filter(|&row| view.label(row) != Label::Synthetic)
            .map(|row| (row, 1.0))
            .collect();
        let size = ROWS.max(rows.len() / THINNING);
        if rows.len() > size {
            let scores: Vec<f64> = rows.par_iter().map(|row| score(view.point(row.0))).collect();
            rows = thin(&rows, &scores, size);
        }

        let limit = far(view.dimension());
        let mut x = Array2::zeros((view.dimension(), rows.len()));
        let mut squared_length = Array1::zeros(rows.len());
        for (at, &(row, _)) in rows.iter().enumerate() {
            let point = view.point(row);
            let length = dot(point, point);
            let scale = (limit / length).min(1.0).sqrt();
            x.column_mut(at).iter_mut().zip(point).for_each(|(to, value)| *to = scale * value);
            squared_length[at] = length.min(limit);
        }
        let diluted = view.rows() as f32 / view.real() as f32;
        let background =
            |row: &(usize, f32)| if view.label(row.0) == Label::Hidden { diluted } else { 1.0 };
        Self {
            x,
            squared_length,
            weight: rows.iter().map(|row| row.1).collect(),
            background: rows.iter().map(background).collect(),
            real: view.real(),
        }
    }
}

/// About `size` rows with their weights, those of highest score the likeliest to be taken.
fn thin(rows: &[(usize, f32)], score: &[f64], size: usize) -> Vec<(usize, f32)> {
    let mut order: Vec<(u64, u32)> =
        score.iter().map(|&score| mt_core::sort::float_key(-score)).zip(0..).collect();
    mt_core::sort::sort_by_key(&mut order, |entry| entry.0);
    let sample = draw(chances_by_rank(rows.len(), size), 0.5);
    sample.map(|drawn| (rows[order[drawn.row].1 as usize].0, drawn.weight as f32)).collect()
}
