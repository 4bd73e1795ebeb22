//! Settles the mask, before anything is counted.
//!
//! The `auto` mask may depend on the data, because the event that a mask is chosen can be read off
//! what that same mask shows. Conditioning on it says nothing new about any colour.

use std::borrow::Cow;
use std::sync::Arc;

use mt_core::parallel;
use mt_covariates::{Bins, Column};

use super::mask::MaskShape;
use crate::{Finding, Mask};

/// The length of the blue interval and of the widest red one. A shorter one caps the power where
/// signal is dense. It is no round number, so that p-values on a decimal grid do not fold onto zero.
pub(crate) const BLUE_LENGTH: f64 = 0.3607;
/// Where the blue interval starts if it is placed low: just above the widest red one.
const LOW_BLUE_START: f64 = 0.37;
/// The top tail that decides its place would hold this many uniform p-values, enough to show a
/// pile. It is held to these shares of the unit interval.
const TAIL_ROWS: f64 = 25.0;
const TAIL_SHARES: (f64, f64) = (0.01, 0.1);
/// Under independence the tail must be over its due by so many standard deviations, and by this
/// factor. A low interval placed by chance costs `logistic` 3% of its power.
const CLEAR_SURPLUS: f64 = 2.0;
const MATERIAL_SURPLUS: f64 = 1.2;
/// The stretches that the `auto` mask chooses from, and those that can serve as its finest fold.
const STRETCHES: [u8; 14] = [1, 2, 3, 4, 5, 6, 8, 10, 15, 20, 30, 40, 60, 120];
const FINEST: [u8; 6] = [120, 60, 30, 12, 6, 3];

/// What a run starts from, in the input's order.
pub(crate) struct Input<'a> {
    /// NaN if missing.
    pub p: Cow<'a, [f64]>,
    pub tested: usize,
    pub ties: TieTreatment,
    pub columns: Vec<Column<'a>>,
    pub bins: Vec<Bins>,
    /// The fold of each row's block.
    pub folds: Option<Arc<[u8]>>,
    pub mask: Mask,
    pub seed: u64,
    pub assume_independent: bool,
    /// The share of the level that goes to overwhelming p-values.
    pub bh_share: f64,
}

/// What was done about tied p-values. The proof covers the default value, which is nothing.
#[derive(Debug, Default)]
pub(crate) struct TieTreatment {
    pub tied: bool,
    /// The p-values as the mask will see them, unless that is as they are.
    pub stand_ins: Option<Vec<f64>>,
    /// Whether the stand-ins at the top are uniform draws, on which the blue interval must then lie.
    pub redrawn: bool,
    /// The least p-value that the test can give, or 0.
    pub floor: f64,
    /// The red interval should reach above this, and it must end before the stretch falls below that.
    pub least_red_limit: f64,
    pub least_zeta: u8,
}

/// The least that any candidate for the `auto` mask shows.
pub(crate) struct FinestFold<'a> {
    /// As in a [view](super::View::shown), where all of `[0, BLUE_LENGTH]` is hidden and folded too.
    pub shown: &'a [f32],
    pub mask: &'a MaskShape,
    pub bins: &'a [Bins],
    pub assume_independent: bool,
}

impl Input<'_> {
    /// The p-values as the mask will see them.
    pub(super) fn masked_p(&self) -> &[f64] {
        self.ties.stand_ins.as_deref().unwrap_or(&self.p)
    }

    /// The mask, and the reasons for it. `choose_stretch` picks one of the candidates that it is given.
    pub(super) fn settle_mask(
        &self,
        choose_stretch: impl FnOnce(&FinestFold, &[u8]) -> u8,
    ) -> (MaskShape, Vec<Finding>) {
        let TieTreatment { tied, redrawn, floor, least_red_limit, least_zeta, .. } = self.ties;
        let marked = |shape| MaskShape { tied, redrawn, floor, ..shape };
        match self.mask {
            Mask::Classic => return (marked(MaskShape::classic()), Vec::new()),
            Mask::Gmm => return (marked(MaskShape::gmm(self.tested)), Vec::new()),
            Mask::Auto => {}
        }

        let (blue, placement) = self.place_blue();
        let with_stretch = |zeta| marked(MaskShape::accordion(blue, zeta));

        // Each candidate divides the finest stretch, so folding its view further gives the finest fold.
        let is_roomy = |&zeta: &u8| with_stretch(zeta).red_limit > least_red_limit;
        let finest_zeta = FINEST.into_iter().find(is_roomy).unwrap_or(FINEST[FINEST.len() - 1]);
        let is_candidate = |&zeta: &u8| zeta >= least_zeta && finest_zeta.is_multiple_of(zeta);
        let candidates: Vec<u8> = STRETCHES.into_iter().filter(is_candidate).collect();

        let finest = with_stretch(finest_zeta);
        let fold = FinestFold {
            shown: &parallel::map(self.masked_p(), move |p| finest.show_finest(p)),
            mask: &finest,
            bins: &self.bins,
            assume_independent: self.assume_independent,
        };
        let zeta = choose_stretch(&fold, &candidates);
        (with_stretch(zeta), placement.into_iter().chain([Finding::Stretch { zeta }]).collect())
    }

    /// The blue interval: high, or low if the count in a top tail shows conservative nulls. Neither
    /// interval hides that tail.
    fn place_blue(&self) -> ((f64, f64), Option<Finding>) {
        if self.ties.redrawn {
            return ((1.0 - BLUE_LENGTH, 1.0), None);
        }
        let n = self.tested as f64;
        let tail = (TAIL_ROWS / n).clamp(TAIL_SHARES.0, TAIL_SHARES.1);
        let top = 1.0 - tail;
        let above = self.masked_p().iter().filter(|&&p| p > top).count();
        let expected = tail * n;
        // The low interval counts more weak signals as nulls, and fewer narrow nulls. That is a better
        // bargain where the second count would doubt those signals anyway.
        let too_many = match self.assume_independent {
            true => (expected + CLEAR_SURPLUS * expected.sqrt()).max(MATERIAL_SURPLUS * expected),
            false => expected,
        };
        if above as f64 > too_many {
            let blue = (LOW_BLUE_START, LOW_BLUE_START + BLUE_LENGTH);
            (blue, Some(Finding::BlueIntervalLow { above, top, expected }))
        } else {
            ((top - BLUE_LENGTH, top), Some(Finding::BlueIntervalHigh))
        }
    }
}
