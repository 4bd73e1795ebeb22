use mt_core::hash::{mix, unit};
use mt_core::sort::{float_key, sort_by_key};
use rayon::prelude::*;

use super::{Candidates, Violation, screen};
use crate::structure::Shape;

/// The values of `p*` that a run chooses from, in ascending order.
const LADDER: [f64; 4] = [0.1003, 0.3007, 0.5503, 0.8009];
/// Where this share of the p-values is 1, only the lowest rungs are used: the estimate counts such
/// a row `1 / (1 - p*)` times.
const PILE: f64 = 0.1;
const RUNGS_WITH_PILE: usize = 2;
/// A rung is offered only if so many rows would be blue among nulls. With fewer, little can be rejected.
const LEAST_BLUE: f64 = 25.0;

/// The p-values in an order that says nothing of them, behind a ladder of masks.
///
/// Each mask shows a function of what the next higher one shows. So a run may climb the ladder
/// while it looks, and stop where it likes: the decision to stop is a function of that rung's view.
pub(crate) struct Vault {
    /// The input row of each row of the view, then those of the untested rows.
    source: Vec<u32>,
    p: Vec<f64>,
    /// For each row, the start of its stream of draws.
    streams: Vec<u64>,
    ladder: Vec<f64>,
    tied: bool,
}

impl Vault {
    /// Hides `p` (NaN if missing). The ladder has the one rung `p_star` if that is given.
    pub fn open(
        p: &[f64],
        identity: impl Fn(usize) -> u64,
        p_star: Option<f64>,
        seed: u64,
    ) -> Self {
        // Untested rows sort last.
        let key = |row: usize| mix(0, identity(row)) >> 1 | u64::from(p[row].is_nan()) << 63;
        let mut order: Vec<(u64, u32)> = (0..p.len()).map(|row| (key(row), row as u32)).collect();
        sort_by_key(&mut order, |entry| entry.0);
        let tested = order.partition_point(|entry| entry.0 >> 63 == 0);

        let ladder = p_star.map_or_else(|| ladder(p, tested), |p_star| vec![p_star]);
        let mut vault = Self {
            source: Vec::with_capacity(p.len()),
            p: Vec::with_capacity(tested),
            streams: Vec::with_capacity(tested),
            ladder,
            tied: mt_core::ties::Ties::count(p).any(),
        };
        let mut copies: Vec<(u32, u64)> = Vec::new();
        for same in order[..tested].chunk_by(|a, b| a.0 == b.0) {
            // Rows at one place are numbered by p-value to get a stream each, and then take the
            // order of what every mask shows of them.
            let p = |row: u32| p[row as usize];
            copies.clear();
            copies.extend(same.iter().map(|&(key, row)| (row, mix(key, seed))));
            copies.sort_unstable_by_key(|copy| float_key(p(copy.0)));
            for (number, copy) in copies.iter_mut().enumerate() {
                copy.1 = mix(copy.1, number as u64);
            }
            copies.sort_by_cached_key(|&(row, stream)| vault.show(p(row), stream, 0).to_bits());
            for &(row, stream) in &copies {
                vault.source.push(row);
                vault.p.push(p(row));
                vault.streams.push(stream);
            }
        }
        vault.source.extend(order[tested..].iter().map(|entry| entry.1));
        vault
    }

    pub fn source(&self) -> &[u32] {
        &self.source
    }

    /// Whether the p-values are discrete or rounded, so that every blue row shows a draw.
    pub fn tied(&self) -> bool {
        self.tied
    }

    /// How the p-values contradict the assumptions, if they do. It may stop a run, and must steer none.
    pub fn violation(&self, shape: &dyn Shape) -> Option<Violation> {
        screen::violation(&self.p, self.tied, shape)
    }

    /// The masked value on a rung, to 24 bits since further ones would betray the colour.
    ///
    /// Each rung, from the top down, shifts the values above it onto those below. The largest
    /// p-values thus look the least promising, which suits conservative nulls. A tied p-value would
    /// betray its colour by where it lands, so it lands on a uniform draw.
    fn show(&self, p: f64, stream: u64, rung: usize) -> f32 {
        let (mut shown, mut top) = (p, 1.0);
        for (step, &p_star) in self.ladder[rung..].iter().rev().enumerate() {
            if shown > p_star {
                let along = match self.tied || shown == 1.0 {
                    true => unit(mix(stream, step as u64)),
                    false => (shown - p_star) / (top - p_star),
                };
                shown = p_star * along;
            }
            top = p_star;
        }
        (shown as f32).max(f32::MIN_POSITIVE)
    }

    /// Climbs the ladder and starts the procedure on the rung reached, without the `excluded` rows.
    /// `guarded` allows for nulls that are [too seldom blue](super::count).
    ///
    /// `climb` gets the masked values on a rung and the values of `p*` from there up. It returns
    /// how many rungs to go up, and 0 to stay.
    pub fn start(
        mut self,
        excluded: &[u32],
        guarded: bool,
        mut climb: impl FnMut(&[f32], &[f64]) -> usize,
    ) -> Candidates {
        let mut rung = 0;
        loop {
            let rows = self.p.par_iter().zip(&self.streams).with_min_len(1 << 14);
            let masked: Vec<f32> = rows.map(|(&p, &stream)| self.show(p, stream, rung)).collect();
            match climb(&masked, &self.ladder[rung..]) {
                0 => {
                    self.source.truncate(self.p.len());
                    let p_star = self.ladder[rung];
                    return Candidates::new(self.p, masked, self.source, p_star, excluded, guarded);
                }
                up => rung += up,
            }
        }
    }
}

/// The rungs on offer. With continuous nulls they depend on the non-nulls and the count alone.
fn ladder(p: &[f64], tested: usize) -> Vec<f64> {
    let ones = p.iter().filter(|&&p| p == 1.0).count();
    let most = if ones as f64 > PILE * tested as f64 { RUNGS_WITH_PILE } else { LADDER.len() };
    let useful = LADDER.partition_point(|p_star| (1.0 - p_star) * tested as f64 >= LEAST_BLUE);
    LADDER[..useful.clamp(1, most)].to_vec()
}
