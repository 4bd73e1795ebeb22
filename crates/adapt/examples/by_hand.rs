//! Reveals chosen rows and lowers the threshold by hand, then lets a model finish.

mod common;

use adapt::{Adapt, AutoRule};

fn main() -> Result<(), adapt::Error> {
    let (p, x) = common::study();
    let mut session = Adapt::new().start(&p, &x)?;

    // The view has its own row numbers. Its smallest masked values come first: where are they?
    let view = session.view();
    let (east, north) = (view.values(0), view.values(1));
    let median = |values: &[f64]| {
        let mut best: Vec<f64> =
            view.hidden()[..41].iter().map(|&row| values[row as usize]).collect();
        best.sort_by(f64::total_cmp);
        best[20]
    };
    let centre = (median(&east), median(&north));
    let distance = |row: usize| (east[row] - centre.0).hypot(north[row] - centre.1);
    println!("The most promising rows gather at ({:.0}, {:.0}).", centre.0, centre.1);

    // Give up everything far from there.
    let far: Vec<usize> = (0..view.len()).filter(|&row| distance(row) > 70.0).collect();
    session.reveal(&far)?;
    println!("After revealing distant rows the estimated FDP is {:.3}.", session.view().fdp());

    // Ask more of a row the further out it lies.
    let threshold = |row| (-(distance(row) / 25.0).powi(2)).exp();
    session.lower_threshold(&(0..east.len()).map(threshold).collect::<Vec<f64>>())?;
    println!("After lowering the threshold it is {:.3}.", session.view().fdp());

    println!("{} discoveries at 0.1", session.finish(&mut AutoRule::new()).count(0.1));
    Ok(())
}
