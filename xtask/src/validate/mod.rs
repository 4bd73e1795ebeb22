//! `cargo xtask validate`: the study behind docs/validation.md.

mod plan;
mod power;
mod prose;
mod real_noise;
mod results;
mod tables;
#[cfg(test)]
mod tests;

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Result, ensure};

use crate::study::{Design, Journal, Records, Shard, Study, Threads};
use crate::{files, methods, simulate};
use plan::Plan;
use results::{Results, is_unfavourable};

/// A default that seems to fail gets this many times the replicates before it is judged. Among a
/// thousand checks at three standard errors, chance alone would otherwise fail about one.
const CONFIRMATION: usize = 5;

#[derive(clap::Args)]
pub struct Args {
    /// Also run the designs on the real matrices in DIR/noise [default: keep the page's figures on them]
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,
    /// Also run the limma-voom design, from a table with the columns run, p, AveExpr and signal
    #[arg(long, value_name = "FILE", requires = "data")]
    voom: Option<PathBuf>,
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
    args.threads.install()?;
    let redo = methods::select(&args.redo)?;
    let path = args.page.clone().unwrap_or_else(|| files::workspace("docs/validation.md"));
    let earlier = real_noise::earlier(&path)?;
    let plan = Plan::new(real_designs(args)?)?;
    let omissions = real_noise::omissions(&plan, earlier.as_deref());
    eprint!("{}", omissions.trim_start());
    let mut study = plan.study()?;
    for (_, reps) in study.arms.iter_mut().flat_map(|arm| &mut arm.methods) {
        *reps = args.max_reps.map_or(*reps, |most| usize::from(most).min(*reps));
    }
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
    files::write(&path, page(&plan, &results, earlier.as_deref()))?;
    simulate::write_summary(&directory.join("validation.csv"), &study, &results.0)?;
    let verdict = prose::verdict(&results) + omissions;
    ensure!(
        results.passes(),
        "FDR is not controlled; {} has the figures.\n{verdict}",
        path.display()
    );
    Ok(writeln!(std::io::stdout(), "{verdict}\nWrote {}", path.display())?)
}

/// The designs that `--data` and `--voom` add.
fn real_designs(args: &Args) -> Result<Vec<Design>> {
    let voom = args.voom.as_deref().map(crate::real_noise::voom).transpose()?;
    let matrices = args.data.as_deref().map(crate::real_noise::designs).transpose()?;
    Ok(matrices.into_iter().flatten().chain(voom).collect())
}

/// Runs the study, then extends it where a default seems to fail.
fn run_and_confirm(study: &mut Study, journal: &Journal) -> Result<Records> {
    let records = study.run(journal, journal.read()?, Shard::WHOLE)?;
    let results = Results(study.cells(&records));
    let suspects: Vec<_> =
        results.failures().map(|cell| (cell.design.clone(), cell.method)).collect();
    for (design, suspect) in suspects {
        // Where BH's FDR is part of the limit, it must come from the same samples.
        let is_extended =
            |name: &str| name == suspect.name || (name == "bh" && is_unfavourable(&design));
        let arms = study.arms.iter_mut().filter(|arm| arm.design == design);
        for (method, reps) in arms.flat_map(|arm| &mut arm.methods) {
            if is_extended(&method.name) {
                *reps = design.available(*reps * CONFIRMATION);
            }
        }
    }
    study.run(journal, records, Shard::WHOLE)
}

fn page(plan: &Plan, results: &Results, earlier_real_noise: Option<&str>) -> String {
    format!(
        include_str!("page.md"),
        verdict = prose::verdict(results),
        other_methods = prose::other_methods(results),
        power = power::with_independent_nulls(results, plan),
        omissions = real_noise::omissions(plan, earlier_real_noise),
        real_noise = real_noise::section(plan, results, earlier_real_noise),
        confirmation = CONFIRMATION,
        published = tables::defaults(results, &plan.published),
        continuous = tables::defaults(results, &plan.continuous),
        discrete = tables::defaults(results, &plan.discrete),
        dependent = tables::unfavourable(results, &plan.dependent),
        falling = tables::unfavourable(results, &plan.falling),
        dependent_for_all = tables::fdr_and_power(results, &plan.dependent_for_all),
        dependent_extensions = tables::listed(results, &plan.dependent_extensions),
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
