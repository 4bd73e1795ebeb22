//! Where the `auto` mask puts its blue interval, and what it does about tied p-values.

use std::borrow::Cow;

use mt_core::sort::sort_by_key;

use super::order::{self, Entry};
use crate::bins::Bins;
use crate::covariates::Kind;
use crate::hash::{mix, unit};
use crate::parallel::keep;

/// The length of the blue interval and of the widest red one. It is no round number, so that
/// p-values on a decimal grid do not fold onto zero.
pub(super) const LENGTH: f64 = 0.3607;
/// With ties the blue interval is `(TOP, 1]`.
const TOP: f64 = 1.0 - LENGTH;
/// Where tied p-values pile up, all those above the red interval of this stretch are redrawn.
const SPREAD_ZETA: u8 = 2;
const SPREAD_FROM: f64 = LENGTH / SPREAD_ZETA as f64;

/// The p-values as the mask will see them.
pub(super) struct Placed<'p> {
    pub p: Cow<'p, [f64]>,
    pub blue: (f64, f64),
    /// The smallest stretch whose red interval holds no draw.
    pub least_zeta: u8,
    pub reason: String,
}

/// The number of p-values above [`TOP`] that equal 1 or another p-value. Continuous nulls add none.
pub(super) fn count_tied(p: &[f64]) -> usize {
    let mut large: Vec<u64> = keep(p.len(), |row| (p[row] > TOP, p[row].to_bits()));
    sort_by_key(&mut large, |&bits| bits);
    large
        .chunk_by(|a, b| a == b)
        .filter(|run| run.len() > 1 || run[0] == 1f64.to_bits())
        .map(<[u64]>::len)
        .sum()
}

/// Whether that many ties among `n` p-values call for the treatment of discrete tests.
pub(super) fn is_tied(tied: usize, n: usize) -> bool {
    tied > n / 200
}

/// The p-value at which the smallest ones gather, or 0: several rows share it, and few lie below.
pub(super) fn floor(p: &[f64]) -> f64 {
    // Outside this range a floor is no hindrance, or leaves nothing to find.
    let (lowest, highest) = (1e-5, 0.05);
    let mut small = keep(p.len(), |row| (p[row] <= highest, (p[row] + 0.0).to_bits()));
    sort_by_key(&mut small, |&bits| bits);
    let mut below = 0;
    for run in small.chunk_by(|a, b| a == b) {
        if run.len() >= 4 * below.max(1) {
            return Some(f64::from_bits(run[0])).filter(|&p| p >= lowest).unwrap_or(0.0);
        }
        below += run.len();
    }
    0.0
}

/// For continuous p-values: decided by the count in a top tail that neither candidate hides.
pub(super) fn place_continuous(p: &[f64], n: usize) -> Placed<'_> {
    let tail = (25.0 / n as f64).clamp(0.01, 0.1);
    let top = 1.0 - tail;
    let above = p.iter().filter(|&&p| p > top).count();
    let expected = tail * n as f64;
    let (blue, reason) = if above as f64 > (expected + 2.0 * expected.sqrt()).max(1.2 * expected) {
        let reason = format!(
            "{above} p-values lie above {top:.2} where uniform nulls would put at most about {expected:.0}, so the blue \
             interval is placed low, away from conservative nulls."
        );
        ((0.37, 0.37 + LENGTH), reason)
    } else {
        ((top - LENGTH, top), "The p-values look continuous and do not pile up near 1, so the blue interval is placed high.".into())
    };
    Placed { p: p.into(), blue, least_zeta: 1, reason }
}

/// For tied p-values: each one above a limit becomes a uniform draw between that limit and 1.
///
/// A valid p-value exceeds any limit `l` with probability at least `1 - l`, so for either limit
/// used here a null is blue with probability at least [`LENGTH`], however discrete it is.
pub(super) fn place_tied(
    p: &[f64],
    tied: usize,
    columns: &[&[f64]],
    bins: &[Bins],
    seed: u64,
) -> Placed<'static> {
    let piles = Piles::new(p, bins);
    let limit = |row: usize| if piles.holds(row) { SPREAD_FROM } else { TOP };
    let entry = |row: usize| Entry::new((p[row] as f32).to_bits(), row);
    let mut large = keep(p.len(), |row| (p[row] > limit(row), entry(row)));
    // Numbering the draws in this order gives copies of a row a draw each, however the file is sorted.
    order::sort(&mut large, columns, p);
    let calm = piles.calm(p, &large);
    large.retain(|entry| !calm(entry.row()));
    let mut placed = p.to_vec();
    let (stream, mut spread) = (mix(0, seed), 0);
    for (number, entry) in large.iter().enumerate() {
        let from = limit(entry.row());
        placed[entry.row()] =
            (1.0 - (1.0 - from) * unit(mix(stream, number as u64))).max(from + 1e-9);
        spread += usize::from(from < TOP);
    }
    let mut reason = format!(
        "{tied} large p-values are tied, as from a discrete test or rounding, so those above {TOP:.2} are replaced by \
         uniform draws (seed {seed}) wherever ties occur"
    );
    reason += &if spread > 0 {
        format!(", and those above {SPREAD_FROM:.2} where they pile up.")
    } else {
        ".".into()
    };
    Placed {
        p: placed.into(),
        blue: (TOP, 1.0),
        least_zeta: if spread > 0 { SPREAD_ZETA } else { 1 },
        reason,
    }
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
            let strata = (bins.sizes.iter().sum::<usize>() / Self::STRATUM).clamp(1, 16);
            let levels = bins.kind == Kind::Categorical && bins.len() <= strata;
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
