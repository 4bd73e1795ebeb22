use std::borrow::Cow;
use std::collections::TryReserveError;

use rayon::prelude::*;

use crate::zeros::Repair;
use crate::{Error, Prob, Zeros};

/// The fewest rows worth a thread of their own in a single pass.
const SHARE: usize = 1 << 16;

/// A family of p-values, validated once. Missing values keep their place and are not tested.
///
/// If its zeros come from rounding or from counting permutations, building the family raises its
/// p-values to valid ones, and [`zeros`](Self::zeros) says so. Only [`exact`](Self::exact) does not.
#[derive(Debug, Clone, Default)]
pub struct PValues<'a> {
    /// Each is NaN or the representation of a [`Prob`].
    codes: Cow<'a, [f64]>,
    tested: usize,
    zeros: Option<Zeros>,
}

/// The rows of each kind among some numbers.
#[derive(Default)]
struct Counts {
    missing: usize,
    zeros: usize,
    /// The positive probabilities that `f64` holds in full.
    plain: usize,
}

impl Counts {
    fn of(values: &[f64]) -> Self {
        let mut counts = Self::default();
        for &value in values {
            counts.missing += usize::from(value.is_nan());
            counts.zeros += usize::from(value == 0.0);
            counts.plain += usize::from((f64::MIN_POSITIVE..=1.0).contains(&value));
        }
        counts
    }
}

impl<'a> PValues<'a> {
    /// Validates a slice (borrowed, not copied) or a vector. NaN is a missing value.
    ///
    /// # Errors
    /// [`Error::NotAProbability`] for the first value that [`Prob::new`] refuses.
    pub fn new(p: impl Into<Cow<'a, [f64]>>) -> Result<Self, Error> {
        let (family, zeros) = Self::validated(p.into())?;
        Ok(family.repaired(zeros))
    }

    /// [`new`](Self::new) for numbers that mean just what they say, 0 included, such as the points
    /// at which to evaluate a density.
    ///
    /// # Errors
    /// Those of [`new`](Self::new).
    pub fn exact(p: impl Into<Cow<'a, [f64]>>) -> Result<Self, Error> {
        Ok(Self::validated(p.into())?.0)
    }

    /// The family as it is written, and its number of zeros.
    fn validated(mut codes: Cow<'a, [f64]>) -> Result<(Self, usize), Error> {
        let Counts { missing, zeros, plain } = Counts::of(&codes);
        if missing + zeros + plain < codes.len() {
            for (index, code) in codes.to_mut().iter_mut().enumerate() {
                if !code.is_nan() {
                    *code =
                        Prob::new(*code).ok_or(Error::NotAProbability { index, value: *code })?.0;
                }
            }
        }
        Ok((Self { tested: codes.len() - missing, codes, zeros: None }, zeros))
    }

    /// The last step of building a family that has this many zeros.
    fn repaired(mut self, zeros: usize) -> Self {
        if zeros > 0
            && let Some(repair) = Repair::of(&self)
        {
            let codes = self.codes.to_mut().par_iter_mut().with_min_len(SHARE);
            codes.filter(|code| !code.is_nan()).for_each(|code| *code = repair.raise(*code));
            self.zeros = Some(repair.finding(zeros));
        }
        self
    }

    /// What was done about zeros that are not evidence, if the family had any.
    pub fn zeros(&self) -> Option<Zeros> {
        self.zeros
    }

    pub(crate) fn findings(&self) -> &[Zeros] {
        self.zeros.as_slice()
    }

    /// Adds all the rows of another family. Each keeps what was done about its own zeros, so two
    /// files need not be rounded alike.
    ///
    /// # Errors
    /// If there is no room for the rows. The family is then unchanged.
    pub fn try_append(&mut self, other: &PValues) -> Result<(), TryReserveError> {
        self.codes.to_mut().try_reserve(other.len())?;
        self.codes.to_mut().extend_from_slice(&other.codes);
        self.tested += other.tested;
        self.zeros = self.zeros.into_iter().chain(other.zeros).reduce(Zeros::joined);
        Ok(())
    }

    /// The rows for which `keep(row, p)` is true. Their zeros are not judged again, as a part of
    /// a family shows less of its grid than the whole.
    pub fn subset(&self, mut keep: impl FnMut(usize, Option<Prob>) -> bool) -> PValues<'static> {
        let kept = self.iter().enumerate().filter(|&(row, p)| keep(row, p));
        let codes: Vec<f64> = kept.map(|(_, p)| Prob::code(p)).collect();
        let tested = codes.len() - Counts::of(&codes).missing;
        PValues { codes: codes.into(), tested, zeros: self.zeros }
    }

    /// The same family, owning its values. Copies only if they were borrowed.
    pub fn into_owned(self) -> PValues<'static> {
        PValues { codes: self.codes.into_owned().into(), tested: self.tested, zeros: self.zeros }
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
        Prob::from_code(self.codes[row])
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
        PValues { codes: codes.into(), tested: self.tested, zeros: self.zeros }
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
    pub(crate) fn from_codes(codes: Vec<f64>) -> Self {
        let Counts { missing, zeros, .. } = Counts::of(&codes);
        Self { tested: codes.len() - missing, codes: codes.into(), zeros: None }.repaired(zeros)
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

/// The rows of a family that is still being read, at eight bytes each.
///
/// What a zero means shows only in the whole column, so nothing can be tested before
/// [`finish`](Self::finish).
///
/// ```
/// let mut rows = mt_core::PValuesBuilder::default();
/// rows.push("1e-400".parse().ok());
/// rows.push(None);
/// assert_eq!(rows.finish().tested(), 1);
/// ```
#[derive(Debug, Clone, Default)]
pub struct PValuesBuilder {
    codes: Vec<f64>,
    tested: usize,
    zeros: usize,
}

impl PValuesBuilder {
    /// No rows, with room for this many.
    pub fn with_capacity(rows: usize) -> Self {
        Self { codes: Vec::with_capacity(rows), ..Self::default() }
    }

    /// Adds a row. `None` is a missing value.
    #[inline]
    pub fn push(&mut self, p: Option<Prob>) {
        self.tested += usize::from(p.is_some());
        self.zeros += usize::from(p == Some(Prob::ZERO));
        self.codes.push(Prob::code(p));
    }

    /// Adds all the rows of another builder.
    ///
    /// # Errors
    /// If there is no room for them. This builder is then unchanged.
    pub fn try_append(&mut self, other: &Self) -> Result<(), TryReserveError> {
        self.codes.try_reserve(other.len())?;
        self.codes.extend_from_slice(&other.codes);
        self.tested += other.tested;
        self.zeros += other.zeros;
        Ok(())
    }

    /// The number of rows, missing ones included.
    pub fn len(&self) -> usize {
        self.codes.len()
    }

    /// Whether there are no rows at all.
    pub fn is_empty(&self) -> bool {
        self.codes.is_empty()
    }

    /// A row as it was added.
    pub fn get(&self, row: usize) -> Option<Prob> {
        Prob::from_code(self.codes[row])
    }

    /// The family, in the same memory.
    pub fn finish(self) -> PValues<'static> {
        PValues { codes: self.codes.into(), tested: self.tested, zeros: None }.repaired(self.zeros)
    }
}
