//! Spends a sliver of the level on BH, so that no mask or model can lose an overwhelming p-value.
//!
//! The FDP of a union is at most the sum of the two FDPs. So AdaPT at `(1 - e) alpha` and BH at
//! `e alpha` together hold FDR at `alpha`, for any fixed `e`. This runs once nothing is hidden.

use mt_core::parallel::keep;
use mt_core::{Correction, PValues};

/// `e`. It costs AdaPT about half a percent of its discoveries.
pub(crate) const BH_SHARE: f64 = 0.02;

/// The rows that BH rejects at `e` times some level below 1.
#[derive(Debug, Clone)]
pub(crate) struct Overwhelming {
    share: f64,
    rows: Vec<Row>,
}

#[derive(Debug, Clone, Copy)]
struct Row {
    /// In the input.
    row: usize,
    p: f64,
    q: f64,
}

impl Overwhelming {
    /// From the p-values, NaN if missing, and `e`.
    pub fn new(p: &[f64], share: f64) -> Self {
        let tested = p.iter().filter(|p| !p.is_nan()).count();
        // BH at level e rejects no p-value above e R / n, where R counts those below e.
        let mut rows = keep(p.len(), |row| (p[row] < share, row as u32));
        let limit = share * rows.len() as f64 / tested as f64;
        rows.retain(|&row| p[row as usize] <= limit);

        let small: Vec<f64> = rows.iter().map(|&row| p[row as usize]).collect();
        let small = PValues::exact(small).expect("they were valid p-values");
        let bh = Correction::Bh.out_of(tested as u64).adjust(&small).expect("they are a part");
        let row =
            |(row, bh): (u32, f64)| Row { row: row as usize, p: p[row as usize], q: bh / share };
        let rows = rows.into_iter().zip(bh.into_vec()).map(row).filter(|row| row.q < 1.0);
        Self { share, rows: rows.collect() }
    }

    pub fn share(&self) -> f64 {
        self.share
    }

    /// Each input row with the least level at which BH's share rejects it.
    pub fn q_values(&self) -> impl Iterator<Item = (usize, f64)> {
        self.rows.iter().map(|row| (row.row, row.q))
    }

    /// The largest p-value that BH's share of `alpha` rejects, or 0.
    pub fn threshold(&self, alpha: f64) -> f64 {
        self.rows.iter().filter(|row| row.q <= alpha).fold(0.0, |largest, row| row.p.max(largest))
    }
}
