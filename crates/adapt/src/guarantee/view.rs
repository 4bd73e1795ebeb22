//! What an update rule may know.

use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

use mt_core::parallel;
use mt_covariates::{Bins, Column, Kind};

use super::estimate::{Colours, textbook};
use super::mask::MaskShape;
use super::training::Training;

/// What is known of one p-value, to 24 significant bits and no smaller than 1.2e-38.
///
/// Further bits would betray the side: a folded value has coarser low bits than a small one.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Observed {
    /// The p-value is `masked` itself, or one of the [blue points](MaskShape::blue_points) that fold to it.
    Hidden {
        /// The folded value.
        masked: f64,
    },
    /// The p-value was revealed, or never hidden.
    Revealed {
        /// The p-value, or the draw that [stands in for it](MaskShape::redrawn).
        p: f64,
    },
}

/// Everything an update rule may know.
///
/// Its rows are the tested hypotheses, sorted by what they showed at the start and then by their
/// covariates, so a row number carries nothing about the input's order. Rows keep their numbers
/// throughout a run.
pub struct View<'a> {
    pub(super) mask: MaskShape,
    /// For each row, its p-value, or minus its masked value while hidden.
    pub(super) shown: Vec<f32>,
    /// The hidden rows in ascending order, then those revealed, the latest round first.
    pub(super) queue: Vec<u32>,
    /// Of the hidden rows.
    pub(super) colours: Colours,
    pub(super) signs: Option<Vec<bool>>,
    pub(super) bins: Vec<Bins>,
    /// In the input's order.
    pub(super) columns: Vec<Column<'a>>,
    /// The input row of each row, unless those are the same. It must never leave the guarantee layer before the end.
    pub(super) source: Option<Vec<u32>>,
    pub(super) seed: u64,
    pub(super) assume_independent: bool,
    pub(super) training: Training,
    /// The estimate of FDP that the run stops by.
    pub(super) guarded_fdp: f64,
}

impl View<'_> {
    /// The number of rows.
    pub fn len(&self) -> usize {
        self.shown.len()
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.shown.is_empty()
    }

    /// The rows still hidden, in ascending order of row and of masked value.
    pub fn hidden(&self) -> &[u32] {
        &self.queue[..self.colours.total()]
    }

    /// The rows revealed since the start, the latest first.
    pub fn revealed(&self) -> &[u32] {
        &self.queue[self.colours.total()..]
    }

    /// R, the number of hidden rows that are red: the rejections if the procedure stopped now.
    pub fn red(&self) -> usize {
        self.colours.red
    }

    /// A, the number of hidden rows that are blue.
    pub fn blue(&self) -> usize {
        self.colours.blue
    }

    /// The estimated false discovery proportion, `(1 + A) / (zeta * max(R, 1))`.
    #[inline]
    pub fn fdp(&self) -> f64 {
        textbook(self.colours, self.mask.zeta)
    }

    /// The estimate that the run stops by. It is at least [`fdp`](Self::fdp): it allows for
    /// [shared noise](crate::Adapt::assume_independent), and for the part of the level that goes
    /// to overwhelming p-values.
    pub fn guarded_fdp(&self) -> f64 {
        self.guarded_fdp
    }

    /// The mask.
    pub fn mask(&self) -> &MaskShape {
        &self.mask
    }

    /// What is known of a row's p-value.
    #[inline]
    pub fn observed(&self, row: usize) -> Observed {
        match f64::from(self.shown[row]) {
            shown if shown < 0.0 => Observed::Hidden { masked: -shown },
            p => Observed::Revealed { p },
        }
    }

    /// The masked value of each of the [`hidden`](Self::hidden) rows.
    pub fn masked(&self) -> Vec<f64> {
        self.hidden().iter().map(|&row| f64::from(-self.shown[row as usize])).collect()
    }

    /// In a run started with signs: whether the statistic is positive, flipped while the row is hidden and blue.
    pub fn sign(&self, row: usize) -> Option<bool> {
        self.signs.as_ref().map(|signs| signs[row])
    }

    /// The number of covariates, constant ones left out.
    pub fn covariates(&self) -> usize {
        self.columns.len()
    }

    /// The name of covariate `j`.
    pub fn name(&self, j: usize) -> &str {
        &self.columns[j].name
    }

    /// The kind of covariate `j`.
    pub fn kind(&self, j: usize) -> Kind {
        self.columns[j].kind
    }

    /// Covariate `j` for each row: its values or level codes, NaN if missing.
    pub fn values(&self, j: usize) -> Vec<f64> {
        // Rows that differ only in the sign of a zero or the bits of a NaN sort as equals, so they must look it.
        let plain = |value: f64| if value.is_nan() { f64::NAN } else { value + 0.0 };
        let values = &self.columns[j].values;
        match &self.source {
            Some(source) => parallel::map(source, |row| plain(values[row as usize])),
            None => parallel::map(values, plain),
        }
    }

    /// Covariate `j` in bins.
    pub fn bins(&self, j: usize) -> &Bins {
        &self.bins[j]
    }

    /// The run's seed, for rules that need random numbers.
    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// The covariates that a model may be fitted to, in ascending order: all but those along
    /// which the run has found correlated rows.
    pub fn usable(&self) -> &[usize] {
        &self.training.usable
    }

    /// Whether a model may be fitted to a row. While a rule that [holds out](crate::Rule::holds_out)
    /// is fitted for one fold of blocks, it may not be fitted to the rows of that fold.
    #[inline]
    pub fn trains_on(&self, row: usize) -> bool {
        self.training.includes(row)
    }

    /// A token that is [the same allocation](Arc::ptr_eq) for as long as the run, the usable
    /// covariates and the training rows are, so that a rule can tell whether what it cached belongs
    /// to this view.
    pub fn identity(&self) -> &Arc<()> {
        self.training.identity()
    }

    /// Whether the run is [the textbook procedure](crate::Adapt::assume_independent). If not, a model
    /// does well to allow for [shared noise](crate::shared_noise).
    pub fn assumes_independence(&self) -> bool {
        self.assume_independent
    }

    /// What is [`observed`](Self::observed) of every row at once: its p-value, or minus its masked
    /// value if it is hidden.
    // In a view whose rows are as given, one that is not tested has NaN.
    pub fn shown(&self) -> &[f32] {
        &self.shown
    }

    /// Like [`shown`](Self::shown), with NaN for the rows that a model may not be [fitted to](Self::trains_on).
    pub fn shown_for_training(&self) -> Cow<'_, [f32]> {
        if self.training.held_out.is_none() {
            return Cow::Borrowed(&self.shown);
        }
        let shown = |row| if self.trains_on(row) { self.shown[row] } else { f32::NAN };
        (0..self.len()).map(shown).collect()
    }

    pub(crate) fn all_bins(&self) -> &[Bins] {
        &self.bins
    }

    pub(crate) fn folds(&self) -> Option<&Arc<[u8]>> {
        self.training.folds()
    }

    pub(crate) fn fold_count(&self) -> u8 {
        self.training.fold_count()
    }

    /// Covariate `j` of one row.
    pub(crate) fn value(&self, j: usize, row: usize) -> f64 {
        self.columns[j].values[self.source.as_ref().map_or(row, |source| source[row] as usize)]
    }

    pub(super) fn into_owned(self) -> View<'static> {
        View {
            columns: self.columns.into_iter().map(Column::into_owned).collect(),
            mask: self.mask,
            shown: self.shown,
            queue: self.queue,
            colours: self.colours,
            signs: self.signs,
            bins: self.bins,
            source: self.source,
            seed: self.seed,
            assume_independent: self.assume_independent,
            training: self.training,
            guarded_fdp: self.guarded_fdp,
        }
    }
}

/// Leaves out the input's rows, whose order can give the colours away.
impl fmt::Debug for View<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("View");
        fields.field("rows", &self.len()).field("red", &self.red()).field("blue", &self.blue());
        fields.field("mask", &self.mask).finish_non_exhaustive()
    }
}
