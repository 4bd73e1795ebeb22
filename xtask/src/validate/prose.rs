//! The sentences of the validation page about FDR, which follow from the figures.

use super::plan::{DEFAULT, LEVELS};
use super::power;
use super::results::{Results, SHOWN, fdr_phrase};
use crate::study::Cell;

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

/// A bullet for each method that exceeds its limit in `groups`.
fn offenders(results: &Results, groups: &[Vec<&Cell>]) -> String {
    let bullet = |cells: &Vec<&Cell>| {
        let worst = results.furthest_over(cells)?;
        let over = cells.iter().filter(|cell| results.is_over(cell)).count();
        let (name, all) = (&cells[0].method.name, cells.len());
        Some(format!(
            "- `{name}` exceeds its limit on {over} of {all} designs, reaching {worst}.\n"
        ))
    };
    groups.iter().filter_map(bullet).collect()
}

/// A bullet on the samples that the method of `cells` refused, if there are any.
fn refusals(cells: &[&Cell]) -> Option<String> {
    let refused: usize = cells.iter().map(|cell| cell.refusals().count()).sum();
    let all: usize = cells.iter().map(|cell| cell.records.len()).sum();
    (refused > 0).then(|| {
        let name = &cells[0].method.name;
        format!("- `{name}` refused {refused} of {all} samples, which count as no discoveries.\n")
    })
}

pub fn verdict(results: &Results) -> String {
    format!(
        "**{}.**\n\n{}\n{}",
        if results.passes() { "Pass" } else { "Fail" },
        with_independent_nulls(results),
        with_unfavourable_nulls(results)
    )
}

fn with_independent_nulls(results: &Results) -> String {
    let defaults = by_method(results.independent().filter(|cell| cell.method.guaranteed));
    let checks = defaults.iter().map(Vec::len).sum::<usize>() * LEVELS.len();
    let mut findings = offenders(results, &defaults);
    if findings.is_empty() {
        findings += "- No FDR is above its level by more than three standard errors.\n";
    }
    let own = results.independent().filter(|cell| cell.method.name == DEFAULT);
    findings.extend(refusals(&Vec::from_iter(own)));
    format!(
        "With independent nulls, continuous or discrete, in {checks} checks of {}:\n\n{findings}",
        names(&defaults)
    )
}

fn with_unfavourable_nulls(results: &Results) -> String {
    let cells = results.unfavourable_for_default();
    let real = cells.iter().filter(|cell| cell.design.simulated().is_none()).count();
    format!(
        "With correlated nulls or a falling null density, for the default AdaPT at 0.05 and 0.1 on {} \
         simulated designs and {real} with real noise (its mean excess must be at most 1):\n\n{}",
        cells.len() - real,
        default_on(results, &cells)
    )
}

/// Bullets on the FDR and power of the default AdaPT in some of its unfavourable cells.
pub fn default_on(results: &Results, cells: &[&Cell]) -> String {
    let mut pairs: Vec<(&Cell, usize)> =
        cells.iter().flat_map(|&cell| SHOWN.map(|level| (cell, level))).collect();
    let excess = |&(cell, level): &(&Cell, usize)| results.excess(cell, level);
    pairs.sort_by(|a, b| excess(b).total_cmp(&excess(a)));
    let Some(&(worst, worst_level)) = pairs.first() else { return String::new() };

    let failing = cells.iter().filter(|cell| results.fails(cell));
    let failing: Vec<String> = failing.map(|cell| format!("`{}`", cell.design)).collect();
    let mut text = match failing.len() {
        0 => "- No FDR is above its limit by more than three standard errors.\n".into(),
        count => format!(
            "- It **exceeds its limit on {count} of {} designs**: {}.\n",
            cells.len(),
            failing.join(", ")
        ),
    };
    let mean = results.mean_excess(cells);
    text += &format!(
        "- The mean excess is {mean:.3}{}. The largest is {:.2}, where FDR is {}.\n",
        if mean > 1.0 { ", which is **above 1**" } else { "" },
        results.excess(worst, worst_level),
        fdr_phrase(worst, worst_level)
    );
    if let Some(ratios) = power::ratios(results, cells, "bh") {
        text += &format!("- The ratio of its power to BH's has {ratios}.\n");
    }
    text.extend(refusals(cells));
    text
}

/// What the verdict leaves out: methods that are not defaults, under independence.
pub fn other_methods(results: &Results) -> String {
    let others = results
        .independent()
        .filter(|cell| !cell.method.guaranteed && cell.method.name != "oracle");
    match offenders(results, &by_method(others)) {
        none if none.is_empty() => {
            "No other method exceeds a level with independent nulls.\n".into()
        }
        bullets => format!(
            "The verdict leaves out the methods that are not defaults. Of them, these exceed a level \
             with independent nulls:\n\n{bullets}"
        ),
    }
}

/// What the simulated unfavourable nulls do to each method.
pub fn methods_under_dependence(results: &Results) -> String {
    let counted = |cell: &&Cell| cell.design.simulated().is_some() && cell.method.name != "oracle";
    let groups = by_method(results.unfavourable().filter(counted));
    let holds = |cells: &&Vec<&Cell>| !cells.iter().any(|cell| results.is_over(cell));
    let holding = names(groups.iter().filter(holds));
    let mut text = offenders(results, &groups);
    if !holding.is_empty() {
        text += &format!("- These exceed no limit on the designs that they ran: {holding}.\n");
    }
    text.extend(groups.iter().filter_map(|cells| refusals(cells)));
    text
}
