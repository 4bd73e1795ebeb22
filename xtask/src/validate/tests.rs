//! The verdict and the page, for methods whose FDR is known.

use anyhow::{Result, bail};
use mt_sim::Sample;

use super::*;
use crate::methods::Method;
use crate::study::{Arm, Design, Samples};

type Rule = fn(&Sample) -> Result<Vec<f64>>;

const REPS: usize = 60;

const UNADJUSTED: Rule = |sample| Ok(sample.p.clone());
const BH: Rule = |sample| Ok(mt_core::bh(&sample.p_values()).to_vec());
const REFUSES: Rule = |_| bail!("the nulls are correlated");

fn simulated(text: &str) -> Design {
    Design::Simulated(mt_sim::design(text).unwrap())
}

/// A design on which `UNADJUSTED` makes these false and true discoveries at every level, and BH
/// none. Each sample has 100 non-nulls.
fn stored(discoveries: impl IntoIterator<Item = [usize; 2]>) -> Design {
    let sample = |[false_ones, true_ones]: [usize; 2]| {
        let found = |row| if row < 100 { row < true_ones } else { row - 100 < false_ones };
        Sample {
            p: (0..10_000).map(|row| if found(row) { 0.01 } else { 1.0 }).collect(),
            non_null: (0..10_000).map(|row| row < 100).collect(),
            ..Sample::default()
        }
    };
    Design::real("stored", Samples::Stored(discoveries.into_iter().map(sample).collect()))
}

/// BH beside a default of the product.
fn arm(design: Design, name: &str, rule: Rule) -> Arm {
    let method = Method::q_values(name, "", move |sample, _| rule(sample)).guaranteed();
    let methods = [methods::select(&["bh"]).unwrap()[0], Box::leak(Box::new(method))];
    Arm { methods: methods.map(|method| (method, design.available(REPS))).into(), design }
}

struct Judgement {
    passes: bool,
    /// Each failing method with its replicates.
    failures: Vec<(String, usize)>,
    /// With one space between the cells of a table.
    page: String,
}

fn judge_plan(plan: &Plan, arm: Arm, earlier: Option<&str>) -> Judgement {
    let mut study = Study { seed: 0, levels: plan::LEVELS.into(), arms: vec![arm] };
    let directory = tempfile::tempdir().unwrap();
    let journal = Journal::new(directory.path().into(), &study);
    let records = run_and_confirm(&mut study, &journal).unwrap();
    let results = Results(study.cells(&records));
    let failures = results.failures().map(|cell| (cell.method.name.clone(), cell.records.len()));
    let page = page(plan, &results, earlier).replace('\u{a0}', " ");
    Judgement {
        passes: results.passes(),
        failures: failures.collect(),
        page: Vec::from_iter(page.split(' ').filter(|word| !word.is_empty())).join(" "),
    }
}

fn judge(arm: Arm) -> Judgement {
    judge_plan(&Plan::new(Vec::new()).unwrap(), arm, None)
}

impl Judgement {
    #[track_caller]
    fn says(&self, text: &str) -> &Self {
        assert!(self.page.contains(text), "no `{text}` in:\n{}", self.page);
        self
    }
}

#[test]
fn an_invalid_default_fails_after_more_replicates() {
    for design in ["sparse:n=300", "permutation-99"] {
        let judged = judge(arm(simulated(design), "raw", UNADJUSTED));
        assert_eq!(judged.failures, [("raw".into(), REPS * CONFIRMATION)]);
        judged.says("**Fail.**").says("- `raw` exceeds its limit on 1 of 1");
    }
}

#[test]
fn only_the_default_adapt_must_hold_with_unfavourable_nulls() {
    for design in ["block-correlated:n=300", "hollow:n=300"] {
        let other = judge(arm(simulated(design), "raw", UNADJUSTED));
        assert!(other.passes);
        other.says("**Pass.**").says("- `raw` exceeds its limit on 1 of 1").says("ran: `bh`.");

        let default = judge(arm(simulated(design), "adapt", UNADJUSTED));
        assert_eq!(default.failures, [("adapt".into(), REPS * CONFIRMATION)]);
        default.says("**Fail.**").says(&format!("limit on 1 of 1 designs**: `{design}`"));
    }
}

#[test]
fn the_limit_is_the_fdr_of_bh_where_that_is_above_the_level() {
    let sample = Sample { p: vec![0.0; 2], non_null: vec![true, false], ..Sample::default() };
    let design = Design::real("half-false", Samples::Stored(vec![sample; 2]));
    let judged = judge(arm(design, "adapt", BH));
    assert!(judged.passes);
    judged.says("The mean excess is 1.000.").says("a geometric mean of 1.00");
}

/// The FDPs are 0 and 0.2, so FDR is 0.1 ± 0.1, and the excesses are 2 and 1.
#[test]
fn a_mean_excess_above_one_fails_by_itself() {
    let judged = judge(arm(stored([[0, 8], [2, 8]]), "adapt", UNADJUSTED));
    assert!(!judged.passes && judged.failures.is_empty());
    judged.says("**Fail.**").says("The mean excess is 1.500, which is **above 1**");
}

#[test]
fn stored_runs_are_judged_on_those_that_there_are() {
    let judged = judge(arm(stored([[5, 5]; 3]), "adapt", UNADJUSTED));
    assert_eq!(judged.failures, [("adapt".into(), 3)]);
}

#[test]
fn a_method_that_refuses_every_sample_keeps_its_row() {
    let refusing = arm(simulated("copies:n=300"), "star-convex", REFUSES);
    let plan = Plan { dependent_extensions: vec![refusing.clone()], ..Plan::default() };
    judge_plan(&plan, refusing, None)
        .says("| star-convex | 60 | 0.000 / 0.000 | 0.0000 | 0.000 / 0.000 | 0.00 / 0.00 | 100% |")
        .says("`star-convex` refused 60 of 60 samples");
}

#[test]
fn a_run_without_the_data_keeps_the_results_on_real_noise() {
    // The FDP is 0.04 and the power 0.24.
    let real = arm(stored([[1, 24]; 2]), "adapt", UNADJUSTED);
    let row = "| stored | 10000 | 2 | 0.040 / 0.040 | 0.0000 | 0.000 / 0.000 | 0.80 / 0.40 | 0.240";
    let plan = Plan { real_noise: vec![real.clone()], ..Plan::default() };
    let with_data = judge_plan(&plan, real, Some("out of date"));
    assert!(!with_data.says(row).says("no `--voom`").page.contains("out of date"));

    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("validation.md");
    assert_eq!(real_noise::earlier(&path).unwrap(), None);
    let mut page = with_data.page;
    for _ in 0..2 {
        files::write(&path, page).unwrap();
        let earlier = real_noise::earlier(&path).unwrap();
        let arm = arm(simulated("tiny"), "adapt", BH);
        let without = judge_plan(&Plan::default(), arm, earlier.as_deref());
        without.says(row).says("kept from an earlier run");
        page = without.page;
    }
}
