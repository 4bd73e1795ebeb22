//! How close each fit to masked data came to the fit to fully revealed data.

mod common;

use adapt::Adapt;

fn main() -> Result<(), adapt::Error> {
    let (p, x) = common::study();
    println!("estimated FDP  correlation of local fdr");
    for (fdp, correlation) in Adapt::published().run(&p, &x)?.information_loss() {
        println!("{fdp:13.3}  {correlation:.3} {}", "#".repeat((40.0 * correlation) as usize));
    }
    Ok(())
}
