//! `fdr adapt`

use adapt::{Adapt, Fit, Learner, Mask};
use anyhow::Result;
use mt_io::{Added, Kind};
use serde_json::json;

use crate::family::{Family, Wanted, labels};
use crate::findings::bh_counts;
use crate::options::{CovariateColumns, Evidence, Files, Output, one_of};
use crate::progress::Progress;
use crate::run::Run;
use crate::summary::{Counts, Summary};

#[derive(Debug, clap::Args)]
#[command(after_help = "\
A covariate must be unrelated to the p-value of a null: a mean count, an allele frequency or a
sample size will do, a test statistic or a fold change will not. Choose it before you see the counts.

Examples:
  fdr adapt deseq2.csv -o genes.csv --report genes.html
  fdr adapt gwas.tsv.gz -x maf -x n --categorical annotation --alpha 0.1
  fdr adapt eqtl.tsv.gz -x distance --block gene
  fdr adapt voxels.csv --z z -x x -x y -x slice --json
  fdr adapt effects.csv --estimate beta --se se --within 0.1 --learner gmm")]
pub struct Args {
    #[command(flatten)]
    files: Files,
    #[command(flatten)]
    evidence: Evidence,
    #[command(flatten)]
    covariates: CovariateColumns,
    /// Run even if a covariate seems to give away the p-value, which would void FDR control
    #[arg(long)]
    allow_revealing_covariate: bool,
    /// Names sets of rows that may be correlated, such as a gene's variants. No row's threshold is learned from its own block
    #[arg(long, value_name = "COL", help_heading = "Dependence")]
    block: Option<String>,
    /// Run the textbook procedure, which finds more but loses FDR control if the tests share noise, as real ones mostly do
    #[arg(long, help_heading = "Dependence")]
    assume_independent: bool,
    /// The working model. With independent tests it affects the power, never the FDR. gmm models the effects behind --z or --estimate; adapt2018 is the procedure as first published
    #[arg(long, value_name = "NAME", default_value_t, value_parser = one_of(Learner::ALL), ignore_case = true, help_heading = "Method")]
    learner: Learner,
    /// How p-values are hidden from the model [default: auto, or classic for adapt2018]
    #[arg(long, value_parser = one_of(&Mask::ALL), ignore_case = true, help_heading = "Method")]
    mask: Option<Mask>,
    /// Seeds the learners that need random numbers, which auto does not. Trying several voids the guarantee
    #[arg(long, value_name = "N", default_value_t = 0, help_heading = "Method")]
    seed: u64,
    #[command(flatten)]
    output: Output,
}

pub fn run(args: &Args) -> Result<()> {
    let mut run = Run::start("AdaPT", &args.files, &args.output)?;
    let others = Vec::from_iter(args.block.as_deref().map(|name| (name, Kind::Labels)));
    let wanted = Wanted { covariates: Some(&args.covariates), others: &others };
    let mut family = run.read(&args.files, &args.evidence, wanted)?;
    let (alpha, levels) = (args.output.alpha, run.summary.levels());
    let shape = family.review(&mut run.summary)?;
    let bh = bh_counts(&family.p, None, &levels)?;
    let fit = args.fit(&family, &run.progress).map_err(|error| family.refusal(error))?;

    let counts: Vec<usize> = levels.iter().map(|&level| fit.count(level)).collect();
    if run.summary.discoveries("FDR", Counts { heading: "AdaPT", at_levels: &counts }, Some(&bh))
        == 0
    {
        family.explain_none(&shape, None, &mut run.summary);
    }
    if family.covariates.is_empty() {
        run.summary.note(
            "Without a covariate AdaPT is close to adaptive BH. Name one with -x COL.".into(),
        );
    }
    args.describe(&fit, &mut run.summary);

    let (learner, mask, seed) = (args.learner, args.mask(), args.seed);
    let nulls = if fit.assumes_independence() { ", nulls assumed independent" } else { "" };
    run.summary.fact("settings", format!("learner {learner}, mask {mask}, seed {seed}{nulls}"));
    run.write_study(&mut family, |study| study.adapt(&fit))?;

    // The columns that were read make room for those to be written.
    let mut table = family.into_table();
    if run.wants_table() {
        run.progress.show("computing thresholds");
        let (q, thresholds, lfdr) = (fit.q_values(), fit.thresholds(alpha), fit.lfdr());
        let added = [
            Added::numbers("adapt_q", q),
            Added::numbers("adapt_lfdr", &lfdr),
            Added::numbers("adapt_threshold", &thresholds),
            Added::flags("adapt_rejected", |row| (!q[row].is_nan()).then_some(q[row] <= alpha)),
        ];
        run.write_table(&mut table, &added)?;
    }
    run.finish()
}

impl Args {
    fn mask(&self) -> Mask {
        self.mask.unwrap_or(self.learner.usual_mask())
    }

    fn fit(&self, family: &Family, progress: &Progress) -> Result<Fit> {
        if !self.allow_revealing_covariate {
            family.check_covariates("--allow-revealing-covariate")?;
        }
        let settings = Adapt::new().learner(self.learner).mask(self.mask()).seed(self.seed);
        let settings = settings.allow_revealing_covariates(self.allow_revealing_covariate);
        let settings = settings.assume_independent(self.assume_independent);
        let mut x = family.adapt_covariates();
        if let [block] = &family.others[..] {
            x = x.block(&block.name, labels(block));
        }
        if let (Learner::Gmm, Some(normal)) = (self.learner, &family.normal) {
            return normal.run(settings, &x);
        }
        settings.run_watching(&family.p, &x, |hidden| {
            progress.show(format!(
                "fitting: {hidden} of {} p-values are still masked",
                family.p.tested()
            ));
            Ok(())
        })
    }

    fn describe(&self, fit: &Fit, summary: &mut Summary) {
        let mut importance = fit.importance().to_vec();
        importance.sort_by(|a, b| b.1.total_cmp(&a.1));
        summary.dependence(fit.dependence());
        summary.list("What was chosen", &fit.choices());
        summary.list("Covariates that mattered", &mattered(&importance));
        summary.findings(fit);
        summary.set("method", "adapt");
        summary.set("learner", self.learner.to_string());
        summary.set("mask", fit.mask().to_string());
        summary.set("seed", self.seed);
        summary.set("assume_independent", fit.assumes_independence());
        summary.set("choices", fit.choices());
        summary.set(
            "importance",
            Vec::from_iter(
                importance.iter().map(|(name, share)| json!({"covariate": name, "share": share})),
            ),
        );
        summary.assumptions(&fit.assumptions());
    }
}

/// A line for each of the covariates with the largest shares, which come in descending order.
fn mattered(importance: &[(String, f64)]) -> Vec<String> {
    const MOST: usize = 10;
    const LEAST_SHARE: f64 = 0.005;
    let used = importance.iter().take(MOST).take_while(|(_, share)| *share >= LEAST_SHARE);
    let mut lines: Vec<String> = used
        .map(|(name, share)| format!("{name}: {:.0}% of what the model learned", 100.0 * share))
        .collect();
    match &importance[lines.len()..] {
        [] => {}
        _ if lines.is_empty() => lines.push("none: the model found no effect worth using".into()),
        [(name, _)] => lines.push(format!("{name}: next to nothing")),
        rest => {
            let share: f64 = rest.iter().map(|(_, share)| share).sum();
            lines.push(format!("the other {}: {:.0}% together", rest.len(), 100.0 * share));
        }
    }
    lines
}
