//! A check of FDR in which the burden of proof is on the method.
//!
//! "At most the level plus three standard errors" passes anything if the replicates are few. Here
//! they go on until the FDR is shown to be below a limit, which takes longer the nearer it is.

use adapt::Fit;
use mt_sim::Sample;
use rayon::prelude::*;

/// The FDR must be shown to be below this multiple of the level.
const LIMIT: f64 = 1.25;
const STANDARD_ERRORS: f64 = 3.0;
const BATCH: u64 = 30;
/// Enough to pass a method whose FDR is its level even if every FDP is 0 or 1, at a level of 0.2.
const MOST_BATCHES: u64 = 80;

/// `Err` says what the FDR is, if it is clearly above `alpha` or was never clearly below the limit.
fn check(
    design: &str,
    alpha: f64,
    reject: impl Fn(&Sample) -> Vec<bool> + Sync,
) -> Result<(), String> {
    let generator = mt_sim::design(design).unwrap().generator();
    let fdp = |seed| {
        let sample = generator.draw(seed);
        sample.outcome(&reject(&sample)).fdp()
    };
    let mut fdps = Vec::new();
    let mut found = String::new();
    for batch in 0..MOST_BATCHES {
        fdps.par_extend((batch * BATCH..(batch + 1) * BATCH).into_par_iter().map(fdp));
        let n = fdps.len() as f64;
        let fdr = fdps.iter().sum::<f64>() / n;
        // One more replicate of the greatest variance keeps a run of zeros from looking certain.
        let squares: f64 = fdps.iter().map(|fdp| (fdp - fdr).powi(2)).sum();
        let margin = STANDARD_ERRORS * (squares + alpha * (1.0 - alpha)).sqrt() / n;
        found = format!("FDR is {fdr:.3} give or take {margin:.3} after {n} replicates");
        if fdr - margin > alpha {
            break;
        } else if fdr + margin <= LIMIT * alpha {
            return Ok(());
        }
    }
    Err(found)
}

/// Asserts that FDR is not clearly above `alpha`, and is clearly below five quarters of it.
#[track_caller]
pub fn assert_controls_fdr(
    name: &str,
    design: &str,
    alpha: f64,
    run: impl Fn(&Sample) -> Fit + Sync,
) {
    if let Err(found) = check(design, alpha, |sample| run(sample).rejected(alpha)) {
        panic!("{name} on {design} at level {alpha}: {found}");
    }
}

/// Without signals, the FDR of Benjamini-Hochberg is exactly its level.
#[test]
fn the_check_tells_an_fdr_at_the_level_from_one_above_it() {
    let bh = |level| {
        check("all-null:n=20", 0.2, |sample| mt_core::bh(&sample.p_values()).rejected(level))
    };
    assert_eq!(bh(0.2), Ok(()));
    assert!(bh(0.27).is_err() && bh(0.47).is_err());
}
