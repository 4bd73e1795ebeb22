//! Keeps the list of the rows that started hidden in the order that a view promises.

use super::estimate::Colours;

/// Moves the rows that the first `colours.len()` steps reveal behind those that stay `hidden`: the
/// last step first, and in each the reds before the blues. Those that stay keep their order.
///
/// `steps` has the step of each hidden row. `reveal` is called once for each row that goes, and
/// says whether it is blue.
pub(super) fn move_back(
    hidden: &mut [u32],
    steps: &[u32],
    colours: &[Colours],
    mut reveal: impl FnMut(usize) -> bool,
) {
    let leaving = take_out(hidden, steps, colours);

    // The next free place for a red and for a blue row of each step.
    let mut places = Vec::with_capacity(colours.len());
    let mut start = hidden.len();
    for step in colours {
        start -= step.total();
        places.push([start, start + step.red]);
    }
    for Leaving { row, step } in leaving {
        let is_blue = reveal(row as usize);
        let place = &mut places[step as usize][usize::from(is_blue)];
        hidden[*place] = row;
        *place += 1;
    }
}

#[derive(Clone, Copy, Default)]
struct Leaving {
    row: u32,
    step: u32,
}

/// Closes up the rows that stay, and returns the others.
fn take_out(hidden: &mut [u32], steps: &[u32], colours: &[Colours]) -> Vec<Leaving> {
    let total: usize = colours.iter().map(|step| step.total()).sum();
    let mut leaving = vec![Leaving::default(); total + 1];
    let mut kept = 0;
    let mut gone = 0;
    // Each row is written to both lists and counted in one, since a branch could not be predicted.
    for (at, &step) in steps.iter().enumerate() {
        let row = hidden[at];
        let goes = (step as usize) < colours.len();
        hidden[kept] = row;
        leaving[gone] = Leaving { row, step };
        kept += usize::from(!goes);
        gone += usize::from(goes);
    }
    leaving.truncate(total);
    leaving
}
