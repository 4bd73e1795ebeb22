//! A closure as the update rule: keep the rows whose neighbours look promising.

mod common;

use adapt::{Adapt, Observed, View};

fn main() -> Result<(), adapt::Error> {
    let (p, x) = common::study();

    // One score for each hidden row. The highest is revealed first.
    let mut neighbourhood = |view: &View| -> Vec<f64> {
        let (east, north) = (view.values(0), view.values(1));
        let log_shown = |row| match view.observed(row) {
            Observed::Hidden { masked } => masked.ln(),
            Observed::Revealed { p } => p.ln(),
        };
        let score = |&row: &u32| {
            let row = row as usize;
            let apart = |other: usize| {
                (east[other] - east[row]).abs().max((north[other] - north[row]).abs())
            };
            let near: Vec<f64> =
                (0..view.len()).filter(|&other| apart(other) < 10.0).map(log_shown).collect();
            near.iter().sum::<f64>() / near.len() as f64 + 0.2 * log_shown(row)
        };
        view.hidden().iter().map(score).collect()
    };

    let fit = Adapt::new().run_with(&p, &x, &mut neighbourhood)?;
    println!("{} discoveries at 0.1, against BH's {}", fit.count(0.1), mt_core::bh(&p).count(0.1));
    Ok(())
}
