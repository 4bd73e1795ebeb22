//! The sentences of the validation page that follow from the figures.

use mt_sim::Regime;

use super::plan::{LEVELS, Plan};
use super::results::{MAIN, Results, SHOWN, is_over, worst_excess};
use crate::study::Cell;

/// The power that the default should reach, as a share of BH's and of the oracle's.
const POWER_GOAL: f64 = 0.95;
const MOST_NAMED: usize = 5;

/// The cells of each method, in order of first appearance.
fn by_method<'a>(cells: impl Iterator<Item = &'a Cell<'a>>) -> Vec<Vec<&'a Cell<'a>>> {
    let mut groups: Vec<Vec<&Cell>> = Vec::new();
    for cell in cells {
        match groups.iter_mut().find(|group| group[0].method.name == cell.method.name) {
            Some(group) => group.push(cell),
            None => groups.push(vec![cell]),
        }
    }
    groups
}

fn names<'a>(groups: impl IntoIterator<Item = &'a Vec<&'a Cell<'a>>>) -> String {
    let names = groups.into_iter().map(|cells| format!("`{}`", cells[0].method.name));
    Vec::from_iter(names).join(", ")
}

/// A bullet for each method that exceeds a level in `groups`.
fn offenders(groups: &[Vec<&Cell>]) -> String {
    let bullet = |cells: &Vec<&Cell>| {
        let (worst, over) =
            (worst_excess(cells)?, cells.iter().filter(|cell| is_over(cell)).count());
        let (name, all) = (&cells[0].method.name, cells.len());
        Some(format!("- `{name}` exceeds a level on {over} of {all} designs, reaching {worst}.\n"))
    };
    groups.iter().filter_map(bullet).collect()
}

pub fn verdict(results: &Results) -> String {
    let defaults = by_method(results.independent().filter(|cell| cell.method.guaranteed));
    let checks = defaults.iter().map(Vec::len).sum::<usize>() * LEVELS.len();
    let scope = format!(
        "{checks} checks of {} with independent nulls, continuous or discrete",
        names(&defaults)
    );
    let mut text = match offenders(&defaults) {
        none if none.is_empty() => {
            format!(
                "**Pass.** In {scope}, no FDR is above its level by more than three standard errors.\n"
            )
        }
        bullets => format!("**Fail.** Among {scope}:\n\n{bullets}"),
    };
    let own = results.answered().filter(|cell| cell.method.name == "adapt");
    let refused: usize = own.clone().map(|cell| cell.refusals().count()).sum();
    if refused > 0 {
        let all: usize = own.map(|cell| cell.records.len()).sum();
        text += &format!(
            "\nThe default AdaPT refused {refused} of {all} samples, which count as no discoveries.\n"
        );
    }
    text
}

/// What the verdict leaves out: methods that are not defaults, under independence.
pub fn other_methods(results: &Results) -> String {
    let others = results
        .independent()
        .filter(|cell| !cell.method.guaranteed && cell.method.name != "oracle");
    match offenders(&by_method(others)) {
        none if none.is_empty() => "No other method exceeds a level there either.\n".into(),
        bullets => format!(
            "Of the other methods, these exceed a level with independent nulls:\n\n{bullets}"
        ),
    }
}

/// The default AdaPT's power against BH's, and against the oracle's where there is enough to learn from.
pub fn power(results: &Results, plan: &Plan) -> String {
    let arms = plan.published.iter().chain(&plan.continuous).chain(&plan.discrete);
    let cells: Vec<&Cell> = arms.filter_map(|arm| results.get(&arm.design, "adapt")).collect();
    let learnable = |cell: &Cell, level: usize| {
        let oracle = results.get(cell.design, "oracle");
        cell.design.n() >= 2000
            && oracle.is_some_and(|o| o.summary(level).discoveries.value >= 100.0)
    };
    let sentence = |other: &str, title: &str, counts: &dyn Fn(&Cell, usize) -> bool| {
        let least = |&cell: &&Cell| {
            let levels = SHOWN.into_iter().filter(|&level| counts(cell, level));
            let ratios = levels.map(|level| results.power_ratio(cell, other, level));
            Some((
                ratios.filter(|ratio| ratio.is_finite()).reduce(f64::min)?,
                cell.design.to_string(),
            ))
        };
        let mut ratios: Vec<(f64, String)> = cells.iter().filter_map(least).collect();
        ratios.sort_by(|a, b| a.0.total_cmp(&b.0));
        let short = ratios.partition_point(|(ratio, _)| *ratio < POWER_GOAL);
        let named = ratios
            .iter()
            .take(short.clamp(1, MOST_NAMED))
            .map(|(ratio, name)| format!("`{name}` ({ratio:.2})"));
        format!(
            "- {title}, on {} of {} designs. {} {}.\n",
            ratios.len() - short,
            ratios.len(),
            if short == 0 { "The lowest ratio is on" } else { "It is furthest short on" },
            Vec::from_iter(named).join(", ")
        )
    };
    format!(
        "At both 0.05 and 0.1, the default AdaPT has at least {POWER_GOAL} of the power of:\n\n{}{}",
        sentence("bh", "BH", &|_, _| true),
        sentence(
            "oracle",
            "the oracle, where that finds 100 or more among 2,000 or more tests",
            &learnable
        )
    )
}

fn dependent<'a>(results: &'a Results) -> impl Iterator<Item = &'a Cell<'a>> + Clone {
    results.answered().filter(|cell| cell.design.scenario().regime == Regime::Dependent)
}

/// Whether the default AdaPT holds under dependence, for each kind of covariate.
pub fn default_under_dependence(results: &Results) -> String {
    let sentence = |(by_position, condition): (bool, &str)| {
        let positional =
            |cell: &Cell| cell.design.value("covariate").is_some_and(|v| v == "position");
        let own = |cell: &&Cell| cell.method.name == "adapt" && positional(cell) == by_position;
        let cells: Vec<&Cell> = dependent(results).filter(own).collect();
        let over = cells.iter().filter(|cell| is_over(cell));
        let bh_holds =
            |cell: &&&Cell| results.get(cell.design, "bh").is_some_and(|bh| !is_over(bh));
        match worst_excess(&cells) {
            None => {
                format!("- {condition}, it exceeds no level on any of {} designs.\n", cells.len())
            }
            Some(worst) => format!(
                "- {condition}, it **exceeds a level on {} of {} designs**, reaching {worst}. BH holds on {} of those.\n",
                over.clone().count(),
                cells.len(),
                over.filter(bh_holds).count()
            ),
        }
    };
    [
        (false, "With a covariate unrelated to the correlation"),
        (true, "With position as the covariate"),
    ]
    .map(sentence)
    .concat()
}

/// Each dependent design on which the default AdaPT exceeds a level, worst first.
pub fn limits_of_the_default(results: &Results) -> String {
    let factor = |cell: &Cell| cell.summary(MAIN).fdr.value / LEVELS[MAIN];
    let over = dependent(results).filter(|cell| cell.method.name == "adapt" && is_over(cell));
    let mut over: Vec<&Cell> = over.collect();
    if over.is_empty() {
        return "It exceeds no level on any of them.\n".into();
    }
    over.sort_by(|a, b| factor(b).total_cmp(&factor(a)));
    let bullets = over.iter().map(|cell| format!("- {:.2} on `{}`\n", factor(cell), cell.design));
    format!(
        "It exceeds a level on the designs below, so on data like these it does not control FDR. Its \
         FDR at 0.1, as a multiple of 0.1, is:\n\n{}",
        String::from_iter(bullets)
    )
}

/// What dependence does to each method.
pub fn methods_under_dependence(results: &Results) -> String {
    let groups = by_method(dependent(results).filter(|cell| cell.method.name != "oracle"));
    let holding = names(groups.iter().filter(|cells| !cells.iter().any(|cell| is_over(cell))));
    let mut text = offenders(&groups);
    if !holding.is_empty() {
        text += &format!(
            "- These exceed no level on the dependent designs that they ran: {holding}.\n"
        );
    }
    text
}
