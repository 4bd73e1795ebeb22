//! The files and the printed table of a finished study.

use std::io::Write;
use std::path::Path;

use anyhow::{Result, ensure};

use super::plots;
use crate::files;
use crate::study::{Cell, Mean, Records, Study};
use crate::table::{Table, decimals};

/// What a study writes into its directory.
pub const NAMES: [&str; 4] = [SUMMARY, REPLICATES, PI0, PLOTS];
const SUMMARY: &str = "summary.csv";
const REPLICATES: &str = "replicates.csv";
const PI0: &str = "pi0.csv";
const PLOTS: &str = "plots";

type Csv<'a> = csv::Writer<&'a mut dyn Write>;

pub fn write(directory: &Path, study: &Study, records: &Records) -> Result<()> {
    let mut cells = study.cells(records);
    for cell in &cells {
        if let Some(reason) = cell.refusals().next() {
            let (method, design, count) = (&cell.method.name, cell.design, cell.refusals().count());
            let effect =
                if cell.applies() { "which count as no discoveries" } else { "and is left out" };
            eprintln!(
                "note: `{method}` refused {count} replicates of `{design}`, {effect}: {reason}"
            );
        }
    }
    cells.retain(Cell::applies);
    ensure!(!cells.is_empty(), "none of the methods applies to these scenarios");

    write_csv(&directory.join(REPLICATES), |out| replicates(out, study, &cells))?;
    if cells.iter().any(|cell| cell.pi0().is_some()) {
        write_csv(&directory.join(PI0), |out| pi0(out, &cells))?;
    }
    plots::write(&directory.join(PLOTS), &study.levels, &cells)?;
    write_summary(&directory.join(SUMMARY), study, &cells)?;

    let table = table(study, &cells);
    Ok(writeln!(std::io::stdout(), "{table}\nResults are in {}", directory.display())?)
}

/// A row for each design, method and level.
pub fn write_summary(path: &Path, study: &Study, cells: &[Cell]) -> Result<()> {
    write_csv(path, |out| summary(out, study, cells))
}

fn write_csv(path: &Path, fill: impl FnOnce(&mut Csv) -> Result<()>) -> Result<()> {
    files::write_with(path, |out| {
        let mut out = csv::Writer::from_writer(out);
        fill(&mut out)?;
        Ok(out.flush()?)
    })
}

fn table(study: &Study, cells: &[Cell]) -> Table {
    let columns = study.levels.iter().flat_map(|a| [format!("FDR at {a}"), "power".into()]);
    let mut table = Table::new(2, ["scenario".into(), "method".into()].into_iter().chain(columns));
    for cell in cells {
        let summaries = (0..study.levels.len()).map(|level| cell.summary(level));
        let figures = summaries.flat_map(|s| [s.fdr.value, s.power.value]).map(|x| decimals(x, 3));
        table.row(labels(cell).into_iter().chain(figures));
    }
    table
}

fn labels(cell: &Cell) -> Vec<String> {
    vec![cell.design.to_string(), cell.method.name.clone()]
}

fn with_errors<const N: usize>(means: [Mean; N]) -> impl Iterator<Item = String> {
    means.into_iter().flat_map(|mean| [mean.value.to_string(), mean.se.to_string()])
}

/// The parameters that some design moves from their default, which get a column each.
fn varied(study: &Study) -> Vec<&'static str> {
    let mut names = Vec::new();
    for design in study.arms.iter().map(|arm| &arm.design) {
        for parameter in design.parameters() {
            let moved = design.value(parameter.name) != Some(parameter.default_value());
            if moved && !names.contains(&parameter.name) {
                names.push(parameter.name);
            }
        }
    }
    names
}

fn summary(out: &mut Csv, study: &Study, cells: &[Cell]) -> Result<()> {
    let header =
        "scenario,method,alpha,fdr,fdr_se,power,power_se,discoveries,discoveries_se,reps,refused";
    let varied = varied(study);
    out.write_record(header.split(',').chain(varied.iter().copied()))?;
    for cell in cells {
        for (level, alpha) in study.levels.iter().enumerate() {
            let (mut row, summary) = (labels(cell), cell.summary(level));
            row.push(alpha.to_string());
            row.extend(with_errors([summary.fdr, summary.power, summary.discoveries]));
            row.extend([cell.records.len(), cell.refusals().count()].map(|n| n.to_string()));
            row.extend(varied.iter().map(|name| cell.design.value(name).unwrap_or_default()));
            out.write_record(row)?;
        }
    }
    Ok(())
}

fn pi0(out: &mut Csv, cells: &[Cell]) -> Result<()> {
    let header = "scenario,method,pi0,bias,bias_se,rmse,rmse_se,coverage,coverage_se,\
                  upper_coverage,upper_coverage_se,reps";
    out.write_record(header.split(','))?;
    for cell in cells {
        let Some(pi0) = cell.pi0() else { continue };
        let mut row = labels(cell);
        row.push(pi0.truth.to_string());
        row.extend(with_errors([pi0.bias, pi0.rmse, pi0.coverage, pi0.upper_coverage]));
        row.push(pi0.reps.to_string());
        out.write_record(row)?;
    }
    Ok(())
}

fn replicates(out: &mut Csv, study: &Study, cells: &[Cell]) -> Result<()> {
    let header = "scenario,method,replicate,seed,alpha,discoveries,false_discoveries,non_nulls,\
                  fdp,power,refused,pi0,pi0_estimate,pi0_lower,pi0_upper";
    out.write_record(header.split(','))?;
    for cell in cells {
        let labels = labels(cell);
        for record in &cell.records {
            let place = (record.replicate, study.seed_of(record.replicate));
            let interval = record.pi0.and_then(|pi0| pi0.interval).map(|[low, high]| (low, high));
            let pi0 = (record.true_pi0(), record.pi0.map(|pi0| pi0.estimate), interval.unzip());
            for (level, alpha) in study.levels.iter().enumerate() {
                let [wrong, right] = record.found[level];
                let counts = (wrong + right, wrong, record.non_nulls);
                let rates = (record.outcome(level).fdp(), record.power(level).unwrap_or(f64::NAN));
                out.serialize((
                    &labels,
                    place,
                    alpha,
                    counts,
                    rates,
                    record.refused.is_some(),
                    pi0,
                ))?;
            }
        }
    }
    Ok(())
}
