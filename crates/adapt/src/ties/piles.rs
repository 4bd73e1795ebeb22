use crate::guarantee::BLUE_LENGTH as LENGTH;
use crate::guarantee::order::Entry;
use crate::{Bins, Kind};
use mt_core::ties::is_tied;
pub(super) const BLUE_START: f64 = 1.0 - LENGTH;
pub(super) const PILE_ZETA: u8 = 2;
pub(super) const PILE_START: f64 = LENGTH / PILE_ZETA as f64;
/// The rows whose covariates put them among clearly more large p-values than uniform nulls give.
///
/// There the plain blue interval would overstate the nulls up to threefold.
pub(super) struct Piles<'a> {
    /// The codes of the covariate that tells piles apart best, and the stratum of each code.
    by: Option<(&'a [u16], Vec<usize>)>,
    /// The verdict for each stratum.
    piled: Vec<bool>,
}

impl<'a> Piles<'a> {
    /// Rows in a stratum, enough to see a pile and for the choice to add no bias worth the name.
    const STRATUM: usize = 400;

    pub fn new(p: &[f64], bins: &'a [Bins]) -> Self {
        let count = |p: f64| [usize::from(p > PILE_START), usize::from(p > BLUE_START)];
        let add = |a: [usize; 2], b: [usize; 2]| [a[0] + b[0], a[1] + b[1]];
        // The blues saved by spreading, if they are more than chance would save.
        let saving = |[spread, large]: [usize; 2]| {
            let share = LENGTH / (1.0 - PILE_START);
            let saved = large as f64 - share * spread as f64;
            let noise = (share * (1.0 - share) * spread as f64).sqrt();
            if saved > (1.5 * noise).max(0.1 * large as f64) { saved } else { 0.0 }
        };
        let mut best = saving(p.iter().map(|&p| count(p)).fold([0, 0], add));
        let mut piles = Self { by: None, piled: vec![best > 0.0] };
        for bins in bins {
            let strata = (bins.tested() / Self::STRATUM).clamp(1, 16);
            let levels = bins.kind() == Kind::Categorical && bins.len() <= strata;
            let stratum = if levels { (0..bins.len()).collect() } else { bins.strata(strata) };
            let mut counts = vec![[0, 0]; strata + 1];
            for (&code, &p) in bins.codes().iter().zip(p) {
                let at = stratum[usize::from(code)];
                counts[at] = add(counts[at], count(p));
            }
            let saved: f64 = counts.iter().map(|&counts| saving(counts)).sum();
            if saved > 1.02 * best {
                best = saved;
                let piled = counts.iter().map(|&counts| saving(counts) > 0.0).collect();
                piles = Self { by: Some((bins.codes(), stratum)), piled };
            }
        }
        piles
    }

    #[inline]
    pub fn stratum(&self, row: usize) -> usize {
        self.by.as_ref().map_or(0, |(codes, stratum)| stratum[usize::from(codes[row])])
    }

    #[inline]
    pub fn holds(&self, row: usize) -> bool {
        self.piled[self.stratum(row)]
    }

    /// Whether a row's stratum has no pile and next to no ties among its `large` p-values, which are
    /// sorted. Its tests are continuous, like those of well expressed genes, and need no draws.
    pub fn calm(&self, p: &[f64], large: &[Entry]) -> impl Fn(usize) -> bool + use<'_, 'a> {
        let mut counts = vec![(0, 0); self.piled.len()];
        for run in large.chunk_by(|a, b| a.key() == b.key()) {
            for (at, entry) in run.iter().enumerate() {
                let (tied, all) = &mut counts[self.stratum(entry.row())];
                let before = at.checked_sub(1).map_or(1.0, |at| p[run[at].row()]);
                *tied += usize::from(p[entry.row()] == before);
                *all += 1;
            }
        }
        let calm = |(&(tied, all), &piled): (&(usize, usize), &bool)| {
            !piled && all >= 100 && !is_tied(tied, all)
        };
        let calm: Vec<bool> = counts.iter().zip(&self.piled).map(calm).collect();
        move |row| self.by.is_some() && calm[self.stratum(row)]
    }
}
