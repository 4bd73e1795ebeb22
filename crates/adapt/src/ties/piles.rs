//! Finds the strata of a covariate in which a discrete test piles up its large p-values.
//!
//! There the plain blue interval would overstate the nulls up to threefold, and `fisher` would lose
//! a sixth of its power.

use mt_core::ties::is_tied;

use crate::Bins;
use crate::guarantee::BLUE_LENGTH;
use crate::guarantee::order::Entry;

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
/// It must also spare this share of them, to pay for what the model loses by it. Under independence
/// the microbiome case would lose 5%.
const MATERIAL_SAVING: f64 = 0.1;
/// So many large p-values are enough to show that a stratum has next to no ties.
const ENOUGH_TO_JUDGE: usize = 100;

/// The rows whose covariates put them among clearly more large p-values than uniform nulls give.
pub(super) struct Piles<'a> {
    /// The covariate that tells piles apart best and the stratum of each of its bins, unless none
    /// does better than one verdict for all.
    by: Option<(&'a Bins, Vec<usize>)>,
    /// The verdict for each stratum.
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
                let piled = counts.iter().map(|counts| counts.saving() > 0.0).collect();
                piles = Self { by: Some((bins, stratum_of)), piled };
            }
        }
        piles
    }

    #[inline]
    fn stratum(&self, row: usize) -> usize {
        self.by.as_ref().map_or(0, |(bins, stratum_of)| stratum_of[usize::from(bins.codes()[row])])
    }

    #[inline]
    pub fn holds(&self, row: usize) -> bool {
        self.piled[self.stratum(row)]
    }

    /// Takes out of the sorted `large` p-values those of any stratum with no pile and next to no ties.
    /// Its tests are continuous, like those of well expressed genes. To redraw them too would cost
    /// the Bottomly case 3% of its discoveries under independence.
    pub fn spare_continuous(&self, p: &[f64], large: &mut Vec<Entry>) {
        if self.by.is_none() {
            return;
        }
        let mut rows = vec![0; self.piled.len()];
        let mut tied = vec![0; self.piled.len()];
        let mut previous = f64::NAN;
        for entry in large.iter() {
            let (value, stratum) = (p[entry.row()], self.stratum(entry.row()));
            rows[stratum] += 1;
            tied[stratum] += usize::from(value == previous || value == 1.0);
            previous = value;
        }
        large.retain(|entry| {
            let at = self.stratum(entry.row());
            self.piled[at] || rows[at] < ENOUGH_TO_JUDGE || is_tied(tied[at], rows[at])
        });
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

    /// The blue rows that redrawing from [`PILE_START`] would spare, or 0 if they are too few.
    fn saving(&self) -> f64 {
        let blue_chance = BLUE_LENGTH / (1.0 - PILE_START);
        let draws = self.above_pile_start as f64;
        let saving = self.blue as f64 - blue_chance * draws;
        let deviation = (blue_chance * (1.0 - blue_chance) * draws).sqrt();
        let least = (CLEAR_SAVING * deviation).max(MATERIAL_SAVING * self.blue as f64);
        if saving > least { saving } else { 0.0 }
    }
}
