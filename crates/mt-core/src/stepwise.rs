//! The shapes that adjustments share, for building new ones.
//!
//! ```
//! use mt_core::{PValues, stepwise};
//!
//! // Hochberg's procedure for three tests.
//! let p = PValues::new(vec![0.04, 0.01, 0.03])?;
//! let q = stepwise::step_up(&p, |p, rank| p.scaled(4.0 - rank));
//! assert_eq!(q.to_vec(), [0.04, 0.03, 0.04]);
//! # Ok::<(), mt_core::Error>(())
//! ```

use rayon::prelude::*;

use crate::sort::{self, Part, Partition, Sorter};
use crate::{Adjusted, PValues, Prob};

/// From this many rows up, the work is cut into parts.
const LONG: usize = sort::IN_CACHE;

/// `q_(i) = min over j >= i of level(p_(j), j)`, with ranks from 1.
///
/// `level` must not grow with the rank, so that ties get one value.
pub fn step_up(p: &PValues, level: impl Fn(Prob, f64) -> Prob + Sync) -> Adjusted {
    step::<true>(p, &level)
}

/// `q_(i) = max over j <= i of level(p_(j), j)`, with ranks from 1.
///
/// `level` must not grow with the rank, so that ties get one value.
pub fn step_down(p: &PValues, level: impl Fn(Prob, f64) -> Prob + Sync) -> Adjusted {
    step::<false>(p, &level)
}

/// `q_i = level(p_i)`.
pub fn single_step(p: &PValues, level: impl Fn(Prob) -> Prob + Sync) -> Adjusted {
    let adjust = |&code: &f64| if code.is_nan() { code } else { level(Prob(code)).0 };
    Adjusted::new(p.codes().par_iter().with_min_len(LONG).map(adjust).collect(), p)
}

/// Any procedure that needs the whole list: `adjust` gets the tested p-values in ascending order
/// and overwrites each with its adjusted value.
pub fn on_sorted(p: &PValues, adjust: impl FnOnce(&mut [Prob])) -> Adjusted {
    let mut ranked = Vec::with_capacity(p.tested());
    ranked.extend(p.iter().enumerate().filter_map(|(row, p)| Some((p?.key(), row))));
    sort::sort_by_key(&mut ranked, |&(key, _)| key);
    let mut sorted: Vec<Prob> = ranked.iter().map(|&(key, _)| Prob::from_key(key)).collect();
    adjust(&mut sorted);
    let mut codes = vec![f64::NAN; p.len()];
    ranked.iter().zip(sorted).for_each(|(&(_, row), q)| codes[row] = q.0);
    Adjusted::new(codes, p)
}

/// The running extreme of a step-up (`UP`) or step-down procedure.
#[inline]
fn extreme<const UP: bool>(a: u64, b: u64) -> u64 {
    if UP { a.min(b) } else { a.max(b) }
}

/// The key that [`extreme`] starts from.
fn neutral<const UP: bool>() -> u64 {
    if UP { Prob::ONE.key() } else { Prob::ZERO.key() }
}

/// Long input is never sorted as a whole. Each part is adjusted alone, in the cache, and the
/// extreme of the parts beyond it is applied as the values stream back to their rows.
fn step<const UP: bool>(p: &PValues, level: &(impl Fn(Prob, f64) -> Prob + Sync)) -> Adjusted {
    let codes = p.codes();
    if codes.len() < LONG {
        let mut codes = codes.to_vec();
        Ranker::new().adjust::<UP>(&mut codes, 0, level);
        return Adjusted::new(codes, p);
    }
    // Missing values go with the ones, after every rank that matters.
    let key = |&code: &f64| Prob(if code < 1.0 { code } else { 1.0 }).key();
    let mut parted = vec![0.0; codes.len()];
    let partition = Partition::new(codes, &key, &mut parted);
    let adjust = |(ranker, codes): &mut (Ranker, Vec<f64>), mut part: Part<f64>| {
        codes.resize(part.len, 0.0);
        part.read(codes);
        let own = ranker.adjust::<UP>(codes, part.before, level);
        part.write(codes);
        own
    };
    let parts = partition.parts(&mut parted).into_par_iter();
    let mut beyond: Vec<u64> = parts.map_init(|| (Ranker::new(), Vec::new()), adjust).collect();
    let mut running = neutral::<UP>();
    let carry = |own: &mut u64| running = extreme::<UP>(running, std::mem::replace(own, running));
    if UP {
        beyond.iter_mut().rev().for_each(carry);
    } else {
        beyond.iter_mut().for_each(carry);
    }
    let finish = |part: usize, code: f64| {
        if code.is_nan() {
            code
        } else {
            Prob::from_key(extreme::<UP>(Prob(code).key(), beyond[part])).0
        }
    };
    partition.restore(&mut parted, finish);
    Adjusted::new(parted, p)
}

struct Ranker {
    /// Each value's key, with its low bits replaced by its position.
    ranked: Vec<u64>,
    sorter: Sorter<u64>,
}

impl Ranker {
    fn new() -> Self {
        Self { ranked: Vec::new(), sorter: Sorter::new() }
    }

    /// Adjusts, in place, values that have `before` smaller ones. Returns their extreme.
    fn adjust<const UP: bool>(
        &mut self,
        codes: &mut [f64],
        before: usize,
        level: &impl Fn(Prob, f64) -> Prob,
    ) -> u64 {
        let position = self.rank(codes);
        let visit = |running: u64, (i, item): (usize, &u64)| {
            let code = &mut codes[(item & position) as usize];
            let own = level(Prob(*code), (before + i + 1) as i64 as f64);
            let running = extreme::<UP>(running, own.key());
            *code = Prob::from_key(running).0;
            running
        };
        let ranked = self.ranked.iter().enumerate();
        if UP { ranked.rfold(neutral::<UP>(), visit) } else { ranked.fold(neutral::<UP>(), visit) }
    }

    /// Sorts the values that are not missing. Returns the bits of an item that hold its position.
    fn rank(&mut self, codes: &[f64]) -> u64 {
        let position = codes.len().next_power_of_two() as u64 - 1;
        let item = |(at, &code): (usize, &f64)| Prob(code).key() & !position | at as u64;
        self.ranked.clear();
        self.ranked.extend(codes.iter().enumerate().map(item));
        if codes.iter().fold(false, |any, code| any | code.is_nan()) {
            self.ranked.retain(|item| !codes[(item & position) as usize].is_nan());
        }
        self.sorter.sort(&mut self.ranked, &|&item| item);
        // Values that differ only in the bits that were replaced may still be out of order.
        let alike = |a: &u64, b: &u64| a ^ b <= position;
        if self.ranked.windows(2).any(|pair| alike(&pair[0], &pair[1])) {
            for run in self.ranked.chunk_by_mut(alike).filter(|run| run.len() > 1) {
                run.sort_unstable_by_key(|item| Prob(codes[(item & position) as usize]).key());
            }
        }
        position
    }
}
