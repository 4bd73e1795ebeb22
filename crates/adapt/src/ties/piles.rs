//! Finds the strata of a covariate in which a discrete test piles up its large p-values.
//!
//! There the plain blue interval would overstate the nulls up to threefold, and `fisher` would lose
//! a sixth of its power.

use crate::Bins;
use crate::guarantee::BLUE_LENGTH;

/// A discrete test gets the blue interval from here to 1.
pub(super) const BLUE_START: f64 = 1.0 - BLUE_LENGTH;
/// In a pile, all the p-values above the red interval of this stretch are redrawn.
pub(super) const PILE_ZETA: u8 = 2;
pub(super) const PILE_START: f64 = BLUE_LENGTH / PILE_ZETA as f64;
/// The rows in a stratum, enough to see a pile and for the choice to add no bias worth the name,
/// and the most strata. With one verdict for all the rows, edgeR's Bottomly table loses 3%.
const STRATUM_ROWS: usize = 400;
const MOST_STRATA: usize = 16;
/// Redrawing must spare this many standard deviations of blue rows, lest chance alone lower their count.
const CLEAR_SAVING: f64 = 1.5;

/// The rows whose covariates put them among clearly more large p-values than uniform nulls give.
pub(super) struct Piles<'a> {
    /// The covariate that tells piles apart best, unless none does better than one verdict for all.
    by: Option<&'a Bins>,
    /// The verdict for each of its bins, or that one.
    piled: Vec<bool>,
}

impl<'a> Piles<'a> {
    pub fn new(p: &[f64], covariates: &'a [Bins]) -> Self {
        let mut all = Counts::default();
        p.iter().for_each(|&p| all.add(p));
        let mut best = all.saving();
        let mut piles = Self { by: None, piled: vec![best > 0.0] };

        for bins in covariates {
            let strata = (bins.tested() / STRATUM_ROWS).clamp(1, MOST_STRATA);
            let stratum_of = bins.strata(strata);
            let mut counts = vec![Counts::default(); strata + 1];
            for (&bin, &p) in bins.codes().iter().zip(p) {
                counts[stratum_of[usize::from(bin)]].add(p);
            }
            let saving: f64 = counts.iter().map(Counts::saving).sum();
            if saving > best {
                best = saving;
                let piled = stratum_of.iter().map(|&stratum| counts[stratum].saving() > 0.0);
                piles = Self { by: Some(bins), piled: piled.collect() };
            }
        }
        piles
    }

    #[inline]
    pub fn holds(&self, row: usize) -> bool {
        self.piled[self.by.map_or(0, |bins| bins.codes()[row].into())]
    }
}

#[derive(Clone, Copy, Default)]
struct Counts {
    above_pile_start: usize,
    blue: usize,
}

impl Counts {
    #[inline]
    fn add(&mut self, p: f64) {
        self.above_pile_start += usize::from(p > PILE_START);
        self.blue += usize::from(p > BLUE_START);
    }

    /// The blue rows that redrawing from [`PILE_START`] would spare, or 0 if chance could spare so many.
    fn saving(&self) -> f64 {
        let blue_chance = BLUE_LENGTH / (1.0 - PILE_START);
        let draws = self.above_pile_start as f64;
        let saving = self.blue as f64 - blue_chance * draws;
        let deviation = (blue_chance * (1.0 - blue_chance) * draws).sqrt();
        if saving > CLEAR_SAVING * deviation { saving } else { 0.0 }
    }
}
