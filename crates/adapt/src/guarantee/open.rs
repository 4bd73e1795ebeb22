//! Settles the mask, before anything is counted.

use std::borrow::Cow;
use std::sync::Arc;

use super::blue::{self, Placed};
use super::ties;
use super::{Mask, MaskShape, Sight, discrete};
use crate::Bins;
use crate::Column;
use crate::Error;
use mt_core::parallel;
use mt_core::ties::Ties;

/// The stretches that the `auto` mask chooses from, and those that can serve as its finest fold.
const STRETCHES: [u8; 14] = [1, 2, 3, 4, 5, 6, 8, 10, 15, 20, 30, 40, 60, 120];
const FINEST: [u8; 5] = [120, 60, 30, 12, 6];
/// A red interval must hold this many of the least values that the test can give.
const FLOORS: f64 = 5.0;

/// What a run starts from, in the input's order.
pub(crate) struct Input<'a> {
    /// NaN if missing.
    pub p: Cow<'a, [f64]>,
    pub tested: usize,
    pub columns: Vec<Column<'a>>,
    pub bins: Vec<Bins>,
    /// The fold of each row's block.
    pub folds: Option<Arc<[u8]>>,
    pub mask: Mask,
    pub seed: u64,
    pub assume_independent: bool,
    /// The share of the level that goes to [overwhelming](super::Overwhelming) p-values.
    pub bh_share: f64,
}

/// A mask, and the reasons for it.
pub(super) struct Settled {
    pub shape: MaskShape,
    /// The p-values as the mask will see them, unless that is as they are.
    pub redrawn: Option<Vec<f64>>,
    pub reasons: Vec<String>,
}

/// Settles the mask.
///
/// `choose` picks the `auto` mask's stretch from the candidates it is given. It sees the finest
/// fold, which each of them shows, so the guarantee of the chosen one holds given the choice.
pub(super) fn settle(
    input: &Input,
    choose: impl FnOnce(Sight, &[u8]) -> (u8, String),
) -> Result<Settled, Error> {
    let &Input { ref p, tested, ref columns, ref bins, mask, assume_independent, .. } = input;
    let ties = Ties::count(p);
    let tied = ties.any();
    let fixed =
        |shape| Settled { shape: MaskShape { tied, ..shape }, redrawn: None, reasons: vec![] };
    match mask {
        Mask::Classic => return Ok(fixed(MaskShape::classic())),
        Mask::Gmm if ties.rows > tested / 20 => {
            return Err(Error::TiedForGmm { tied: ties.rows, tested });
        }
        Mask::Gmm => return Ok(fixed(MaskShape::gmm(tested))),
        Mask::Auto => {}
    }

    let folds = input.folds.as_ref().filter(|_| tied).map(|folds| parallel::map(folds, f64::from));
    let values = columns.iter().map(|column| &column.values[..]);
    let values: Vec<&[f64]> = values.chain(folds.as_deref()).collect();
    let is_discrete = ties.are_discrete();
    let Placed { redrawn, blue, least_zeta, reason } = if is_discrete {
        discrete::redraw(p, ties.rows, &values, bins)
    } else if tied {
        let unrounded = ties::unround(p, tested, &values);
        let placed = blue::place_continuous(&unrounded, tested, assume_independent);
        let reason = format!(
            "{} large p-values are tied, as from rounding, so each is spread over the values that round to it. {}",
            ties.rows, placed.reason
        );
        Placed { redrawn: Some(unrounded), reason, ..placed }
    } else {
        blue::place_continuous(p, tested, assume_independent)
    };
    let floor = if tied { ties::floor(p) } else { 0.0 };
    let shape =
        |zeta| MaskShape { tied, redrawn: is_discrete, floor, ..MaskShape::accordion(blue, zeta) };
    let roomy = |&zeta: &u8| shape(zeta).red_limit > FLOORS * floor;
    let most_zeta = FINEST.into_iter().find(roomy).unwrap_or(3);
    let fits = |&zeta: &u8| zeta >= least_zeta && most_zeta.is_multiple_of(zeta);
    let candidates: Vec<u8> = STRETCHES.into_iter().filter(fits).collect();

    let finest = shape(most_zeta);
    let shown = parallel::map(redrawn.as_deref().unwrap_or(p), move |p| finest.show_finest(p));
    let sight = Sight {
        shown: &shown,
        bins,
        mask: &finest,
        hidden_up_to: blue::LENGTH,
        assume_independent,
    };
    let (zeta, why) = choose(sight, &candidates);
    Ok(Settled { shape: shape(zeta), redrawn, reasons: vec![reason, why] })
}
