//! Settles the mask, before anything is counted.

use std::borrow::Cow;

use super::blue::{self, Placed};
use super::{Mask, MaskShape, Sight};
use crate::bins::Bins;
use crate::covariates::Column;
use crate::{Error, parallel};

/// The stretches that the `auto` mask chooses from, and those that can serve as its finest fold.
const STRETCHES: [u8; 14] = [1, 2, 3, 4, 5, 6, 8, 10, 15, 20, 30, 40, 60, 120];
const FINEST: [u8; 5] = [120, 60, 30, 12, 6];
/// A red interval must hold this many of the least values that the test can give.
const FLOORS: f64 = 5.0;

/// A mask, the p-values as it will see them, and the reasons for both.
pub(super) struct Settled<'p> {
    pub shape: MaskShape,
    pub p: Cow<'p, [f64]>,
    pub reasons: Vec<String>,
}

/// Settles the mask for the p-values (NaN if missing), of which `tested` are present.
///
/// `choose` picks the `auto` mask's stretch from the candidates it is given. It sees the finest
/// fold, which each of them shows, so the guarantee of the chosen one holds given the choice.
pub(super) fn settle<'p>(
    (p, tested): (&'p [f64], usize),
    (columns, bins): (&[Column], &[Bins]),
    (mask, seed): (Mask, u64),
    choose: impl FnOnce(Sight, &[u8]) -> (u8, String),
) -> Result<Settled<'p>, Error> {
    let ties = blue::count_tied(p);
    let tied = blue::is_tied(ties, tested);
    let fixed =
        |shape| Settled { shape: MaskShape { tied, ..shape }, p: p.into(), reasons: vec![] };
    match mask {
        Mask::Classic => return Ok(fixed(MaskShape::classic())),
        Mask::Gmm if ties > tested / 20 => return Err(Error::TiedForGmm { tied: ties, tested }),
        Mask::Gmm => return Ok(fixed(MaskShape::gmm(tested))),
        Mask::Auto => {}
    }

    let values: Vec<&[f64]> = columns.iter().map(|column| &column.values[..]).collect();
    let (Placed { p, blue, least_zeta, reason }, floor) = match tied {
        true => (blue::place_tied(p, ties, &values, bins, seed), blue::floor(p)),
        false => (blue::place_continuous(p, tested), 0.0),
    };
    let shape = |zeta| MaskShape { tied, redrawn: tied, floor, ..MaskShape::accordion(blue, zeta) };
    let roomy = |&zeta: &u8| shape(zeta).red_limit > FLOORS * floor;
    let most_zeta = FINEST.into_iter().find(roomy).unwrap_or(3);
    let fits = |&zeta: &u8| zeta >= least_zeta && most_zeta.is_multiple_of(zeta);
    let candidates: Vec<u8> = STRETCHES.into_iter().filter(fits).collect();

    let finest = shape(most_zeta);
    let shown = parallel::map(&p, move |p| finest.show_finest(p));
    let sight = Sight { shown: &shown, bins, mask: &finest, hidden_up_to: blue::LENGTH };
    let (zeta, why) = choose(sight, &candidates);
    Ok(Settled { shape: shape(zeta), p, reasons: vec![reason, why] })
}
