//! The sentences of the validation page about power, which follow from the figures.

use super::plan::{DEFAULT, Plan, TEXTBOOK};
use super::results::{Results, SHOWN};
use crate::study::{Cell, Design};

/// The power that AdaPT should reach, as a share of BH's and of the oracle's.
const POWER_GOAL: f64 = 0.95;
const MOST_NAMED: usize = 5;

// With fewer tests or fewer of the oracle's discoveries, no method could learn what the oracle knows.
const LEARNABLE_TESTS: usize = 2000;
const LEARNABLE_DISCOVERIES: f64 = 100.0;

/// The power of both forms of AdaPT with independent nulls: against BH's, against the oracle's
/// where there is enough to learn from, and against each other's.
pub fn with_independent_nulls(results: &Results, plan: &Plan) -> String {
    let arms = plan.published.iter().chain(&plan.continuous).chain(&plan.discrete);
    let learnable = |design: &Design, level: usize| {
        let finds_enough =
            |oracle: &Cell| oracle.summary(level).discoveries.value >= LEARNABLE_DISCOVERIES;
        design.n() >= LEARNABLE_TESTS && results.get(design, "oracle").is_some_and(finds_enough)
    };
    let paragraph = |method: &str| {
        let cells = results.of(arms.clone(), method);
        format!(
            "With independent nulls, at both 0.05 and 0.1, `{method}` has at least {POWER_GOAL} of the \
             power of:\n\n- BH, {}\n- the oracle, where that finds {LEARNABLE_DISCOVERIES} or more \
             among {LEARNABLE_TESTS} or more tests, {}\n",
            against_goal(results, &cells, "bh", |_, _| true),
            against_goal(results, &cells, "oracle", learnable)
        )
    };
    let mut text = [DEFAULT, TEXTBOOK].map(paragraph).join("\n");
    if let Some(ratios) = ratios(results, &results.of(arms, DEFAULT), TEXTBOOK) {
        text += &format!(
            "\nOver those designs and both levels, the ratio of the power of `{DEFAULT}` to that of \
             `{TEXTBOOK}` has {ratios}.\n"
        );
    }
    text
}

/// On how many designs the power reaches the goal at each level that `counts`, and the worst ones.
fn against_goal(
    results: &Results,
    cells: &[&Cell],
    other: &str,
    counts: impl Fn(&Design, usize) -> bool,
) -> String {
    let least = |cell: &&Cell| {
        let levels = SHOWN.into_iter().filter(|&level| counts(cell.design, level));
        let ratios = levels.map(|level| results.power_ratio(cell, other, level));
        Some((ratios.filter(|ratio| ratio.is_finite()).reduce(f64::min)?, cell.design.to_string()))
    };
    let mut ratios: Vec<(f64, String)> = cells.iter().filter_map(least).collect();
    ratios.sort_by(|a, b| a.0.total_cmp(&b.0));
    let short = ratios.partition_point(|(ratio, _)| *ratio < POWER_GOAL);
    let worst = ratios.iter().take(short.clamp(1, MOST_NAMED));
    let named = worst.map(|(ratio, name)| format!("`{name}` ({ratio:.2})"));
    format!(
        "on {} of {} designs. {} {}.",
        ratios.len() - short,
        ratios.len(),
        if short == 0 { "The lowest ratio is on" } else { "It is furthest short on" },
        Vec::from_iter(named).join(", ")
    )
}

/// The geometric mean and the least of the ratios of power to `other`'s at the levels shown, as a
/// phrase. Designs on which `other` has no power are left out.
pub fn ratios(results: &Results, cells: &[&Cell], other: &str) -> Option<String> {
    let all = cells
        .iter()
        .flat_map(|cell| SHOWN.map(|level| (results.power_ratio(cell, other, level), cell.design)));
    let ratios: Vec<(f64, &Design)> = all.filter(|(ratio, _)| ratio.is_finite()).collect();
    let (least, design) = ratios.iter().min_by(|a, b| a.0.total_cmp(&b.0))?;
    let mean_log = ratios.iter().map(|(ratio, _)| ratio.ln()).sum::<f64>() / ratios.len() as f64;
    Some(format!(
        "a geometric mean of {:.2}, and is least on `{design}` ({least:.2})",
        mean_log.exp()
    ))
}
