//! Simulated data, and the averages that tests draw from it.

use adapt::{Covariates, Fit};
use mt_sim::{Sample, Values};
use rayon::prelude::*;

/// One sample of a design such as `sparse:n=500`.
pub fn draw(design: &str, seed: u64) -> Sample {
    mt_sim::design(design).unwrap().generator().draw(seed)
}

pub fn covariates(sample: &Sample) -> Covariates<'_> {
    sample.covariates.iter().fold(Covariates::new(), |x, column| match &column.values {
        Values::Numeric(values) => x.numeric(&column.name, &values[..]),
        Values::Categorical(codes) => x.categorical(&column.name, codes.iter().map(Some)),
    })
}

/// The given rows of a sample, in that order.
pub fn reordered(sample: &Sample, rows: &[usize]) -> Sample {
    fn pick<T: Copy>(values: &[T], rows: &[usize]) -> Vec<T> {
        rows.iter().map(|&row| values[row]).collect()
    }
    let mut moved = Sample {
        p: pick(&sample.p, rows),
        non_null: pick(&sample.non_null, rows),
        ..Sample::default()
    };
    moved.covariates = sample.covariates.clone();
    for column in &mut moved.covariates {
        match &mut column.values {
            Values::Numeric(values) => *values = pick(values, rows),
            Values::Categorical(codes) => *codes = pick(codes, rows),
        }
    }
    moved
}

/// The rows in order of their p-values.
pub fn by_p(sample: &Sample) -> Vec<usize> {
    let mut rows: Vec<usize> = (0..sample.p.len()).collect();
    rows.sort_by(|&a, &b| sample.p[a].total_cmp(&sample.p[b]));
    rows
}

/// The mean false discovery proportion over seeded replicates, and its standard error.
pub fn fdr(
    design: &str,
    replicates: u64,
    alpha: f64,
    run: impl Fn(&Sample) -> Fit + Sync,
) -> (f64, f64) {
    let generator = mt_sim::design(design).unwrap().generator();
    let replicate = |seed| {
        let sample = generator.draw(seed);
        sample.outcome(&run(&sample).rejected(alpha)).fdp()
    };
    let fdps: Vec<f64> = (0..replicates).into_par_iter().map(replicate).collect();
    let n = replicates as f64;
    let mean = fdps.iter().sum::<f64>() / n;
    (mean, (fdps.iter().map(|fdp| (fdp - mean).powi(2)).sum::<f64>() / (n * (n - 1.0))).sqrt())
}

/// Asserts that FDR is at most `alpha` plus three standard errors.
pub fn assert_fdr_holds(
    design: &str,
    replicates: u64,
    alpha: f64,
    run: impl Fn(&Sample) -> Fit + Sync,
) {
    let (fdr, error) = fdr(design, replicates, alpha, run);
    assert!(
        fdr <= alpha + 3.0 * error,
        "{design}: FDR {fdr:.4} with standard error {error:.4} at level {alpha}"
    );
}
