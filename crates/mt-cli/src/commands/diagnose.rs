//! `fdr diagnose`

use adapt::Column;
use anyhow::{Result, ensure};
use pi0::diagnose::{CHOOSE_FIRST, CovariateCheck, Group, Shape};
use serde_json::{Map, Value, json};

use crate::family::Wanted;
use crate::options::{CovariateColumns, Evidence, Files, Output};
use crate::run::Run;
use crate::summary::{Summary, sentence};

#[derive(Debug, clap::Args)]
#[command(mut_arg("table", |table| table.hide(true)))]
#[command(after_help = "\
Examples:
  fdr diagnose deseq2.csv
  fdr diagnose gwas.tsv.gz -x maf --categorical chromosome --report checks.html")]
pub struct Args {
    #[command(flatten)]
    files: Files,
    #[command(flatten)]
    evidence: Evidence,
    #[command(flatten)]
    covariates: CovariateColumns,
    #[command(flatten)]
    output: Output,
}

pub fn run(args: &Args) -> Result<()> {
    ensure!(
        args.output.table.is_none(),
        "diagnose adds no columns, so it takes no -o: use --report or --json to keep its findings"
    );
    let mut run = Run::start("Diagnosis", &args.files, &args.output)?;
    let wanted = Wanted { covariates: Some(&args.covariates), ..Wanted::default() };
    let mut family = run.read(&args.files, &args.evidence, wanted)?;

    let summary = &mut run.summary;
    summary.bh_only(&family.p)?;
    let shape = family.shape()?;
    describe_shape(&shape, summary);
    let x = family.adapt_covariates();
    let checks = CovariateCheck::of_each(x.columns(), &family.p)?;
    let describe = |(column, check)| describe_covariate(column, check, summary);
    let checks: Vec<Value> = x.columns().iter().zip(&checks).map(describe).collect();
    summary.set("covariate_checks", checks);
    if let Some(name) = family.covariate_from_test() {
        summary
            .warn(format!("The covariate '{name}' gives away the p-value, and AdaPT refuses it."));
    }
    summary.assumptions(CHOOSE_FIRST);
    run.write_study(&mut family, |study| study.diagnose(&shape))?;
    run.finish()
}

fn describe_shape(shape: &Shape, summary: &mut Summary) {
    const BINS: usize = 10;
    const LONGEST_BAR: usize = 40;
    let counts = shape.histogram.counts(BINS);
    let tallest = counts.iter().copied().max().unwrap_or(0).max(1);
    let mut rows = vec![vec!["p-value".into(), "tests".into(), String::new()]];
    for (bin, &count) in counts.iter().enumerate() {
        let (from, to) = (bin as f64 / BINS as f64, (bin + 1) as f64 / BINS as f64);
        let bar = "#".repeat((count * LONGEST_BAR as u64).div_ceil(tallest) as usize);
        rows.push(vec![
            format!("{from:.1} to {to:.1}"),
            count.to_string(),
            format!("{bar:LONGEST_BAR$}"),
        ]);
    }
    summary.table(&rows);
    summary.fact("shape", shape.name());
    summary.set("shape", shape.name());
    summary.set("histogram", counts);

    if shape.findings.is_empty() {
        let signal = if shape.shows_signal() {
            "a surplus of small p-values"
        } else {
            "no clear surplus of small p-values"
        };
        summary.paragraph(format!(
            "Nothing in the histogram speaks against any method. It shows {signal}."
        ));
    }
    let mut entries = Vec::new();
    for finding in &shape.findings {
        let meanings = finding.meanings();
        summary.list(
            &sentence(finding),
            &meanings.map(|(method, meaning)| format!("{method}: {meaning}")),
        );
        let meanings: Map<String, Value> =
            meanings.into_iter().map(|(method, meaning)| (method.into(), meaning.into())).collect();
        entries.push(json!({"name": finding.name(), "description": sentence(finding), "threatens_fdr": finding.threatens_fdr(), "meanings": meanings}));
        if finding.threatens_fdr() {
            summary.warn(format!(
                "The {} shape threatens FDR control: {}.",
                finding.name(),
                finding.consequence()
            ));
        }
    }
    summary.set("findings", entries);
}

/// Returns the covariate's entry in the JSON object.
fn describe_covariate(column: &Column, check: &CovariateCheck, summary: &mut Summary) -> Value {
    const MOST_STRATA: usize = 25;
    let CovariateCheck { information, independence, strata } = check;
    let verdicts = [format!("It {information}."), sentence(independence)];
    summary.list(&format!("Covariate {}", column.name), &verdicts);
    if independence.threatens_fdr() {
        summary.warn(format!("Covariate '{}': {independence}.", column.name));
    }
    let mut rows = vec![vec![column.name.clone(), "tests".into(), "p <= 0.05".into()]];
    let mut entries = Vec::new();
    for stratum in strata {
        let (label, share) = (label(stratum.group, column), stratum.small_share());
        entries
            .push(json!({"stratum": label, "tests": stratum.tested(), "share_below_0.05": share}));
        rows.push(vec![label, stratum.tested().to_string(), format!("{:.1}%", 100.0 * share)]);
    }
    if (2..=MOST_STRATA).contains(&strata.len()) {
        summary.table(&rows);
    }
    json!({
        "name": column.name,
        "information": information.name(),
        "independence": independence.name(),
        "description": verdicts.join(" "),
        "strata": entries,
    })
}

fn label(group: Group, column: &Column) -> String {
    // Four significant digits.
    let short = |x: f64| {
        format!("{x:.3e}")
            .parse::<f64>()
            .map_or_else(|_| x.to_string(), |x| format!("{x:?}").trim_end_matches(".0").into())
    };
    match group {
        Group::Range { from: None, to: None } => "any value".into(),
        Group::Range { from: None, to: Some(to) } => format!("below {}", short(to)),
        Group::Range { from: Some(from), to: None } => format!("{} and above", short(from)),
        Group::Range { from: Some(from), to: Some(to) } => {
            format!("{} to {}", short(from), short(to))
        }
        Group::Level(level) => column.levels[level].clone(),
        Group::RareLevels => "rare levels".into(),
        Group::Missing => "missing".into(),
    }
}
