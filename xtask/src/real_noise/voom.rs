//! Runs of a real pipeline, limma-voom, as `voom_runs.R` writes them.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use mt_io::{Kind, PColumn, Scale, Table};
use mt_sim::{Column, Sample};

use super::{check_cells, codes_by_appearance};
use crate::study::{Design, Samples};

/// The name of the design.
pub const VOOM: &str = "limma-voom";

/// The design whose replicates are the runs in a table, in order of first appearance.
pub fn voom(path: &Path) -> Result<Design> {
    let runs = read(path).context(
        "cannot use --voom, which takes a table with the columns run, p, AveExpr and signal",
    )?;
    Ok(Design::real(VOOM, Samples::Stored(runs)))
}

fn read(path: &Path) -> Result<Vec<Sample>> {
    let mut table = Table::open(path)?;
    let p_column = PColumn { index: table.column("p")?, scale: Scale::Plain };
    let columns = [
        (table.column("run")?, Kind::Labels),
        (table.column("AveExpr")?, Kind::Numbers),
        (table.column("signal")?, Kind::Labels),
    ];
    let data = table.read(Some(p_column), &columns)?;
    let p = data.p.values();
    let [run, expression, signal] = &data.columns[..] else { unreachable!("three were asked for") };

    let rule = "the value is missing or infinite; drop the row";
    check_cells(&mut table, p_column.index, &p, f64::is_finite, rule)?;
    for ((index, _), column) in columns.into_iter().zip(&data.columns) {
        check_cells(&mut table, index, &column.values, f64::is_finite, rule)?;
    }
    let meanings: Vec<_> = signal.levels.iter().flatten().map(|label| truth(label)).collect();
    let meaning = |code: f64| meanings[code as usize];
    let (signal_index, _) = columns[2];
    let rule = "the value is not a truth value; write TRUE or FALSE, or 1 or 0";
    check_cells(&mut table, signal_index, &signal.values, |code| meaning(code).is_some(), rule)?;

    let mut rows_of_runs = vec![Vec::new(); run.levels.iter().flatten().count()];
    for (row, run) in codes_by_appearance(run).into_iter().enumerate() {
        rows_of_runs[run as usize].push(row);
    }
    ensure!(
        rows_of_runs.len() > 1,
        "{}: a standard error needs two runs or more; add runs",
        table.title()
    );
    let sample = |rows: Vec<usize>| {
        let pick = |values: &[f64]| Vec::from_iter(rows.iter().map(|&row| values[row]));
        Sample {
            p: pick(&p),
            non_null: rows.iter().map(|&row| meaning(signal.values[row]) == Some(true)).collect(),
            covariates: vec![Column::numeric("AveExpr", pick(&expression.values))],
            ..Sample::default()
        }
    };
    Ok(rows_of_runs.into_iter().map(sample).collect())
}

fn truth(label: &str) -> Option<bool> {
    match &label.to_ascii_lowercase()[..] {
        "true" | "1" => Some(true),
        "false" | "0" => Some(false),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn design(rows: &str) -> Result<Design> {
        let directory = tempfile::tempdir().unwrap();
        let path = directory.path().join("voom.csv");
        std::fs::write(&path, format!("run,p,AveExpr,signal\n{rows}")).unwrap();
        voom(&path)
    }

    #[test]
    fn each_run_is_a_replicate() {
        let design = design("9,0.5,1,FALSE\n10,0.25,2,0\n9,0.125,3,TRUE\n").unwrap();
        assert_eq!((design.available(1000), design.n()), (2, 2));
        let [first, second] = [0, 1].map(|replicate| design.samples().draw(replicate, 7));
        assert_eq!(first.coordinates(), [[1.0, 3.0]]);
        assert_eq!((first.p, first.non_null), (vec![0.5, 0.125], vec![false, true]));
        assert_eq!((second.p, second.non_null), (vec![0.25], vec![false]));
    }

    #[test]
    fn a_bad_table_is_refused_with_the_place() {
        for (rows, expected) in [
            ("1,0.5,1,TRUE\n2,0.5,1,maybe\n", "line 3, column 'signal': the value is not a truth"),
            ("1,NA,1,TRUE\n2,0.5,1,TRUE\n", "line 2, column 'p': the value is missing"),
            ("1,0.5,1,TRUE\n2,0.5,1,NA\n", "line 3, column 'signal': the value is missing"),
            ("1,0.5,1,TRUE\n2,1.5,1,TRUE\n", "line 3, column 'p'"),
            ("1,0.5,1,TRUE\n1,0.5,1,TRUE\n", "two runs or more"),
        ] {
            let message = format!("{:#}", design(rows).err().unwrap());
            assert!(message.contains(expected), "{message}");
        }
    }
}
