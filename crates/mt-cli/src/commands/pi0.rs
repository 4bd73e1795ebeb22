//! `fdr pi0`

use anyhow::Result;
use mt_io::Added;
use pi0::{Comparison, Confidence, Estimate, Estimator, Method, Null, Sample};
use serde_json::{Map, Value, json};

use super::adjust::local_fdr;
use crate::family::Wanted;
use crate::options::{Evidence, Files, Output, one_of};
use crate::run::Run;
use crate::summary::{Summary, sentence};

#[derive(Debug, clap::Args)]
#[command(after_help = "\
With -o, the table gets each test's local fdr.

Examples:
  fdr pi0 results.csv
  fdr pi0 scores.csv --z z --confidence 0.99 --report pi0.html
  fdr pi0 results.csv --method smoother --method convex --json")]
pub struct Args {
    #[command(flatten)]
    files: Files,
    #[command(flatten)]
    evidence: Evidence,
    /// Add an estimator to null-only, bum and patra-sen; repeat for several
    #[arg(long, short, value_name = "NAME", value_parser = one_of(&Method::ALL), ignore_case = true, value_delimiter = ',', help_heading = "Method")]
    method: Vec<Method>,
    /// The coverage of the intervals: 0.9, 0.95, 0.975 or 0.99
    #[arg(long, value_name = "LEVEL", default_value = "0.95", value_parser = confidence, help_heading = "Method")]
    confidence: Confidence,
    #[command(flatten)]
    output: Output,
}

fn confidence(text: &str) -> Result<Confidence> {
    Ok(text.parse::<f64>()?.try_into()?)
}

pub fn run(args: &Args) -> Result<()> {
    let mut run = Run::start("Share of true nulls (pi0)", &args.files, &args.output)?;
    let mut family = run.read(&args.files, &args.evidence, Wanted::default())?;
    let sample = Sample::new(&family.p).map_err(|error| family.refusal(error))?.at(args.confidence);
    let comparison = Comparison::of(&sample)?;
    let mut estimates = comparison.estimates().to_vec();
    for method in &args.method {
        if estimates.iter().all(|estimate| estimate.method != method.name()) {
            estimates.push(method.estimate_from(&sample)?);
        }
    }

    let summary = &mut run.summary;
    family.review(summary)?;
    summary.bh_only(&family.p)?;
    describe(&estimates, args.confidence, summary);
    let reasons: Vec<String> = comparison.reasons().iter().map(sentence).collect();
    if reasons.is_empty() {
        summary.paragraph(format!(
            "The three main estimates agree to within {:.3}.",
            comparison.spread()
        ));
    }
    summary.list("Why they disagree", &reasons);
    summary.set("disagreement", reasons);
    summary.assumptions("Weak signal looks like noise, so each estimate is an upper bound on pi0; the intervals assume independent tests.");

    run.write_study(&mut family, |study| study.pi0(&comparison))?;
    if run.wants_table() {
        let lfdr = local_fdr(Null::Theoretical, &family, &mut run.summary)?;
        run.write_table(&mut family.into_table(), &[Added::numbers("lfdr", &lfdr)])?;
    }
    run.finish()
}

fn describe(estimates: &[Estimate], confidence: Confidence, summary: &mut Summary) {
    let interval = format!("{}% interval", 100.0 * confidence.level());
    let mut rows = vec![vec!["method".into(), "pi0".into(), interval]];
    let mut entries = Vec::new();
    for Estimate { method, pi0, lower, upper, details, notes } in estimates {
        let interval = lower.map_or_else(
            || format!("at most {upper:.3}"),
            |lower| format!("{lower:.3} to {upper:.3}"),
        );
        rows.push(vec![method.to_string(), format!("{pi0:.3}"), interval]);
        let details: Map<String, Value> =
            details.iter().map(|(name, value)| (name.clone(), (*value).into())).collect();
        entries.push(json!({"method": method, "pi0": pi0, "lower": lower, "upper": upper, "details": details}));
        summary.warnings(notes.iter().map(sentence));
    }
    summary.table(&rows);
    summary.set("confidence", confidence.level());
    summary.set("estimates", entries);
}
