//! What the `auto` mask does about discrete tests, whose large p-values lie in a few heavy lumps.

use mt_core::sort::sort_by_key;

use super::blue::{LENGTH, Placed};
use super::order::{self, Entry};
use super::ties::{Even, TOP};
use crate::Bins;
use crate::Kind;
use mt_core::hash::mix;
use mt_core::parallel::keep;
use mt_core::ties::is_tied;

/// Where tied p-values pile up, all those above the red interval of this stretch are redrawn.
const SPREAD_ZETA: u8 = 2;
const SPREAD_FROM: f64 = LENGTH / SPREAD_ZETA as f64;
/// About the number of strata that each get an even share of the draws, and the most covariates that cut them.
const DEALT_STRATA: f64 = 16.0;
const DEALT_COVARIATES: usize = 4;

/// Each p-value above a limit becomes a uniform draw between that limit and 1.
///
/// A valid p-value exceeds any limit `l` with probability at least `1 - l`, so for either limit
/// used here a null is blue with probability at least [`LENGTH`], however discrete it is.
pub(super) fn redraw(p: &[f64], tied: usize, columns: &[&[f64]], bins: &[Bins]) -> Placed {
    let piles = Piles::new(p, bins);
    let limit = |row: usize| if piles.holds(row) { SPREAD_FROM } else { TOP };
    let entry = |row: usize| Entry::new((p[row] as f32).to_bits(), row);
    let mut large = keep(p.len(), |row| (p[row] > limit(row), entry(row)));
    // Numbering the draws in this order gives copies of a row a draw each, however the file is sorted.
    order::sort(&mut large, columns, p);
    let calm = piles.calm(p, &large);
    large.retain(|entry| !calm(entry.row()));
    // Even draws leave too little to chance for a seed to be worth having. They start from a
    // hash of the input, so that no one start is met every time.
    let key = mix(mix(0, large.len() as u64), tied as u64);
    let mut placed = p.to_vec();
    let (mut is_blue, mut place) = (Even::new(mix(0, key)), Even::new(mix(1, key)));
    let mut spread = 0;
    for row in dealing_order(&large, bins, key) {
        let from = limit(row);
        let along = if from < TOP { is_blue.next() * (1.0 - from) } else { 0.0 };
        placed[row] = match along < LENGTH {
            true => (1.0 - LENGTH * place.next()).max(TOP + 1e-9),
            false => (1.0 - along).max(from + 1e-9),
        };
        spread += usize::from(from < TOP);
    }
    let mut reason = format!(
        "{tied} large p-values are tied, as from a discrete test or coarse rounding, so those above {TOP:.2} are replaced by \
         evenly spread draws wherever ties occur"
    );
    reason += &if spread > 0 {
        format!(", and those above {SPREAD_FROM:.2} where they pile up.")
    } else {
        ".".into()
    };
    Placed {
        redrawn: Some(placed),
        blue: (TOP, 1.0),
        least_zeta: if spread > 0 { SPREAD_ZETA } else { 1 },
        reason,
    }
}

/// The rows in the order in which they get their draws: by coarse strata of the covariates, so that
/// each gets an even share, and at random within those, so that chance clusters of blues remain.
fn dealing_order(sorted: &[Entry], bins: &[Bins], key: u64) -> impl Iterator<Item = usize> + use<> {
    let bins = &bins[..bins.len().min(DEALT_COVARIATES)];
    let side = (DEALT_STRATA.powf(1.0 / bins.len().max(1) as f64)).round() as usize;
    let strata: Vec<Vec<usize>> = bins.iter().map(|bins| bins.strata(side)).collect();
    let place = |(number, entry): (usize, &Entry)| {
        let cells = bins
            .iter()
            .zip(&strata)
            .map(|(bins, strata)| strata[usize::from(bins.codes()[entry.row()])]);
        let stratum = cells.fold(0, |outer, cell| outer * (side + 1) + cell) as u64;
        (stratum << 48 | mix(mix(2, key), number as u64) >> 16, entry.row() as u32)
    };
    let mut keys: Vec<(u64, u32)> = sorted.iter().enumerate().map(place).collect();
    sort_by_key(&mut keys, |key| key.0);
    keys.into_iter().map(|key| key.1 as usize)
}

/// The rows whose covariates put them among clearly more large p-values than uniform nulls give.
///
/// There the plain blue interval would overstate the nulls up to threefold.
struct Piles<'a> {
    /// The codes of the covariate that tells piles apart best, and the stratum of each code.
    by: Option<(&'a [u16], Vec<usize>)>,
    /// The verdict for each stratum.
    piled: Vec<bool>,
}

impl<'a> Piles<'a> {
    /// Rows in a stratum, enough to see a pile and for the choice to add no bias worth the name.
    const STRATUM: usize = 400;

    fn new(p: &[f64], bins: &'a [Bins]) -> Self {
        let count = |p: f64| [usize::from(p > SPREAD_FROM), usize::from(p > TOP)];
        let add = |a: [usize; 2], b: [usize; 2]| [a[0] + b[0], a[1] + b[1]];
        // The blues saved by spreading, if they are more than chance would save.
        let saving = |[spread, large]: [usize; 2]| {
            let share = LENGTH / (1.0 - SPREAD_FROM);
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
    fn stratum(&self, row: usize) -> usize {
        self.by.as_ref().map_or(0, |(codes, stratum)| stratum[usize::from(codes[row])])
    }

    #[inline]
    fn holds(&self, row: usize) -> bool {
        self.piled[self.stratum(row)]
    }

    /// Whether a row's stratum has no pile and next to no ties among its `large` p-values, which are
    /// sorted. Its tests are continuous, like those of well expressed genes, and need no draws.
    fn calm(&self, p: &[f64], large: &[Entry]) -> impl Fn(usize) -> bool + use<'_, 'a> {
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
