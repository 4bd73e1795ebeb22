//! The default AdaPT against AdaFDR.

use adapt::Adapt;
use anyhow::Result;
use mt_sim::{Column, Sample, Values};

use super::bench::{self, Bench};
use super::peers::Language;
use super::results::Results;
use crate::cases::data::{self, Case};
use crate::files;
use crate::methods::adapt::covariates;

/// The largest real case, which has a target of its own.
const LARGEST: &str = "gtex_adipose";

pub(super) fn simulated(bench: &Bench) -> Result<String> {
    let mut results = Results::new();
    for n in [20_000, 1_000_000, 10_000_000] {
        measure(bench, &mut results, "one covariate", &bench::simulated(bench.size(n), 4)?, 40.0)?;
    }
    Ok(format!(
        "The default AdaPT, which answers every level in one run, against AdaFDR's fast mode at the \
         one level 0.05. A tenth of the tests are signals, and the covariate is informative. AdaFDR \
         runs in two processes, or in one where that is faster.\n\n{results}"
    ))
}

pub(super) fn real(bench: &Bench) -> Result<String> {
    let mut results = Results::new();
    let rows: Vec<(f64, f64)> = data::rows(&files::workspace("examples/data/bottomly.csv"))?;
    let (p, x) = rows.into_iter().unzip();
    let example = Sample { p, covariates: vec![Column::numeric("x", x)], ..Sample::default() };
    measure(bench, &mut results, "examples/data/bottomly.csv", &example, 20.0)?;
    if let Some(directory) = &bench.data {
        for case in data::rows::<Case>(&directory.join("cases.csv"))? {
            let sample = case.load(directory)?;
            let (job, target) = match sample.covariates.len() {
                1 => (case.name, 20.0),
                many => {
                    let target = if case.name == LARGEST { 5.0 } else { 3.0 };
                    (format!("{}, {many} covariates", case.name), target)
                }
            };
            measure(bench, &mut results, &job, &sample, target)?;
        }
    }
    Ok(format!("The same comparison on real data, with one covariate unless stated.\n\n{results}"))
}

fn measure(
    bench: &Bench,
    results: &mut Results,
    job: &str,
    sample: &Sample,
    target: f64,
) -> Result<()> {
    let x = covariates(sample);
    let (ours, _) = bench.time(|| Ok(Adapt::new().run(&sample.p_values(), &x)?))?;
    let column = |column: &Column| match &column.values {
        Values::Numeric(values) => ('n', values.clone()),
        Values::Categorical(codes) => ('c', codes.iter().copied().map(f64::from).collect()),
    };
    let (kinds, values): (String, Vec<Vec<f64>>) = sample.covariates.iter().map(column).unzip();
    let columns: Vec<&[f64]> = [&sample.p].into_iter().chain(&values).map(Vec::as_slice).collect();
    let peers = bench.peers.time(Language::Python, &format!("adafdr:{kinds}"), &columns)?;
    results.add(job, sample.p.len(), ours, &peers, Some(target));
    Ok(())
}
