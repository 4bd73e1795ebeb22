//! Puts the rows of a new view in the [order](super::order) that hides how the file was sorted.

use mt_core::parallel;

use super::mask::RED;
use super::order::{self, Entry};
use super::training::Training;
use super::view::View;

/// The bit of a shown value that marks it as hidden. With it flipped, the bits sort the hidden
/// rows first, by masked value, and then the others by p.
const HIDDEN_BIT: u32 = 1 << 31;

/// Sorts the view and the `legs` by what the rows show, and drops the rows that are not tested.
///
/// Returns whether each hidden row looks exactly like the one before, or nothing if none does.
pub(super) fn sort_rows(
    view: &mut View,
    legs: &mut Vec<u8>,
    positive: Option<&[bool]>,
    p: &[f64],
) -> Vec<bool> {
    // A blue row shows the opposite of its sign, as in Chao and Fithian (2021).
    let is_blue = |row: usize| view.shown[row] < 0.0 && legs[row] != RED;
    let shown_sign = |(row, &positive): (usize, &bool)| f64::from(positive ^ is_blue(row));
    let signs: Option<Vec<f64>> =
        positive.map(|positive| positive.iter().enumerate().map(shown_sign).collect());
    let folds = view.training.folds().map(|folds| parallel::map(folds, f64::from));

    let mut visible: Vec<&[f64]> = view.columns.iter().map(|column| &column.values[..]).collect();
    visible.extend(signs.as_deref());
    visible.extend(folds.as_deref());
    let entry = |row: usize| Entry::new(view.shown[row].to_bits() ^ HIDDEN_BIT, row);
    let mut entries = parallel::keep(p.len(), |row| (!p[row].is_nan(), entry(row)));
    order::sort(&mut entries, &visible, p);

    let hidden = &entries[..entries.partition_point(|entry| entry.key() < HIDDEN_BIT)];
    let source = parallel::map(&entries, |entry| entry.row() as u32);
    *legs = parallel::map(hidden, |entry| legs[entry.row()]);
    view.shown = parallel::map(&entries, |entry| f32::from_bits(entry.key() ^ HIDDEN_BIT));
    view.signs = signs.map(|signs| parallel::map(&source, |row| signs[row as usize] > 0.0));
    view.bins.iter_mut().for_each(|bins| *bins = bins.select(&source));
    let folds = folds.map(|folds| parallel::map(&source, |row| folds[row as usize] as u8));
    view.training = Training::new(view.usable().to_vec(), folds.map(Into::into));
    view.source = Some(source);

    let any_twins = hidden.iter().any(|entry| entry.is_twin());
    if any_twins { parallel::map(hidden, Entry::is_twin) } else { Vec::new() }
}
