//! `fdr adjust`

use anyhow::Result;
use mt_io::{Added, Kind};
use pi0::{Adjustment, LocalFdr, Note, Null, Options, Procedure};
use serde_json::json;

use crate::family::{Family, Wanted};
use crate::findings::bh_counts;
use crate::options::{Evidence, Files, Output, one_of};
use crate::run::Run;
use crate::summary::{Counts, Summary, sentence};

#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  fdr adjust results.csv -o adjusted.csv
  fdr adjust chr*.regenie.gz --method by --alpha 0.01
  fdr adjust top_hits.tsv --total 8.5e6
  fdr adjust scores.csv --z z --lfdr empirical -o with_lfdr.csv")]
pub struct Args {
    #[command(flatten)]
    files: Files,
    #[command(flatten)]
    evidence: Evidence,
    /// The procedure
    #[arg(long, short, value_name = "NAME", default_value_t, value_parser = one_of(&Procedure::ALL), ignore_case = true, help_heading = "Method")]
    method: Procedure,
    /// The number of tests that were run, if the file keeps only the smallest p-values
    #[arg(long, value_name = "N", value_parser = count, help_heading = "Method")]
    total: Option<u64>,
    /// A column of prior weights for BH, chosen without a look at the p-values
    #[arg(long, value_name = "COL", help_heading = "Method")]
    weights: Option<String>,
    /// Add each test's local fdr under this null [default: theoretical]
    #[arg(long, value_name = "NULL", num_args = 0..=1, default_missing_value = "theoretical", value_parser = one_of(&Null::ALL), ignore_case = true, help_heading = "Method")]
    lfdr: Option<Null>,
    #[command(flatten)]
    output: Output,
}

/// A whole number, also as `8.5e6` or `8,500,000`.
fn count(text: &str) -> Result<u64, &'static str> {
    let grouped = text.split([',', '_']).skip(1).all(|group| group.len() == 3);
    let digits = if grouped { text.replace([',', '_'], "") } else { text.into() };
    let whole = |value: &f64| value.fract() == 0.0 && (0.0..u64::MAX as f64).contains(value);
    let scientific = || digits.parse().ok().filter(whole).map(|value| value as u64);
    digits.parse().ok().or_else(scientific).ok_or("give a whole number, such as 20000 or 8.5e6")
}

pub fn run(args: &Args) -> Result<()> {
    let Args { method, total, .. } = *args;
    let title = if args.weights.is_some() {
        format!("Weighted {}", method.title())
    } else {
        method.title()
    };
    let mut run = Run::start(sentence(title).trim_end_matches('.'), &args.files, &args.output)?;
    let weights = Vec::from_iter(args.weights.as_deref().map(|name| (name, Kind::Numbers)));
    let mut family =
        run.read(&args.files, &args.evidence, Wanted { others: &weights, ..Wanted::default() })?;
    let (alpha, levels, name) = (args.output.alpha, run.summary.levels(), method.to_string());

    let adjustment = args.adjust(&mut family)?;
    let q = &adjustment.q;
    // The histogram of a list of top hits says nothing about the tests.
    let is_partial = total > Some(family.p.tested() as u64);
    let shape = if is_partial { family.shape()? } else { family.review(&mut run.summary)? };
    let is_plain_bh = method == Procedure::BH && args.weights.is_none();
    let bh = (!is_plain_bh).then(|| bh_counts(&family.p, total, &levels)).transpose()?;
    let counts: Vec<usize> = levels.iter().map(|&level| q.count(level)).collect();
    let heading = if is_plain_bh {
        "BH"
    } else if args.weights.is_some() {
        "weighted"
    } else {
        &name
    };
    if run.summary.discoveries(
        method.error_rate().name(),
        Counts { heading, at_levels: &counts },
        bh.as_deref(),
    ) == 0
    {
        family.explain_none(&shape, total, &mut run.summary);
    }
    args.describe(&adjustment, &mut run.summary);
    anyhow::ensure!(
        !is_partial || args.lfdr.is_none(),
        "--lfdr needs the p-value of every test, so it cannot go with --total"
    );
    let lfdr = args.lfdr.map(|null| local_fdr(null, &family, &mut run.summary)).transpose()?;

    let mut added = vec![
        Added::probabilities(format!("{name}_q"), |row| q.get(row)),
        Added::flags(format!("{name}_rejected"), |row| q.get(row).map(|q| q.value() <= alpha)),
    ];
    added.extend(lfdr.as_deref().map(|values| Added::numbers("lfdr", values)));
    run.write_study(&mut family, |study| study.total(total).adjust(method, &adjustment))?;
    let mut table = family.into_table();
    run.write_table(&mut table, &added)?;
    run.finish()
}

impl Args {
    fn adjust(&self, family: &mut Family) -> Result<Adjustment> {
        if let Some(weights) = family.others.first()
            && (weights.name == family.source_name() || family.comes_from_test(&weights.name))
        {
            anyhow::bail!(
                "{}: the weights '{}' depend on the outcome of the test, which voids FDR control: use weights that were fixed beforehand",
                family.table.title(),
                weights.name
            );
        }
        let options = Options {
            total: self.total,
            weights: family.others.first().map(|column| &column.values[..]),
        };
        match (self.method.adjust_with(&family.p, options), &self.weights) {
            (Err(pi0::Error::Input(mt_core::Error::Weight { index, value })), Some(name)) => {
                let found = if value.is_nan() { "missing".into() } else { value.to_string() };
                let message =
                    format!("the weight is {found}: give each test a finite weight of 0 or more");
                Err(family.cell_error(index, family.table.column(name)?, message))
            }
            (adjusted, _) => adjusted.map_err(|error| family.refusal(error)),
        }
    }

    fn describe(&self, adjustment: &Adjustment, summary: &mut Summary) {
        summary.set("method", self.method.to_string());
        summary.set("error_rate", self.method.error_rate().name());
        summary.set("total", self.total);
        summary.set("weights", self.weights.clone());
        summary.set("pi0", adjustment.pi0);
        self.total.iter().for_each(|total| summary.fact("out of", total));
        self.weights.iter().for_each(|weights| summary.fact("weights", weights));
        adjustment.pi0.iter().for_each(|pi0| summary.fact("pi0", format!("{pi0:.3}")));
        summary.warnings(adjustment.notes.iter().map(|note| match note {
            Note::CutOff(_) => sentence(format_args!("{note}: give it with --total N")),
            _ => sentence(note),
        }));
        summary.assumptions(&self.method.guarantee());
    }
}

/// Each row's local fdr. The summary gets the null that it is measured against.
pub fn local_fdr(which: Null, family: &Family, summary: &mut Summary) -> Result<Vec<f64>> {
    /// Efron's customary threshold.
    const INTERESTING: f64 = 0.2;
    let LocalFdr { values, pi0, null: normal, notes } =
        which.local_fdr(&family.p, family.z().as_deref()).map_err(|error| family.refusal(error))?;
    let below = values.iter().filter(|&&lfdr| lfdr <= INTERESTING).count();
    let law = normal.map_or_else(String::new, |normal| {
        format!("z of mean {:.3} and standard deviation {:.3}, ", normal.mean, normal.sd)
    });
    summary.paragraph(format!(
        "Local fdr under the {which} null ({law}pi0 {pi0:.3}): at most {INTERESTING} for {below} of the tests. It is an estimate, with no guarantee."
    ));
    let (mean, sd) = normal.map(|normal| (normal.mean, normal.sd)).unzip();
    summary.set("lfdr", json!({"null": which.to_string(), "mean": mean, "sd": sd, "pi0": pi0}));
    summary.warnings(notes.iter().map(sentence));
    Ok(values)
}
