use std::borrow::Cow;
use std::collections::TryReserveError;

use rayon::prelude::*;

use crate::{Error, Prob};

/// The fewest rows worth a thread of their own in a single pass.
const SHARE: usize = 1 << 16;

/// A family of p-values, validated once. Missing values keep their place and are not tested.
#[derive(Debug, Clone)]
pub struct PValues<'a> {
    /// Each is NaN or the representation of a [`Prob`].
    codes: Cow<'a, [f64]>,
    tested: usize,
}

impl<'a> PValues<'a> {
    /// Validates a slice (borrowed, not copied) or a vector. NaN is a missing value.
    ///
    /// # Errors
    /// [`Error::NotAProbability`] for the first value outside [0, 1].
    pub fn new(p: impl Into<Cow<'a, [f64]>>) -> Result<Self, Error> {
        let mut codes = p.into();
        let (mut missing, mut plain) = (0, 0);
        for &p in codes.iter() {
            missing += usize::from(p.is_nan());
            plain += usize::from((f64::MIN_POSITIVE..=1.0).contains(&p) | (p == 0.0));
        }
        if plain + missing < codes.len() {
            for (index, code) in codes.to_mut().iter_mut().enumerate() {
                if !code.is_nan() {
                    *code =
                        Prob::new(*code).ok_or(Error::NotAProbability { index, value: *code })?.0;
                }
            }
        }
        Ok(Self { tested: codes.len() - missing, codes })
    }

    /// Adds a row, which takes eight bytes. `None` is a missing value.
    #[inline]
    pub fn push(&mut self, p: Option<Prob>) {
        self.tested += usize::from(p.is_some());
        self.codes.to_mut().push(Prob::code(p));
    }

    /// Adds all the rows of another family.
    pub fn append(&mut self, other: &PValues) {
        self.tested += other.tested;
        self.codes.to_mut().extend_from_slice(&other.codes);
    }

    /// [`append`](Self::append), for input that may not fit in memory.
    ///
    /// # Errors
    /// If there is no room for the rows. The family is then unchanged.
    pub fn try_append(&mut self, other: &PValues) -> Result<(), TryReserveError> {
        self.codes.to_mut().try_reserve(other.len())?;
        self.append(other);
        Ok(())
    }

    /// Replaces each p-value by `f` of it, in place. Missing values stay missing.
    pub fn map_in_place(&mut self, mut f: impl FnMut(Prob) -> Prob) {
        for code in self.codes.to_mut().iter_mut().filter(|code| !code.is_nan()) {
            *code = f(Prob(*code)).0;
        }
    }

    /// The same family, owning its values. Copies only if they were borrowed.
    pub fn into_owned(self) -> PValues<'static> {
        PValues { codes: self.codes.into_owned().into(), tested: self.tested }
    }

    /// The number of rows, missing ones included.
    pub fn len(&self) -> usize {
        self.codes.len()
    }

    /// Whether there are no rows at all.
    pub fn is_empty(&self) -> bool {
        self.codes.is_empty()
    }

    /// The number of p-values that are not missing.
    pub fn tested(&self) -> usize {
        self.tested
    }

    /// The p-value of a row, or `None` if it is missing.
    #[inline]
    pub fn get(&self, row: usize) -> Option<Prob> {
        Some(self.codes[row]).filter(|code| !code.is_nan()).map(Prob)
    }

    /// Every row in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Option<Prob>> + Clone {
        (0..self.len()).map(|row| self.get(row))
    }

    /// The p-values that are not missing, in row order.
    pub fn present(&self) -> impl Iterator<Item = Prob> + Clone {
        self.codes.iter().filter(|code| !code.is_nan()).map(|&code| Prob(code))
    }

    /// One parallel pass: `add(tally, row, p)` for each p-value that is not missing.
    ///
    /// How rows are shared out depends on the thread count, so `merge` should be exact, as sums
    /// of integers are.
    ///
    /// ```
    /// let p = mt_core::PValues::new(vec![0.01, f64::NAN, 0.7])?;
    /// assert_eq!(p.tally(|| 0, |large, _, p| *large += u64::from(p.value() > 0.5), |a, b| *a += b), 1);
    /// # Ok::<(), mt_core::Error>(())
    /// ```
    pub fn tally<T: Send>(
        &self,
        empty: impl Fn() -> T + Sync,
        add: impl Fn(&mut T, usize, Prob) + Sync,
        merge: impl Fn(&mut T, T),
    ) -> T {
        let share = self.len().div_ceil(rayon::current_num_threads()).max(SHARE);
        let pass = |(index, codes): (usize, &[f64])| {
            let mut tally = empty();
            for (row, &code) in (index * share..).zip(codes).filter(|(_, code)| !code.is_nan()) {
                add(&mut tally, row, Prob(code));
            }
            tally
        };
        let tallies: Vec<T> = self.codes.par_chunks(share).enumerate().map(pass).collect();
        let mut tallies = tallies.into_iter();
        let mut total = tallies.next().unwrap_or_else(&empty);
        tallies.for_each(|tally| merge(&mut total, tally));
        total
    }

    /// The p-values that are not missing, in ascending order.
    pub fn sorted(&self) -> Vec<Prob> {
        let mut keys = Vec::with_capacity(self.tested);
        keys.extend(self.present().map(Prob::key));
        crate::sort::sort_by_key(&mut keys, |&key| key);
        keys.into_iter().map(Prob::from_key).collect()
    }

    pub(crate) fn codes(&self) -> &[f64] {
        &self.codes
    }

    /// Other values for the same rows, missing in the same places.
    pub(crate) fn with_codes(&self, codes: Vec<f64>) -> PValues<'static> {
        PValues { codes: codes.into(), tested: self.tested }
    }

    /// Every row as a plain number, NaN if missing. Copies only if a value is below 2.2e-308.
    pub fn values(&self) -> Cow<'_, [f64]> {
        if any_in_logs(&self.codes) {
            self.codes.iter().map(|&code| Prob(code).value()).collect()
        } else {
            Cow::Borrowed(&self.codes)
        }
    }

    /// [`values`](Self::values) in the family's own memory, if it owns any.
    pub fn into_values(self) -> Vec<f64> {
        let mut codes = self.codes.into_owned();
        codes.par_chunks_mut(SHARE).filter(|codes| any_in_logs(codes)).for_each(|codes| {
            codes.iter_mut().for_each(|code| *code = Prob(*code).value());
        });
        codes
    }
}

/// It does not stop early, so that it can be vectorised.
fn any_in_logs(codes: &[f64]) -> bool {
    codes.iter().fold(false, |any, &code| any | (code < 0.0))
}

impl PValues<'static> {
    /// An empty family with room for `rows` rows, to be filled by [`push`](Self::push).
    pub fn with_capacity(rows: usize) -> Self {
        Self::from_codes(Vec::with_capacity(rows))
    }

    pub(crate) fn from_codes(codes: Vec<f64>) -> Self {
        Self { tested: codes.iter().filter(|code| !code.is_nan()).count(), codes: codes.into() }
    }
}

impl Default for PValues<'static> {
    fn default() -> Self {
        Self::with_capacity(0)
    }
}

impl From<Vec<Prob>> for PValues<'static> {
    /// Reuses the vector's memory.
    fn from(p: Vec<Prob>) -> Self {
        Self::from_codes(p.into_iter().map(|p| p.0).collect())
    }
}

impl FromIterator<Option<Prob>> for PValues<'static> {
    fn from_iter<I: IntoIterator<Item = Option<Prob>>>(rows: I) -> Self {
        Self::from_codes(rows.into_iter().map(Prob::code).collect())
    }
}

impl Extend<Option<Prob>> for PValues<'_> {
    fn extend<I: IntoIterator<Item = Option<Prob>>>(&mut self, rows: I) {
        let rows = rows.into_iter().inspect(|p| self.tested += usize::from(p.is_some()));
        self.codes.to_mut().extend(rows.map(Prob::code));
    }
}
