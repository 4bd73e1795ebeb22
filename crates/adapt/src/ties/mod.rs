//! What is done about tied p-values, before the mask hides them.
//!
//! The proof does not cover ties: a discrete test may put no p-value in part of the blue interval,
//! or pile them at 1. These steps give the mask stand-ins that are as good as continuous, and the
//! evidence that they control FDR is simulation.

mod even;
mod floor;
mod piles;
mod redraw;
mod unround;

use mt_core::parallel::{self, keep};
use mt_core::ties::Ties;

use crate::guarantee::order::{self, Entry};
use crate::guarantee::{Input, TieTreatment};
use crate::{Error, Finding, Mask};

/// The `gmm` mask is refused if over one p-value in this many is large and tied. Its blue interval
/// ends at 0.9, and a discrete test leaves that too empty.
const TOO_TIED_FOR_GMM: usize = 20;
/// A red interval should hold this many of the least values that the test can give. With one,
/// p-values rounded to two decimals lose a tenth of their discoveries.
const FLOORS: f64 = 5.0;

/// Only the `auto` mask gets stand-ins. The published ones are merely told of the ties.
pub(crate) fn treat(input: &Input, findings: &mut Vec<Finding>) -> Result<TieTreatment, Error> {
    let &Input { ref p, tested, ref bins, mask, .. } = input;
    let ties = Ties::count(p);
    if mask == Mask::Gmm && ties.rows > tested / TOO_TIED_FOR_GMM {
        return Err(Error::TiedForGmm { tied: ties.rows, tested });
    }
    let untreated = TieTreatment { tied: ties.any(), ..TieTreatment::default() };
    if mask != Mask::Auto || !ties.any() {
        return Ok(untreated);
    }

    let floor = floor::find(p);
    let treated = TieTreatment { floor, least_red_limit: FLOORS * floor, ..untreated };
    if !ties.are_discrete() {
        findings.push(Finding::Rounded { tied: ties.rows });
        return Ok(TieTreatment { stand_ins: Some(unround::spread(input)), ..treated });
    }
    let piles = piles::Piles::new(p, bins);
    let (stand_ins, any_piled) = redraw::draw(input, &piles, ties.rows);
    findings.push(Finding::Discrete {
        tied: ties.rows,
        above: piles::BLUE_START,
        piled_above: any_piled.then_some(piles::PILE_START),
    });
    Ok(TieTreatment {
        stand_ins: Some(stand_ins),
        redrawn: true,
        least_zeta: if any_piled { piles::PILE_ZETA } else { 1 },
        ..treated
    })
}

/// The rows whose p-value is above their `limit`, by p-value and then by covariates and block.
/// Dealing out in this order gives copies of a row a stand-in each, however the file is sorted.
fn sorted_above(input: &Input, limit: impl Fn(usize) -> f64 + Sync) -> Vec<Entry> {
    let p = &input.p[..];
    let entry = |row: usize| Entry::new((p[row] as f32).to_bits(), row);
    let mut entries = keep(p.len(), |row| (p[row] > limit(row), entry(row)));

    let folds = input.folds.as_ref().map(|folds| parallel::map(folds, f64::from));
    let columns = input.columns.iter().map(|column| &column.values[..]);
    let columns: Vec<&[f64]> = columns.chain(folds.as_deref()).collect();
    order::sort(&mut entries, &columns, p);
    entries
}
