//! `cargo xtask validate`: the study behind docs/validation.md.

mod plan;
mod prose;
mod results;
mod tables;

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Result, ensure};

use crate::study::{Journal, Records, Shard, Study, Threads};
use crate::{files, methods, simulate};
use plan::Plan;
use results::Results;

/// A default that seems to fail gets this many times the replicates before it is judged. Among a
/// thousand checks at three standard errors, chance alone would otherwise fail about one.
const CONFIRMATION: usize = 5;

#[derive(clap::Args)]
pub struct Args {
    /// Where replicates are kept, so that a run resumes [default: target/validation]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// The page to write [default: docs/validation.md]
    #[arg(long, value_name = "FILE")]
    page: Option<PathBuf>,
    /// Run these methods afresh and keep the others' replicates [default: the methods whose results have changed]
    #[arg(long, value_name = "METHOD", value_delimiter = ',')]
    redo: Vec<String>,
    /// Cap the replicates, for a draft
    #[arg(long, value_name = "N", requires = "page", value_parser = clap::value_parser!(u16).range(2..))]
    max_reps: Option<u16>,
    #[command(flatten)]
    threads: Threads,
}

pub fn run(args: &Args) -> Result<()> {
    let (plan, redo) = (Plan::new()?, methods::select(&args.redo)?);
    let mut study = plan.study()?;
    for (_, reps) in study.arms.iter_mut().flat_map(|arm| &mut arm.methods) {
        *reps = args.max_reps.map_or(*reps, |most| usize::from(most).min(*reps));
    }
    args.threads.install()?;
    let directory = args.out.clone().unwrap_or_else(|| files::workspace("target/validation"));
    let journal = Journal::new(directory.join("validation-journal"), &study);

    journal.forget(&redo)?;
    let changed = study.changed(&journal.read()?)?;
    if !changed.is_empty() {
        let fate =
            if redo.is_empty() { "run afresh" } else { "KEPT, as --redo does not name them" };
        let names = methods::names(changed.iter().copied());
        eprintln!("The stored replicates of these are out of date, and are {fate}: {names}");
    }
    if redo.is_empty() {
        journal.forget(&changed)?;
    }
    let records = run_and_confirm(&mut study, &journal)?;

    let results = Results(study.cells(&records));
    let path = args.page.clone().unwrap_or_else(|| files::workspace("docs/validation.md"));
    files::write(&path, page(&plan, &results))?;
    simulate::write_summary(&directory.join("validation.csv"), &study, &results.0)?;
    let failures = results.failures().count();
    ensure!(
        failures == 0,
        "FDR is not controlled; {} has the figures.\n{}",
        path.display(),
        prose::verdict(&results)
    );
    Ok(writeln!(std::io::stdout(), "{}\nWrote {}", prose::verdict(&results), path.display())?)
}

/// Runs the study, then extends it where a default seems to fail.
fn run_and_confirm(study: &mut Study, journal: &Journal) -> Result<Records> {
    let records = study.run(journal, journal.read()?, Shard::WHOLE)?;
    let results = Results(study.cells(&records));
    let suspects: Vec<_> =
        results.failures().map(|cell| (cell.design.clone(), cell.method)).collect();
    for (design, suspect) in suspects {
        let arms = study.arms.iter_mut().filter(|arm| arm.design == design);
        for (method, reps) in arms.flat_map(|arm| &mut arm.methods) {
            *reps *= if method.name == suspect.name { CONFIRMATION } else { 1 };
        }
    }
    study.run(journal, records, Shard::WHOLE)
}

fn page(plan: &Plan, results: &Results) -> String {
    format!(
        include_str!("page.md"),
        verdict = prose::verdict(results),
        other_methods = prose::other_methods(results),
        power = prose::power(results, plan),
        default_under_dependence = prose::default_under_dependence(results),
        confirmation = CONFIRMATION,
        published = tables::defaults(results, &plan.published),
        continuous = tables::defaults(results, &plan.continuous),
        discrete = tables::defaults(results, &plan.discrete),
        dependent = tables::defaults(results, &plan.dependent),
        dependent_for_all = tables::fdr_and_power(results, &plan.dependent_for_all),
        dependent_for_star = tables::listed(results, &plan.dependent_for_star),
        limits = prose::limits_of_the_default(results),
        methods_under_dependence = prose::methods_under_dependence(results),
        masks = tables::fdr_and_power(results, &plan.masks),
        learners = tables::fdr_and_power(results, &plan.learners),
        z_values = tables::fdr_and_power(results, &plan.z_values),
        references = tables::references(results, &plan.references),
        agreement = 100.0 * tables::AGREEMENT,
        pi0_error = tables::pi0_error(results, &plan.pi0),
        pi0_coverage = tables::pi0_coverage(results, &plan.pi0),
        plug_ins = tables::fdr_and_power(results, &plan.pi0),
        extensions = tables::listed(results, &plan.extensions),
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::methods::Method;
    use crate::study::Arm;

    /// The verdict and the page for BH and for a "default" that does not adjust at all.
    fn judge(design: &str) -> (Vec<(String, usize)>, String) {
        let unadjusted = Method::q_values("raw", "", |sample, _| Ok(sample.p.clone())).guaranteed();
        let methods = [methods::select(&["bh"]).unwrap()[0], Box::leak(Box::new(unadjusted))];
        let arm = Arm {
            design: mt_sim::design(design).unwrap(),
            methods: methods.map(|m| (m, 60)).into(),
        };
        let mut study = Study { seed: 0, levels: plan::LEVELS.into(), arms: vec![arm] };
        let directory = tempfile::tempdir().unwrap();
        let journal = Journal::new(directory.path().into(), &study);
        let records = run_and_confirm(&mut study, &journal).unwrap();
        let results = Results(study.cells(&records));
        let failures =
            results.failures().map(|cell| (cell.method.name.clone(), cell.records.len()));
        (failures.collect(), page(&Plan::new().unwrap(), &results))
    }

    #[test]
    fn an_invalid_default_fails_after_more_replicates() {
        for design in ["sparse:n=300", "permutation-99"] {
            let (failures, page) = judge(design);
            assert_eq!(failures, [("raw".into(), 300)]);
            assert!(
                page.contains("**Fail.**") && page.contains("- `raw` exceeds a level on 1 of 1")
            );
        }
    }

    #[test]
    fn an_excess_under_dependence_is_stated_and_does_not_fail() {
        let (failures, page) = judge("block-correlated:n=300");
        assert_eq!(failures, []);
        assert!(page.contains("**Pass.**") && page.contains("- `raw` exceeds a level on 1 of 1"));
        assert!(page.contains("that they ran: `bh`."));
    }
}
